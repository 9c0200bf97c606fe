//! The listener role.

use serde_json::Value;

use crate::support::*;

/// Sources that each have a `beacon` of their own, which stops as `then` says.
fn home(sources: &[(&str, &str)]) -> Home {
    let tables = sources.iter().map(|(name, then)| {
        format!(
            "[sources.{name}]\nadapter = '{name}'\n\
             [guests.{name}]\nuse = 'beacon'\nstore = true\nconfig = {{ then = '{then}' }}\n"
        )
    });
    Home::with(&tables.collect::<String>()).with_guests(&["beacon"])
}

/// Waits until a source has at least `count` messages, and returns them all.
#[track_caller]
fn messages(home: &Home, source: &str, count: usize) -> Vec<Value> {
    within(PATIENCE, "the listener has run often enough", || {
        let own: Vec<_> = home.log("message").into_iter().filter(|message| message["source"] == source).collect();
        (own.len() >= count).then_some(own)
    })
}

#[track_caller]
fn wait_for_problem(home: &Home, problem: &str) {
    home.status_when("the source shows its problem", |now| now["sources"].to_string().contains(problem));
}

#[test]
fn a_listener_that_stops_or_traps_starts_again_after_ever_longer_pauses() {
    let home = home(&[("drops", "retry"), ("traps", "trap")]);
    let _hub = home.serve();

    for source in ["drops", "traps"] {
        let times = Vec::from_iter(messages(&home, source, 3).iter().map(|message| message["at"].as_u64().unwrap()));
        assert!(times[1] - times[0] >= 700 && times[2] - times[1] >= 1400, "{source}: {times:?}");
    }
    wait_for_problem(&home, "retrying: the line dropped");
}

#[test]
fn a_listener_that_gives_up_waits_for_retry() {
    let home = home(&[("quitter", "give up"), ("clock", "retry")]);
    let _hub = home.serve();
    wait_for_problem(&home, "stopped: the token is revoked");

    messages(&home, "clock", messages(&home, "clock", 0).len() + 2);
    assert_eq!(messages(&home, "quitter", 1).len(), 1);

    home.run(&["retry"]).success();
    messages(&home, "quitter", 2);
}

#[test]
fn a_position_is_kept_with_its_message_or_not_at_all() {
    let home = home(&[("counter", "retry")]);
    let mut hub = home.serve();
    messages(&home, "counter", 2);

    hub.kill();
    let before = messages(&home, "counter", 0).len();
    let _hub = home.serve();

    for (message, position) in messages(&home, "counter", before + 1).iter().zip(1..) {
        assert_eq!(message["text"], position.to_string());
    }
}
