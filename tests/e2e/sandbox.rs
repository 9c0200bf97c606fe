//! What a guest cannot do, with default settings.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::thread;

use serde_json::Value;

use crate::support::*;

/// A home where the guest `name` filters the source at `/risky`, and no other.
fn risky_home(name: &str, settings: &str) -> (Home, Caller) {
    let source = format!("[sources.risky]\npath = '/risky'\nauth = 'none'\nfilters = ['{name}']");
    let home = Home::with(&format!("{source}\n[guests.{name}]\n{settings}")).with_guests(&[name]);
    let caller = home.anonymous().at("/risky");
    (home, caller)
}

/// Shows that the guest costs one held message and nothing more. Returns that message's record.
fn costs_one_message(name: &str, text: &str) -> Value {
    let (home, risky) = risky_home(name, "");
    let mut agent = home.agent();

    let id = risky.post(text).id_if("held");

    home.assert_quiet(&mut agent);
    assert_eq!(home.status()["queue"]["held"], 1);
    let message = home.message_when(&id, "held");
    assert_eq!(message["original"], text);
    assert_eq!(message["steps"][0]["guest"], name);
    assert_eq!(message["steps"][0]["decision"], "failed");
    message
}

#[test]
fn a_guest_that_loops() {
    assert_mentions(&costs_one_message("spin", "hello")["reason"], &["timeout_ms"]);
}

#[test]
fn a_guest_that_sleeps() {
    assert_mentions(&costs_one_message("sleep", "3600000")["reason"], &["timeout_ms"]);
}

#[test]
fn a_guest_that_recurses() {
    costs_one_message("recurse", "hello");
}

#[test]
fn a_guest_that_hoards_memory() {
    assert_mentions(&costs_one_message("hoard", "129")["reason"], &["memory_mb"]);
}

#[test]
fn a_guest_that_floods_its_log() {
    let log = costs_one_message("flood", "hello")["steps"][0]["log"].to_string();
    assert!(log.contains("flood") && log.len() < 100_000, "{} bytes of log", log.len());
}

#[test]
fn a_guest_that_returns_junk() {
    costs_one_message("junk", "hello");
}

#[test]
fn a_guest_that_returns_too_much() {
    costs_one_message("bloat", "hello");
}

#[test]
fn a_guest_that_traps() {
    assert_mentions(&costs_one_message("trap", "boom")["steps"][0]["log"], &["the fuse was lit"]);
}

#[test]
fn a_guest_that_trapped_serves_the_next_message() {
    for settings in ["", "reuse = true"] {
        let (home, risky) = risky_home("trap", settings);
        let mut agent = home.agent();

        risky.post("boom").id_if("held");
        risky.send("calm");

        assert_eq!(agent.event().content, "calm");
    }
}

#[test]
fn other_sources_flow_while_many_calls_loop() {
    let (home, risky) = risky_home("spin", "timeout_ms = 20000");
    let mut agent = home.agent();

    thread::scope(|scope| {
        let loops = [(); 4].map(|()| scope.spawn(|| risky.request("POST", "hello")));
        for _ in 0..10 {
            home.assert_quiet(&mut agent);
        }
        assert!(loops.iter().all(|call| !call.is_finished()));
        agent.process.kill();
    });
}

#[test]
fn the_limits_can_be_changed_per_guest() {
    let (home, risky) = risky_home("sleep", "timeout_ms = 20000");
    let _hub = home.serve();
    risky.send("1200");

    let (home, risky) = risky_home("hoard", "memory_mb = 16");
    let _hub = home.serve();
    risky.send("8");
    risky.post("17").id_if("held");
}

#[test]
fn each_call_gets_a_fresh_instance_unless_reuse_is_set() {
    for (settings, counts) in [("", ["1", "1", "1"]), ("reuse = true", ["1", "2", "3"])] {
        let (home, risky) = risky_home("count", settings);
        let mut agent = home.agent();

        for count in counts {
            risky.send("hello");
            assert_eq!(agent.event().content, count);
        }
    }
}

#[test]
fn a_guest_has_no_files_network_or_environment() {
    let (home, risky) = risky_home("snoop", "");
    let mut agent = home.agent();
    let bait = TcpListener::bind("127.0.0.1:0").unwrap();
    bait.set_nonblocking(true).unwrap();

    risky.send(&format!("{}\n{}", home.path("secrets.env").display(), bait.local_addr().unwrap()));

    assert_eq!(agent.event().content, "file: false, folder: false, network: false, variables: 0");
    assert_eq!(bait.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
