//! Frames and messages from a link on another machine.

use serde_json::json;

use super::lines::{session, wire_messages};
use super::*;
use crate::fleet::Fleet;
use crate::fleet::raw::Raw;

#[test]
#[ignore = "needs nats-server"]
fn the_hub_answers_or_hangs_up_on_anything_over_nats() {
    let fleet = Fleet::with(UNLIMITED);
    let mut bystander = fleet.laptop("bob");
    let attach = json!({ "Attach": session() });
    let good = [wire_messages(), vec![attach.clone(), json!({ "KeepsFilesIn": "/files" }), json!("Leave")]].concat();
    let last = json!({ "Ask": [777, { "Status": { "settled": false } }] });

    let mut spoiler = Spoiler::new();
    let answered = (0..cases()).map(|case| {
        let mut raw = Raw::link(&fleet, "alice");
        raw.send(&attach);
        let message = spoiler.pick(&good);
        if case % 4 == 0 {
            let frame = raw.numbered(format!("{message}\n").as_bytes());
            raw.frame(&spoiler.bytes(frame));
        } else {
            (spoiler.line(message) + "\n").as_bytes().chunks(60_000).for_each(|piece| raw.piece(piece));
        }
        raw.send(&last);
        let is_answered = std::iter::from_fn(|| raw.next()).any(|message| message["Answer"][0] == 777);
        raw.send(&json!("Leave"));
        raw.frame(b"C");
        is_answered
    });

    assert_reached(answered, &[true, false]);
    assert_unharmed(&fleet.hub, &mut bystander.agent);
    assert_omits(fleet.server.stderr.text(), &["panicked"]);
}
