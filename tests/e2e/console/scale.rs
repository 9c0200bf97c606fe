//! A store with many messages.

use serde_json::Value;

use super::Visitor;
use crate::support::{Home, items, noise};

/// Follows `next` to the end, as the page does. Returns the ids found.
fn search(visitor: &Visitor, query: &str) -> Vec<u64> {
    let (mut found, mut before) = (Vec::new(), String::new());
    loop {
        let page = visitor.get(&format!("messages?{query}{before}"));
        found.extend(items(&page["messages"]).iter().flat_map(|message| message["id"].as_u64()));
        match &page["next"] {
            Value::Null => return found,
            next => before = format!("&before={next}"),
        }
    }
}

/// Copies message 2 until there are `total`.
fn multiply(home: &Home, total: u64) {
    let ids = format!("with recursive n (i) as (select 3 union all select i + 1 from n where i < {total})");
    let copy = format!(
        "{ids} insert into event (id, at, source, sender, state, chat, class, bytes, queued, done)
         select i, at, source, sender, 'delivered', i, class, bytes, at, at from n, event where id = 2;
         {ids} insert into body select i, envelope, steps, meta, content, original from n, body where id = 2"
    );
    home.database().execute_batch(&copy).unwrap();
}

#[test]
fn a_hundred_thousand_messages_are_read_a_stretch_at_a_time() {
    let total = 100_500;
    let home = Home::new();
    let mut hub = home.serve();
    home.dev().send("the needle");
    home.dev().send(&noise(1, 200));
    hub.kill();
    multiply(&home, total);
    let _hub = home.serve();
    let visitor = Visitor::of(&home);

    let page = visitor.get("messages");
    assert_eq!((page["messages"][0]["id"].as_u64(), page["next"].as_u64()), (Some(total), Some(total - 49)));
    assert_eq!(visitor.get("messages?text=needle")["messages"], Value::Array(vec![]));
    assert_eq!(search(&visitor, "text=needle"), [1]);
    assert_eq!(search(&visitor, "state=waiting"), [2, 1]);
    assert_eq!(visitor.get("overview")["queue"]["waiting"], 2);
    for _first_and_again in 0..2 {
        let day = visitor.when("traffic", |day| day["complete"] == true);
        assert_eq!(items(&day["hours"]).iter().flat_map(|hour| hour[1]["passed"].as_u64()).sum::<u64>(), total);
    }
}
