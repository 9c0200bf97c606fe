//! Pruning what is finished. Nothing that waits or is held is ever pruned.

use super::{Result, Store, first};
use crate::clock::{DAY, Millis};
use crate::config::Retention;
use crate::message::EventId;
use crate::relay::REMEMBERED;

/// Events looked at in one transaction, so that pruning never holds up ingress for long.
const STEP: u64 = 512;

impl Store {
    /// Prunes the next few events after `cursor`. Returns where to go on, or `None` at the end.
    pub fn prune_events(&self, retention: Retention, cursor: EventId, now: Millis) -> Result<Option<EventId>> {
        let too_big = retention.megabytes > 0 && self.bytes_in_use()? > u64::from(retention.megabytes) << 20;
        let too_old = horizon(retention, now);
        let finished_before = if too_big { now + 1 } else { too_old };
        // The newest event stays, so that no id is ever used twice.
        let candidates: Vec<(EventId, Millis, bool)> = self.all(
            "select id, at, coalesce(done < ?2, state = 'expired' and queued < ?3) from event
             where id > ?1 and id < (select max(id) from event) order by id limit ?4",
            [cursor, finished_before, too_old, STEP],
            |row| row.try_into(),
        )?;
        for &(id, at, finished) in &candidates {
            let enough = at >= too_old && (!too_big || self.bytes_in_use()? <= u64::from(retention.megabytes) << 20);
            if enough {
                return Ok(None);
            }
            if finished {
                self.run("delete from event where id = ?1", [id])?;
                self.run("delete from body where id = ?1", [id])?;
                self.run("delete from history where event = ?1", [id])?;
            }
        }
        Ok(candidates.last().map(|&(id, ..)| id))
    }

    pub fn prune_the_rest(&self, retention: Retention, now: Millis) -> Result<()> {
        let before = horizon(retention, now);
        self.run("delete from reply where at < ?1", [before])?;
        self.run("delete from notice where at < ?1", [before])?;
        // A name that is forgotten is open to other machines, so one that is still addressed stays.
        self.run(
            "delete from session where ended < ?1 and id not in (
                 select max(id) from session where user is null group by name having name in
                     (select topic from chat union select topic from event where done is null))",
            [before],
        )?;
        self.run("delete from prompt where closed < ?1", [before.min(now.saturating_sub(REMEMBERED))])?;
        self.run("delete from prompt_post where prompt not in (select id from prompt)", [])?;
        self.run("delete from console_post where at < ?1", [before])?;
        self.run("delete from posting where at < ?1", [before])?;
        self.run(
            "delete from chat where touched < ?1
             and id not in (select chat from event where done is null and chat is not null)",
            [before],
        )
        .map(drop)
    }

    fn bytes_in_use(&self) -> Result<u64> {
        let pragma = |sql| Ok::<u64, super::Error>(self.one(sql, [], first)?.unwrap_or_default());
        Ok((pragma("pragma page_count")? - pragma("pragma freelist_count")?) * pragma("pragma page_size")?)
    }
}

fn horizon(retention: Retention, now: Millis) -> Millis {
    if retention.days == 0 { 0 } else { now.saturating_sub(Millis::from(retention.days) * DAY) }
}
