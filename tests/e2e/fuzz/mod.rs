//! Spoiled input at every way in. Nothing may panic or hang, a refusal must say why, and the host must go on working.
//!
//! As for the host's property tests, `PROPTEST_CASES` sets the number of cases, and `PROPTEST_RNG_SEED` the seed.

mod bots;
mod console;
mod files;
mod guests;
mod http;
mod lines;
mod nats;
mod payloads;
mod spoiler;

use std::collections::BTreeMap;
use std::fmt::Debug;

use self::spoiler::{Spoiler, cases};
use crate::support::*;

/// Asserts that the hub in the agent's process has not panicked, and still carries a message and its reply.
#[track_caller]
fn assert_unharmed(home: &Home, agent: &mut Agent) {
    let id = home.dev().topic(&agent.name).send("still there?");
    let event = event_where(agent, |event| event.get("event_id") == Some(&id));
    agent.reply(&event, "yes").unwrap();
    assert_omits(agent.process.stderr.text(), &["panicked"]);
}

/// The events that it skips are still held to the channel's contract.
#[track_caller]
fn event_where(agent: &mut Agent, wanted: impl Fn(&Event) -> bool) -> Event {
    std::iter::repeat_with(|| agent.event()).find(wanted).unwrap()
}

/// Asserts that each of `expected` came up, so that the cases are neither all harmless nor all turned away at the door.
#[track_caller]
fn assert_reached<T: Debug + Ord>(outcomes: impl IntoIterator<Item = T>, expected: &[T]) {
    let mut counts = BTreeMap::<T, usize>::new();
    outcomes.into_iter().for_each(|outcome| *counts.entry(outcome).or_default() += 1);
    eprintln!("{}: {counts:?}", std::thread::current().name().unwrap());
    assert!(expected.iter().all(|outcome| counts.contains_key(outcome)), "expected {expected:?} in {counts:?}");
}
