//! One session, and the events that are with it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::pool::Turn;
use super::topic::{self, Closeness};
use super::{Queue, Ticket};
use crate::clock::{MINUTE, Millis, SECOND};
use crate::message::EventId;
use crate::wire::SessionInfo;

/// Events that a link may have been sent and not yet written. Bounds its memory.
const WINDOW: usize = 256;
/// A link that writes nothing for this long has an agent that does not read.
const STALL: Millis = 5 * SECOND;
/// So that the first digest counts a burst whole.
const DIGEST_DELAY: Millis = SECOND;
const DIGEST_INTERVAL: Millis = MINUTE;

/// What the next hub needs to know about a session.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Standing {
    pub info: SessionInfo,
    pub confirmed: bool,
    /// When it started or last called a tool.
    pub active_at: Millis,
    pub budget: Budget,
    pub digested_at: Millis,
    /// Sent to its link, and so perhaps written, whatever the store says.
    pub unwritten: BTreeSet<EventId>,
}

impl Standing {
    pub fn next_digest(&self, now: Millis) -> Millis {
        (now + DIGEST_DELAY).max(self.digested_at + DIGEST_INTERVAL)
    }
}

pub struct Session {
    pub standing: Standing,
    /// Set while its link has no connection to this hub: when to give it up.
    pub expected_until: Option<Millis>,
    pub stalled: bool,
    pub progress_at: Millis,
    pub digest_at: Option<Millis>,
    /// Every event offered to it while it was unconfirmed, wherever that event is now.
    pub seen: BTreeSet<EventId>,
    /// In a pool: its last turn by each of its subscriptions.
    pub turns: BTreeMap<usize, Turn>,

    /// To be sent next.
    pub backlog: Queue,
    /// Beyond its budget: kept for `inbox`.
    pub set_aside: Queue,
    /// Offered a moment ago.
    pub offered: Queue,
    /// Offered, unanswered, and with no other session to try.
    pub ignored: Queue,
    /// Its own, as soon as its link has written them.
    pub claimed: Queue,
}

impl Session {
    pub fn new(standing: Standing) -> Self {
        Self {
            standing,
            expected_until: None,
            stalled: false,
            progress_at: 0,
            digest_at: None,
            seen: BTreeSet::new(),
            turns: BTreeMap::new(),
            backlog: Queue::new(),
            set_aside: Queue::new(),
            offered: Queue::new(),
            ignored: Queue::new(),
            claimed: Queue::new(),
        }
    }

    /// `None` if it does not subscribe. Events without a topic match any ordinary session.
    pub fn closeness(&self, ticket: &Ticket) -> Option<Closeness> {
        let Some(topic) = &ticket.route.topic else { return (!self.standing.info.topics_only).then_some(0) };
        self.subscription_to(topic).map(|(closeness, _)| closeness)
    }

    /// The closest of its subscriptions, and its position among them.
    pub(super) fn subscription_to(&self, topic: &str) -> Option<(Closeness, usize)> {
        let subscriptions = self.standing.info.topics.iter().enumerate();
        subscriptions.filter_map(|(position, ours)| Some((topic::closeness(ours, topic)?, position))).max()
    }

    pub fn is_connected(&self) -> bool {
        self.expected_until.is_none()
    }

    /// Ends a stall, in which a digest may have been skipped. Returns whether there was one.
    pub(super) fn resume_reading(&mut self, now: Millis) -> bool {
        if self.stalled {
            self.digest_at.get_or_insert(self.standing.next_digest(now));
        }
        std::mem::take(&mut self.stalled)
    }

    pub fn is_reading(&self) -> bool {
        self.standing.info.listening && !self.stalled
    }

    pub fn has_room(&self) -> bool {
        self.is_connected() && self.standing.info.listening && self.standing.unwritten.len() < WINDOW
    }

    pub fn stalls_at(&self) -> Option<Millis> {
        (!self.stalled && !self.standing.unwritten.is_empty()).then_some(self.progress_at + STALL)
    }

    /// Notes that its link has been sent an event.
    pub fn await_write(&mut self, id: EventId, now: Millis) {
        if self.standing.unwritten.is_empty() {
            self.progress_at = now;
        }
        self.standing.unwritten.insert(id);
    }

    pub fn put_aside(&mut self, id: EventId, ticket: Ticket, now: Millis) {
        self.set_aside.insert(id, ticket);
        self.digest_at.get_or_insert(self.standing.next_digest(now));
    }

    /// The counts by source of what is set aside, if it is time to tell the agent.
    pub fn digest(&mut self, now: Millis) -> Option<BTreeMap<String, usize>> {
        self.digest_at.take_if(|at| *at <= now)?;
        if self.set_aside.is_empty() || self.stalled {
            return None;
        }
        self.standing.digested_at = now;
        Some(super::tally(self.set_aside.values().map(|ticket| ticket.route.source.as_str())))
    }

    /// The queues whose events another session may still get.
    pub fn unclaimed(&mut self) -> [&mut Queue; 4] {
        [&mut self.offered, &mut self.ignored, &mut self.backlog, &mut self.set_aside]
    }

    pub fn waiting(&self) -> usize {
        self.backlog.len() + self.set_aside.len() + self.claimed.len()
    }

    pub fn offers(&self) -> usize {
        self.offered.len() + self.ignored.len()
    }
}
