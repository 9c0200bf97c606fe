//! The guests/ folder, while the hub runs.

use std::fs;
use std::time::{Duration, Instant, SystemTime};

use crate::support::*;

#[test]
fn a_guest_is_added_replaced_and_removed_with_no_restart() {
    let home = Home::new();
    let mut agent = home.agent();
    let mut round_trip = || {
        home.dev().send("hello");
        agent.event().content
    };

    home.drop_in_as("shout", "mine");
    assert_eq!(round_trip(), "HELLO");
    home.drop_in_as("label", "mine");
    assert_eq!(round_trip(), "hello labelled");
    home.remove_guest("mine");
    assert_eq!(round_trip(), "hello");
}

#[test]
fn a_compiled_guest_applies_within_a_second() {
    let home = Home::new().with_guests(&["quiet"]);
    let _hub = home.serve();
    let dev = home.dev();

    promptly(Duration::from_secs(1), || {
        home.remove_guest("quiet");
        let dropped_in = Instant::now();
        home.write("guests/quiet.wasm", guest("quiet"));
        eventually("it gates", || dev.post("heartbeat").header("Sluice-Outcome") == "dropped");
        dropped_in.elapsed()
    });
}

#[test]
fn a_half_written_replacement_leaves_the_old_guest_running() {
    let home = Home::new().with_guests(&["shout"]);
    let mut agent = home.agent();
    let replacement = guest("label");

    fs::write(home.path("guests/shout.wasm"), &replacement[..replacement.len() / 2]).unwrap();
    home.guest_problem("shout");
    home.dev().send("hello");
    assert_eq!(agent.event().content, "HELLO");

    fs::write(home.path("guests/shout.wasm"), replacement).unwrap();
    home.guest_when("shout", |guest| guest["problem"].is_null() && guest["state"] == "ready");
    eventually("the whole file runs", || {
        home.dev().send("hello");
        agent.event().content == "hello labelled"
    });
}

#[test]
fn a_broken_new_guest_holds_messages_and_a_good_one_releases_them_in_order() {
    let home = Home::new();
    let mut agent = home.agent();
    home.write("guests/mine.wasm", "not WebAssembly");
    home.guest_problem("mine");
    home.reported(&agent.process, "mine");

    let held = ["one", "two", "three"].map(|text| home.dev().post(text).id_if("held"));
    assert_mentions(&home.message_when(&held[0], "held")["reason"], &["not WebAssembly"]);
    let status = home.status();
    assert_eq!(status["held"][0]["guest"], "mine");
    assert_eq!(status["held"][0]["count"], 3);

    home.drop_in_as("shout", "mine");
    for (id, text) in held.iter().zip(["ONE", "TWO", "THREE"]) {
        let event = agent.event();
        assert_eq!((event.id(), event.content.as_str()), (id.as_str(), text));
    }
}

#[test]
fn removing_a_guest_releases_nothing_until_a_retry() {
    let home = Home::new().with_guests(&["trap"]);
    let mut agent = home.agent();
    let held = home.dev().post("boom").id_if("held");

    home.remove_guest("trap");
    home.assert_quiet(&mut agent);

    home.run(&["retry"]).success();
    assert_eq!(agent.event().id(), held);
}

#[test]
fn a_held_message_runs_again_under_todays_gate() {
    let demo = |allowed| format!("[sources.demo]\npath = '/demo'\nauth = 'header'\n{allowed}");
    let home = Home::with(&demo("allow = ['former']")).with_guests(&["trap"]);
    let mut agent = home.agent();
    let former = home.anonymous().at("/demo").header("X-Sender", "former");
    let held = former.post("boom").id_if("held");

    home.reconfigure(&demo("allow = ['present']"));
    home.drop_in_as("shout", "trap");

    home.message_when(&held, "dropped");
    home.assert_quiet(&mut agent);
}

#[test]
fn hidden_and_other_files_are_ignored() {
    let home = Home::new();
    let mut agent = home.agent();
    for name in [".hidden.wasm", "notes.txt", "shout.wasm.part", "shout.wasm~"] {
        home.write(&format!("guests/{name}"), "not WebAssembly");
    }

    home.drop_in("shout");

    assert_eq!(items(&home.status()["guests"]).len(), 1);
    home.assert_quiet(&mut agent);
}

#[test]
fn a_file_of_the_wrong_kind_is_explained() {
    let exporting = |version| {
        format!(
            r#"(component
                 (core module $code (func (export "run")))
                 (core instance $running (instantiate $code))
                 (func $run (canon lift (core func $running "run")))
                 (instance $filter (export "on-message" (func $run)))
                 (export "sluice:channel/filter@{version}" (instance $filter)))"#
        )
    };
    let cases: [(_, _, &[_]); 3] = [
        ("core", "(module)".to_owned(), &["core module", "component", "wasm32-wasip2"]),
        ("future", exporting("9.0.0"), &["9.0.0", "0.1.0"]),
        ("mistyped", exporting("0.1.0"), &["filter", "0.1.0"]),
    ];
    let home = Home::new();
    let _hub = home.serve();

    for (name, text, explanation) in cases {
        home.write(&format!("guests/{name}.wasm"), wat::parse_str(text).unwrap());
        assert_mentions(home.guest_problem(name), explanation);
        home.dev().post("hello").id_if("held");
        home.remove_guest(name);
    }
}

#[test]
fn nothing_slips_past_a_compiling_guest_and_its_code_is_cached() {
    let home = Home::new().with_guests(&["shout"]);
    fs::remove_file(home.path("state/cache")).unwrap();
    let cached = || -> Vec<(_, SystemTime)> {
        let files = fs::read_dir(home.path("state/cache")).unwrap().map(Result::unwrap);
        files.map(|file| (file.path(), file.metadata().unwrap().created().unwrap())).collect()
    };

    let mut agent = home.session().connected();
    let dev = home.dev();
    eventually("the port opens", || dev.request("POST", "first").is_ok());
    dev.post("second").expect(200);
    home.ready_hub();
    assert_eq!([agent.event().content, agent.event().content], ["FIRST", "SECOND"]);
    agent.quit();
    let compiled = cached();
    assert!(!compiled.is_empty());

    let _hub = home.serve();
    assert_eq!(home.guest_when("shout", |_| true)["state"], "ready");
    assert_eq!(cached(), compiled);
}
