//! Stored messages under new settings: running them again, sending them again, or taking them back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::timeout;

use super::{Hub, Setup};
use crate::gate;
use crate::ledger::{Receipt, Unavailable};
use crate::message::{EventId, Outcome, State, name_of};
use crate::store::Speaker;

/// How long a new message waits for a guest to finish loading before it is held.
const LOAD_WAIT: Duration = Duration::from_millis(500);
/// How long it waits behind held messages that are being released, to keep its sender's order.
const RELEASE_WAIT: Duration = Duration::from_secs(2);

impl Hub {
    /// The setup to run a new message or reply of `source` under.
    pub async fn settled(&self, source: &str) -> Arc<Setup> {
        if self.setup.borrow().awaits_guests(source) {
            let _ = timeout(LOAD_WAIT, self.setup.subscribe().wait_for(|setup| !setup.awaits_guests(source))).await;
        }
        // Read before the check: whoever publishes a setup marks its releases first.
        let setup = self.current();
        if !self.releasing.borrow().contains(source) {
            return setup;
        }
        let _ = timeout(RELEASE_WAIT, self.releasing.subscribe().wait_for(|sources| !sources.contains(source))).await;
        self.current()
    }

    /// Drops the waiting messages of senders whom `next` no longer allows.
    pub(super) fn turn_away(&self, next: Arc<Setup>) {
        let old = self.current();
        if next.sources.iter().all(|(name, source)| old.sources.get(name).is_some_and(|old| old.gate == source.gate)) {
            return;
        }
        let denial = move |Speaker { source: name, sender, group }: &Speaker| {
            let group = group.as_deref();
            let source = next.sources.get(name).filter(|source| !source.gate.admits_in(group, sender))?;
            Some(gate::denial_in(name, &source.config, group, sender))
        };
        drop(self.ledger.write(move |books| books.turn_away(denial)));
    }

    /// Makes new messages wait behind those that `next` will release.
    pub(super) async fn prepare_release(&self, next: &Setup) {
        let sources = self.releasable(next).await.into_iter().map(|(_, source)| source);
        self.releasing.send_modify(|releasing| releasing.extend(sources));
    }

    /// Runs again whatever is held by a guest that has since become ready or been replaced.
    pub(super) fn release_soon(self: &Arc<Self>) {
        tokio::spawn(self.clone().release());
    }

    async fn release(self: Arc<Self>) {
        let _alone = self.rerunning.lock().await;
        let setup = self.current();
        for (id, _) in self.releasable(&setup).await {
            if self.rerun(id).await.is_err() {
                break;
            }
        }
        // Otherwise a later release is waiting for its turn.
        if Arc::ptr_eq(&setup, &self.current()) {
            self.releasing.send_if_modified(|sources| !std::mem::take(sources).is_empty());
        }
    }

    async fn releasable(&self, setup: &Setup) -> Vec<(EventId, String)> {
        let held = self.ledger.ask(|books| books.store.held()).await.unwrap_or_default();
        let changed = held.into_iter().filter(|(_, source, guest, stamp)| {
            setup.sources.contains_key(source) && setup.guest(guest).is_ok_and(|guest| guest.stamp != *stamp)
        });
        changed.map(|(id, source, ..)| (id, source)).collect()
    }

    /// Says what became of each message.
    pub async fn retry(self: &Arc<Self>, mut ids: Vec<EventId>) -> Result<Vec<(EventId, String)>> {
        let _alone = self.rerunning.lock().await;
        if ids.is_empty() {
            ids = self.ledger.ask(|books| books.store.held()).await?.into_iter().map(|(id, ..)| id).collect();
        }
        let mut setup = self.setup.subscribe();
        self.wake_listeners.notify_waiters();
        self.reload_failed.notify_one();
        setup.changed().await?;
        setup.wait_for(|setup| !setup.is_loading()).await?;

        let mut results = Vec::new();
        for id in ids {
            let state = self.ledger.ask(move |books| books.store.whereabouts(id)).await?.map(|(state, _)| state);
            let result = match state {
                None => anyhow::bail!("there is no event {id}: `sluice log` lists them"),
                Some(State::Held | State::Dropped) => match self.rerun(id).await? {
                    None => "not run: its source is no longer in sluice.toml".into(),
                    Some(Receipt { outcome: Outcome::Held, .. }) => format!("held again: see `sluice log {id}`"),
                    Some(receipt) => name_of(receipt.outcome),
                },
                Some(_) if self.ledger.write(move |books| books.resend(id)).await? => "queued again".into(),
                Some(_) => "already on its way to a session".into(),
            };
            results.push((id, result));
        }
        Ok(results)
    }

    /// From the start, under today's gate, and never as a verdict.
    async fn rerun(self: &Arc<Self>, id: EventId) -> Result<Option<Receipt>, Unavailable> {
        let setup = self.current();
        let original = self.ledger.ask(move |books| books.store.original(id)).await?;
        let Some((source, original)) =
            original.and_then(|original| Some((setup.sources.get(&original.source)?, original)))
        else {
            return Ok(None);
        };
        Ok(Some(self.take_in(&setup, source, original.arrival, Some(id)).await?.0))
    }
}
