//! Sessions, so that they outlive a hub.

use rusqlite::params;

use super::columns::Json;
use super::{Result, Store};
use crate::clock::Millis;
use crate::router::Standing;
use crate::wire::SessionId;

impl Store {
    pub fn put_session(&self, standing: &Standing, hosted: bool) -> Result<()> {
        self.run(
            "insert into session (id, name, hosted, standing) values (?1, ?2, ?3, ?4)
             on conflict (id) do update set name = ?2, hosted = ?3, standing = ?4, ended = null",
            params![standing.info.id, standing.info.name, hosted, Json(standing)],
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

    /// Also closes its prompts.
    pub fn end_session(&self, id: SessionId, now: Millis) -> Result<()> {
        self.run("update session set ended = ?2, standing = '' where id = ?1", [id, now])?;
        let sql = "update prompt set closed = ?2, outcome = 'its session ended' where session = ?1 and closed is null";
        self.run(sql, [id, now]).map(drop)
    }
}
