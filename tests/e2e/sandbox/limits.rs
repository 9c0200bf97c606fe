//! `timeout_ms`, `memory_mb`, `reuse` and `sha256`.

use sha2::{Digest, Sha256};

use super::bench::Bench;
use crate::support::*;

fn pin(name: &str) -> String {
    format!("sha256 = '{}'", hex::encode(Sha256::digest(guest(name))))
}

#[test]
fn time_can_be_raised() {
    assert_eq!(Bench::new("sleep", "timeout_ms = 20000").passes("1200"), "1200");
}

#[test]
fn memory_can_be_lowered_and_raised() {
    let mut bench = Bench::new("hoard", "memory_mb = 16");
    bench.passes("8");
    let held = bench.holds("200", &["16 MiB"]);

    bench.grant("memory_mb = 256");

    assert_eq!(bench.agent.event().content, held["original"]);
}

#[test]
fn each_call_gets_a_fresh_instance() {
    let mut bench = Bench::new("count", "");
    assert_eq!([bench.passes("one"), bench.passes("two")], ["1", "1"]);
}

#[test]
fn reuse_keeps_an_instance_until_it_traps() {
    let mut bench = Bench::new("count", "reuse = true");
    assert_eq!([bench.passes("one"), bench.passes("two")], ["1", "2"]);

    bench.holds("boom", &["wasm trap"]);

    assert_eq!([bench.passes("one"), bench.passes("two")], ["1", "2"]);
}

#[test]
fn a_file_that_is_not_the_pinned_one_never_runs() {
    Bench::new("shout", &pin("label")).cannot_load(&["SHA-256", "`sha256`"]);
}

#[test]
fn a_pinned_guest_keeps_running_when_its_file_is_swapped() {
    let mut bench = Bench::new("shout", &pin("shout"));

    bench.home.write("guests/shout.wasm", guest("label"));

    assert_mentions(bench.home.guest_problem("shout"), &["`sha256`"]);
    assert_eq!(bench.passes("hello"), "HELLO");
}

#[test]
#[cfg(target_os = "linux")]
fn the_clock_that_interrupts_guests_stops_while_none_runs() {
    let mut bench = Bench::new("spin", "");
    let status = |path: &std::path::Path| std::fs::read_to_string(path.join("status")).unwrap_or_default();
    let threads = std::fs::read_dir(format!("/proc/{}/task", bench.agent.process.id())).unwrap();
    let ticker = threads.map(|thread| thread.unwrap().path()).find(|path| status(path).starts_with("Name:\tticker"));
    let ticker = ticker.expect("a thread named ticker");
    let wakings = || status(&ticker).lines().find(|line| line.starts_with("voluntary_ctxt_switches")).map(String::from);

    let before = wakings();
    bench.holds("hello", &["timeout_ms"]);
    assert_ne!(wakings(), before);

    eventually("the ticker sleeps", || {
        let before = wakings();
        bench.agent.event_within(std::time::Duration::from_millis(200)).is_none() && wakings() == before
    });
}
