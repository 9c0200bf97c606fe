//! The messages as the console reads them. No call does more than a bounded amount of work.

use std::ops::Range;
use std::time::{Duration, Instant};

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::columns::{Named, Unpacked, unpack};
use super::journal::{self, MESSAGES};
use super::{MessageEntry, Moment, Record, Result, Store, first};
use crate::clock::Millis;
use crate::message::{EventId, Fate, Meta, Passed, State, Step, parse_id};

const MESSAGES_PER_PAGE: usize = 50;
/// One call looks at this many ids, for about this long, and then says where to go on.
const IDS_PER_SEARCH: EventId = 100_000;
const SEARCH_TIME: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
pub struct Search {
    /// Found in any case, in a message's text before or after the filters, or in its source, sender or reason.
    #[serde(default)]
    text: String,
    state: Option<State>,
    before: Option<EventId>,
}

#[derive(Serialize)]
pub struct Found {
    /// Newest first.
    messages: Vec<MessageEntry>,
    /// The `before` that goes on from here; `None` at the end.
    next: Option<EventId>,
}

/// What the pipeline made of a message.
pub struct Passage {
    pub state: State,
    pub reason: Option<String>,
    pub held_by: Option<String>,
    pub topic: Option<String>,
    pub meta: Option<Meta>,
    pub original: String,
    pub content: Option<String>,
    pub steps: Vec<Step>,
    /// Its original is a request, which an adapter had to read.
    pub was_request: bool,
}

/// A message's bytes as it arrived, and as an agent is given it.
pub struct Weighed {
    pub at: Millis,
    pub state: State,
    pub received: u64,
    pub passed: u64,
}

impl Store {
    pub fn search(&self, Search { text, state, before }: &Search) -> Result<Found> {
        let (began, wanted) = (Instant::now(), text.trim().to_lowercase());
        let wanted_id = parse_id(wanted.trim_start_matches('#'));
        let has_it = |text: &str| text.to_lowercase().contains(&wanted);
        let newest = self.event_before(before.unwrap_or(EventId::MAX))?.unwrap_or_default();
        let (mut messages, mut reached) = (Vec::new(), newest.saturating_sub(IDS_PER_SEARCH));

        let mut statement = self.db.prepare_cached(
            "select id, concat_ws(char(10), source, sender, reason, topic), content, original
             from event cross join body using (id)
             where event.id between ?1 and ?2 and (?3 is null or state = ?3) order by event.id desc",
        )?;
        let mut rows = statement.query(params![reached, newest, state.map(Named)])?;
        while let Some(row) = rows.next()? {
            let id = row.get(0)?;
            let in_text = |column| {
                Ok::<_, super::Error>(row.get::<_, Option<Unpacked>>(column)?.is_some_and(|text| has_it(&text.0)))
            };
            if wanted_id == Some(id) || has_it(&row.get::<_, String>(1)?) || in_text(2)? || in_text(3)? {
                messages.extend(self.summary(id)?);
            }
            if messages.len() == MESSAGES_PER_PAGE || began.elapsed() > SEARCH_TIME {
                reached = id;
                break;
            }
        }
        Ok(Found { messages, next: self.event_before(reached)?.map(|_| reached) })
    }

    pub fn event_before(&self, id: EventId) -> Result<Option<EventId>> {
        self.one("select id from event where id < ?1 order by id desc", [i64::try_from(id).unwrap_or(i64::MAX)], first)
    }

    /// A message's state, the reason for that, and whether a filter changed its text.
    pub fn fate(&self, id: EventId) -> Result<Option<(State, Option<String>, bool)>> {
        let sql = "select state, reason, content is not null from event join body using (id) where id = ?1";
        self.one(sql, [id], |row| {
            let (Named(state), reason, rewritten) = row.try_into()?;
            Ok((state, reason, rewritten))
        })
    }

    pub fn trail(&self, id: EventId) -> Result<Option<(MessageEntry, Passage, Vec<Moment>)>> {
        let sql = "select held_by, envelope -> 'headers' is not null from event join body using (id) where id = ?1";
        let found = self.detail(id)?.zip(self.one(sql, [id], |row| row.try_into())?);
        Ok(found.map(|(detail, (held_by, was_request))| {
            let super::Detail { summary, topic, original, content, meta, steps, history } = detail;
            let (state, reason) = (summary.state, summary.reason.clone());
            (summary, Passage { state, reason, held_by, topic, meta, original, content, steps, was_request }, history)
        }))
    }

    pub fn weigh(&self, ids: Range<EventId>) -> Result<Vec<Weighed>> {
        let sql = "select at, state, substr(original, 1, 4), coalesce(bytes, 0) from event cross join body using (id)
                   where event.id >= ?1 and event.id < ?2";
        self.all(sql, [ids.start, ids.end], |row| {
            let (at, Named(state), length, passed) = row.try_into()?;
            Ok(Weighed { at, state, received: u32::from_le_bytes(length).into(), passed })
        })
    }

    fn summary(&self, id: EventId) -> Result<Option<MessageEntry>> {
        self.one(&format!("{MESSAGES} where event.id = ?1"), [id], journal::message)
    }
}

impl Passage {
    /// What would have been stored. One that passes is `Waiting`.
    pub fn of(record: Record, was_request: bool) -> anyhow::Result<Self> {
        let (original, steps) = (unpack(&record.body.original)?, serde_json::from_str(&record.body.steps)?);
        let (reason, held_by, topic, meta, content) = Default::default();
        let base = Self { state: State::Waiting, reason, held_by, topic, meta, original, content, steps, was_request };
        Ok(match record.fate {
            Fate::Passed(Passed { content, meta, topic, .. }) => {
                Self { content: Some(content), meta: Some(meta), topic, ..base }
            }
            Fate::Dropped(reason) => Self { state: State::Dropped, reason: Some(reason), ..base },
            Fate::Held(hold) => {
                Self { state: State::Held, reason: Some(hold.reason), held_by: Some(hold.guest), ..base }
            }
        })
    }
}
