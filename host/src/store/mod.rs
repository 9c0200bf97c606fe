//! Everything that outlives a hub, in SQLite. No other module knows SQL.

mod chats;
mod columns;
mod console_chat;
mod console_log;
mod events;
mod journal;
mod pairings;
mod postings;
mod prompt_posts;
mod prompts;
mod queue;
mod replies;
mod retention;
mod schema;
mod sessions;
mod values;

use std::fs::OpenOptions;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::Context;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row};

pub use self::chats::Chat;
pub use self::console_chat::{Author, ConsoleChat, NewPost, Post, PostedFile};
pub use self::console_log::{Found, Passage, Search, Weighed};
pub use self::events::{NewEvent, Record};
pub use self::journal::{Detail, Entry, Journal, MessageEntry, Moment};
pub use self::pairings::{PAIRING_LIFETIME, Pairing};
pub use self::postings::{Address, Attachments};
pub use self::prompt_posts::PromptPost;
pub use self::prompts::{Prompt, PromptId};
pub use self::queue::{Queued, Speaker};
pub use self::replies::{NewReply, ReplyId};
pub use self::values::entry_size;

pub type Error = rusqlite::Error;
pub type Result<T> = rusqlite::Result<T>;

/// Enough for every statement that the hub prepares.
const CACHED_STATEMENTS: usize = 96;

/// The write-ahead log starts over at this size. Every message waits while it is copied to the database.
const LOG_BYTES: u64 = 2 << 20;
const PAGE_BYTES: u64 = 4096;

pub struct Store {
    db: Connection,
}

impl Store {
    /// Opens the store for the hub, which is its only writer.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let open = || -> anyhow::Result<Self> {
            // SQLite would create it readable by all. Its side files take this one's mode.
            if !path.exists() {
                OpenOptions::new().create(true).append(true).mode(0o600).open(path)?;
            }
            let mut db = Connection::open(path)?;
            schema::check_version(&db)?;
            db.execute_batch(&format!(
                "pragma journal_mode = wal; pragma synchronous = full; pragma fullfsync = on;
                 pragma journal_size_limit = {}; pragma wal_autocheckpoint = {}",
                4 * LOG_BYTES,
                LOG_BYTES / PAGE_BYTES
            ))?;
            schema::migrate(&mut db)?;
            // Without the room, it only grows as it is needed.
            let _ = fill_log(path);
            db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
            Ok(Self { db })
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    /// Opens the store to read, beside any hub. `None` if nothing was ever stored.
    pub fn read_only(path: &Path) -> anyhow::Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let open = || -> anyhow::Result<Option<Self>> {
            let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            Ok((schema::check_version(&db)? > 0).then_some(Self { db }))
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    pub fn begin(&self) -> Result<()> {
        self.run("begin", []).map(drop)
    }

    /// Returns once everything since [`Self::begin`] is on disk.
    pub fn commit(&self) -> Result<()> {
        self.run("commit", []).map(drop)
    }

    pub fn roll_back(&self) {
        // After some errors SQLite has already done it.
        let _ = self.run("rollback", []);
        // A full disk may still have room for the pages that the log holds many times over.
        let _ = self.db.execute_batch("pragma wal_checkpoint(passive)");
    }

    /// Rows changed since the store was opened.
    pub fn changes(&self) -> u64 {
        self.db.total_changes()
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.db.prepare_cached(sql)?.execute(params)
    }

    fn one<T>(&self, sql: &str, params: impl Params, read: impl FnOnce(&Row) -> Result<T>) -> Result<Option<T>> {
        self.db.prepare_cached(sql)?.query_row(params, read).optional()
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.db.prepare_cached(sql)?.query_map(params, read)?.collect()
    }
}

/// Gives the log its full size, since a sync that has to grow a file takes twice as long.
/// SQLite stops reading a log at the first frame whose checksum fails.
fn fill_log(database: &Path) -> io::Result<()> {
    let mut log = OpenOptions::new().append(true).open(database.with_extension("db-wal"))?;
    let had = log.metadata()?.len();
    if had >= LOG_BYTES {
        return Ok(());
    }
    let filled = io::copy(&mut io::repeat(0).take(LOG_BYTES - had), &mut log);
    filled.map_or_else(|_| log.set_len(had), |_| log.sync_all())
}

fn first<T: rusqlite::types::FromSql>(row: &Row) -> Result<T> {
    row.get(0)
}
