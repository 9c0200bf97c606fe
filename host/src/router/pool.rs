//! Sessions that take turns at the events of a topic.

use std::collections::BTreeMap;

use super::{Router, Session, Ticket};
use crate::message::EventId;
use crate::wire::SessionId;

/// Counts what has been dealt to pools. A member's is that of the last event that it got.
pub type Turn = u64;

impl Session {
    /// When it last got an event by the subscription that this one matches. `None` unless it shares that.
    pub(super) fn last_turn(&self, ticket: &Ticket) -> Option<Turn> {
        Some(self.turns.get(&self.pooled_by(ticket)?).copied().unwrap_or_default())
    }

    fn pooled_by(&self, ticket: &Ticket) -> Option<usize> {
        let topic = ticket.route.topic.as_ref().filter(|_| self.standing.info.pool)?;
        self.subscription_to(topic).map(|(_, position)| position)
    }

    /// A member needs one event to be confirmed by. If it is deaf, that is all that it delays.
    pub(super) fn is_untried(&self) -> bool {
        self.seen.is_empty() && self.backlog.is_empty()
    }
}

impl Router {
    pub(super) fn count_turn(&mut self, session: SessionId, ticket: &Ticket) {
        if let Some(session) = self.sessions.get_mut(&session)
            && let Some(subscription) = session.pooled_by(ticket)
        {
            self.turn += 1;
            session.turns.insert(subscription, self.turn);
        }
    }

    /// Deals out anew what waits with members, so that one that joins late gets its share.
    /// A repeat stays, since its holder's link is the one that may know it.
    pub(super) fn deal_again(&mut self) {
        let mut gathered = BTreeMap::new();
        for (&member, session) in self.sessions.iter_mut().filter(|(_, session)| session.standing.info.pool) {
            for (queue, set_aside_by) in [(&mut session.backlog, None), (&mut session.set_aside, Some(member))] {
                let fresh = queue.extract_if(.., |_, ticket| !ticket.repeat && ticket.route.topic.is_some());
                gathered.extend(fresh.map(|(id, ticket)| (id, (ticket, set_aside_by))));
            }
        }
        for (id, (ticket, set_aside_by)) in gathered {
            self.place(id, ticket);
            if let Some(session) = set_aside_by.and_then(|member| self.sessions.get_mut(&member)) {
                session.set_aside.extend(session.backlog.remove_entry(&id));
            }
        }
    }

    /// Gives a member what the last hub sent it, whoever's turn it is now.
    pub fn restore_share(&mut self, id: EventId, to: SessionId) {
        if self.sessions.get(&to).is_some_and(|session| session.standing.info.pool)
            && let Some((ticket, session)) = self.withdraw(id).zip(self.sessions.get_mut(&to))
        {
            session.backlog.insert(id, ticket);
        }
    }
}
