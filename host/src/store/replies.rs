//! What the agent has sent out.

use rusqlite::{Row, params};
use serde::Serialize;

use super::columns::Json;
use super::{Result, Store};
use crate::clock::Millis;
use crate::message::{ChatId, EventId, Step, chat_label};
use crate::wire::SessionId;

pub type ReplyId = u64;

/// Bounds the memory of one listener.
const REPLIES_PER_READ: u32 = 32;

#[derive(Default)]
pub struct NewReply {
    pub source: String,
    pub recipient: String,
    pub chat: ChatId,
    pub reply_to: Option<String>,
    pub session: SessionId,
    pub steps: Vec<Step>,
    pub text: String,
    /// A guest sends it, so no listener is owed it.
    pub by_guest: bool,
}

#[derive(Serialize)]
pub struct StoredReply {
    #[serde(skip)]
    pub id: ReplyId,
    pub chat_id: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<String>,
}

fn reply(row: &Row) -> Result<StoredReply> {
    let (id, chat, text, reply_to) = row.try_into()?;
    Ok(StoredReply { id, chat_id: chat_label(chat), text, reply_to })
}

impl Store {
    pub fn put_reply(&self, reply: &NewReply, now: Millis) -> Result<ReplyId> {
        let NewReply { source, recipient, chat, reply_to, session, steps, text, by_guest } = reply;
        self.run(
            "insert into reply (at, source, recipient, chat, reply_to, newest_event, session, seen, steps, text)
             values (?1, ?2, ?3, ?4, ?5, (select max(id) from event), ?6, ?7, ?8, ?9)",
            params![now, source, recipient, chat, reply_to, session, by_guest, Json(steps), text],
        )?;
        Ok(self.db.last_insert_rowid() as ReplyId)
    }

    pub fn newest_reply(&self) -> Result<ReplyId> {
        Ok(self.one("select id from reply order by id desc", [], super::first)?.unwrap_or_default())
    }

    /// The next replies after `cursor`. Of those up to `known`, only ones that nobody has seen.
    pub fn next_replies(
        &self,
        source: &str,
        recipient: &str,
        cursor: ReplyId,
        known: ReplyId,
    ) -> Result<Vec<StoredReply>> {
        self.all(
            "select id, chat, text, reply_to from reply
             where source = ?1 and recipient = ?2 and id > ?3 and id <= ?4 and not seen
             union all select id, chat, text, reply_to from reply
             where source = ?1 and recipient = ?2 and id > max(?3, ?4) order by id limit ?5",
            params![source, recipient, cursor, known, REPLIES_PER_READ],
            reply,
        )
    }

    /// The first reply that can be an answer to `event`.
    pub fn answer_to(&self, event: EventId, chat: ChatId) -> Result<Option<StoredReply>> {
        self.one(
            "select id, chat, text, reply_to from reply where chat = ?2 and newest_event >= ?1
             and not exists (select 1 from event where id = reply_to and id != ?1 and event.chat = ?2) order by id",
            [event, chat],
            reply,
        )
    }

    pub fn mark_seen(&self, reply: ReplyId) -> Result<()> {
        self.run("update reply set seen = 1 where id = ?1 and not seen", [reply]).map(drop)
    }
}
