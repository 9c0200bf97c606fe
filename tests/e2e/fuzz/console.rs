//! The console's API, from a browser that is signed in.

use serde_json::{Value, json};

use super::*;
use crate::console::Visitor;

#[test]
fn the_console_answers_any_query_or_body_without_a_server_error() {
    let home = Home::with(UNLIMITED);
    let mut agent = home.agent();
    let visitor = Visitor::of(&home);
    let file = json!({ "chat": "main", "message_id": "m1", "index": 0, "name": "a.txt" });
    let draft = json!({ "chat": agent.name, "message_id": "m1", "text": "*hi*", "quoted": "m0", "pid": 1 });
    let good = [
        ("GET", "chat", json!({ "chat": "main", "before": 9 })),
        ("GET", "file", file.clone()),
        ("GET", "message", json!({ "id": "1" })),
        ("GET", "messages", json!({ "text": "hello", "state": "delivered", "before": 9 })),
        ("POST", "chat", draft.clone()),
        ("POST", "chat", merged(draft, json!({ "message_id": "m2", "files": ["a.txt"] }))),
        ("POST", "dry-run", json!({ "id": "1" })),
        ("POST", "file", file),
        ("POST", "retry", json!({ "id": "1" })),
        ("POST", "verdict", json!({ "id": 1, "code": "abcde", "behavior": "allow" })),
    ];

    let mut spoiler = Spoiler::new();
    let statuses = (0..2 * cases()).map(|_| {
        let (method, endpoint, fields) = spoiler.pick(&good);
        let (query, body) = (spoiler.json(fields), spoiler.line(fields));
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        // Longer ones are refused before the console sees them.
        let pairs = query.as_object().into_iter().flatten().filter(|(_, value)| text(value).len() < 2000);
        let caller = pairs.fold(visitor.at(endpoint), |caller, (name, value)| caller.query(name, &text(value)));
        let response = if *method == "GET" { caller.get() } else { caller.post(&body) };
        let is_explained = response.status == 200 || response.status < 500 && !response.body.is_empty();
        assert!(is_explained, "{} {} for {method} {endpoint} {query} {body}", response.status, response.body);
        response.status
    });

    assert_reached(statuses, &[200, 400, 404]);
    assert_unharmed(&home, &mut agent);
}
