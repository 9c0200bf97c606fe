//! Which session gets an event, in what order, and how much.
//!
//! Plain logic: time is an argument, and what must be sent or stored is returned. Each undelivered
//! event is one [`Ticket`], which is always in exactly one queue.

mod absence;
mod budget;
mod ownership;
mod placement;
mod pool;
mod session;
#[cfg(test)]
mod tests;
mod topic;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

pub use self::ownership::Acknowledged;
pub use self::session::{Session, Standing};
use crate::clock::{Millis, SECOND};
use crate::config::Delivery;
use crate::message::{ChatId, Class, EventId};
use crate::wire::{SessionId, SessionInfo};

/// How long an unconfirmed session has an event to itself.
const OFFER_TIME: Millis = 10 * SECOND;

/// In the order of arrival.
type Queue = BTreeMap<EventId, Ticket>;

/// What routing needs to know of an event. The text stays on disk.
#[derive(Clone, Debug)]
pub struct Ticket {
    pub route: Arc<Route>,
    pub bytes: u32,
    /// Some agent may have seen it.
    pub repeat: bool,
}

/// Shared between tickets, so that a long queue is small.
#[derive(Debug, Eq, Hash, PartialEq)]
pub struct Route {
    pub source: String,
    pub topic: Option<String>,
    /// Set if the conversation can have more than this one event.
    pub chat: Option<ChatId>,
    /// The session that its sender chose, whichever has the conversation.
    pub pinned: Option<SessionId>,
    pub class: Class,
}

impl Route {
    /// The conversation that stays with whichever session takes this event.
    fn follows(&self) -> Option<ChatId> {
        self.chat.filter(|_| self.pinned.is_none())
    }
}

#[derive(Debug, PartialEq)]
pub enum Action {
    Push { session: SessionId, id: EventId, confirm: bool, repeat: bool },
    Digest { session: SessionId, counts: BTreeMap<String, usize> },
}

/// A change of state for the store to record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Offered {
        id: EventId,
        session: SessionId,
    },
    Delivered {
        id: EventId,
        session: SessionId,
        chat: Option<ChatId>,
    },
    /// Back in the queue, because its session ended.
    Returned {
        id: EventId,
        session: SessionId,
    },
    /// The last hub sent it, and did not hear whether it was written.
    Uncertain {
        id: EventId,
    },
}

#[derive(Default)]
pub struct Router {
    limits: Delivery,
    sessions: BTreeMap<SessionId, Session>,
    /// Events that no session subscribes to.
    unmatched: Queue,
    /// The session that each conversation stays with.
    chats: HashMap<ChatId, SessionId>,
    /// Of sessions on the hub's machine, open or not.
    local_names: HashSet<String>,
    /// When each offer runs out, soonest first.
    offer_ends: VecDeque<(Millis, SessionId, EventId)>,
    routes: HashSet<Arc<Route>>,
    turn: pool::Turn,
    pub marks: Vec<Mark>,
}

impl Router {
    pub fn set_limits(&mut self, limits: Delivery) {
        if self.limits != limits {
            self.limits = limits;
            for session in self.sessions.values_mut() {
                session.backlog.append(&mut session.set_aside);
            }
        }
    }

    pub fn sessions(&self) -> &BTreeMap<SessionId, Session> {
        &self.sessions
    }

    pub fn unmatched_by_topic(&self) -> BTreeMap<String, usize> {
        tally(self.unmatched.values().filter_map(|ticket| ticket.route.topic.as_deref()))
    }

    pub fn is_unmatched(&self, id: EventId) -> bool {
        self.unmatched.contains_key(&id)
    }

    pub fn waiting(&self) -> usize {
        self.unmatched.len() + self.sessions.values().map(Session::waiting).sum::<usize>()
    }

    pub fn offers(&self) -> usize {
        self.sessions.values().map(Session::offers).sum()
    }

    /// Whether events written to the session count as delivered.
    pub fn trusts(&self, session: &Session) -> bool {
        session.standing.confirmed || !self.limits.confirm
    }

    /// A session has started or reconnected, or its topics have changed.
    pub fn attach(&mut self, info: SessionInfo, now: Millis) {
        if info.remote.is_none() && !info.name.is_empty() {
            self.local_names.insert(info.name.clone());
        }
        let session = self.sessions.entry(info.id).or_insert_with(|| {
            Session::new(Standing {
                info: info.clone(),
                confirmed: false,
                active_at: now,
                budget: budget::Budget::default(),
                digested_at: 0,
                unwritten: Default::default(),
            })
        });
        session.standing.info = info;
        session.expected_until = None;
        self.reconsider();
    }

    pub fn touch(&mut self, session: SessionId, now: Millis) {
        if let Some(session) = self.sessions.get_mut(&session) {
            session.standing.active_at = now;
        }
    }

    pub fn end(&mut self, id: SessionId) {
        let Some(mut session) = self.sessions.remove(&id) else { return };
        self.chats.retain(|_, owner| *owner != id);
        let mut tickets = std::mem::take(&mut session.claimed);
        tickets.values_mut().for_each(|ticket| ticket.repeat = true);
        let sent = tickets.keys().chain(session.offered.keys()).chain(session.ignored.keys());
        self.marks.extend(sent.map(|&event| Mark::Returned { id: event, session: id }));
        for queue in session.unclaimed() {
            tickets.append(queue);
        }
        for (event, ticket) in tickets {
            self.place(event, ticket);
        }
    }

    pub fn ticket(&mut self, route: Route, bytes: u32, repeat: bool) -> Ticket {
        if self.routes.len() == self.routes.capacity() {
            self.routes.retain(|route| Arc::strong_count(route) > 1);
            self.routes.reserve(self.routes.len().max(64));
        }
        let route = self.routes.get(&route).cloned().unwrap_or_else(|| {
            let route = Arc::new(route);
            self.routes.insert(route.clone());
            route
        });
        Ticket { route, bytes, repeat }
    }

    pub fn enqueue(&mut self, id: EventId, ticket: Ticket) {
        // An event that is sent again is new to everyone.
        for session in self.sessions.values_mut() {
            session.seen.remove(&id);
        }
        self.place(id, ticket);
    }

    /// Moves time on, and says what to send.
    pub fn advance(&mut self, now: Millis) -> Vec<Action> {
        self.end_offers(now);
        self.notice_stalls(now);
        let mut actions = Vec::new();
        let ready = self.sessions.iter().filter(|(_, session)| !session.backlog.is_empty());
        for session in ready.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.send_backlog(session, now, &mut actions);
        }
        for (&id, session) in &mut self.sessions {
            actions.extend(session.digest(now).map(|counts| Action::Digest { session: id, counts }));
        }
        actions
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_deadline(&self) -> Option<Millis> {
        let of_sessions = self.sessions.values().flat_map(|session| [session.digest_at, session.stalls_at()]);
        of_sessions.flatten().chain(self.offer_ends.front().map(|&(at, ..)| at)).min()
    }

    fn send_backlog(&mut self, to: SessionId, now: Millis, actions: &mut Vec<Action>) {
        let Some(session) = self.sessions.get_mut(&to) else { return };
        let confirm = self.limits.confirm && !session.standing.confirmed;
        while session.has_room()
            && let Some((id, mut ticket)) = session.backlog.pop_first()
        {
            let paid = session.seen.contains(&id)
                || session.standing.budget.spend(&self.limits, ticket.route.class, ticket.bytes.into(), now);
            if !paid {
                session.put_aside(id, ticket, now);
                continue;
            }
            session.await_write(id, now);
            actions.push(Action::Push { session: to, id, confirm, repeat: ticket.repeat });
            if confirm {
                ticket.repeat = true;
                session.seen.insert(id);
                session.offered.insert(id, ticket);
                self.offer_ends.push_back((now + OFFER_TIME, to, id));
                self.marks.push(Mark::Offered { id, session: to });
            } else {
                self.chats.extend(ticket.route.follows().map(|chat| (chat, to)));
                session.claimed.insert(id, ticket);
            }
        }
    }

    fn end_offers(&mut self, now: Millis) {
        while let Some((_, session, id)) = self.offer_ends.pop_front_if(|(at, ..)| *at <= now) {
            if let Some(ticket) = self.sessions.get_mut(&session).and_then(|session| session.offered.remove(&id)) {
                self.place(id, ticket);
            }
        }
    }

    fn notice_stalls(&mut self, now: Millis) {
        let mut any = false;
        for session in self.sessions.values_mut().filter(|session| session.stalls_at().is_some_and(|at| at <= now)) {
            session.stalled = true;
            any = true;
        }
        if any {
            self.reconsider();
        }
    }
}

fn tally<'a>(names: impl Iterator<Item = &'a str>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
}
