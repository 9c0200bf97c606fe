//! The states of events between being passed and being delivered.

use rusqlite::{Row, params};

use super::columns::Named;
use super::{Result, Store, first};
use crate::clock::Millis;
use crate::message::{EventId, State};
use crate::router::{Mark, Route};
use crate::wire::SessionId;

const OFFERED: &str = "offered to";
const QUEUED: &str =
    "select event.id, event.source, event.topic, iif(named, event.chat, null), pinned, class, bytes, repeat, chat.session
                      from event left join chat on named and chat.id = event.chat";
const WAITING: &str = "from event left join chat on named and chat.id = event.chat
                       where done is null and state in ('offered', 'waiting')";

/// An event as the router takes it.
pub struct Queued {
    pub id: EventId,
    pub route: Route,
    pub bytes: u32,
    pub repeat: bool,
    /// The session that last had its conversation.
    pub chat_session: Option<SessionId>,
}

/// What the gate checks of an event.
pub struct Speaker {
    pub source: String,
    pub sender: String,
    pub group: Option<String>,
}

fn queued(row: &Row) -> Result<Queued> {
    let (id, source, topic, chat, pinned, Named(class), bytes, repeat, chat_session) = row.try_into()?;
    Ok(Queued { id, route: Route { source, topic, chat, pinned, class }, bytes, repeat, chat_session })
}

impl Store {
    pub fn each_undelivered(&self, mut visit: impl FnMut(Queued)) -> Result<()> {
        let mut rows = self.db.prepare(&format!("{QUEUED} where done is null and state in ('offered', 'waiting')"))?;
        rows.query_map([], queued)?.try_for_each(|event| event.map(&mut visit))
    }

    /// The offers that are still open, oldest first.
    pub fn open_offers(&self) -> Result<Vec<(EventId, SessionId)>> {
        self.all(
            "select event, history.session from event cross join history on history.event = event.id
             where done is null and state = 'offered' and what = ?1 order by history.rowid",
            [OFFERED],
            |row| row.try_into(),
        )
    }

    pub fn mark(&self, marks: &[Mark], now: Millis) -> Result<()> {
        let is_next = |last: &Mark, next: &Mark| match *last {
            Mark::Delivered { id, session, chat } => *next == Mark::Delivered { id: id + 1, session, chat },
            _ => false,
        };
        marks.chunk_by(is_next).try_for_each(|run| self.mark_run(run[0], run.len() as u64, now))
    }

    /// `count` events in a row have been delivered alike. Any other mark is alone.
    fn mark_run(&self, mark: Mark, count: u64, now: Millis) -> Result<()> {
        match mark {
            Mark::Offered { id, session } => {
                self.run("update event set state = 'offered', session = ?2, repeat = 1 where id = ?1", [id, session])?;
                self.note(id, OFFERED, Some(session), now)
            }
            Mark::Returned { id, session } => {
                self.run("update event set state = 'waiting', session = null, repeat = 1 where id = ?1", [id])?;
                self.note(id, "back in the queue after the end of", Some(session), now)
            }
            Mark::Uncertain { id } => self.run("update event set repeat = 1 where id = ?1", [id]).map(drop),
            Mark::Delivered { id, session, chat } => {
                self.run(
                    "update or fail event set state = 'delivered', session = ?2, done = ?3 where id >= ?1 and id < ?1 + ?4",
                    [id, session, now, count],
                )?;
                chat.map_or(Ok(()), |chat| self.keep_chat_with(chat, session))
            }
        }
    }

    /// Puts an event that has passed back in the queue.
    pub fn requeue(&self, id: EventId, now: Millis) -> Result<Option<Queued>> {
        self.run(
            "update event set state = 'waiting', reason = null, session = null, done = null, repeat = 1,
                              queued = max(?2, queued + 1) where id = ?1",
            [id, now],
        )?;
        self.one(&format!("{QUEUED} where event.id = ?1"), [id], queued)
    }

    /// Events with this key that are not finished.
    pub fn open_with_key(&self, source: &str, key: &str) -> Result<Vec<(EventId, State)>> {
        let sql = "select id, state from event indexed by event_key where source = ?1 and key = ?2 and done is null";
        self.all(sql, [source, key], |row| Ok((row.get(0)?, row.get::<_, Named<_>>(1)?.0)))
    }

    pub fn passed_later_with_key(&self, source: &str, key: &str, than: EventId) -> Result<Option<EventId>> {
        let sql = "select id from event where source = ?1 and key = ?2 and id > ?3 and chat is not null";
        self.one(sql, params![source, key, than], first)
    }

    pub fn mark_replaced(&self, id: EventId, reason: &str, now: Millis) -> Result<()> {
        let sql = "update event set state = 'replaced', reason = ?2, session = null, done = ?3 where id = ?1";
        self.run(sql, params![id, reason, now]).map(drop)
    }

    /// Who sent the events that are in the queue.
    pub fn waiting_speakers(&self) -> Result<Vec<Speaker>> {
        self.all(&format!("select distinct event.source, sender, group_id {WAITING}"), [], |row| {
            let (source, sender, group) = row.try_into()?;
            Ok(Speaker { source, sender, group })
        })
    }

    pub fn waiting_from(&self, Speaker { source, sender, group }: &Speaker) -> Result<Vec<EventId>> {
        let sql = format!("select event.id {WAITING} and event.source = ?1 and sender = ?2 and group_id is ?3");
        self.all(&sql, params![source, sender, group], first)
    }

    /// Takes back an event that had passed, so that the agent can no longer read it.
    pub fn mark_dropped(&self, id: EventId, reason: &str, now: Millis) -> Result<()> {
        let sql =
            "update event set state = 'dropped', reason = ?2, chat = null, session = null, done = ?3 where id = ?1";
        self.run(sql, params![id, reason, now])?;
        self.run("update body set meta = null, content = null where id = ?1", [id]).map(drop)
    }

    pub fn queued_before(&self, moment: Millis) -> Result<Vec<EventId>> {
        let sql = "select id from event where done is null and state in ('offered', 'waiting') and queued < ?1";
        self.all(sql, [moment], first)
    }

    /// It stays unfinished, and so in view, until it is pruned.
    pub fn mark_expired(&self, id: EventId, reason: &str, now: Millis) -> Result<()> {
        let sql = "update event set state = 'expired', reason = ?2, session = null, queued = ?3 where id = ?1";
        self.run(sql, params![id, reason, now]).map(drop)
    }
}
