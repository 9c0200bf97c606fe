//! The store as its operator reads it: `sluice log`, and the counts in `sluice status`.

use std::collections::BTreeMap;

use rusqlite::{Row, params};
use serde::Serialize;

use super::columns::{Json, Named, Unpacked};
use super::{Result, Store, first};
use crate::clock::Millis;
use crate::message::{ChatId, EventId, Meta, State, Step};
use crate::text;
use crate::wire::status::HeldStatus;

const EXCERPT: usize = 120;
pub(super) const MESSAGES: &str = "select event.id, at, source, iif(sender = '', source, sender), state, reason, session.name, coalesce(content, original)
                        from event join body using (id) left join session on session.id = event.session";
const PROMPTS: &str = "select prompt.id, opened, code, request ->> 'tool_name', session.name, outcome, answered_by
                       from prompt left join session on session.id = prompt.session";
const NOTICES: &str = "select id, at, text from notice";

#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Entry {
    Message(MessageEntry),
    Prompt {
        at: Millis,
        code: String,
        tool_name: String,
        session: Option<String>,
        outcome: Option<String>,
        by: Option<String>,
    },
    Notice {
        at: Millis,
        text: String,
    },
}

#[derive(Clone, PartialEq, Serialize)]
pub struct MessageEntry {
    pub id: EventId,
    pub at: Millis,
    pub source: String,
    pub sender: String,
    pub state: State,
    pub reason: Option<String>,
    pub session: Option<String>,
    pub text: String,
}

/// Everything about one message.
#[derive(Serialize)]
pub struct Detail {
    #[serde(flatten)]
    pub summary: MessageEntry,
    pub topic: Option<String>,
    pub original: String,
    /// What the filters passed, if they did.
    pub content: Option<String>,
    pub meta: Option<Meta>,
    pub steps: Vec<Step>,
    pub history: Vec<Moment>,
}

#[derive(Serialize)]
pub struct Moment {
    pub at: Millis,
    pub what: String,
}

impl Entry {
    pub fn at(&self) -> Millis {
        match self {
            Self::Message(MessageEntry { at, .. }) | Self::Prompt { at, .. } | Self::Notice { at, .. } => *at,
        }
    }

    fn is_final(&self) -> bool {
        match self {
            Self::Message(message) => matches!(message.state, State::Delivered | State::Dropped | State::Replaced),
            Self::Prompt { outcome, .. } => outcome.is_some(),
            Self::Notice { .. } => true,
        }
    }
}

/// A reader's place in the log.
#[derive(Default)]
pub struct Journal {
    tables: [Place; 3],
    data_version: Option<u64>,
}

#[derive(Default)]
struct Place {
    newest: u64,
    /// Entries that were shown and may yet change.
    open: BTreeMap<u64, Entry>,
}

type ReadEntry = fn(&Row) -> Result<Entry>;

impl Journal {
    /// The latest `limit` entries that are new or have changed since the last read, oldest first.
    pub fn read(&mut self, store: &Store, limit: usize) -> Result<Vec<Entry>> {
        let data_version = store.one("pragma data_version", [], first)?;
        if std::mem::replace(&mut self.data_version, data_version) == data_version {
            return Ok(Vec::new());
        }
        let tables: [(&str, &str, ReadEntry); 3] = [
            ("event", MESSAGES, |row| message(row).map(Entry::Message)),
            ("prompt", PROMPTS, prompt),
            ("notice", NOTICES, notice),
        ];
        let mut entries = Vec::new();
        for ((table, select, read), place) in tables.into_iter().zip(&mut self.tables) {
            let keyed = |row: &Row| Ok((row.get::<_, u64>(0)?, read(row)?));
            let mut found = Vec::new();
            let by_id = format!("{select} where {table}.id = ?1");
            for (id, shown) in &place.open {
                found.extend(store.one(&by_id, [id], keyed)?.filter(|(_, now)| now != shown));
            }
            let latest = format!("{select} where {table}.id > ?1 order by {table}.id desc limit ?2");
            found.extend(store.all(&latest, params![place.newest, limit], keyed)?.into_iter().rev());
            for (id, entry) in found {
                place.newest = place.newest.max(id);
                if entry.is_final() {
                    place.open.remove(&id);
                } else {
                    place.open.insert(id, entry.clone());
                }
                entries.push(entry);
            }
        }
        entries.sort_by_key(Entry::at);
        Ok(entries.split_off(entries.len().saturating_sub(limit)))
    }
}

pub(super) fn message(row: &Row) -> Result<MessageEntry> {
    let (id, at, source, sender, Named(state), reason, session, Unpacked(text)) = row.try_into()?;
    Ok(MessageEntry { id, at, source, sender, state, reason, session, text: text::excerpt(&text, EXCERPT) })
}

fn prompt(row: &Row) -> Result<Entry> {
    let (_, at, code, tool_name, session, outcome, by): (u64, _, _, _, _, _, _) = row.try_into()?;
    Ok(Entry::Prompt { at, code, tool_name, session, outcome, by })
}

fn notice(row: &Row) -> Result<Entry> {
    Ok(Entry::Notice { at: row.get(1)?, text: row.get(2)? })
}

impl Store {
    /// Newest first.
    pub fn latest_notices(&self, limit: u32) -> Result<Vec<Entry>> {
        self.all(&format!("{NOTICES} order by id desc limit ?1"), [limit], notice)
    }

    /// Newest first.
    pub fn closed_prompts(&self, limit: u32) -> Result<Vec<Entry>> {
        self.all(&format!("{PROMPTS} where closed is not null order by prompt.id desc limit ?1"), [limit], prompt)
    }

    pub fn put_notice(&self, text: &str, now: Millis) -> Result<()> {
        self.run("insert into notice (at, text) values (?1, ?2)", params![now, text]).map(drop)
    }

    pub fn detail(&self, id: EventId) -> Result<Option<Detail>> {
        let Some(summary) = self.one(&format!("{MESSAGES} where event.id = ?1"), [id], message)? else {
            return Ok(None);
        };
        let sql = "select topic, chat, steps, original from event join body using (id) where id = ?1";
        let Some((topic, chat, Json(steps), Unpacked(original))) = self.one(sql, [id], |row| row.try_into())? else {
            return Ok(None);
        };
        let (content, meta) = self.filtered(id)?.map(|passed| (passed.content, passed.meta)).unzip();
        let history = self.history(id, chat)?;
        Ok(Some(Detail { summary, topic, original, content, meta, steps, history }))
    }

    fn history(&self, id: EventId, chat: Option<ChatId>) -> Result<Vec<Moment>> {
        self.all(
            "select at, concat_ws(' ', what, session.name) from (
                select at, what, session from history where event = ?1
                union all select done, 'delivered to', session from event where id = ?1 and state = 'delivered'
                union all select * from (
                    select at, 'answered by', session from reply where chat = ?2 and newest_event >= ?1 limit 1)
             ) moment left join session on session.id = moment.session order by at",
            params![id, chat],
            |row| Ok(Moment { at: row.get(0)?, what: row.get(1)? }),
        )
    }

    pub fn count(&self, state: State) -> Result<usize> {
        let sql = "select count(*) from event where done is null and state = ?1";
        Ok(self.one(sql, [Named(state)], first)?.unwrap_or_default())
    }

    /// Each guest that holds messages, with its latest reason.
    pub fn held_by_guest(&self) -> Result<Vec<HeldStatus>> {
        self.all(
            "select held_by, reason, count(*), max(id) from event where done is null and state = 'held' group by held_by",
            [],
            |row| Ok(HeldStatus { guest: row.get(0)?, reason: row.get(1)?, count: row.get(2)? }),
        )
    }
}
