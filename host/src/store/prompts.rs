//! Permission prompts.

use rusqlite::{Row, params};

use super::columns::{Json, Named};
use super::{Result, Store, first};
use crate::clock::Millis;
use crate::relay::{self, Behavior, LIFETIME, REMEMBERED};
use crate::wire::{Serial, SessionId};

pub type PromptId = u64;

const COLUMNS: &str = "id, code, session, serial, project, request, opened, closed";

#[derive(Clone)]
pub struct Prompt {
    pub id: PromptId,
    /// What an approver types.
    pub code: String,
    pub session: SessionId,
    pub serial: Serial,
    pub project: String,
    pub request: relay::Request,
    pub closes: Millis,
}

fn prompt(row: &Row) -> Result<Prompt> {
    let (id, code, session, serial, project, Json(request), opened, closed): (
        _,
        _,
        _,
        _,
        _,
        _,
        Millis,
        Option<Millis>,
    ) = row.try_into()?;
    // A prompt that was closed is closed, even if the clock has since gone back.
    let closes = if closed.is_some() { 0 } else { opened + LIFETIME };
    Ok(Prompt { id, code, session, serial, project, request, closes })
}

impl Store {
    /// `None` if the prompt is new; otherwise its verdict, if it has one.
    pub fn known_prompt(&self, session: SessionId, serial: Serial) -> Result<Option<Option<Behavior>>> {
        self.one(
            "select iif(answered_by is null, null, outcome) from prompt where session = ?1 and serial = ?2",
            [session, serial],
            |row| Ok(row.get::<_, Option<Named<_>>>(0)?.map(|Named(behavior)| behavior)),
        )
    }

    pub fn open_prompt(
        &self,
        session: SessionId,
        serial: Serial,
        project: &str,
        request: &relay::Request,
        now: Millis,
    ) -> Result<()> {
        self.run(
            "update prompt set closed = ?3, outcome = 'asked again'
             where session = ?1 and request ->> 'request_id' = ?2 and closed is null",
            params![session, request.request_id, now],
        )?;
        for code in relay::codes(&request.request_id) {
            // A late answer to one session's prompt must not reach another's.
            let taken =
                self.prompt_by_code(&code, now)?.is_some_and(|other| other.session != session || other.closes > now);
            if !taken {
                self.run(
                    "insert into prompt (code, session, serial, project, request, opened) values (?1, ?2, ?3, ?4, ?5, ?6)",
                    params![code, session, serial, project, Json(request), now],
                )?;
                break;
            }
        }
        Ok(())
    }

    /// The prompt that is open under this code, or that recently was.
    pub fn prompt_by_code(&self, code: &str, now: Millis) -> Result<Option<Prompt>> {
        self.one(
            &format!(
                "select {COLUMNS} from prompt where code = ?1 and coalesce(closed, opened + ?2) > ?3 order by id desc"
            ),
            params![code, LIFETIME, now.saturating_sub(REMEMBERED)],
            prompt,
        )
    }

    /// Whether any prompt that is still stored had this code.
    pub fn knows_code(&self, code: &str) -> Result<bool> {
        Ok(self.one("select 1 from prompt where code = ?1", [code], |_| Ok(()))?.is_some())
    }

    pub fn open_prompts(&self, now: Millis) -> Result<Vec<Prompt>> {
        let sql = format!("select {COLUMNS} from prompt where closed is null and opened > ?1 order by opened, id");
        self.all(&sql, [now.saturating_sub(LIFETIME)], prompt)
    }

    pub fn answer_prompt(&self, id: PromptId, behavior: Behavior, by: &str, now: Millis) -> Result<()> {
        let sql = "update prompt set closed = ?2, outcome = ?3, answered_by = ?4 where id = ?1";
        self.run(sql, params![id, now, Named(behavior), by]).map(drop)
    }

    /// Records the end of prompts that nobody answered. Returns them.
    pub fn time_out_prompts(&self, now: Millis) -> Result<Vec<PromptId>> {
        self.all(
            "update prompt set closed = opened + ?2, outcome = 'timed out' where closed is null and opened <= ?1 returning id",
            [now.saturating_sub(LIFETIME), LIFETIME],
            first,
        )
    }
}
