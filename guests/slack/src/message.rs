//! A Slack message, and what the host is told of it.

use serde::Deserialize;
use sluice_guest::chat::{Attachment, ChatMessage, EDITED, FORWARDED, Quote};

use crate::chat::Chat;
use crate::mrkdwn;
use crate::workspace::Bot;

/// The other subtypes are notices of joins, deletions and the like.
const WRITTEN: [&str; 4] = ["bot_message", "file_share", "me_message", "thread_broadcast"];
/// In place of an author whom Slack does not name. Nobody has this id.
const UNKNOWN: &str = "unknown";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub ts: String,
    subtype: Option<String>,
    user: Option<String>,
    bot_id: Option<String>,
    text: String,
    thread_ts: Option<String>,
    parent_user_id: Option<String>,
    edited: Option<Edit>,
    files: Vec<File>,
    /// Link previews, shared messages and cards.
    #[serde(rename = "attachments")]
    embeds: Vec<Embed>,
}

#[derive(Deserialize)]
struct Edit {
    ts: String,
}

#[derive(Deserialize)]
struct File {
    id: String,
    name: Option<String>,
    mimetype: Option<String>,
    size: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Embed {
    is_share: bool,
    title: Option<String>,
    title_link: Option<String>,
    text: Option<String>,
    fields: Vec<Field>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    title: String,
    value: String,
}

impl Message {
    /// Two bots that heard each other could talk for ever.
    pub fn is_from_a_person(&self) -> bool {
        self.user.is_some() && self.bot_id.is_none()
    }

    /// Nothing if it has nothing to say. Its id is the same whichever event brought it.
    pub fn to_chat(&self, channel: &str, bot: &Bot) -> Option<ChatMessage> {
        let text = self.text(bot);
        let is_written = self.subtype.as_deref().is_none_or(|subtype| WRITTEN.contains(&subtype));
        if !is_written || (text.is_empty() && self.files.is_empty()) {
            return None;
        }
        let chat = Chat { channel, thread: self.thread_ts.as_deref().filter(|root| *root != self.ts) };
        let quoted = chat.thread.map(|root| {
            let author = self.parent_user_id.as_deref().unwrap_or(UNKNOWN);
            let sender = (author != bot.user_id).then(|| author.into());
            Quote { chat: channel.into(), message_id: root.into(), sender, text: String::new() }
        });
        let mut message = ChatMessage {
            group: chat.group(),
            mentioned: mrkdwn::mentions(&self.text, &bot.user_id)
                || quoted.as_ref().is_some_and(|root| root.sender.is_none()),
            quoted,
            attachments: self.files.iter().map(File::attachment).collect(),
            ..ChatMessage::new(&self.sender(bot).unwrap_or_default(), &chat.to_string(), &self.ts, text)
        };
        if let Some(edit) = &self.edited {
            message.id = format!("{}/{}", message.id, edit.ts);
            message.content.insert_str(0, EDITED);
        }
        Some(message)
    }

    pub fn to_quote(&self, channel: &str, bot: &Bot) -> Quote {
        Quote { chat: channel.into(), message_id: self.ts.clone(), sender: self.sender(bot), text: self.text(bot) }
    }

    /// Nothing for the bot itself.
    fn sender(&self, bot: &Bot) -> Option<String> {
        let is_own = self.user.as_ref() == Some(&bot.user_id) || (self.bot_id.is_some() && self.bot_id == bot.bot_id);
        // An app that posts in a person's name is still the app.
        (!is_own).then(|| self.bot_id.as_deref().or(self.user.as_deref()).unwrap_or(UNKNOWN).into())
    }

    /// Without the bot's name, unless that is all there is.
    fn text(&self, bot: &Bot) -> String {
        let mut words = mrkdwn::to_markdown(&self.text, Some(&bot.user_id));
        if words.trim().is_empty() && mrkdwn::mentions(&self.text, &bot.user_id) {
            words = format!("@{}", bot.name);
        }
        let lines: Vec<_> = [words].into_iter().chain(self.embeds.iter().filter_map(Embed::text)).collect();
        lines.join("\n").trim().into()
    }
}

impl File {
    fn attachment(&self) -> Attachment {
        Attachment {
            id: self.id.clone(),
            name: self.name.clone().unwrap_or_else(|| self.id.clone()),
            media_type: self.mimetype.clone().unwrap_or_else(|| "application/octet-stream".into()),
            size: self.size,
        }
    }
}

impl Embed {
    fn text(&self) -> Option<String> {
        let head = [&self.title, &self.title_link, &self.text].into_iter().flatten().cloned();
        let fields = self.fields.iter().map(|field| format!("{}: {}", field.title, field.value));
        let text = mrkdwn::to_markdown(&head.chain(fields).collect::<Vec<_>>().join("\n"), None);
        (!text.is_empty()).then(|| format!("{}{text}", if self.is_share { FORWARDED } else { "[embed] " }))
    }
}
