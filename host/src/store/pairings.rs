//! Strangers who have been given a code.

use rusqlite::params;
use serde::Serialize;

use super::{Result, Store, first};
use crate::clock::{MINUTE, Millis};

pub const PAIRING_LIFETIME: Millis = 15 * MINUTE;
/// These two bound how much strangers can make a bot say.
const CODES_PER_SOURCE: u32 = 3;
const ANSWERS_PER_CODE: u32 = 2;
/// Without those that are easily taken for another.
const CODE_LETTERS: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
const CODE_LENGTH: usize = 6;

#[derive(Clone, Serialize)]
pub struct Pairing {
    pub code: String,
    pub source: String,
    pub sender: String,
    /// What they call themselves.
    pub name: String,
    #[serde(skip)]
    pub chat: String,
    pub expires: Millis,
}

impl Store {
    /// The code to tell this stranger; `None` if they are to get no answer.
    pub fn pair(&self, source: &str, sender: &str, name: &str, chat: &str, now: Millis) -> Result<Option<String>> {
        self.run("delete from pairing where expires <= ?1", [now])?;
        let letter = |_| char::from(CODE_LETTERS[fastrand::usize(..CODE_LETTERS.len())]);
        let code: String = (0..CODE_LENGTH).map(letter).collect();
        self.run(
            "insert or ignore into pairing (code, source, sender, name, chat, expires, answers)
             select ?1, ?2, ?3, ?4, ?5, ?6, 0 where (select count(*) from pairing where source = ?2) < ?7",
            params![code, source, sender, name, chat, now + PAIRING_LIFETIME, CODES_PER_SOURCE],
        )?;
        let sql = "update pairing set answers = answers + 1
                   where source = ?1 and sender = ?2 and answers < ?3 returning code";
        Ok(self.all(sql, params![source, sender, ANSWERS_PER_CODE], first)?.pop())
    }

    pub fn pairings(&self, now: Millis) -> Result<Vec<Pairing>> {
        let sql = "select code, source, sender, name, chat, expires from pairing where expires > ?1 order by expires";
        self.all(sql, [now], |row| {
            let (code, source, sender, name, chat, expires) = row.try_into()?;
            Ok(Pairing { code, source, sender, name, chat, expires })
        })
    }

    pub fn end_pairing(&self, code: &str) -> Result<()> {
        self.run("delete from pairing where code = ?1", [code]).map(drop)
    }
}
