//! The manual's minimal bridge, from `sluice add` to a first reply.

use std::sync::mpsc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::mock::{Answer, Mock};
use crate::support::{Home, Output, assert_mentions, guest, pairing_code};

fn add(home: &Home, mock: &Mock, token: &str) -> Output {
    std::fs::write(home.user_path("project/bridge.wasm"), guest("chat_bridge")).unwrap();
    home.add_bot("bridge.wasm", "bridge", &mock.url(), &[token])
}

#[test]
fn adding_a_bridge_checks_its_token_and_pairing_leads_to_a_reply() {
    let (updates, queue) = mpsc::channel::<Value>();
    let (queue, all) = (Mutex::new(queue), Mutex::new(Vec::new()));
    let mock = Mock::start(move |request| {
        if request.header("authorization") != Some("Bearer right-token") {
            return Answer::new(401, "");
        }
        let Some(after) = request.query("after") else { return Answer::json(200, &"sent".into()) };
        let new = queue.lock().recv_timeout(Duration::from_millis(100));
        let mut all = all.lock();
        all.extend(new);
        Answer::json(200, &all[after.parse().unwrap()..].into())
    });
    assert_mentions(add(&Home::new(), &mock, "wrong-token").failure(), &["the token was refused"]);

    let home = Home::new();
    assert_mentions(add(&home, &mock, "right-token").success(), &["BRIDGE_TOKEN", "bridge: connected", "To pair"]);
    let mut agent = home.agent();
    let posted = |part: &str| mock.request_when(|request| request.text().contains(part)).json();
    updates.send(json!({ "id": 1, "user": "ann", "text": "hi" })).unwrap();
    let answer = posted("access pair");
    let said = home.run(&["access", "pair", pairing_code(answer["text"].as_str().unwrap()), "--approver"]).success();
    assert_mentions(said, &["trusts the adapter bridge"]);
    posted("Paired");

    updates.send(json!({ "id": 2, "user": "ann", "text": "hello" })).unwrap();
    let event = agent.event();
    agent.reply(&event, "first reply").unwrap();
    assert_eq!(posted("first reply")["to"], "ann");
}
