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
    let unwritten = fleet.hub.dev().topic("user:bob/bobs").send("private");
    std::iter::from_fn(|| bob.next()).find(|message| message.get("Push").is_some()).unwrap();
    let query = |name| {
        fleet.hub.database().query_row("select id from session where name = ?1", [name], |row| row.get::<_, i64>(0))
    };

    for id in [7, query("user:bob/bobs").unwrap(), query(&local.name).unwrap()] {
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
    let fleet = Fleet::with("[nats.topics]\nalice = ['web/*']");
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
    let faults: [fn(&mut Raw); 7] = [
        |raw| raw.frame(b""),
        |raw| raw.frame(b"Dshort"),
        |raw| raw.piece(b"not JSON\n"),
        |raw| raw.send(&json!({ "Verdict": [1, "allow"] })),
        |raw| raw.send(&json!({ "Prompt": [u64::MAX, { "request_id": "abcde" }] })),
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
    let huge = json!({ "Prompt": [2, { "request_id": "abcde", "input_preview": noise(1, 1 << 20) }] });
    format!("{huge}\n").as_bytes().chunks(60_000).for_each(|piece| raw.piece(piece));
    raw.send(&json!({ "Prompt": [1, { "request_id": "fghij" }] }));

    assert_eq!(fleet.hub.dev().listen().prompt(), "fghij");
    assert_eq!(fleet.tell(&mut alice.agent, "still here").get("redelivered"), None);
}

#[test]
#[ignore = "needs nats-server"]
fn a_local_sessions_name_matches_no_remote_session_even_after_it_has_ended() {
    let mut fleet = Fleet::new();
    drop(fleet.hub.session_named("payroll").confirmed());
    let home = fleet.home_of("bob");
    let mut bob = home.session_named("payroll").topic("payroll").topic("*").connected();
    fleet.confirm(&mut bob);
    fleet.hub.status_when("the local session has gone", |now| items(&now["sessions"]).len() == 1);

    let private = fleet.hub.dev().topic("payroll").send("private");
    fleet.tell(&mut bob, "only this");
    // However long ago it ended. The first hub prunes, and the second knows only what is left.
    fleet.hub.database().execute("update session set ended = 1 where name = 'payroll'", []).unwrap();
    for _ in 0..2 {
        fleet.restart_hub();
        let heard = fleet.tell(&mut bob, "and this");
        fleet.hub.message_when(heard.id(), "delivered");
    }

    assert_eq!(bob.inbox(), "Nothing is waiting.");
    assert_eq!(home.status()["queue"]["unmatched"], json!([]));
    assert_eq!(fleet.hub.session_named("payroll").connected().event().id(), private);
}

#[test]
#[ignore = "needs nats-server"]
fn a_users_names_are_its_own_from_before_their_first_use() {
    let (fleet, name) = (Fleet::new(), "user:alice/web");
    let (alices_home, bobs_home) = (fleet.home_of("alice"), fleet.home_of("bob"));
    let mut bobs = ["web", name].map(|own| bobs_home.session_named(own).topic(name).topic("user:*").connected());
    bobs.iter().for_each(|bob| fleet.hub.joined(bob));

    let private = fleet.hub.dev().topic(name).send("private");
    // Bob's `web` is not `web`, which a local session may yet be called.
    let bare = fleet.hub.dev().topic("web").send("private");

    bobs.iter_mut().for_each(|bob| assert_eq!(bob.inbox(), "Nothing is waiting."));
    assert_omits(&bobs_home.status()["queue"], &[name]);
    assert_eq!(alices_home.session_named("web").connected().event().id(), private);
    assert_eq!(bobs_home.session().topic("web").connected().event().id(), bare);
}

/// The hub would otherwise take one call's result for another's, such as text for the paths of files to send.
#[test]
#[ignore = "needs nats-server"]
fn two_calls_in_progress_cannot_share_a_number() {
    let fleet = Fleet::new();
    let _on_nats = fleet.laptop("bob");
    let mut raw = Raw::link(&fleet, "bob");
    let call = json!({ "Ask": [1, { "Status": { "settled": false } }] });

    raw.piece(format!("{call}\n").repeat(100).as_bytes());

    let mut answers = std::iter::from_fn(|| raw.next()).take(100);
    assert!(answers.any(|answer| answer.to_string().contains("already in progress")));
}
