//! Group commit.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use tokio::sync::oneshot;

use super::{Books, Unavailable};
use crate::clock::{self, Millis, SECOND};
use crate::event::Event;
use crate::message::EventId;
use crate::router::{Action, Ticket};
use crate::store;
use crate::wire::{Push, SessionId, ToLink};

const GROUPS_PER_BATCH: usize = 40;
/// How long a change of state may wait to share another write's sync. If it is lost, an event is
/// sent again.
const MARK_DELAY: Millis = 20;
const RETRY_DELAY: Millis = SECOND;

/// Whether the open transaction can still commit.
type Health = Result<(), Unavailable>;
type Finish = Box<dyn FnOnce(&Health) + Send>;
type Work = Box<dyn FnOnce(&mut Books, &mut Health) -> Finish + Send>;

pub enum Job {
    Tell(Box<dyn FnOnce(&mut Books) + Send>),
    Answered(Work),
}

/// Takes the router back, if the store did not follow.
pub enum Undo {
    Forget(EventId),
    Restore(EventId, Ticket),
}

impl Job {
    pub fn answered<T: Send + 'static>(
        writes: bool,
        work: impl FnOnce(&mut Books) -> store::Result<T> + Send + 'static,
        done: oneshot::Sender<Result<T, Unavailable>>,
    ) -> Self {
        Self::Answered(Box::new(move |books, health| {
            let result = if writes { books.attempt(health, work) } else { work(books).map_err(Into::into) };
            Box::new(move |health| {
                let _ = done.send(if writes { health.clone().and(result) } else { result });
            })
        }))
    }
}

impl Books {
    pub(super) fn run(mut self, queue: &Receiver<Vec<Job>>) {
        let mut save_at = None;
        loop {
            let deadlines = [save_at, self.router.next_deadline(), self.grace_ends, self.sweep.due];
            let wait = deadlines.into_iter().flatten().min().map(|at| at.saturating_sub(clock::now()));
            let first = match queue.recv_timeout(wait.map_or(Duration::MAX, Duration::from_millis)) {
                Ok(group) => Some(group),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            self.now = clock::now();
            let jobs = first.into_iter().chain(queue.try_iter()).take(GROUPS_PER_BATCH).flatten();
            self.batch.must_save = save_at.is_some_and(|at| at <= self.now);
            let health = self.run_batch(jobs);
            save_at = match health {
                _ if self.router.marks.is_empty() && self.unsaved.is_empty() => None,
                Ok(()) => save_at.or(Some(self.now + MARK_DELAY)),
                Err(_) => Some(self.now + RETRY_DELAY),
            };
        }
    }

    fn run_batch(&mut self, jobs: impl Iterator<Item = Job>) -> Health {
        let changes = self.store.changes();
        let mut health = self.store.begin().map_err(Unavailable::from);
        let mut finishes = Vec::new();
        for job in jobs {
            match job {
                Job::Tell(work) => work(self),
                Job::Answered(work) => finishes.push(work(self, &mut health)),
            }
        }
        self.end_grace();
        if self.sweep.due.is_some_and(|at| at <= self.now) {
            self.sweep.postpone(self.now);
            let _ = self.attempt(&mut health, Self::sweep);
        }

        // A push is recorded with its session before it leaves, so that the next hub knows a repeat.
        let mut outgoing = self.prepare_sends();
        let save = self.batch.must_save || !outgoing.is_empty() || self.store.changes() > changes;
        if save {
            let _ = self.attempt(&mut health, Self::save_sessions);
        }
        health = health.and_then(|()| Ok(self.store.commit()?));

        let batch = std::mem::take(&mut self.batch);
        if health.is_ok() {
            self.router.marks.drain(..batch.marked);
            if save {
                self.unsaved.clear();
                let _ = self.changes.send(());
            }
            outgoing.extend(batch.verdicts);
            for news in batch.news {
                let _ = self.news.send(news);
            }
        } else {
            self.store.roll_back();
            self.undo(batch.undo, &mut outgoing);
        }
        for (session, message) in outgoing {
            self.send(session, message);
        }
        if !finishes.is_empty() {
            // From here, each answer would be a system call to wake a thread.
            let health = health.clone();
            self.runtime.spawn(async move { finishes.into_iter().for_each(|finish| finish(&health)) });
        }
        health
    }

    /// Runs a write, unless the transaction is already lost. A failure loses it.
    fn attempt<T>(
        &mut self,
        health: &mut Health,
        work: impl FnOnce(&mut Self) -> store::Result<T>,
    ) -> Result<T, Unavailable> {
        health.clone()?;
        let result = self.save_marks().and_then(|()| work(self)).map_err(Unavailable::from);
        result.inspect_err(|error| *health = Err(error.clone()))
    }

    fn save_marks(&mut self) -> store::Result<()> {
        self.store.mark(&self.router.marks[self.batch.marked..], self.now)?;
        self.batch.marked = self.router.marks.len();
        Ok(())
    }

    fn undo(&mut self, steps: Vec<Undo>, outgoing: &mut Vec<(SessionId, ToLink)>) {
        for step in steps.into_iter().rev() {
            match step {
                Undo::Restore(id, ticket) => self.router.enqueue(id, ticket),
                Undo::Forget(id) => {
                    self.router.forget(id);
                    outgoing.retain(|(_, message)| !matches!(message, ToLink::Push(push) if push.id == id));
                }
            }
        }
    }

    fn prepare_sends(&mut self) -> Vec<(SessionId, ToLink)> {
        let mut outgoing = Vec::new();
        for action in self.router.advance(self.now) {
            let (session, message) = match action {
                Action::Digest { session, counts } => (session, ToLink::Notice(Event::digest(&counts))),
                Action::Push { session, id, confirm, repeat } => {
                    let at_hand = self.batch.arrived.remove(&id);
                    let Some(filtered) = at_hand.or_else(|| self.store.filtered(id).ok()?) else {
                        // It is still waiting in the store, where the next hub or `sluice retry` finds it.
                        crate::text::warn(&format!("cannot read event {id} from the store"));
                        self.router.forget(id);
                        continue;
                    };
                    let (queued, mut event) = (filtered.queued, filtered.page(0));
                    event.flag("confirm", confirm);
                    event.flag("redelivered", repeat);
                    (session, ToLink::Push(Push { id, queued, event }))
                }
            };
            self.unsaved.insert(session);
            outgoing.push((session, message));
        }
        outgoing
    }

    pub(super) fn send(&self, session: SessionId, message: ToLink) {
        if let Some(link) = self.links.get(&session) {
            let _ = link.send(message);
        }
    }
}
