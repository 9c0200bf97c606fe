//! Taking messages into the store and the queue.

use super::Books;
use super::batch::Undo;
use crate::message::{ChatId, EventId, Fate, Outcome, State};
use crate::pipeline::Processed;
use crate::router::{Route, Router};
use crate::sandbox::Draft;
use crate::store::{NewEvent, Queued, Record, Result, Speaker};

pub struct Admission {
    pub source: String,
    /// The id of the whole arrival. A second with the same id is a duplicate.
    pub delivery: Option<String>,
    /// The stored event that has run again.
    pub rerun_of: Option<EventId>,
    pub processed: Processed,
}

#[derive(Clone, Copy, Debug)]
pub struct Receipt {
    pub id: EventId,
    pub chat: Option<ChatId>,
    pub outcome: Outcome,
}

impl Books {
    /// One receipt for each message.
    pub fn admit(&mut self, admission: Admission) -> Result<Vec<Receipt>> {
        let Admission { source, mut delivery, mut rerun_of, processed } = admission;
        if let Some(first) = self.duplicate_of(&source, delivery.as_deref())? {
            return Ok(vec![first]);
        }
        if let Some(id) = rerun_of {
            self.store.note(id, "ran again", None, self.now)?;
        }
        self.keep(processed.drafts)?;
        for key in &processed.withdraw {
            self.replace(&source, key, rerun_of.unwrap_or(EventId::MAX), "withdrawn by newer news")?;
        }
        let mut receipts = Vec::new();
        for mut record in processed.records {
            let own = record.delivery.take().filter(|own| Some(own) != delivery.as_ref() && rerun_of.is_none());
            receipts.push(match self.duplicate_of(&source, own.as_deref())? {
                Some(first) => first,
                None => self.put(&source, own.or(delivery.take()), rerun_of.take(), record)?,
            });
        }
        Ok(receipts)
    }

    fn duplicate_of(&self, source: &str, delivery: Option<&str>) -> Result<Option<Receipt>> {
        let found = delivery.map(|delivery| self.store.find_delivery(source, delivery)).transpose()?.flatten();
        Ok(found.map(|(id, chat)| Receipt { id, chat, outcome: Outcome::Duplicate }))
    }

    /// Stores what guests wrote. Their next calls wait until that can be read.
    pub fn keep(&mut self, drafts: Vec<Draft>) -> Result<()> {
        drafts.iter().try_for_each(|draft| self.store.put_values(&draft.guest, &draft.writes))?;
        self.batch.drafts.extend(drafts);
        Ok(())
    }

    fn put(
        &mut self,
        source: &str,
        delivery: Option<String>,
        rerun_of: Option<EventId>,
        record: Record,
    ) -> Result<Receipt> {
        let id = rerun_of.unwrap_or_else(|| {
            self.newest_event += 1;
            self.newest_event
        });
        let (outcome, (chat, chat_session)) = match (&record.fate, &record.chat) {
            (Fate::Dropped(_), _) => (Outcome::Dropped, (None, None)),
            (Fate::Held(_), _) => (Outcome::Held, (None, None)),
            (Fate::Passed(_), None) => (Outcome::Accepted, (Some(id), None)),
            (Fate::Passed(_), Some(named)) => {
                let (chat, session) = self.store.join_chat(source, &record.sender, named, id, self.now)?;
                (Outcome::Accepted, (Some(chat), session))
            }
        };
        let event = NewEvent { id, at: self.now, source: source.into(), delivery, chat, record };
        self.store.put_event(&event, rerun_of.is_some())?;
        let record = &event.record;
        self.sweep.grew(record.size(), self.now);

        if let Fate::Passed(passed) = &record.fate {
            let (topic, chat) = (passed.topic.clone(), record.chat.as_ref().and(chat));
            let route = Route { source: source.into(), topic, chat, pinned: record.pinned, class: passed.class };
            self.enqueue(Queued { id, route, bytes: passed.pushed_bytes(), repeat: false, chat_session });
            if let Some(key) = &record.key {
                // A message that was held may be stale by the time it passes.
                let later = rerun_of.map(|id| self.store.passed_later_with_key(source, key, id)).transpose()?;
                let newest = later.flatten().unwrap_or(id);
                self.replace(source, key, newest, &format!("by event {newest}"))?;
            }
        }
        if let Some(filtered) = event.into_filtered().filter(|_| rerun_of.is_none()) {
            self.batch.arrived.insert(id, filtered);
        }
        Ok(Receipt { id, chat, outcome })
    }

    /// Withdraws what still waits under `key` and is older than `newest`.
    fn replace(&mut self, source: &str, key: &str, newest: EventId, reason: &str) -> Result<()> {
        for (id, state) in self.store.open_with_key(source, key)? {
            if id < newest && state != State::Held && (state == State::Expired || self.withdraw(id)) {
                self.store.mark_replaced(id, reason, self.now)?;
            }
        }
        Ok(())
    }

    /// Drops what still waits, wherever `denial` has a reason against its sender.
    pub fn turn_away(&mut self, denial: impl Fn(&Speaker) -> Option<String>) -> Result<()> {
        for speaker in self.store.waiting_speakers()? {
            let Some(reason) = denial(&speaker) else { continue };
            for id in self.store.waiting_from(&speaker)? {
                if self.withdraw(id) {
                    self.store.mark_dropped(id, &reason, self.now)?;
                }
            }
        }
        Ok(())
    }

    /// Sends an event that has passed once more. False if it is on its way to a session now.
    pub fn resend(&mut self, id: EventId) -> Result<bool> {
        if self.router.claimant(id).is_some() {
            return Ok(false);
        }
        self.withdraw(id);
        self.store.note(id, "queued again by `sluice retry`", None, self.now)?;
        Ok(self.store.requeue(id, self.now)?.map(|queued| self.enqueue(queued)).is_some())
    }

    fn enqueue(&mut self, queued: Queued) {
        self.batch.undo.push(Undo::Forget(queued.id));
        queue(&mut self.router, queued);
    }

    pub(super) fn withdraw(&mut self, id: EventId) -> bool {
        self.router.withdraw(id).map(|ticket| self.batch.undo.push(Undo::Restore(id, ticket))).is_some()
    }
}

pub(super) fn queue(router: &mut Router, queued: Queued) {
    if let Some((chat, session)) = queued.route.chat.zip(queued.chat_session) {
        router.resume_chat(chat, session);
    }
    let ticket = router.ticket(queued.route, queued.bytes, queued.repeat);
    router.enqueue(queued.id, ticket);
}
