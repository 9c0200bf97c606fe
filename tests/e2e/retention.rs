//! The store over time.

use std::fs;

use crate::support::*;

const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;

/// Makes everything in the store older. No hub may be running.
fn age(home: &Home, days: i64) {
    let backdate = "UPDATE event SET at = at - ?1, queued = queued - ?1, done = done - ?1";
    home.database().execute(backdate, [days * DAY_MILLIS]).unwrap();
}

fn logged_ids(home: &Home) -> Vec<String> {
    let id = |message: &serde_json::Value| message["id"].to_string().replace('"', "");
    home.log("message").iter().map(id).collect()
}

#[test]
fn a_waiting_event_expires_in_plain_sight_after_seven_days() {
    let home = Home::new();
    let hub = home.serve();
    let id = home.ci().send("nobody came");
    drop(hub);

    age(&home, 6);
    let hub = home.serve();
    assert_eq!(home.status()["queue"]["waiting"], 1);
    drop(hub);

    age(&home, 2);
    let mut agent = home.agent();
    home.message_when(&id, "expired");
    assert_eq!(home.status()["queue"]["expired"], 1);
    assert_mentions(home.run(&["status"]).success(), &["expired"]);

    home.run(&["retry", &id]).success();
    assert_eq!(agent.event().id(), id);
}

#[test]
fn finished_events_are_pruned_by_age_but_held_ones_stay_and_ids_are_not_reused() {
    let home = Home::with("[retention]\ndays = 2").with_guests(&["quiet", "trap"]);
    let hub = home.serve();
    let held = home.ci().post("boom").id_if("held");
    let finished = [(); 2].map(|()| home.ci().post("heartbeat").id_if("dropped"));
    drop(hub);

    age(&home, 3);
    let _hub = home.serve();

    eventually("the old one is pruned", || !logged_ids(&home).contains(&finished[0]));
    home.message_when(&held, "held");
    assert!(!finished.contains(&home.ci().send("new")));
}

#[test]
fn finished_events_are_pruned_by_size_oldest_first() {
    let home = Home::with("[retention]\nmegabytes = 1").with_guests(&["quiet"]);
    let hub = home.serve();
    let waiting = home.ci().send("oldest, but unfinished");
    let bulky = |seed| home.ci().post(format!("heartbeat {}", noise(seed, 100_000)));
    let finished: Vec<_> = (0..30).map(|seed| bulky(seed).id_if("dropped")).collect();
    drop(hub);

    let _hub = home.serve();

    eventually("a megabyte is left", || logged_ids(&home).len() <= 12);
    let left = logged_ids(&home);
    assert_eq!(left[0], waiting);
    assert!(left.len() > 1 && finished.ends_with(&left[1..]), "{left:?}");
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let home = Home::new();
    home.agent().quit();
    home.database().pragma_update(None, "user_version", 999).unwrap();
    let contents = || fs::read(home.path("state/sluice.db")).unwrap();
    let before = contents();

    assert_mentions(home.run(&["status"]).failure(), &["newer", "999"]);
    let mut agent = home.session().connected();
    assert_mentions(agent.event().notice(), &["newer"]);
    agent.quit();

    assert!(contents() == before, "the database has changed");
}
