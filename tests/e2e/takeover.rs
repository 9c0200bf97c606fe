//! The hub's life cycle.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::*;

const FUTURE_GREETING: &str = "{\"protocol\":999,\"version\":\"9.9.9\"}\n";

/// Kills the hub, and waits until `survivor` is served again.
#[track_caller]
fn crash(home: &Home, mut hub: Process, survivor: &Agent) {
    assert_eq!(home.ready_hub(), hub.id());
    hub.kill();
    home.joined(survivor);
}

#[test]
fn another_session_takes_over_within_a_second() {
    let home = Home::new();
    promptly(Duration::from_secs(1), || {
        let (mut hub, mut survivor) = (home.agent(), home.agent());
        let dev = home.dev();

        hub.process.kill();
        let killed = Instant::now();
        eventually("the port is open again", || dev.request("POST", "still there?").is_ok());
        let event = survivor.event();
        let took = killed.elapsed();

        assert_eq!((event.content.as_str(), event.get("confirm")), ("still there?", None));
        assert_eq!(home.ready_hub(), survivor.process.id());
        home.assert_quiet(&mut survivor);
        survivor.quit();
        took
    });
}

#[test]
fn the_first_session_keeps_receiving_while_20_come_and_go() {
    let home = Home::new();
    let mut first = home.agent();

    for n in 0..20 {
        let mut visitor = home.session().connected();
        let id = home.dev().send("for whoever listens");
        assert_eq!(first.event().id(), id);
        if n % 2 == 0 { visitor.quit() } else { visitor.process.kill() }
    }

    let status = home.status_when("one is left", |status| items(&status["sessions"]).len() == 1);
    assert_eq!(status["hub"]["pid"], first.process.id());
}

#[test]
fn serve_waits_for_the_lock_and_receives_while_no_session_is_open() {
    let home = Home::new();
    let agent = home.agent();
    let mut server = home.spawn(&["serve"]);
    assert_eq!(home.ready_hub(), agent.process.id());

    agent.quit();
    assert_eq!(home.ready_hub(), server.id());
    let id = home.ci().send("overnight");

    server.signal(Signal::TERM);
    assert!(server.exit_status().success());
    assert!(TcpStream::connect(home.address).is_err());
    assert_eq!(home.session().unconfirmed().event().id(), id);
}

#[test]
fn open_prompts_keep_their_codes_and_closed_ones_stay_closed() {
    let home = Home::new();
    let hub = home.serve();
    let (mut first, mut second) = (home.agent(), home.agent());
    let mut stream = home.dev().listen();
    let mut raise = |agent: &mut Agent, id| {
        agent.ask(id, "ls");
        stream.prompt()
    };
    let codes = [raise(&mut first, "abcde"), raise(&mut second, "abcde")];
    raise(&mut first, "fghij");
    home.dev().post("no fghij").expect(200);
    first.expect_verdict("fghij", "deny");

    crash(&home, hub, &first);
    home.joined(&second);

    home.dev().post("yes fghij").expect(409);
    home.dev().post(format!("yes {}", codes[1])).expect(200);
    second.expect_verdict("abcde", "allow");
    home.dev().post(format!("no {}", codes[0])).expect(200);
    first.expect_verdict("abcde", "deny");
}

#[test]
fn a_prompt_of_the_session_that_died_with_the_hub_is_closed() {
    let home = Home::new();
    let (mut hub, mut survivor) = (home.agent(), home.agent());
    hub.ask("abcde", "ls");
    home.dev().listen().prompt();

    crash(&home, hub.process, &survivor);

    home.dev().post("yes abcde").expect(409);
    home.assert_quiet(&mut survivor);
}

#[test]
fn the_last_good_settings_and_guests_still_apply() {
    let home = Home::new().with_guests(&["shout"]);
    let hub = home.serve();
    let mut agent = home.agent();
    home.write("guests/shout.wasm", "broken");
    home.guest_problem("shout");
    home.write("sluice.toml", "broken");

    crash(&home, hub, &agent);

    home.dev().send("hello");
    assert_eq!(agent.event().content, "HELLO");
    assert_mentions(&home.status()["problems"], &["sluice.toml"]);
}

#[test]
fn a_conversation_stays_with_its_session_and_can_be_answered() {
    let home = Home::new();
    let hub = home.serve();
    let chat = home.dev().query("chat", "release");
    let mut owner = home.agent();
    chat.send("before");
    let before = owner.event();
    let mut newer = home.agent();

    crash(&home, hub, &owner);
    home.joined(&newer);

    newer.inbox();
    chat.send("after");
    assert_eq!(owner.event().content, "after");
    owner.reply(&before, "both read").unwrap();
    assert_eq!(chat.listen().reply(), "both read");
}

#[test]
fn a_link_never_writes_an_offered_event_twice() {
    let home = Home::new();
    let hub = home.serve();
    let mut agent = home.session().unconfirmed();
    let id = home.dev().send("once");
    agent.event();

    crash(&home, hub, &agent);

    home.assert_quiet(&mut agent);
    agent.ack(&id).unwrap();
    home.message_when(&id, "delivered");
}

#[test]
fn a_reply_in_flight_is_not_repeated_and_its_outcome_is_unknown() {
    let home = Home::with(
        "[guests.courier]\ntimeout_ms = 60000
         [sources.corp]\npath = '/corp'\nauth = 'none'\nreplier = 'courier'",
    );
    let home = home.with_guests(&["courier"]);
    let hub = home.serve();
    let mut agent = home.agent();
    home.anonymous().at("/corp").send("question");
    let chat_id = &agent.event().meta["chat_id"];
    let call = agent.begin_call("reply", json!({ "chat_id": chat_id, "text": "stall" }));
    // Once a later call is answered, the hub has this one.
    agent.inbox();

    crash(&home, hub, &agent);

    assert_mentions(agent.finish_call(&call).unwrap_err(), &["unknown"]);
}

#[test]
fn an_ack_in_flight_is_answered_by_the_next_hub() {
    let home = Home::new();
    let mut hub = home.serve();
    let mut agent = home.session().unconfirmed();
    let id = home.dev().send("hello");
    agent.event();

    hub.signal(Signal::STOP);
    let call = agent.begin_call("ack", json!({ "event_ids": [id] }));
    agent.request("ping", json!({}));
    hub.kill();

    agent.finish_call(&call).unwrap();
    home.message_when(&id, "delivered");
}

#[test]
fn a_link_and_a_command_say_when_the_hub_is_incompatible() {
    let home = Home::new();
    let lock = File::create(home.path("state/hub.lock")).unwrap();
    lock.lock().unwrap();
    let future_hub = UnixListener::bind(home.path("state/hub.sock")).unwrap();
    thread::spawn(move || {
        for mut link in future_hub.incoming().flatten() {
            let _ = link.write_all(FUTURE_GREETING.as_bytes());
            let _ = BufReader::new(link).read_line(&mut String::new());
        }
    });
    let versions = ["9.9.9", env!("CARGO_PKG_VERSION")];

    let mut agent = home.session().connected();
    assert_mentions(agent.event().notice(), &versions);
    assert_mentions(home.run(&["status"]).failure(), &versions);

    drop(lock);
    eventually("the link takes over", || TcpStream::connect(home.address).is_ok());
    home.assert_quiet(&mut agent);
}

#[test]
fn a_hub_gives_its_version_to_an_incompatible_link_and_hangs_up() {
    let home = Home::new();
    let _hub = home.serve();
    let mut link = UnixStream::connect(home.path("state/hub.sock")).unwrap();
    link.set_read_timeout(Some(PATIENCE)).unwrap();

    link.write_all(FUTURE_GREETING.as_bytes()).unwrap();

    let greeting: Value = serde_json::from_reader(link).unwrap();
    assert_eq!(greeting["version"], env!("CARGO_PKG_VERSION"));
    home.dev().send("unharmed");
}

#[test]
fn the_socket_and_the_store_are_private_to_the_user() {
    let home = Home::new();
    std::fs::remove_dir_all(home.path("state")).unwrap();
    let _hub = home.serve();

    let mode = home.path("state").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0, "{mode:o}");
}
