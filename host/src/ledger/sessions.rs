//! Sessions coming and going, and the ones that the last hub left.

use std::collections::BTreeMap;

use rustix::process::{Pid, test_kill_process};
use tokio::sync::mpsc::UnboundedSender;

use super::{Books, News, admit};
use crate::clock::{Millis, SECOND};
use crate::message::{ChatId, EventId};
use crate::router::{Mark, Session, Standing, Ticket};
use crate::store::Result;
use crate::wire::status::SessionStatus;
use crate::wire::{Serial, SessionId, SessionInfo, ToLink};

/// How long a new hub keeps events for a session whose process is alive but has not reconnected.
const GRACE: Millis = 3 * SECOND;

impl Books {
    /// Picks up where the last hub stopped, however it stopped.
    pub(super) fn take_over(&mut self) -> Result<()> {
        self.router.reserve_names(self.store.local_names()?);
        let mut perhaps_written = BTreeMap::new();
        for (mut standing, hosted) in self.store.open_sessions()? {
            let SessionInfo { id, pid, ref remote, .. } = standing.info;
            perhaps_written.extend(std::mem::take(&mut standing.unwritten).into_iter().map(|event| (event, id)));
            match remote.as_ref().map(|remote| remote.grace).or((!hosted && is_alive(pid)).then_some(GRACE)) {
                Some(grace) => self.router.expect(standing, self.now + grace),
                None => _ = self.unsaved.insert(id),
            }
        }
        self.note_grace();
        self.store.each_undelivered(|mut queued| {
            if perhaps_written.contains_key(&queued.id) {
                queued.repeat = true;
                self.router.marks.push(Mark::Uncertain { id: queued.id });
            }
            admit::queue(&mut self.router, queued);
        })?;
        perhaps_written.into_iter().for_each(|(id, session)| self.router.restore_share(id, session));
        for (id, session) in self.store.open_offers()? {
            if self.router.sessions().contains_key(&session) {
                self.router.restore_offer(id, session);
            } else {
                self.router.marks.push(Mark::Returned { id, session });
            }
        }
        Ok(())
    }

    pub(super) fn end_grace(&mut self) {
        if self.grace_ends.is_some_and(|at| at <= self.now) {
            let overdue: Vec<_> = self.router.absentees().filter(|&(until, _)| until <= self.now).collect();
            overdue.into_iter().for_each(|(_, id)| self.detach(id));
            self.note_grace();
        }
    }

    fn note_grace(&mut self) {
        self.grace_ends = self.router.absentees().map(|(until, _)| until).min();
    }

    pub fn attach(&mut self, info: SessionInfo, link: UnboundedSender<ToLink>) {
        if !self.is_linked_by(info.id, &link) {
            self.send(info.id, ToLink::Superseded);
            self.links.insert(info.id, link);
            self.router.regain(info.id, self.now);
        }
        self.unsaved.insert(info.id);
        self.router.attach(info, self.now);
    }

    pub fn written(&mut self, session: SessionId, ids: &[EventId]) {
        self.router.written(session, ids, self.now);
        self.unsaved.insert(session);
    }

    /// A local session ends with its connection. A remote one may only have lost its way for a moment.
    pub fn disconnect(&mut self, session: SessionId, link: &UnboundedSender<ToLink>) {
        if !self.is_linked_by(session, link) {
            return;
        }
        let remote = self.router.sessions().get(&session).and_then(|session| session.standing.info.remote.as_ref());
        let Some(until) = remote.map(|remote| self.now + remote.grace) else { return self.detach(session) };
        self.links.remove(&session);
        self.router.lose(session, until);
        self.note_grace();
    }

    fn is_linked_by(&self, session: SessionId, link: &UnboundedSender<ToLink>) -> bool {
        self.links.get(&session).is_some_and(|current| current.same_channel(link))
    }

    pub fn detach(&mut self, session: SessionId) {
        self.links.remove(&session);
        self.unsaved.insert(session);
        self.router.end(session);
    }

    /// A session that was given up for ended has come back, and still waits for this verdict.
    pub fn reopen_prompt(&mut self, session: SessionId, serial: Serial) -> Result<()> {
        if self.router.sessions().contains_key(&session) && self.store.reopen_prompt(session, serial)? {
            self.announce(News::Prompts);
        }
        Ok(())
    }

    /// Whether a remote session, or another of its user's, was sent the event.
    pub fn gave_event(&self, id: EventId, session: SessionId, user: &str) -> Result<bool> {
        let is_recent = |mark: &Mark| matches!(*mark, Mark::Delivered { id: event, session: to, .. } if (event, to) == (id, session));
        Ok(self.router.sessions().get(&session).is_some_and(|session| session.seen.contains(&id))
            || self.router.claimant(id) == Some(session)
            || self.router.marks.iter().any(is_recent)
            || self.store.sent_event_to(user, id)?)
    }

    /// Whether a remote session, or another of its user's, was sent an event of the conversation.
    pub fn gave_chat(&self, chat: ChatId, session: SessionId, user: &str) -> Result<bool> {
        let in_chat = |ticket: &Ticket| ticket.route.chat == Some(chat);
        let has_one = |session: &Session| session.claimed.values().any(in_chat);
        Ok(self.gave_event(chat, session, user)?
            || self.router.sessions().get(&session).is_some_and(has_one)
            || self.store.sent_chat_to(user, chat)?)
    }

    /// Stores the sessions that have changed.
    pub fn save_sessions(&mut self) -> Result<()> {
        for &id in &self.unsaved {
            match self.router.sessions().get(&id) {
                Some(session) => self.store.put_session(&session.standing, is_hosted(&session.standing))?,
                None => {
                    self.store.end_session(id, self.now)?;
                    self.batch.news.push(News::Prompts);
                }
            }
        }
        Ok(())
    }

    pub fn session_statuses(&self) -> Vec<SessionStatus> {
        let receiving =
            self.router.sessions().values().filter(|session| session.is_connected() && session.standing.info.listening);
        let mut statuses: Vec<_> = receiving
            .map(|session| {
                let SessionInfo { name, project, pid, topics, pool, remote, .. } = session.standing.info.clone();
                SessionStatus {
                    name,
                    project,
                    user: remote.map(|remote| remote.user),
                    pool,
                    pid,
                    topics,
                    confirmed: self.router.trusts(session),
                    stalled: session.stalled,
                    offered: session.offers(),
                    waiting: session.waiting(),
                    over_budget: session.set_aside.len(),
                }
            })
            .collect();
        statuses.sort_by(|a, b| (&a.name, a.pid).cmp(&(&b.name, b.pid)));
        statuses
    }
}

/// Whether the session ends with this process.
fn is_hosted(standing: &Standing) -> bool {
    standing.info.remote.is_none() && standing.info.pid == std::process::id()
}

fn is_alive(pid: u32) -> bool {
    Pid::from_raw(pid.cast_signed()).is_some_and(|pid| test_kill_process(pid).is_ok())
}
