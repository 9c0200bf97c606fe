//! A Discord message, and what the host is told of it.

use serde::{Deserialize, Serialize};
use sluice_guest::chat::{Attachment, ChatMessage, EDITED, Quote};

use crate::content::{Content, File};
use crate::session::Bot;

/// An ordinary message and a reply. The other kinds are notices of joins, pins and the like.
const WRITTEN: [u8; 2] = [0, 19];

#[derive(Deserialize, Serialize)]
pub struct User {
    pub id: String,
    pub username: String,
    #[serde(default)]
    bot: bool,
}

#[derive(Deserialize)]
pub struct Message {
    pub id: String,
    pub channel_id: String,
    /// Only the gateway gives it, and not always.
    pub channel_type: Option<u8>,
    #[serde(rename = "type")]
    kind: u8,
    author: User,
    /// If set, the author's name is whatever the webhook's caller chose.
    webhook_id: Option<String>,
    edited_timestamp: Option<String>,
    referenced_message: Option<Box<Self>>,
    #[serde(flatten)]
    pub content: Content,
}

impl Message {
    /// Two bots that heard each other could talk for ever.
    pub fn is_from_a_person(&self) -> bool {
        !self.author.bot && self.webhook_id.is_none()
    }

    /// Nothing if it has nothing to say.
    pub fn to_chat(&self, bot: &Bot, group: Option<String>) -> Option<ChatMessage> {
        let text = self.content.text(bot);
        let attachments: Vec<_> = self.content.files().map(|file| self.attachment(file)).collect();
        if !WRITTEN.contains(&self.kind) || (text.is_empty() && attachments.is_empty()) {
            return None;
        }
        let quoted = self.referenced_message.as_ref().map(|quoted| quoted.to_quote(bot));
        let mut message = ChatMessage {
            sender_name: self.author.username.clone(),
            group,
            mentioned: self.content.mentions(bot) || quoted.as_ref().is_some_and(|quote| quote.sender.is_none()),
            quoted,
            attachments,
            ..ChatMessage::new(&self.sender(bot).unwrap_or_default(), &self.channel_id, &self.id, text)
        };
        if let Some(time) = &self.edited_timestamp {
            message.id = format!("{}/{time}", message.id);
            message.content.insert_str(0, EDITED);
        }
        Some(message)
    }

    fn to_quote(&self, bot: &Bot) -> Quote {
        let (chat, message_id) = (self.channel_id.clone(), self.id.clone());
        Quote { chat, message_id, sender: self.sender(bot), text: self.content.text(bot) }
    }

    /// Nothing for the bot itself.
    fn sender(&self, bot: &Bot) -> Option<String> {
        (self.author.id != bot.user.id).then(|| self.author.id.clone())
    }

    /// A file's address expires, so its id says where to find a fresh one.
    fn attachment(&self, file: &File) -> Attachment {
        Attachment {
            id: format!("{}/{}/{}", self.channel_id, self.id, file.id),
            name: file.filename.clone(),
            media_type: file.content_type.clone().unwrap_or_else(|| "application/octet-stream".into()),
            size: Some(file.size),
        }
    }
}
