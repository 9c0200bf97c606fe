//! Sessions, so that they outlive a hub.

use rusqlite::params;

use super::columns::Json;
use super::{Result, Store, first};
use crate::clock::Millis;
use crate::message::{ChatId, EventId};
use crate::router::Standing;
use crate::wire::{Serial, SessionId};

impl Store {
    pub fn put_session(&self, standing: &Standing, hosted: bool) -> Result<()> {
        self.run(
            "insert into session (id, name, hosted, standing, user) values (?1, ?2, ?3, ?4, ?5)
             on conflict (id) do update set name = ?2, hosted = ?3, standing = ?4, ended = null",
            params![standing.info.id, standing.info.name, hosted, Json(standing), standing.info.user()],
        )
        .map(drop)
    }

    /// Sessions whose end no hub saw, each with whether it was in that hub's own process.
    pub fn open_sessions(&self) -> Result<Vec<(Standing, bool)>> {
        self.all("select standing, hosted from session where ended is null", [], |row| {
            let (Json(standing), hosted) = row.try_into()?;
            Ok((standing, hosted))
        })
    }

    /// Of the sessions that this machine has had, as far back as any are kept.
    pub fn local_names(&self) -> Result<Vec<String>> {
        self.all("select distinct name from session where user is null and name != ''", [], first)
    }

    /// Also closes its prompts.
    pub fn end_session(&self, id: SessionId, now: Millis) -> Result<()> {
        self.run("update session set ended = ?2, standing = '' where id = ?1", [id, now])?;
        let sql = "update prompt set closed = ?2, outcome = 'its session ended' where session = ?1 and closed is null";
        self.run(sql, [id, now]).map(drop)
    }

    /// Undoes what the end of a session did to one prompt. Returns whether there was anything to undo.
    pub fn reopen_prompt(&self, session: SessionId, serial: Serial) -> Result<bool> {
        let sql = "update prompt set closed = null, outcome = null
                   where session = ?1 and serial = ?2 and outcome = 'its session ended'";
        Ok(self.run(sql, [session, serial])? > 0)
    }

    pub fn user_of(&self, session: SessionId) -> Result<Option<String>> {
        Ok(self.one("select user from session where id = ?1", [session], first)?.flatten())
    }

    pub fn sent_event_to(&self, user: &str, id: EventId) -> Result<bool> {
        let sql = "select 1 from event join session on session.id = event.session where user = ?1 and event.id = ?2";
        Ok(self.one(sql, params![user, id], |_| Ok(()))?.is_some())
    }

    /// Of a conversation that can be continued. Its events are searched only if it has since moved to another user.
    pub fn sent_chat_to(&self, user: &str, chat: ChatId) -> Result<bool> {
        let sql = "with theirs as (select id from session where user = ?1)
                   select 1 from chat where id = ?2 and (chat.session in theirs or exists
                       (select 1 from event where event.id >= ?2 and event.chat = ?2 and event.session in theirs))";
        Ok(self.one(sql, params![user, chat], |_| Ok(()))?.is_some())
    }
}
