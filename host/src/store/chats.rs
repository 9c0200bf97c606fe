//! Conversations.

use rusqlite::params;

use super::{Result, Store, first};
use crate::clock::Millis;
use crate::message::{ChatId, ChatName, EventId, parse_chat_label};
use crate::wire::SessionId;

pub struct Chat {
    pub source: String,
    /// Whoever wrote in it last.
    pub opener: String,
    /// What its source calls it, if anything.
    pub name: Option<String>,
    pub group: Option<String>,
    pub session: Option<SessionId>,
}

impl Store {
    pub fn chat(&self, id: ChatId) -> Result<Option<Chat>> {
        self.one(
            "select source, opener, name, group_id, session from chat where id = ?1
             union all select source, sender, null, null, session from event where id = ?1 and chat = ?1",
            [id],
            |row| {
                let (source, opener, name, group, session) = row.try_into()?;
                Ok(Chat { source, opener, name, group, session })
            },
        )
    }

    /// Everyone whose messages in it have passed, the latest first.
    pub fn speakers(&self, chat: ChatId) -> Result<Vec<String>> {
        self.all("select sender from event where chat = ?1 group by sender order by max(id) desc", [chat], first)
    }

    /// Finds the conversation that `event` continues, or opens one. Returns it, and its session.
    pub fn join_chat(
        &self,
        source: &str,
        sender: &str,
        named: &ChatName,
        event: EventId,
        now: Millis,
    ) -> Result<(ChatId, Option<SessionId>)> {
        let (mut id, mut name, mut session) = (event, named.name.clone(), None);
        // A sender may also name a conversation of their own by its `chat_id`.
        if let Some(labelled) = parse_chat_label(&named.name)
            && let Some(chat) = self.chat(labelled)?.filter(|chat| chat.source == source && chat.opener == named.owner)
        {
            (id, name, session) = (labelled, chat.name.unwrap_or(name), chat.session);
        }
        let mut upsert = self.db.prepare_cached(
            "insert into chat (id, source, opener, owner, name, session, touched, group_id)
             values (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             on conflict (source, owner, name) do update set touched = ?7, opener = ?3 returning id, session",
        )?;
        upsert
            .query_row(params![id, source, sender, named.owner, name, session, now, named.group], |row| row.try_into())
    }

    pub fn keep_chat_with(&self, chat: ChatId, session: SessionId) -> Result<()> {
        self.run("update chat set session = ?2, told_queued = 0 where id = ?1", [chat, session]).map(drop)
    }

    /// Its messages take this topic from now on.
    pub fn set_chat_topic(&self, chat: ChatId, topic: &str) -> Result<()> {
        self.run("update chat set topic = ?2 where id = ?1", params![chat, topic]).map(drop)
    }

    pub fn chat_topic(&self, source: &str, named: &ChatName) -> Result<Option<String>> {
        let sql = "select topic from chat where source = ?1 and owner = ?2 and name = ?3";
        Ok(self.one(sql, [source, &named.owner, &named.name], first)?.flatten())
    }

    /// True only the first time since a session last had the conversation.
    pub fn note_told_queued(&self, chat: ChatId) -> Result<bool> {
        Ok(self.run("update chat set told_queued = 1 where id = ?1 and not told_queued", [chat])? > 0)
    }
}
