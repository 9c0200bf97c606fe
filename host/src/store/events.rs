//! Storing messages, and reading them back.

use rusqlite::params;

use super::columns::{Json, Named, Unpacked, pack};
use super::{Result, Store, first};
use crate::clock::Millis;
use crate::event::Filtered;
use crate::message::{Arrival, ChatId, ChatName, Envelope, EventId, Fate, Passed, State, Step};
use crate::wire::SessionId;

/// `or fail` spares SQLite a copy of each page that a statement touches. Any error ends the whole transaction.
const INSERTS: [&str; 2] = [
    "insert or fail into event (id, at, source, sender, delivery, state, reason, held_by, held_stamp,
                                chat, named, topic, class, key, bytes, queued, done, pinned)
     values (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?2, ?16, ?17)",
    "insert or fail into body (id, envelope, steps, meta, content, original) values (?1, ?2, ?3, ?4, ?5, ?6)",
];
const UPDATES: [&str; 2] = [
    "update event set sender = ?4, state = ?6, reason = ?7, held_by = ?8, held_stamp = ?9, chat = ?10, named = ?11,
                      topic = ?12, class = ?13, key = ?14, bytes = ?15, queued = ?2, done = ?16, pinned = ?17
     where id = ?1",
    "update body set envelope = ?2, steps = ?3, meta = ?4, content = ?5, original = ?6 where id = ?1",
];

/// A message and its fate.
pub struct Record {
    pub sender: String,
    pub delivery: Option<String>,
    pub chat: Option<ChatName>,
    pub key: Option<String>,
    pub pinned: Option<SessionId>,
    pub fate: Fate,
    pub(super) body: Body,
}

/// A row of that table, encoded before it reaches the store's one thread.
pub(super) struct Body {
    envelope: String,
    pub steps: String,
    meta: Option<String>,
    content: Option<Vec<u8>>,
    pub original: Vec<u8>,
}

impl Record {
    /// `message` is the envelope of what an adapter made of the arrival, or else its own.
    pub fn new(arrival: &Arrival, message: &Envelope, fate: Fate, steps: &[Step]) -> Self {
        let passed = fate.passed();
        let body = Body {
            envelope: serde_json::to_string(&arrival.envelope).unwrap_or_default(),
            steps: serde_json::to_string(steps).unwrap_or_default(),
            meta: passed.map(|passed| serde_json::to_string(&passed.meta).unwrap_or_default()),
            content: passed.filter(|passed| passed.content != arrival.text).map(|passed| pack(&passed.content)),
            original: pack(&arrival.text),
        };
        Self {
            sender: message.sender.clone(),
            delivery: message.delivery.clone(),
            chat: message.chat.clone(),
            key: message.key.clone(),
            pinned: message.pinned,
            fate,
            body,
        }
    }

    /// Roughly what it takes on disk.
    pub fn size(&self) -> usize {
        const ROWS: usize = 256;
        ROWS + self.body.original.len() + self.body.content.as_ref().map_or(0, Vec::len)
    }
}

pub struct NewEvent {
    pub id: EventId,
    pub at: Millis,
    pub source: String,
    pub delivery: Option<String>,
    pub chat: Option<ChatId>,
    pub record: Record,
}

impl NewEvent {
    /// What [`Store::filtered`] would read back, if this is the first time that it is stored.
    pub fn into_filtered(self) -> Option<Filtered> {
        let Self { id, at, source, chat, record: Record { sender, fate, .. }, .. } = self;
        let Fate::Passed(Passed { content, meta, .. }) = fate else { return None };
        Some(Filtered { id, chat: chat?, at, queued: at, source, sender, content, meta })
    }
}

/// A message as it arrived, to run again.
pub struct Original {
    pub source: String,
    pub arrival: Arrival,
}

impl Store {
    pub fn newest_event(&self) -> Result<EventId> {
        Ok(self.one("select id from event order by id desc", [], first)?.unwrap_or_default())
    }

    /// The event that already has this delivery id, and its conversation.
    pub fn find_delivery(&self, source: &str, delivery: &str) -> Result<Option<(EventId, Option<ChatId>)>> {
        let sql = "select id, chat from event where source = ?1 and delivery = ?2";
        self.one(sql, [source, delivery], |row| row.try_into())
    }

    /// Stores a new event, or a new fate for one that has run again.
    pub fn put_event(&self, event: &NewEvent, is_rerun: bool) -> Result<()> {
        // A dropped one may have been pruned while it ran.
        let is_stored = is_rerun && self.whereabouts(event.id)?.is_some();
        let [event_sql, body_sql] = if is_stored { UPDATES } else { INSERTS };
        let Record { sender, chat: named, key, pinned, fate, body, .. } = &event.record;
        let (state, reason, hold, done) = match fate {
            Fate::Passed(_) => (State::Waiting, None, None, None),
            Fate::Dropped(reason) => (State::Dropped, Some(reason), None, Some(event.at)),
            Fate::Held(hold) => (State::Held, Some(&hold.reason), Some(hold), None),
        };
        let passed = fate.passed();
        self.run(
            event_sql,
            params![
                event.id,
                event.at,
                event.source,
                sender,
                event.delivery,
                Named(state),
                reason,
                hold.map(|hold| &hold.guest),
                hold.map(|hold| &hold.stamp),
                event.chat,
                named.is_some(),
                passed.and_then(|passed| passed.topic.as_ref()),
                passed.map(|passed| Named(passed.class)),
                key,
                passed.map(Passed::pushed_bytes),
                done,
                pinned,
            ],
        )?;
        self.run(body_sql, params![event.id, body.envelope, body.steps, body.meta, body.content, body.original])
            .map(drop)
    }

    /// `None` unless the filters have passed it.
    pub fn filtered(&self, id: EventId) -> Result<Option<Filtered>> {
        self.one(
            "select chat, at, queued, source, sender, coalesce(content, original), meta
             from event join body using (id) where id = ?1 and meta is not null",
            [id],
            |row| {
                let (chat, at, queued, source, sender, Unpacked(content), Json(meta)) = row.try_into()?;
                Ok(Filtered { id, chat, at, queued, source, sender, content, meta })
            },
        )
    }

    pub fn original(&self, id: EventId) -> Result<Option<Original>> {
        self.one("select source, envelope, original from event join body using (id) where id = ?1", [id], |row| {
            let (source, Json(envelope), Unpacked(text)) = row.try_into()?;
            Ok(Original { source, arrival: Arrival { envelope, text } })
        })
    }

    /// An event's state, and the session that has it.
    pub fn whereabouts(&self, id: EventId) -> Result<Option<(State, Option<SessionId>)>> {
        self.one("select state, session from event where id = ?1", [id], |row| {
            let (Named(state), session) = row.try_into()?;
            Ok((state, session))
        })
    }

    /// Held events, oldest first, with their sources and what holds them.
    pub fn held(&self) -> Result<Vec<(EventId, String, String, String)>> {
        let sql = "select id, source, held_by, held_stamp from event where done is null and state = 'held' order by id";
        self.all(sql, [], |row| row.try_into())
    }

    pub fn note(&self, event: EventId, what: &str, session: Option<SessionId>, now: Millis) -> Result<()> {
        let sql = "insert into history (event, at, what, session) values (?1, ?2, ?3, ?4)";
        self.run(sql, params![event, now, what, session]).map(drop)
    }
}
