//! What a session's credentials do not allow.

use super::raw::Raw;
use super::*;

fn attach(id: &Value, name: &str) -> Value {
    let session = json!({
        "id": id, "name": name, "project": "/p", "pid": 1, "topics": [name],
        "topics_only": false, "listening": true, "pool": false, "remote": null,
    });
    json!({ "Attach": session })
}

#[test]
#[ignore = "needs nats-server"]
fn the_shipped_permissions_keep_a_user_to_its_own_subjects() {
    let fleet = Fleet::new();
    let mut raw = Raw::connect(&fleet, "alice");

    for subject in ["sluice.down.bob.*", "sluice.down.*.*", "sluice.up.*.*", "sluice.up.alice.*", "sluice.>", ">"] {
        raw.command(&format!("SUB {subject} 1"));
        assert_mentions(raw.refusal(), &["Permissions Violation", subject]);
    }
    for subject in ["sluice.up.bob.1", "sluice.down.bob.1", "sluice.down.alice.1", "sluice.up.alice.bob.1"] {
        raw.command(&format!("PUB {subject} 1\r\nO"));
        assert_mentions(raw.refusal(), &["Permissions Violation", subject]);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn another_users_events_and_conversations_are_out_of_reach() {
    let fleet = Fleet::new();
    let (mut alice, mut bob) = (fleet.laptop("alice"), fleet.laptop("bob"));
    let single = fleet.tell(&mut bob.agent, "private");
    fleet.hub.dev().topic(&bob.agent.name).query("chat", "plans").send("private");
    let in_chat = bob.agent.event();
    fleet.hub.message_when(in_chat.id(), "delivered");
    let waiting = fleet.hub.dev().topic("nobody").send("private");
    let mut try_them = || {
        for (id, chat_id) in [&single, &in_chat].map(|event| (event.id(), event.get("chat_id"))) {
            assert_mentions(alice.agent.call("inbox", json!({ "event_id": id })).unwrap_err(), &["no event"]);
            assert_mentions(alice.agent.ack(id).unwrap_err(), &["Refused"]);
            for tool in ["reply", "edit_message", "react", "download_attachment", "fetch_messages"] {
                let refusal = alice.agent.call(tool, json!({ "chat_id": chat_id, "text": "mine" })).unwrap_err();
                assert_mentions(refusal, &["this session has no conversation"]);
            }
        }
        alice.agent.ack(&waiting).unwrap_err();
        alice.agent.call("inbox", json!({ "event_id": waiting })).unwrap_err();
    };

    try_them();
    bob.agent.reply(&in_chat, "bob's").unwrap();
    bob.agent.quit();
    fleet.hub.status_when("bob's session has gone", |now| items(&now["sessions"]).len() == 1);
    try_them();

    assert_eq!(fleet.hub.dev().listen().reply(), "bob's");
    fleet.hub.message_when(&waiting, "waiting");
}

#[test]
#[ignore = "needs nats-server"]
fn a_link_cannot_be_another_users_session_or_act_for_the_operator() {
    let fleet = Fleet::new();
    let mut local = fleet.hub.agent();
    let _on_nats = fleet.laptop("bob");
    let mut bob = Raw::link(&fleet, "bob");
    bob.send(&attach(&json!(7), "bobs"));
    let unwritten = fleet.hub.dev().topic("bobs").send("private");
    std::iter::from_fn(|| bob.next()).find(|message| message.get("Push").is_some()).unwrap();
    let query = |name| {
        fleet.hub.database().query_row("select id from session where name = ?1", [name], |row| row.get::<_, i64>(0))
    };

    for id in [7, query("bobs").unwrap(), query(&local.name).unwrap()] {
        let mut alice = Raw::link(&fleet, "alice");
        alice.send(&attach(&json!(id), "alices"));
        alice.send(&json!({ "Written": [unwritten.parse::<u64>().unwrap()] }));
        let ack = json!({ "Tool": { "name": "ack", "arguments": { "event_ids": [unwritten] }, "files": [] } });
        assert_mentions(alice.ask(ack), &["Refused"]);
        assert_mentions(alice.ask(json!({ "Retry": [] })), &["only the hub's own machine"]);
        alice.send(&json!("Leave"));
    }

    fleet.hub.message_when(&unwritten, "offered");
    fleet.hub.assert_quiet(&mut local);
}

#[test]
#[ignore = "needs nats-server"]
fn the_hub_may_limit_a_users_topics() {
    let fleet = Fleet::with("[nats.topics]\nalice = ['session-*', 'web/*']");
    let (alices_home, bobs_home) = (fleet.home_of("alice"), fleet.home_of("bob"));
    let (mut alice, mut unlisted) =
        (alices_home.session().topic("*").connected(), bobs_home.session().topic("*").connected());
    fleet.hub.joined(&unlisted);
    fleet.confirm(&mut alice);

    let withheld = [fleet.hub.dev().topic("payroll/june").send("private"), fleet.hub.dev().send("private")];
    let allowed = fleet.hub.dev().topic("web/css").send("public");

    assert_eq!(alice.event().id(), allowed);
    assert_eq!([alice.inbox(), unlisted.inbox()], ["Nothing is waiting."; 2]);
    assert_omits(alices_home.status(), &["payroll"]);

    append_settings(&fleet.hub, "\nbob = ['*']");
    assert_eq!([unlisted.event().id(), unlisted.event().id()], withheld);
}

#[test]
#[ignore = "needs nats-server"]
fn bad_frames_end_their_own_connection_and_no_other() {
    let fleet = Fleet::with("timeout_seconds = 3600");
    let mut alice = fleet.laptop("alice");
    let faults: [fn(&mut Raw); 6] = [
        |raw| raw.frame(b""),
        |raw| raw.frame(b"Dshort"),
        |raw| raw.piece(b"not JSON\n"),
        |raw| raw.send(&json!({ "Verdict": [1, "allow"] })),
        |raw| {
            raw.skip_a_piece();
            raw.send(&json!({ "Written": [] }));
        },
        |raw| {
            let endless = (0..1000).find(|_| {
                (0..8).for_each(|_| raw.piece(&[b' '; 60_000]));
                !raw.is_heard()
            });
            assert!(endless.is_some_and(|rounds| (70..90).contains(&rounds)), "{endless:?}");
            raw.piece(b" ");
        },
    ];

    for fault in faults {
        let mut raw = Raw::link(&fleet, "alice");
        fault(&mut raw);
        assert_eq!(raw.next(), None);
    }
    let mut raw = Raw::link(&fleet, "bob");
    raw.send(&attach(&json!(1), &noise(1, 10_000)));
    assert_mentions(raw.next().unwrap(), &["8192 bytes"]);
    raw.send(&attach(&json!(1), "bobs"));
    raw.send(&json!({ "Prompt": [u64::MAX, { "request_id": "abcde" }] }));
    raw.send(&json!({ "Prompt": [1, { "request_id": "fghij" }] }));

    assert_eq!(fleet.hub.dev().listen().prompt(), "fghij");
    assert_eq!(fleet.tell(&mut alice.agent, "still here").get("redelivered"), None);
}
