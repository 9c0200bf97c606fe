//! Messages on a chat platform that the agent wrote, or that have attachments.

use rusqlite::params;

use super::columns::Json;
use super::{Result, Store};
use crate::clock::Millis;
use crate::wire::SessionId;

/// Where a message is, by the names that its platform uses.
#[derive(Clone, Debug)]
pub struct Address {
    pub source: String,
    pub chat: String,
    pub message_id: String,
}

#[derive(Clone, Default)]
pub struct Posting {
    /// The session that wrote it, if one did.
    pub author: Option<SessionId>,
    /// The id and the safe name of each.
    pub attachments: Vec<(String, String)>,
}

impl Store {
    /// Keeps the author of one that is known already.
    pub fn put_posting(&self, at: &Address, posting: &Posting, now: Millis) -> Result<()> {
        self.run(
            "insert into posting (source, chat, message_id, at, author, attachments) values (?1, ?2, ?3, ?4, ?5, ?6)
             on conflict do update set at = ?4, attachments = ?6",
            params![at.source, at.chat, at.message_id, now, posting.author, Json(&posting.attachments)],
        )
        .map(drop)
    }

    /// Empty for a message that is not known.
    pub fn posting(&self, at: &Address) -> Result<Posting> {
        let sql = "select author, attachments from posting where source = ?1 and chat = ?2 and message_id = ?3";
        let found = self.one(sql, [&at.source, &at.chat, &at.message_id], |row| {
            let (author, Json(attachments)) = row.try_into()?;
            Ok(Posting { author, attachments })
        });
        Ok(found?.unwrap_or_default())
    }
}
