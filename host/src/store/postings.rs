//! Messages on a chat platform that the agent wrote, or that have attachments.

use rusqlite::params;

use super::columns::Json;
use super::{Result, Store, first};
use crate::clock::Millis;
use crate::wire::SessionId;

/// Where a message is, by the names that its platform uses.
#[derive(Clone, Debug)]
pub struct Address {
    pub source: String,
    pub chat: String,
    pub message_id: String,
}

/// The id and the safe name of each.
pub type Attachments = Vec<(String, String)>;

impl Store {
    pub fn put_author(&self, at: &Address, author: SessionId, now: Millis) -> Result<()> {
        self.run(
            "insert into posting (source, chat, message_id, at, author) values (?1, ?2, ?3, ?4, ?5)
             on conflict do update set at = ?4, author = ?5",
            params![at.source, at.chat, at.message_id, now, author],
        )
        .map(drop)
    }

    /// The session that wrote this message, if one did.
    pub fn author(&self, at: &Address) -> Result<Option<SessionId>> {
        let sql = "select author from posting where source = ?1 and chat = ?2 and message_id = ?3";
        Ok(self.one(sql, [&at.source, &at.chat, &at.message_id], first)?.flatten())
    }

    /// With a `delivery`, they are withheld until the event that has that id has passed the filters.
    pub fn put_attachments(
        &self,
        at: &Address,
        files: &Attachments,
        delivery: Option<&str>,
        now: Millis,
    ) -> Result<()> {
        self.run(
            "insert into posting (source, chat, message_id, at, attachments, delivery) values (?1, ?2, ?3, ?4, ?5, ?6)
             on conflict do update set at = ?4, attachments = ?5, delivery = ?6",
            params![at.source, at.chat, at.message_id, now, Json(files), delivery],
        )
        .map(drop)
    }

    /// Those that the agent may have.
    pub fn attachments(&self, at: &Address) -> Result<Attachments> {
        let found = self.one(
            "select attachments from posting left join event using (source, delivery)
             where source = ?1 and posting.chat = ?2 and message_id = ?3
               and (delivery is null or event.chat is not null)",
            [&at.source, &at.chat, &at.message_id],
            first,
        );
        Ok(found?.map(|Json(files)| files).unwrap_or_default())
    }
}
