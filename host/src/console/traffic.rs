//! The last day's messages and bytes, hour by hour.
//!
//! Nothing is counted as messages arrive. Runs of ids are counted when the page asks, and remembered for a while.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use super::read;
use crate::clock::{self, HOUR, Millis};
use crate::hub::Hub;
use crate::ingress::Refusal;
use crate::message::{EventId, State};
use crate::store::{self, Store, Weighed};

const HOURS: Millis = 24;
const RUN: EventId = 4096;
/// A message's fate can change after it has been counted.
const FRESH: Duration = Duration::from_secs(60);
/// How long one request goes on counting.
const WORK: Duration = Duration::from_millis(200);

/// By a run's first id.
#[derive(Default)]
pub struct Traffic(Mutex<BTreeMap<EventId, Counted>>);

struct Counted {
    when: Instant,
    hours: BTreeMap<Millis, Tally>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Tally {
    passed: u64,
    /// Dropped, held, replaced or expired.
    stopped: u64,
    bytes: u64,
    /// Of those bytes, how many no agent is given.
    kept_out: u64,
}

#[derive(Serialize)]
pub struct Day {
    /// Each hour's start, oldest first.
    hours: Vec<(Millis, Tally)>,
    /// If false, the older hours are still being counted: ask again.
    complete: bool,
}

pub async fn last_day(hub: &Hub) -> Result<Day, Refusal> {
    let traffic = hub.console.traffic.clone();
    read(hub, move |store| traffic.count(store, clock::now())).await
}

impl Traffic {
    fn count(&self, store: &Store, now: Millis) -> store::Result<Day> {
        let (mut runs, began) = (self.0.lock(), Instant::now());
        let first_hour = (now / HOUR + 1 - HOURS) * HOUR;
        let mut day: BTreeMap<_, _> = (0..HOURS).map(|hour| (first_hour + hour * HOUR, Tally::default())).collect();
        let (mut next, mut complete) = (store.event_before(EventId::MAX)?, true);
        // The run that is still filling is never remembered.
        let newest = next.map(|id| id - id % RUN);
        while let Some(start) = next.map(|id| id - id % RUN) {
            let known = runs.remove(&start);
            let has_time = began.elapsed() < WORK;
            let run = match known.filter(|known| known.when.elapsed() < FRESH || !has_time) {
                Some(known) => known,
                None if has_time => Counted::new(store, start)?,
                None => {
                    complete = false;
                    break;
                }
            };
            for (hour, tally) in &run.hours {
                day.entry(*hour).and_modify(|sum| sum.add(tally));
            }
            let is_last = run.hours.keys().all(|&hour| hour < first_hour);
            if Some(start) != newest {
                runs.insert(start, run);
            }
            if is_last {
                runs.retain(|&other, _| other >= start);
                break;
            }
            next = store.event_before(start)?;
        }
        Ok(Day { hours: day.into_iter().collect(), complete })
    }
}

impl Counted {
    fn new(store: &Store, start: EventId) -> store::Result<Self> {
        let mut hours = BTreeMap::<_, Tally>::new();
        for message in store.weigh(start..start + RUN)? {
            hours.entry(message.at - message.at % HOUR).or_default().add(&Tally::of(&message));
        }
        Ok(Self { when: Instant::now(), hours })
    }
}

impl Tally {
    fn of(&Weighed { state, received, passed, .. }: &Weighed) -> Self {
        let (is_passed, kept_out) = match state {
            State::Waiting | State::Offered | State::Delivered => (true, received.saturating_sub(passed)),
            State::Dropped | State::Replaced | State::Expired => (false, received),
            State::Held => (false, 0),
        };
        Self { passed: is_passed.into(), stopped: (!is_passed).into(), bytes: received, kept_out }
    }

    fn add(&mut self, other: &Self) {
        self.passed += other.passed;
        self.stopped += other.stopped;
        self.bytes += other.bytes;
        self.kept_out += other.kept_out;
    }
}
