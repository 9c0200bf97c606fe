//! What HTTP requests get for an answer.

use std::net::TcpListener;

use crate::support::*;

const MAX_BODY_BYTES: usize = 25 << 20;

#[test]
fn the_longest_path_wins_by_whole_segments() {
    let home = Home::with("[sources.ci]\npath = '/ci'\nauth = 'token'\ntokens.dev = 'DEV_TOKEN'");
    let mut agent = home.agent();

    for (path, source) in [("/ci", "ci"), ("/ci/", "ci"), ("/ci/x/y", "ci"), ("/cider", "local")] {
        home.dev().at(path).query("unknown", "ignored").send("hello");
        assert_eq!(agent.event().get("via"), Some(source), "{path}");
    }
}

#[test]
fn health_needs_no_token_and_other_requests_are_no_messages() {
    let home = Home::new();
    home.edit("path = \"/\"", "path = \"/in\"");
    let _hub = home.serve();

    home.anonymous().at("/healthz").get().expect(200);
    home.dev().at("/elsewhere").post("hello").expect(404);
    assert_mentions(home.dev().at("/in").get().expect(405), &["POST"]);
    assert_eq!(home.log("message").len(), 0);
}

#[test]
fn a_body_that_is_empty_too_large_or_not_text_is_refused_with_the_cause() {
    let home = Home::new();
    let mut agent = home.agent();

    assert_mentions(home.dev().post("").expect(400), &["empty"]);

    for binary in [b"\x1f\x8b\xff\xfe", b"h\0i\0"] {
        assert_mentions(home.dev().post(binary).expect(415), &["UTF-8"]);
    }

    // As curl does with a large body.
    let careful = home.dev().header("Expect", "100-continue");
    assert_mentions(careful.post(vec![b'x'; MAX_BODY_BYTES + 1]).expect(413), &["25 MiB"]);

    home.assert_quiet(&mut agent);
}

#[test]
fn an_idempotency_key_removes_repeats_of_one_sender_even_after_a_crash() {
    let home = Home::new();
    let keyed = |caller: Caller| caller.header("Idempotency-Key", "deploy-7");
    let mut hub = home.serve();

    let first = keyed(home.dev()).send("deployed");
    assert_eq!(keyed(home.dev()).post("deployed").id_if("duplicate"), first);
    let other = keyed(home.ci()).send("deployed");

    hub.kill();
    let mut agent = home.session().unconfirmed();
    assert_eq!(keyed(home.dev()).post("deployed").id_if("duplicate"), first);
    assert_eq!(agent.event().id(), first);
    assert_eq!(agent.event().id(), other);
    home.assert_quiet(&mut agent);
}

#[test]
fn simultaneous_repeats_make_one_message() {
    let home = Home::new().with_guests(&["sleep"]);
    let _hub = home.serve();
    let post = || home.dev().header("Idempotency-Key", "once").post("50");

    let answers = std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(post)).map(|poster| poster.join().unwrap()));

    let id = answers[0].header("Sluice-Event");
    assert!(answers.iter().all(|answer| answer.header("Sluice-Event") == id), "{answers:?}");
    assert_eq!(home.log("message").len(), 1);
}

#[test]
fn a_newer_event_replaces_a_waiting_one_with_its_key_and_sender() {
    let home = Home::new();
    let _hub = home.serve();
    let build = |caller: Caller, text| caller.query("key", "build-main").send(text);

    let stale = build(home.ci(), "running");
    build(home.dev(), "from somebody else");
    build(home.ci(), "failed");
    home.message_when(&stale, "replaced");

    let mut agent = home.session().unconfirmed();
    assert_eq!(agent.event().content, "from somebody else");
    let seen = agent.event();
    assert_eq!(seen.content, "failed");

    agent.ack(seen.id()).unwrap();
    build(home.ci(), "fixed");
    assert_eq!(agent.event().content, "fixed");
    home.message_when(seen.id(), "delivered");
}

#[test]
fn a_taken_port_is_reported_and_bound_once_it_is_free() {
    let home = Home::new();
    let squatter = TcpListener::bind(home.address).unwrap();
    let address = home.address.to_string();

    let mut agent = home.session().connected();
    assert_mentions(agent.event().notice(), &[&address, "listen"]);
    home.reported(&agent.process, &address);
    assert_eq!(home.status()["hub"]["listening"], false);

    drop(squatter);
    home.joined(&agent);
    let id = home.dev().send("through at last");
    while agent.event().get("event_id") != Some(&id) {}
}
