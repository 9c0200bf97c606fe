//! One attempt at a run of GitHub Actions, under the names that all its events share.

use forge::ci::Failures;
use forge::{News, Place, Recent};
use sluice_guest::Result;
use sluice_guest::json::Text;

pub const AT_STEP: &str = " at step: ";
/// The failed jobs of each attempt.
pub const FAILURES: &str = "failures";
/// The conversation of each attempt.
pub const CHATS: &str = "chats";

pub struct Attempt {
    pub run: u64,
    pub number: u64,
}

impl Attempt {
    pub fn of(run: &Text, number: &Text) -> Self {
        Self { run: run.number().unwrap_or(0), number: number.number().unwrap_or(1) }
    }

    pub fn name(&self) -> String {
        format!("run {} attempt {}", self.run, self.number)
    }

    pub fn id(&self, outcome: &str) -> String {
        format!("{} {outcome}", self.name())
    }

    /// The key of a job's message, since a job does not know its workflow's id.
    pub fn run_key(&self) -> String {
        format!("run {}", self.run)
    }

    /// The message of a job that speaks for its run.
    pub fn failed(&self, kind: &str, place: Place, headline: &str, failures: &Failures, is_own: bool) -> News {
        let news = failures.describe(News::of_source(kind, "failed", place, headline), AT_STEP, is_own);
        let news = news.id(&self.id("failed")).key(&self.run_key());
        if place.thread.is_some() { news } else { news.chat(&self.name()) }
    }
}

/// A job does not know its pull request, so its conversation is named after its run, which may.
pub fn resolve_chat(chat: String) -> Result<String> {
    if Place::of_chat(&chat).is_some() {
        return Ok(chat);
    }
    Ok(Recent::<Option<String>>::load(CHATS)?.get(&chat).cloned().flatten().unwrap_or(chat))
}
