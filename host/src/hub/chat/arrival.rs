//! A chat message in the form that the gate and the filters take.

use anyhow::Result;

use super::{MESSAGE_ID, Messenger};
use crate::gate::THE_SOURCE;
use crate::hub::Source;
use crate::message::{Arrival, ChatName, Envelope};
use crate::sandbox::ChatMessage;
use crate::wire::SessionId;
use crate::{event, pipeline, text};

pub const NAME_BYTES: usize = 64;
const QUOTE_BYTES: usize = 400;

impl Messenger {
    /// Also returns the session that wrote what the message quotes, if one did.
    pub(super) async fn arrival(&self, source: &Source, message: &ChatMessage) -> Result<(Arrival, Option<SessionId>)> {
        let author = match &message.quoted {
            Some(quote) => self.author(&quote.chat, &quote.message_id).await?,
            None => None,
        };
        let envelope = Envelope {
            sender: message.sender.clone(),
            delivery: Some(delivery(message)),
            meta: meta(source, message, author.is_some()),
            chat: Some(chat_name(message)),
            is_chat: true,
            ..Envelope::default()
        };
        let text = if message.content.trim().is_empty() { "(attachment)".into() } else { message.content.clone() };
        Ok((Arrival { envelope, text }, author))
    }
}

pub fn delivery(message: &ChatMessage) -> String {
    pipeline::private_to(THE_SOURCE, &message.id)
}

pub fn chat_name(message: &ChatMessage) -> ChatName {
    ChatName { owner: THE_SOURCE.into(), name: message.chat.clone(), group: message.group.clone() }
}

/// Whatever people wrote is in the text or in this meta, where the filters see it.
fn meta(source: &Source, message: &ChatMessage, quotes_a_reply: bool) -> Vec<(String, String)> {
    let quote = message.quoted.as_ref();
    let quoted_sender = quote.and_then(|quote| quote.sender.as_deref());
    let quotes_stranger = quoted_sender
        .is_some_and(|sender| sender == THE_SOURCE || !source.gate.admits_in(message.group.as_deref(), sender));
    // The bot's other messages are prompts and pairing codes.
    let shown = quote.filter(|_| quoted_sender.is_some() || quotes_a_reply);
    let facts = [
        (MESSAGE_ID, Some(message.message_id.clone())),
        ("user_name", Some(text::excerpt(&message.sender_name, NAME_BYTES))),
        ("group", message.group.clone()),
        ("quoted_id", quote.map(|quote| quote.message_id.clone())),
        ("quoted_text", shown.map(|quote| text::excerpt(&quote.text, QUOTE_BYTES))),
        ("quoted_untrusted", quotes_stranger.then(|| "true".into())),
    ];
    let facts = facts.into_iter().filter_map(|(key, value)| Some((key.into(), value.filter(|text| !text.is_empty())?)));
    let mut meta: Vec<(String, String)> = facts.collect();
    let more = message.meta.iter().filter(|(key, _)| meta.iter().all(|(ours, _)| ours != key));
    meta.extend(more.cloned().collect::<Vec<_>>());
    event::vet_meta(&mut meta);
    meta
}
