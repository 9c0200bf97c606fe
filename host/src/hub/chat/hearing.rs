//! What becomes of a message that a bot has heard.

use std::sync::Arc;

use anyhow::Result;

use super::commands::Command;
use super::{MESSAGE_ID, Messenger, files};
use crate::clock::MINUTE;
use crate::config::Direct;
use crate::gate::THE_SOURCE;
use crate::hub::{Setup, Source};
use crate::ledger::{Admission, News, Receipt};
use crate::message::{Arrival, ChatName, Envelope, Fate, Outcome};
use crate::pipeline::{self, Processed};
use crate::sandbox::ChatMessage;
use crate::store::{PAIRING_LIFETIME, Posting, Record};
use crate::wire::SessionId;
use crate::{event, text};

const NAME_BYTES: usize = 64;
const QUOTE_BYTES: usize = 400;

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
        if listed.is_some_and(|listed| !message.mentioned && listed.is_none_or(|listed| listed.mention)) {
            return Ok(());
        }
        let is_admitted = source.gate.admits_in(group, sender);
        let has_role = is_admitted || source.gate.approves(sender) && group.is_none();
        if has_role && let Some(answer) = self.hub.typed_verdict(source, sender, &message.content).await? {
            self.say(&message.chat, answer);
            return Ok(());
        }

        let arrival = arrival(source, &message);
        if let Some(command) = Command::parse(&message.content).filter(|_| has_role) {
            let receipt = self.keep_as_dropped(setup, &arrival, "a command, which Sluice answered").await?;
            return self.obey(source, command, arrival.envelope, receipt).await;
        }
        if group.is_none() && source.config.direct == Direct::Disabled {
            return self.keep_as_dropped(setup, &arrival, "this source has direct = \"disabled\"").await.map(drop);
        }
        if is_admitted {
            return self.pass_on(setup, source, &message, arrival, chosen).await;
        }
        let (receipt, _) = self.hub.take_in(setup, source, arrival, None).await?;
        let is_stranger = !has_role && group.is_none() && receipt.outcome != Outcome::Duplicate;
        if is_stranger && source.config.direct == Direct::Pairing {
            self.offer_pairing(message).await?;
        }
        Ok(())
    }

    async fn pass_on(
        &self,
        setup: &Arc<Setup>,
        source: &Source,
        message: &ChatMessage,
        mut arrival: Arrival,
        chosen: Option<SessionId>,
    ) -> Result<()> {
        let quoted = message.quoted.as_ref().map(|quote| self.address(&quote.chat, &quote.message_id));
        let (name, chat) = (source.name.clone(), chat_name(message));
        let found = self.hub.ledger.ask(move |books| {
            let author =
                quoted.map(|quoted| books.store.posting(&quoted)).transpose()?.and_then(|posting| posting.author);
            Ok((author, books.store.chat_topic(&name, &chat)?))
        });
        let (author, topic) = found.await?;
        (arrival.envelope.pinned, arrival.envelope.topic) =
            (chosen.or(author), self.fixed_topic(&message.chat).or(topic));

        if !message.attachments.is_empty() {
            arrival.envelope.host_meta = self.prefetch(message).await;
            self.note_attachments(message, true);
        }
        match self.hub.take_in(setup, source, arrival, None).await?.0 {
            Receipt { outcome: Outcome::Accepted, id, chat: Some(chat) } if source.config.replies => {
                self.show_progress(id, chat, &message.chat).await?;
            }
            Receipt { outcome: Outcome::Dropped, .. } => self.note_attachments(message, false),
            _ => {}
        }
        Ok(())
    }

    /// The agent can download only the attachments of messages that the filters let it see.
    pub(super) fn note_attachments(&self, message: &ChatMessage, may_download: bool) {
        if !message.attachments.is_empty() {
            let at = self.address(&message.chat, &message.message_id);
            let attachments = if may_download { files::listed(&message.attachments) } else { Vec::new() };
            let posting = Posting { author: None, attachments };
            drop(self.hub.ledger.write(move |books| books.store.put_posting(&at, &posting, books.now)));
        }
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
            books.announce(News::Prompts);
            books.store.pair(&source, &sender, &name, &place, books.now)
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

fn chat_name(message: &ChatMessage) -> ChatName {
    ChatName { owner: THE_SOURCE.into(), name: message.chat.clone(), group: message.group.clone() }
}

/// Whatever people wrote is in the text or in this meta, where the filters see it.
pub(super) fn arrival(source: &Source, message: &ChatMessage) -> Arrival {
    let quote = message.quoted.as_ref();
    let quoted_sender = quote.and_then(|quote| quote.sender.as_deref());
    let quotes_stranger = quoted_sender
        .is_some_and(|sender| sender == THE_SOURCE || !source.gate.admits_in(message.group.as_deref(), sender));
    let facts = [
        (MESSAGE_ID, Some(message.message_id.clone())),
        ("user_name", Some(text::excerpt(&message.sender_name, NAME_BYTES))),
        ("group", message.group.clone()),
        ("quoted_id", quote.map(|quote| quote.message_id.clone())),
        ("quoted_text", quote.map(|quote| text::excerpt(&quote.text, QUOTE_BYTES))),
        ("quoted_untrusted", quotes_stranger.then(|| "true".into())),
    ];
    let facts = facts.into_iter().filter_map(|(key, value)| Some((key.into(), value.filter(|text| !text.is_empty())?)));
    let mut meta: Vec<(String, String)> = facts.collect();
    let more = message.meta.iter().filter(|(key, _)| meta.iter().all(|(ours, _)| ours != key));
    meta.extend(more.cloned().collect::<Vec<_>>());
    event::vet_meta(&mut meta);

    let envelope = Envelope {
        sender: message.sender.clone(),
        delivery: Some(pipeline::private_to(THE_SOURCE, &message.id)),
        meta,
        chat: Some(chat_name(message)),
        is_chat: true,
        ..Envelope::default()
    };
    let text = if message.content.trim().is_empty() { "(attachment)".into() } else { message.content.clone() };
    Arrival { envelope, text }
}
