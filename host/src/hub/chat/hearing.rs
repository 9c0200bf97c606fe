//! What becomes of a message that a bot has heard.

use std::sync::Arc;

use anyhow::Result;

use super::Messenger;
use super::arrival::{NAME_BYTES, chat_name, delivery};
use super::commands::Command;
use crate::clock::MINUTE;
use crate::config::Direct;
use crate::hub::{Setup, Source};
use crate::ledger::{Admission, News, Receipt};
use crate::message::{Arrival, Fate, Outcome};
use crate::pipeline::{self, Processed};
use crate::sandbox::ChatMessage;
use crate::store::{PAIRING_LIFETIME, Record};
use crate::text;
use crate::wire::SessionId;

impl Messenger {
    /// Returns once the message is on disk, or needs no keeping. `chosen` is the session that it is meant for.
    pub async fn hear(
        &self,
        setup: &Arc<Setup>,
        source: &Source,
        message: ChatMessage,
        chosen: Option<SessionId>,
    ) -> Result<()> {
        if let Err(fault) = check(&message) {
            // An error would only bring the same message again, and keep every later one out.
            self.hub.report(&format!("source {}: its adapter gave a message that was left out: {fault}", source.name));
            return Ok(());
        }
        let (group, sender) = (message.group.as_deref(), message.sender.as_str());
        let listed = group.map(|group| source.config.groups.get(group));
        let is_for_bot = message.mentioned || listed.is_none_or(|listed| listed.is_some_and(|listed| !listed.mention));
        if !is_for_bot || self.is_repeat(&message).await? {
            return Ok(());
        }
        let (mut arrival, quoted_author) = self.arrival(source, &message).await?;
        let is_admitted = source.gate.admits_in(group, sender);
        let approves = source.gate.approves(sender) && listed.is_none_or(|listed| listed.is_some());

        if (is_admitted || approves)
            && let Some(answer) = self.hub.typed_verdict(source, sender, &message.content).await?
        {
            self.say(&message.chat, answer);
            return self.keep_as_dropped(setup, &arrival, "an answer to a prompt").await.map(drop);
        }
        if let Some(command) = Command::parse(&message.content).filter(|_| is_admitted || approves && group.is_none()) {
            let receipt = self.keep_as_dropped(setup, &arrival, "a command, which Sluice answered").await?;
            return self.obey(source, command, sender.into(), chat_name(&message), receipt.id).await;
        }
        if is_admitted {
            let topic = self.topic(&message).await?;
            // Every message of a thread quotes its first, which must not undo a `/use` there.
            let quotes_root = message.quoted.as_ref().is_some_and(|quote| quote.chat != message.chat);
            arrival.envelope.pinned = chosen.or(quoted_author.filter(|_| !quotes_root || topic.is_none()));
            arrival.envelope.topic = topic;
            return self.pass_on(setup, source, &message, arrival).await;
        }
        self.hub.take_in(setup, source, arrival, None).await?;
        if !approves && group.is_none() && source.config.direct == Direct::Pairing {
            self.offer_pairing(message).await?;
        }
        Ok(())
    }

    /// Asked first, so that no verdict, command or download happens twice.
    async fn is_repeat(&self, message: &ChatMessage) -> Result<bool> {
        let (source, delivery) = (self.source.clone(), delivery(message));
        let first = self.hub.ledger.ask(move |books| books.store.find_delivery(&source, &delivery)).await?;
        Ok(first.inspect(|_| self.hub.metrics.message(&self.source, Outcome::Duplicate)).is_some())
    }

    /// The name of the session that its conversation waits for, if one was chosen.
    async fn topic(&self, message: &ChatMessage) -> Result<Option<String>> {
        let (source, chat) = (self.source.clone(), chat_name(message));
        let moved_to = self.hub.ledger.ask(move |books| books.store.chat_topic(&source, &chat)).await?;
        Ok(self.fixed_topic(&message.chat).or(moved_to))
    }

    async fn pass_on(
        &self,
        setup: &Arc<Setup>,
        source: &Source,
        message: &ChatMessage,
        mut arrival: Arrival,
    ) -> Result<()> {
        if !message.attachments.is_empty() {
            arrival.envelope.host_meta = self.prefetch(message).await;
            self.note_attachments(message, Some(delivery(message))).await?;
        }
        match self.hub.take_in(setup, source, arrival, None).await?.0 {
            _ if !source.config.replies => {}
            Receipt { outcome: Outcome::Accepted, id, chat: Some(chat) } => {
                self.show_progress(id, chat, &message.chat).await?;
            }
            // A guest that is only loading releases it in a moment.
            Receipt { outcome: Outcome::Held, id, .. } if !setup.awaits_guests(&source.name) => {
                let news = "Your message is kept, but has not reached the agent, because a filter failed.";
                self.say(&message.chat, format!("{news} `sluice log {id}` says why."));
            }
            _ => {}
        }
        Ok(())
    }

    /// For the log, and so that a repeat is known.
    async fn keep_as_dropped(&self, setup: &Arc<Setup>, arrival: &Arrival, why: &str) -> Result<Receipt> {
        let records = vec![Record::new(arrival, &arrival.envelope, Fate::Dropped(why.into()), &[])];
        let processed = Processed { records, ..Processed::default() };
        let admission = Admission { source: self.source.clone(), delivery: None, rerun_of: None, processed };
        Ok(self.hub.admit(setup, admission).await?[0])
    }

    async fn offer_pairing(&self, ChatMessage { sender, sender_name, chat, .. }: ChatMessage) -> Result<()> {
        let (source, name, place) = (self.source.clone(), text::excerpt(&sender_name, NAME_BYTES), chat.clone());
        let paired = self.hub.ledger.write(move |books| {
            let code = books.store.pair(&source, &sender, &name, &place, books.now)?;
            Ok(code.inspect(|_| books.announce(News::Prompts)))
        });
        if let Some(code) = paired.await? {
            let minutes = PAIRING_LIFETIME / MINUTE;
            let how = format!("run this in your terminal within {minutes} minutes:\n\n`sluice access pair {code}`");
            self.say(&chat, format!("This bot does not know you yet. If it is yours, {how}"));
        }
        Ok(())
    }
}

fn check(message: &ChatMessage) -> Result<(), String> {
    let ChatMessage { id, sender, chat, group, message_id, content, attachments, .. } = message;
    let labels = [("an id", id), ("a sender", sender), ("a chat", chat), ("a message-id", message_id)];
    let optional = group.iter().map(|group| ("a group", group));
    let of_attachments = attachments.iter().map(|attachment| ("an attachment's id", &attachment.id));
    labels
        .into_iter()
        .chain(optional)
        .chain(of_attachments)
        .try_for_each(|(what, label)| pipeline::check_label(what, label))?;
    if content.trim().is_empty() && attachments.is_empty() { Err("it is empty".into()) } else { Ok(()) }
}
