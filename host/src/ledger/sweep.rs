//! Expiry and pruning, a little at a time.

use super::{Books, News};
use crate::clock::{DAY, HOUR, Millis};
use crate::config::Retention;
use crate::message::EventId;
use crate::store::Result;

const EXPIRY: Millis = 7 * DAY;
const INTERVAL: Millis = HOUR;
/// A sweep also starts when this share of the size limit has been written since the last.
const GROWTH_SHARE: usize = 16;

#[derive(Default)]
pub struct Sweep {
    /// `None` until the settings are known.
    pub due: Option<Millis>,
    retention: Retention,
    /// How far the sweep in progress has come.
    cursor: Option<EventId>,
    growth: usize,
}

impl Sweep {
    pub fn postpone(&mut self, now: Millis) {
        self.due = Some(now + INTERVAL);
    }

    pub fn grew(&mut self, bytes: usize, now: Millis) {
        self.growth += bytes;
        let limit = (self.retention.megabytes as usize) << 20;
        if limit > 0 && self.growth > limit / GROWTH_SHARE {
            self.due = Some(now);
        }
    }
}

impl Books {
    pub fn set_retention(&mut self, retention: Retention) {
        if self.sweep.due.is_none() || self.sweep.retention != retention {
            self.sweep = Sweep { due: Some(self.now), retention, ..Sweep::default() };
        }
    }

    pub(super) fn sweep(&mut self) -> Result<()> {
        self.sweep.growth = 0;
        let cursor = self.sweep.cursor.take();
        if cursor.is_none() {
            self.expire()?;
            self.store.prune_the_rest(self.sweep.retention, self.now)?;
        }
        self.sweep.cursor = self.store.prune_events(self.sweep.retention, cursor.unwrap_or(0), self.now)?;
        if self.sweep.cursor.is_some() {
            self.sweep.due = Some(self.now);
        }
        Ok(())
    }

    fn expire(&mut self) -> Result<()> {
        for id in self.store.queued_before(self.now.saturating_sub(EXPIRY))? {
            if self.withdraw(id) {
                self.store.mark_expired(id, "no session took it in 7 days", self.now)?;
            }
        }
        if !self.store.time_out_prompts(self.now)?.is_empty() {
            self.announce(News::Prompts);
        }
        Ok(())
    }
}
