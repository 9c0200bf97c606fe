//! How much reaches the agent unasked.

use std::collections::BTreeSet;
use std::thread;
use std::time::{Duration, Instant};

use crate::support::*;

/// Four fifths of the default budget; the rest is kept for urgent events.
const ORDINARY_PER_MINUTE: usize = 16;
const DIGEST_INTERVAL: Duration = Duration::from_secs(60);

/// The count in what must be a digest.
#[track_caller]
fn waiting(digest: &Event) -> usize {
    assert_mentions(digest.notice(), &["inbox", &digest.meta["waiting"]]);
    assert_eq!(digest.get("digest"), Some("true"));
    digest.meta["waiting"].parse().unwrap()
}

/// The ids of all that the inbox hands out, until it is empty.
fn empty_inbox(agent: &mut Agent) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let page = agent.inbox();
        let tags = page.split(" event_id=\"").skip(1);
        let before = ids.len();
        ids.extend(tags.map(|tag| tag.split_once('"').unwrap().0.to_owned()));
        if ids.len() == before {
            return ids;
        }
    }
}

#[test]
fn a_flood_of_5000_stays_in_budget_adds_up_and_lets_an_approver_through() {
    const POSTERS: usize = 20;
    const EACH: usize = 250;
    let home = Home::new();
    let mut agent = home.agent();
    let mut seen = Vec::new();
    let began = Instant::now();

    let sent: BTreeSet<String> = thread::scope(|scope| {
        let flood = || {
            let ci = home.ci();
            (0..EACH).map(|n| ci.send(&format!("alert {n}"))).collect::<Vec<_>>()
        };
        let posters = [(); POSTERS].map(|()| scope.spawn(flood));
        home.session_when(&agent, |session| session["waiting"].as_u64() > Some(1000));

        promptly(Duration::from_secs(2), || {
            let asked = Instant::now();
            let id = home.dev().send("stop everything");
            let events = std::iter::repeat_with(|| agent.event());
            seen.extend(events.take_while(|event| event.get("event_id") != Some(&id)));
            asked.elapsed()
        });
        posters.into_iter().flat_map(|poster| poster.join().unwrap()).collect()
    });
    assert!(began.elapsed() < Duration::from_secs(60), "the flood must fit in one window");

    let (mut digests, pushed): (Vec<_>, Vec<_>) = seen.into_iter().partition(|event| event.get("digest").is_some());
    assert_eq!(pushed.len(), ORDINARY_PER_MINUTE);
    while digests.last().map(waiting) != Some(sent.len() - pushed.len()) {
        digests.push(agent.event_within(DIGEST_INTERVAL + PATIENCE).expect("a digest"));
    }
    assert!(DIGEST_INTERVAL * (digests.len() as u32 - 1) <= began.elapsed(), "{digests:?}");

    let mut received = empty_inbox(&mut agent);
    received.extend(pushed.iter().map(|event| event.id().to_owned()));
    assert_eq!(received.len(), sent.len());
    assert_eq!(BTreeSet::from_iter(received), sent);
}

#[test]
fn a_fifth_is_kept_for_urgent_events() {
    let home = Home::with("filters = ['triage']\n[delivery]\nevents_per_minute = 5");
    let home = home.with_guests(&["triage"]);
    let mut agent = home.agent();

    let texts = ["a", "b", "c", "d", "over", "fire", "fire again"];
    let ids = texts.map(|text| home.ci().send(text));

    let events = std::iter::repeat_with(|| agent.event());
    let pushed = events.filter(|event| event.get("digest").is_none()).take(5);
    assert_eq!(pushed.map(|event| event.content).collect::<Vec<_>>(), ["a", "b", "c", "d", "fire"]);
    assert_eq!(empty_inbox(&mut agent), [ids[4].as_str(), &ids[6]]);
}

#[test]
fn bytes_count_too_and_each_session_has_its_own_budget() {
    let home = Home::with("[delivery]\nbytes_per_hour = 10000");
    let (mut busy, mut idle) = (home.agent(), home.agent());
    let report = noise(1, 5000);

    let ids = [(); 2].map(|()| home.ci().topic(&busy.name).send(&report));
    assert_eq!(busy.event().id(), ids[0]);
    assert_eq!(waiting(&busy.event()), 1);

    let id = home.ci().topic(&idle.name).send(&report);
    assert_eq!(idle.event().id(), id);
    assert_omits(idle.inbox(), &[&report]);
    assert_mentions(busy.inbox(), &[&report]);
}

#[test]
fn what_one_session_left_in_its_inbox_goes_to_the_next() {
    let home = Home::with("[delivery]\nevents_per_minute = 5");
    let mut first = home.agent();
    let ids = [(); 5].map(|()| home.ci().send("alert"));
    while first.event().get("digest").is_none() {}

    first.quit();

    assert_eq!(home.session().unconfirmed().event().id(), ids[4]);
}
