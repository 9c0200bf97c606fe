//! `store = true`.

use std::thread;

use super::bench::Bench;
use crate::support::*;

fn notebook(settings: &str) -> Bench {
    Bench::new("notebook", &format!("store = true\n{settings}"))
}

#[test]
fn a_guest_reads_its_own_writes_before_and_after_they_are_stored() {
    let mut bench = notebook("");
    bench.passes("set a1 one\nset a2 two\nset b é");

    let reads = "get a1\nget a2\nget b\nkeys a";
    assert_eq!(bench.passes(&format!("delete a1\nset a2 new\nset a0 zero\n{reads}")), "ok - new é a0,a2");
    assert_eq!(bench.passes(reads), "ok - new é a0,a2");
}

#[test]
fn values_survive_a_killed_hub() {
    let mut bench = notebook("");
    bench.passes("set key kept");

    bench.restart();

    assert_eq!(bench.passes("get key"), "ok kept");
}

#[test]
fn two_guests_made_from_one_file_share_nothing() {
    let twin = "[guests.twin]\nuse = 'notebook'\nstore = true
                [sources.twin]\npath = '/twin'\nauth = 'none'\nfilters = ['twin']";
    let mut bench = notebook(twin);
    bench.passes("set key mine");

    bench.home.anonymous().at("/twin").send("get key\nkeys k\nset key theirs");

    assert_eq!(bench.agent.event().content, "ok - ");
    assert_eq!(bench.passes("get key"), "ok mine");
}

#[test]
fn the_quota_counts_what_is_stored_and_deleting_makes_room() {
    let (mut bench, value) = (notebook("store_kb = 1"), "x".repeat(600));
    bench.passes(&format!("set one {value}"));
    bench.passes(&format!("set one {value}"));

    bench.holds(&format!("set two {value}"), &["store is full", "store_kb"]);

    assert_eq!(bench.passes(&format!("delete one\nset two {value}\nkeys ")), "ok two");
}

#[test]
fn a_key_has_a_limit() {
    notebook("").holds(&format!("set {} value", "k".repeat(1025)), &["1024 bytes"]);
}

#[test]
fn a_held_message_writes_nothing() {
    let mut bench = Bench::start("notebook", "store = true\nreuse = true", |home| {
        home.write("guests/notebook.wasm", guest("notebook"));
        home.write("guests/trap.wasm", guest("trap"));
    });

    bench.holds("set returned 1\nfail", &["as told"]);
    bench.holds("set trapped 1\nlevitate", &["cannot levitate"]);
    bench.holds("set later 1\nsay boom", &["wasm trap"]);

    assert_eq!(bench.passes("keys "), "ok ");
}

#[test]
fn a_dry_run_writes_nothing() {
    let mut bench = notebook("");
    bench.passes("set key real");

    assert_mentions(
        bench.home.run(&["guest", "test", "notebook", "--text", "increment tries\nset key dry\nget tries"]).success(),
        &["ok 1"],
    );

    assert_eq!(bench.passes("get key\nget tries"), "ok real -");
}

#[test]
fn a_message_that_cannot_be_stored_writes_nothing() {
    let mut bench = notebook("");
    let database = bench.home.database();
    database
        .execute_batch("create trigger full before insert on event begin select raise(abort, 'full'); end")
        .unwrap();

    bench.risky.post("set key lost").expect(503);

    database.execute_batch("drop trigger full").unwrap();
    assert_eq!(bench.passes("get key"), "ok -");
}

#[test]
fn a_dropped_message_keeps_its_writes_and_a_repeat_does_not_write_twice() {
    let mut bench = notebook("");
    let keyed = bench.risky.clone().header("Idempotency-Key", "once");

    bench.risky.post("increment drops\ndrop").id_if("dropped");
    keyed.send("increment posts");
    keyed.post("increment posts").id_if("duplicate");

    assert_eq!(bench.passes("get drops\nget posts"), "ok 1 1");
}

#[test]
fn concurrent_posts_lose_no_update() {
    let mut bench = notebook("");

    thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| (0..5).for_each(|_| drop(bench.risky.send("increment count"))));
        }
    });

    assert_eq!(bench.passes("get count"), "ok 60");
}

#[test]
fn a_message_that_meets_a_guest_twice_is_not_stuck_behind_those_that_wait_for_its_store() {
    let twice = "store = true\n[sources.twice]\npath = '/twice'\nauth = 'none'\nfilters = ['tally', 'tally']";
    let mut bench = Bench::new("tally", twice);
    let twice = bench.home.anonymous().at("/twice");

    thread::scope(|scope| {
        for _ in 0..24 {
            scope.spawn(|| (0..2).for_each(|_| drop(twice.send("hello"))));
        }
    });

    assert_eq!(bench.passes("hello"), "97");
}
