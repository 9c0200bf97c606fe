//! Sessions coming and going, and the ones that the last hub left.

use std::collections::BTreeSet;

use rustix::process::{Pid, test_kill_process};
use tokio::sync::mpsc::UnboundedSender;

use super::{Books, News, admit};
use crate::clock::{Millis, SECOND};
use crate::message::EventId;
use crate::router::Mark;
use crate::store::Result;
use crate::wire::status::SessionStatus;
use crate::wire::{SessionId, SessionInfo, ToLink};

/// How long a new hub keeps events for a session whose process is alive but has not reconnected.
const GRACE: Millis = 3 * SECOND;

impl Books {
    /// Picks up where the last hub stopped, however it stopped.
    pub(super) fn take_over(&mut self) -> Result<()> {
        let mut perhaps_written = BTreeSet::new();
        for (mut standing, hosted) in self.store.open_sessions()? {
            perhaps_written.append(&mut standing.unwritten);
            if hosted || !is_alive(standing.info.pid) {
                self.unsaved.insert(standing.info.id);
            } else {
                self.router.expect(standing);
                self.grace_ends = Some(self.now + GRACE);
            }
        }
        self.store.each_undelivered(|mut queued| {
            if perhaps_written.contains(&queued.id) {
                queued.repeat = true;
                self.router.marks.push(Mark::Uncertain { id: queued.id });
            }
            admit::queue(&mut self.router, queued);
        })?;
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
        if self.grace_ends.take_if(|at| *at <= self.now).is_some() {
            let absent = self.router.sessions().iter().filter(|(_, session)| !session.connected);
            for id in absent.map(|(&id, _)| id).collect::<Vec<_>>() {
                self.detach(id);
            }
        }
    }

    pub fn attach(&mut self, info: SessionInfo, link: UnboundedSender<ToLink>) {
        self.links.insert(info.id, link);
        self.unsaved.insert(info.id);
        self.router.attach(info, self.now);
    }

    pub fn written(&mut self, session: SessionId, ids: &[EventId]) {
        self.router.written(session, ids, self.now);
        self.unsaved.insert(session);
    }

    pub fn detach(&mut self, session: SessionId) {
        self.links.remove(&session);
        self.unsaved.insert(session);
        self.router.end(session);
    }

    /// Stores the sessions that have changed.
    pub fn save_sessions(&mut self) -> Result<()> {
        for &id in &self.unsaved {
            match self.router.sessions().get(&id) {
                Some(session) => {
                    self.store.put_session(&session.standing, session.standing.info.pid == std::process::id())?
                }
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
            self.router.sessions().values().filter(|session| session.connected && session.standing.info.listening);
        let mut statuses: Vec<_> = receiving
            .map(|session| {
                let SessionInfo { name, project, pid, topics, .. } = session.standing.info.clone();
                SessionStatus {
                    name,
                    project,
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

fn is_alive(pid: u32) -> bool {
    Pid::from_raw(pid.cast_signed()).is_some_and(|pid| test_kill_process(pid).is_ok())
}
