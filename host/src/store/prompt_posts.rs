//! The prompts that approvers have been sent in a chat, and who wants none.

use rusqlite::params;

use super::{Address, PromptId, Result, Store, first};

/// The message that has a prompt's buttons.
#[derive(Clone)]
pub struct PromptPost {
    pub prompt: PromptId,
    pub sender: String,
    pub at: Address,
    pub text: String,
}

impl Store {
    pub fn put_prompt_post(&self, post: &PromptPost) -> Result<()> {
        let PromptPost { prompt, sender, at, text } = post;
        self.run(
            "insert or replace into prompt_post (source, sender, prompt, chat, message_id, text)
             values (?1, ?2, ?3, ?4, ?5, ?6)",
            params![at.source, sender, prompt, at.chat, at.message_id, text],
        )
        .map(drop)
    }

    pub fn prompt_posts(&self, source: &str) -> Result<Vec<PromptPost>> {
        let sql = "select prompt, sender, source, chat, message_id, text from prompt_post where source = ?1";
        self.all(sql, [source], |row| {
            let (prompt, sender, source, chat, message_id, text) = row.try_into()?;
            Ok(PromptPost { prompt, sender, at: Address { source, chat, message_id }, text })
        })
    }

    pub fn forget_prompt_post(&self, post: &PromptPost) -> Result<()> {
        let sql = "delete from prompt_post where source = ?1 and sender = ?2 and prompt = ?3";
        self.run(sql, params![post.at.source, post.sender, post.prompt]).map(drop)
    }

    /// How it ended and who answered, as far as those are known.
    pub fn prompt_outcome(&self, prompt: PromptId) -> Result<(Option<String>, Option<String>)> {
        let sql = "select outcome, answered_by from prompt where id = ?1";
        Ok(self.one(sql, [prompt], |row| row.try_into())?.unwrap_or_default())
    }

    pub fn set_muted(&self, source: &str, sender: &str, muted: bool) -> Result<()> {
        let sql = match muted {
            true => "insert or ignore into muted (source, sender) values (?1, ?2)",
            false => "delete from muted where source = ?1 and sender = ?2",
        };
        self.run(sql, [source, sender]).map(drop)
    }

    pub fn muted(&self, source: &str) -> Result<Vec<String>> {
        self.all("select sender from muted where source = ?1", [source], first)
    }
}
