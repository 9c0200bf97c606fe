//! Choosing the session for an event.

use std::cmp::Reverse;
use std::mem::take;

use super::{Queue, Router, Session, Ticket};
use crate::message::{ChatId, EventId};
use crate::wire::{Remote, SessionId};

impl Router {
    /// Keeps a conversation with the session that had it, if that is still here.
    pub fn resume_chat(&mut self, chat: ChatId, session: SessionId) {
        if self.sessions.contains_key(&session) {
            self.chats.entry(chat).or_insert(session);
        }
    }

    /// Moves a conversation, with whatever waits in it.
    pub fn move_chat(&mut self, chat: ChatId, session: SessionId) {
        if self.sessions.contains_key(&session) {
            self.chats.insert(chat, session);
            self.reconsider();
        }
    }

    pub fn session_of(&self, chat: ChatId) -> Option<SessionId> {
        self.chats.get(&chat).copied()
    }

    /// Keeps what is sent to these names from sessions on other machines.
    pub fn reserve_names(&mut self, names: impl IntoIterator<Item = String>) {
        self.local_names.extend(names);
    }

    /// Whether a session on another machine can subscribe to the topic.
    pub fn is_open_to(&self, remote: &Remote, topic: &str) -> bool {
        !self.local_names.contains(topic) && remote.allows(topic)
    }

    pub(super) fn place(&mut self, id: EventId, ticket: Ticket) {
        let chosen = self.choose(id, &ticket, None);
        chosen.inspect(|&session| self.count_turn(session, &ticket));
        self.hand(id, ticket, chosen);
    }

    /// The sessions have changed, so a waiting event may now have a better one.
    pub(super) fn reconsider(&mut self) {
        self.deal_again();
        for (id, ticket) in take(&mut self.unmatched) {
            self.place(id, ticket);
        }
        let queues: [fn(&mut Session) -> &mut Queue; 3] =
            [|session| &mut session.ignored, |session| &mut session.set_aside, |session| &mut session.backlog];
        for holder in self.sessions.keys().copied().collect::<Vec<_>>() {
            self.loosen_chats(holder);
            for queue in queues {
                let Some(mut tickets) = self.sessions.get_mut(&holder).map(queue).map(take) else { continue };
                let moving: Vec<_> = tickets
                    .extract_if(.., |&id, ticket| self.choose(id, ticket, Some(holder)) != Some(holder))
                    .collect();
                self.sessions.entry(holder).and_modify(|session| *queue(session) = tickets);
                for (id, ticket) in moving {
                    self.place(id, ticket);
                }
            }
        }
    }

    /// A session that may be deaf must not keep a conversation that it is no longer being sent.
    fn loosen_chats(&mut self, holder: SessionId) {
        let session = &self.sessions[&holder];
        if !self.trusts(session) {
            for chat in session.set_aside.values().filter_map(|ticket| ticket.route.chat) {
                self.chats.remove(&chat);
            }
        }
    }

    fn choose(&self, id: EventId, ticket: &Ticket, holder: Option<SessionId>) -> Option<SessionId> {
        if let Some(pinned) = ticket.route.pinned.filter(|pinned| self.sessions.contains_key(pinned)) {
            return Some(pinned);
        }
        let owner = ticket.route.chat.and_then(|chat| self.chats.get(&chat));
        if let Some(owner) = owner.filter(|owner| !self.sessions[owner].seen.contains(&id)) {
            return Some(*owner);
        }
        let topic = ticket.route.topic.as_deref().unwrap_or_default();
        let ranked = self.sessions.iter().filter_map(|(&candidate, session)| {
            let is_open = session.standing.info.remote.as_ref().is_none_or(|remote| self.is_open_to(remote, topic));
            let closeness =
                session.closeness(ticket).filter(|_| is_open).or(session.seen.contains(&id).then_some(0))?;
            let last_turn = session.last_turn(ticket);
            Some((
                closeness,
                session.is_reading(),
                !session.seen.contains(&id),
                self.trusts(session) || last_turn.is_some() && session.is_untried(),
                holder == Some(candidate),
                last_turn.map(Reverse),
                session.standing.active_at,
                candidate,
            ))
        });
        ranked.max().map(|(.., best)| best)
    }

    fn hand(&mut self, id: EventId, ticket: Ticket, to: Option<SessionId>) {
        let Some((to, session)) = to.and_then(|to| Some((to, self.sessions.get_mut(&to)?))) else {
            self.unmatched.insert(id, ticket);
            return;
        };
        if let Some(chat) = ticket.route.chat.filter(|_| session.standing.info.listening) {
            self.chats.entry(chat).or_insert(to);
        }
        let queue = if session.seen.contains(&id) { &mut session.ignored } else { &mut session.backlog };
        queue.insert(id, ticket);
    }
}
