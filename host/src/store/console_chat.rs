//! The console's own records: what its conversations show, and the links that have been used.

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::columns::{Json, Named};
use super::{Address, Result, Store};
use crate::clock::Millis;

const POSTS: &str = "select id, message_id, at, author, text, quoted, files, edited, reaction from console_post";

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Operator,
    Agent,
    Sluice,
}

#[derive(Deserialize, Serialize)]
pub struct PostedFile {
    pub name: String,
    pub size: u64,
}

pub struct NewPost {
    pub at: Address,
    pub author: Author,
    pub text: String,
    /// The `message_id` of the post that it answers.
    pub quoted: Option<String>,
    pub files: Vec<PostedFile>,
}

#[derive(Serialize)]
pub struct Post {
    pub id: u64,
    pub message_id: String,
    pub at: Millis,
    pub author: Author,
    pub text: String,
    pub quoted: Option<String>,
    pub files: Vec<PostedFile>,
    pub edited: bool,
    pub reaction: Option<String>,
}

#[derive(Serialize)]
pub struct ConsoleChat {
    name: String,
    /// The id of its latest post.
    newest: u64,
}

fn post(row: &Row) -> Result<Post> {
    let (id, message_id, at, Named(author), text, quoted, Json(files), edited, reaction) = row.try_into()?;
    Ok(Post { id, message_id, at, author, text, quoted, files, edited, reaction })
}

impl Store {
    /// Does nothing if it is there already.
    pub fn put_console_post(&self, post: &NewPost, now: Millis) -> Result<()> {
        let NewPost { at, author, text, quoted, files } = post;
        self.run(
            "insert into console_post (chat, message_id, at, author, text, quoted, files)
             values (?1, ?2, ?3, ?4, ?5, ?6, ?7) on conflict do nothing",
            params![at.chat, at.message_id, now, Named(author), text, quoted, Json(files)],
        )
        .map(drop)
    }

    /// False if there is no such post.
    pub fn edit_console_post(&self, at: &Address, text: &str) -> Result<bool> {
        let sql = "update console_post set text = ?3, edited = 1 where chat = ?1 and message_id = ?2";
        Ok(self.run(sql, [&at.chat, &at.message_id, text])? > 0)
    }

    /// False if there is no such post.
    pub fn react_to_console_post(&self, at: &Address, emoji: &str) -> Result<bool> {
        let sql = "update console_post set reaction = ?3 where chat = ?1 and message_id = ?2";
        Ok(self.run(sql, [&at.chat, &at.message_id, emoji])? > 0)
    }

    pub fn console_post(&self, chat: &str, message_id: &str) -> Result<Option<Post>> {
        self.one(&format!("{POSTS} where chat = ?1 and message_id = ?2"), [chat, message_id], post)
    }

    /// Newest first.
    pub fn console_posts(&self, chat: &str, before: u64, limit: u32) -> Result<Vec<Post>> {
        let sql = format!("{POSTS} where chat = ?1 and id < ?2 order by id desc limit ?3");
        self.all(&sql, params![chat, before, limit], post)
    }

    /// The one with the latest post first.
    pub fn console_chats(&self) -> Result<Vec<ConsoleChat>> {
        self.all("select chat, max(id) from console_post group by chat order by 2 desc", [], |row| {
            Ok(ConsoleChat { name: row.get(0)?, newest: row.get(1)? })
        })
    }

    /// True only the first time, and only before it expires.
    pub fn spend_link(&self, token: &str, expires: Millis, now: Millis) -> Result<bool> {
        self.run("delete from console_link where expires <= ?1", [now])?;
        let sql = "insert into console_link (token, expires) values (?1, ?2) on conflict do nothing";
        Ok(expires > now && self.run(sql, params![token, expires])? > 0)
    }
}
