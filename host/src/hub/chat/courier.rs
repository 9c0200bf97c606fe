//! Keeps what one source's chats show in step with the open prompts and the pairings.
//!
//! It works from the store alone, so a new hub finishes whatever the last one left.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::messenger::plain;
use super::{Messenger, prompt_text};
use crate::clock::{self, MINUTE, Millis};
use crate::hub::{Hub, Source};
use crate::ledger::News;
use crate::relay::{Answer, Behavior, LIFETIME};
use crate::sandbox::{Button, Outgoing};
use crate::store::{Pairing, Prompt, PromptPost};

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(300);
/// An older prompt is sent late only if it is its session's latest. The others were answered in the terminal.
const FRESH: Millis = 10 * MINUTE;

/// What is left after a round.
struct Round {
    failed: bool,
    next_closing: Option<Millis>,
}

impl Hub {
    pub async fn run_courier(self: Arc<Self>, name: String) -> Option<()> {
        let (mut news, mut setups) = (self.ledger.news(), self.setup.subscribe());
        let mut retry = FIRST_RETRY;
        loop {
            let setup = setups.borrow_and_update().clone();
            let source = setup.sources.get(&name)?;
            let round = self.messenger(&setup, source).ok()??.round(source).await;
            let pause = match round {
                Ok(Round { failed: false, next_closing }) => {
                    retry = FIRST_RETRY;
                    next_closing.map(|at| Duration::from_millis(at.saturating_sub(clock::now())))
                }
                _ => {
                    retry = LONGEST_RETRY.min(retry * 2);
                    Some(retry / 2)
                }
            };
            tokio::select! {
                () = async { while news.recv().await.is_ok_and(|news| news != News::Prompts) {} } => {}
                _ = setups.changed() => {}
                () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => {}
            }
        }
    }
}

impl Messenger {
    async fn round(&self, source: &Source) -> Result<Round> {
        let name = source.name.clone();
        let read = self.hub.ledger.ask(move |books| {
            let store = &books.store;
            Ok((
                store.open_prompts(books.now)?,
                store.prompt_posts(&name)?,
                store.muted(&name)?,
                store.pairings(books.now)?,
            ))
        });
        let (open, posts, muted, pairings) = read.await?;

        let mut failed = false;
        for prompt in open.iter().filter(|prompt| may_still_wait(prompt, &open)) {
            let has_it = |sender: &String| posts.iter().any(|post| (post.prompt, &post.sender) == (prompt.id, sender));
            for approver in source.config.approvers.iter().filter(|sender| !has_it(sender) && !muted.contains(sender)) {
                failed |= self.post_prompt(prompt, approver).await.is_err();
            }
        }
        for post in posts {
            if open.iter().all(|prompt| prompt.id != post.prompt) || !source.gate.approves(&post.sender) {
                self.close_prompt(post).await?;
            }
        }
        for pairing in pairings {
            if pairing.source == source.name && source.gate.admits(&pairing.sender) {
                self.welcome(pairing).await?;
            }
        }
        Ok(Round { failed, next_closing: open.iter().map(|prompt| prompt.closes).min() })
    }

    async fn post_prompt(&self, prompt: &Prompt, approver: &str) -> Result<()> {
        let chat = self.direct_chat(approver).await?;
        let (details, text) = prompt_text::messages(prompt);
        if let Some(details) = details {
            self.post(plain(&chat, details), None).await?;
        }
        let buttons = [("Allow", Behavior::Allow), ("Deny", Behavior::Deny)].map(|(label, behavior)| Button {
            label: label.into(),
            data: Answer::button_data(prompt.id, &prompt.code, behavior),
        });
        let outgoing = Outgoing { buttons: buttons.into(), ..plain(&chat, prompt_text::open(&text, &prompt.code)) };
        let id = self.post(outgoing, None).await?.pop().context("the adapter posted nothing")?;
        let post = PromptPost { prompt: prompt.id, sender: approver.into(), at: self.address(&chat, &id), text };
        Ok(self.hub.ledger.write(move |books| books.store.put_prompt_post(&post)).await?)
    }

    async fn close_prompt(&self, post: PromptPost) -> Result<()> {
        let (outcome, by) = self.hub.ledger.ask(move |books| books.store.prompt_outcome(post.prompt)).await?;
        // Once only, since the message may be gone. Buttons that stay say so when they are pressed.
        let _ = self.edit(&post.at, &prompt_text::closed(&post.text, outcome.as_deref(), by.as_deref())).await;
        // Afterwards, so that the next hub edits it if this one ends first.
        Ok(self.hub.ledger.write(move |books| books.store.forget_prompt_post(&post)).await?)
    }

    async fn welcome(&self, Pairing { code, chat, .. }: Pairing) -> Result<()> {
        self.hub.ledger.write(move |books| books.store.end_pairing(&code)).await?;
        self.say(&chat, "Paired. What you write here now goes to the agent; `/help` says more.");
        Ok(())
    }
}

fn may_still_wait(prompt: &Prompt, open: &[Prompt]) -> bool {
    prompt.closes - LIFETIME + FRESH > clock::now()
        || open.iter().all(|other| other.session != prompt.session || other.id <= prompt.id)
}
