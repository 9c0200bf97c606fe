//! How an event comes to be one session's own.

use std::collections::BTreeSet;
use std::mem::take;

use super::{Mark, Router, Ticket};
use crate::clock::Millis;
use crate::message::EventId;
use crate::wire::SessionId;

/// What a session gained by showing that it hears pushes.
#[derive(Debug, Default, PartialEq)]
pub struct Acknowledged {
    /// Offered before an event that it named, so it may have missed them.
    pub earlier: Vec<EventId>,
    /// Those, and the ones offered since. All are claimed, until its link reports them.
    pub claimed: Vec<EventId>,
}

impl Router {
    /// The link has written these events to its agent.
    pub fn written(&mut self, by: SessionId, ids: &[EventId], now: Millis) {
        let Some(session) = self.sessions.get_mut(&by) else { return };
        session.progress_at = now;
        for &id in ids {
            session.standing.unwritten.remove(&id);
            if let Some(ticket) = session.claimed.remove(&id) {
                self.marks.push(Mark::Delivered { id, session: by, chat: ticket.route.follows() });
            }
        }
        if session.resume_reading(now) {
            self.reconsider();
        }
    }

    /// The agent has named these events. Naming one that was pushed to it confirms the session.
    pub fn acknowledge(&mut self, by: SessionId, named: &[EventId], now: Millis) -> Acknowledged {
        let mut gained = Acknowledged::default();
        let Some(session) = self.sessions.get_mut(&by) else { return gained };
        let named: BTreeSet<_> = named.iter().filter(|id| session.seen.contains(id)).copied().collect();
        let Some(&latest) = named.last() else { return gained };
        session.standing.confirmed = true;
        for id in take(&mut session.seen) {
            if !self.claim(id, by, now) {
                continue;
            }
            if named.contains(&id) {
                self.written(by, &[id], now);
            } else {
                gained.claimed.push(id);
                gained.earlier.extend((id < latest).then_some(id));
            }
        }
        self.reconsider();
        gained
    }

    /// Hands over the oldest events that wait for a session, while `fits` accepts their sizes.
    /// Returns them, and how many remain.
    pub fn take_inbox(
        &mut self,
        by: SessionId,
        now: Millis,
        mut fits: impl FnMut(u32) -> bool,
    ) -> (Vec<(EventId, bool)>, usize) {
        let mut taken = Vec::new();
        while let Some(session) = self.sessions.get_mut(&by) {
            let firsts =
                session.unclaimed().map(|queue| queue.first_key_value().map(|(&id, ticket)| (id, ticket.clone())));
            match firsts.into_iter().flatten().min_by_key(|&(id, _)| id) {
                Some((id, ticket)) if fits(ticket.bytes) => {
                    // From here on, naming it proves nothing about pushes.
                    session.seen.remove(&id);
                    self.claim(id, by, now);
                    taken.push((id, ticket.repeat));
                }
                _ => return (taken, session.unclaimed().iter().map(|queue| queue.len()).sum()),
            }
        }
        (taken, 0)
    }

    /// Takes an event out, unless it is already on its way to a session that will own it.
    pub fn withdraw(&mut self, id: EventId) -> Option<Ticket> {
        let of_sessions = self.sessions.values_mut().flat_map(|session| session.unclaimed());
        of_sessions.chain([&mut self.unmatched]).find_map(|queue| queue.remove(&id))
    }

    /// Takes out an event that turned out not to be stored, and so was never sent.
    pub fn forget(&mut self, id: EventId) {
        self.withdraw(id);
        self.marks.retain(|mark| !matches!(mark, Mark::Offered { id: offered, .. } if *offered == id));
        for session in self.sessions.values_mut() {
            session.claimed.remove(&id);
            session.seen.remove(&id);
            session.standing.unwritten.remove(&id);
        }
    }

    /// The session that will own the event once its link has written it.
    pub fn claimant(&self, id: EventId) -> Option<SessionId> {
        self.sessions.iter().find(|(_, session)| session.claimed.contains_key(&id)).map(|(&owner, _)| owner)
    }

    /// Restores an offer that the last hub made. It is sent again in case it never left that hub;
    /// a link that has written it will not do so twice.
    pub fn restore_offer(&mut self, id: EventId, to: SessionId) {
        if self.sessions.contains_key(&to)
            && let Some((ticket, session)) = self.withdraw(id).zip(self.sessions.get_mut(&to))
        {
            session.seen.insert(id);
            session.backlog.insert(id, ticket);
        }
    }

    fn claim(&mut self, id: EventId, by: SessionId, now: Millis) -> bool {
        let Some((ticket, session)) = self.withdraw(id).zip(self.sessions.get_mut(&by)) else { return false };
        self.chats.extend(ticket.route.follows().map(|chat| (chat, by)));
        session.claimed.insert(id, ticket);
        session.await_write(id, now);
        true
    }
}
