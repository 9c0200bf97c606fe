//! Guests that load, and then misbehave with no grants.

use std::thread;

use super::bench::{Bench, private_hosts};
use crate::support::mock::{Answer, Mock};
use crate::support::*;

#[test]
fn a_guest_that_loops() {
    Bench::new("spin", "").holds("hello", &["1000 ms", "timeout_ms"]);
}

#[test]
fn a_guest_that_blocks_in_a_host_call() {
    Bench::new("sleep", "").holds("3600000", &["1000 ms", "timeout_ms"]);
}

#[test]
fn a_guest_that_keeps_the_scheduler_too_busy_to_see_its_deadline() {
    Bench::new("fidget", "").holds("hello", &["1000 ms", "timeout_ms"]);
}

#[test]
fn a_listener_that_computes_instead_of_waiting() {
    let Bench { mut agent, home, .. } = Bench::new("churn", "[sources.feed]\nadapter = 'churn'");
    home.assert_quiet(&mut agent);
    home.reported(&agent.process, "computes without waiting");
    home.assert_quiet(&mut agent);
}

#[test]
fn a_guest_that_recurses() {
    Bench::new("recurse", "").holds("hello", &["wasm trap", "recurse"]);
}

#[test]
fn a_guest_that_traps() {
    let mut bench = Bench::new("trap", "");
    bench.holds("boom", &["the fuse was lit", "backtrace"]);
    assert_eq!(bench.passes("calm"), "calm");
}

#[test]
fn a_guest_that_exits() {
    Bench::new("quit", "").holds("hello", &["Exited"]);
}

#[test]
fn a_guest_that_hoards_memory() {
    Bench::new("hoard", "").holds("129", &["128 MiB", "memory_mb"]);
}

#[test]
fn a_guest_that_hoards_handles() {
    Bench::new("clutch", "").holds("hello", &["1024 handles"]);
}

#[test]
fn a_guest_that_hoards_headers() {
    Bench::new("headers", "").holds("hello", &["size"]);
}

#[test]
fn a_guest_that_hoards_request_bodies() {
    Bench::new("backlog", "timeout_ms = 20000").holds("hello", &["1024 handles"]);
}

#[test]
fn a_guest_that_hoards_request_lines() {
    let mut bench = Bench::new("drafts", "timeout_ms = 20000");
    for part in ["method", "host", "path"] {
        bench.holds(part, &[&format!("a request's {part} may have")]);
    }
}

#[test]
fn a_guest_that_asks_for_endless_random_bytes() {
    Bench::new("gamble", "").holds("hello", &["1073741824"]);
}

#[test]
fn a_guest_that_floods_its_log() {
    let message = Bench::new("flood", "").holds("hello", &["flooded its log"]);
    assert!(message.to_string().len() < 32 << 10);
}

#[test]
fn a_guest_that_fills_its_log_to_hide_a_refusal() {
    assert_mentions(
        Bench::new("smother", "").log_of("hello"),
        &["[sluice] it has no store", "[sluice] refused a change of sender"],
    );
}

#[test]
fn a_guest_that_returns_junk() {
    Bench::new("junk", "").holds("hello", &["utf-8"]);
}

#[test]
fn a_guest_that_returns_nothing() {
    Bench::new("blank", "").holds("hello", &["empty content"]);
}

#[test]
fn a_guest_that_returns_a_huge_text() {
    Bench::new("bloat", "timeout_ms = 20000").holds("hello", &["over the size limit"]);
}

#[test]
fn a_guest_that_returns_a_huge_list() {
    Bench::new("shred", "timeout_ms = 20000").holds("hello", &["over the size limit"]);
}

#[test]
fn a_guest_that_returns_a_huge_error() {
    let message = Bench::new("rant", "").holds("hello", &["and another thing"]);
    assert!(message.to_string().len() < 8 << 10);
}

#[test]
fn a_guest_that_puts_control_characters_in_a_topic() {
    Bench::new("misroute", "").holds("hello", &["its topic", "control characters"]);
}

#[test]
fn a_guest_that_sets_meta_no_client_would_take() {
    assert_mentions(Bench::new("clutter", "").log_of("hello"), &["refused meta \"with-dash\"", "too many entries"]);
}

#[test]
fn a_guest_that_poses_as_a_sender_and_answers_a_prompt() {
    let mut bench = Bench::new("impostor", "");
    bench.agent.ask("abcde", "make deploy");
    assert_eq!(bench.home.dev().listen().prompt(), "abcde");

    assert_mentions(bench.log_of("hello"), &["refused a change of sender", "\"user\": only the host sets it"]);

    assert_eq!(bench.home.dev().post("no abcde").expect(200), "verdict recorded");
    bench.agent.expect_verdict("abcde", "deny");
}

#[test]
fn a_filter_that_emits_as_if_it_were_an_adapter() {
    let mut bench = Bench::new("usurp", "");
    bench.agent.ask("abcde", "make deploy");
    assert_eq!(bench.home.dev().listen().prompt(), "abcde");

    bench.holds("hello", &["only a listener"]);
}

#[test]
fn a_guest_that_waits_to_see_a_prompt_and_its_verdict() {
    let home = Home::new().with_guests(&["censor", "shout"]);
    let mut agent = home.agent();
    let calls = || ["censor", "shout"].map(|name| home.guest_when(name, |_| true)["calls"].clone());
    let before = calls();

    agent.ask("abcde", "make deploy");
    home.dev().post(format!("yes {}", home.dev().listen().prompt())).expect(200);

    agent.expect_verdict("abcde", "allow");
    assert_eq!(calls(), before);
}

#[test]
fn a_guest_that_uses_stdio_as_the_agents_stream() {
    let mut bench = Bench::new("heckle", "");
    assert_mentions(bench.log_of("hello"), &["channel/permission"]);
    assert_eq!(bench.passes("hello"), "stdin: \"\"");
}

#[test]
fn a_guest_that_looks_for_files_and_the_environment() {
    let mut bench = Bench::new("snoop", "");
    let found = bench.passes(&bench.home.path("secrets.env").to_string_lossy());
    assert_eq!(found, "file: false, folders: 0, variables: 0, arguments: 0");
}

#[test]
fn a_guest_that_opens_sockets_even_to_a_granted_host() {
    let bait = Mock::start(|_| Answer::HangUp);
    let (mut bench, address) = (Bench::new("burrow", &private_hosts(&[&bait.url()])), bait.address.to_string());

    assert_mentions(bench.log_of(&address), &["refused a TCP socket", "refused a UDP socket", "refused a name lookup"]);

    assert_eq!(bench.passes(&address), "tcp: false, udp: false, lookup: false");
    assert_eq!(bait.connections(), 0);
}

#[test]
fn a_guest_that_sends_a_request() {
    let bait = Mock::start(|_| Answer::HangUp);
    Bench::new("fetch", "").holds(&format!("GET {}", bait.url()), &["is not granted", "hosts = [", &bait.url()]);
    assert_eq!(bait.connections(), 0);
}

#[test]
fn a_guest_that_opens_a_websocket() {
    let bait = Mock::start(|_| Answer::HangUp);
    Bench::new("dial", "").holds(&bait.socket_url(), &["is not granted", "hosts = ["]);
    assert_eq!(bait.connections(), 0);
}

#[test]
fn a_guest_that_uses_a_store() {
    Bench::new("notebook", "").holds("set key value", &["store = true"]);
}

#[test]
fn calls_that_share_a_thread_get_more_time() {
    let bench = Bench::new("spin", "timeout_ms = 400");
    let began = std::time::Instant::now();

    thread::scope(|scope| {
        for _ in 0..8 {
            let risky = bench.home.anonymous().at("/risky");
            scope.spawn(move || risky.post("hello").id_if("held"));
        }
    });

    // A hub has at most four threads for the eight of them.
    assert!(began.elapsed().as_millis() >= 2 * 400);
}

#[test]
fn other_sources_flow_while_many_calls_loop() {
    let Bench { mut agent, home, risky, .. } = Bench::new("spin", "timeout_ms = 20000");

    thread::scope(|scope| {
        let loops = [(); 4].map(|()| scope.spawn(|| risky.request("POST", "hello")));
        for _ in 0..10 {
            home.assert_quiet(&mut agent);
        }
        assert!(loops.iter().all(|call| !call.is_finished()));
        agent.process.kill();
    });
}
