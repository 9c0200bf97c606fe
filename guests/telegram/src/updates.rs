//! What to do with each update.

use std::collections::VecDeque;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use sluice_guest::chat::{self, ChatMessage, EDITED};
use sluice_guest::text::clip;
use sluice_guest::{Result, source};

use crate::api::Api;
use crate::hear::{hear, person};
use crate::types::{CallbackQuery, Message, Update, User};

/// Named in every poll, since Telegram would otherwise keep another program's choice.
pub const KINDS: [&str; 3] = ["message", "edited_message", "callback_query"];

/// How many messages are remembered, to tell whether an edit changed anything.
const REMEMBERED: usize = 200;
/// The answer to a press may have 200, with the ellipsis.
const ANSWER_CHARS: usize = 199;

pub struct Updates {
    me: User,
    /// Newest first.
    recent: VecDeque<ChatMessage>,
    /// The last thing that the owner should know, for the status.
    remark: Option<String>,
}

impl Updates {
    pub fn new(me: User) -> Self {
        Self { me, recent: VecDeque::new(), remark: None }
    }

    pub fn state(&self) -> String {
        let remark = self.remark.as_ref().map(|remark| format!("; {remark}"));
        format!("connected as @{}{}", self.me.name(), remark.unwrap_or_default())
    }

    /// After an error, the update must come again.
    pub fn handle(&mut self, update: &Value) -> Result<()> {
        match Update::deserialize(update) {
            Ok(Update { message: Some(message), .. }) => self.message(&message),
            Ok(Update { edited_message: Some(message), .. }) => self.edit(&message, &update["update_id"]),
            Ok(Update { callback_query: Some(query), .. }) => press(&query),
            Ok(_) => Ok(()),
            // It must not hold up the rest for ever. The error could quote a stranger, so it is left out.
            Err(_) => {
                self.remark = Some(format!("skipped update {}, which has an unknown form", update["update_id"]));
                Ok(())
            }
        }
    }

    fn message(&mut self, message: &Message) -> Result<()> {
        let is_trusted = || person(message).is_some_and(|user| source::admits(&user.id.to_string()));
        if let Some(new) = message.migrate_to_chat_id.filter(|_| is_trusted()) {
            self.remark = Some(format!("group {} is now {new}: change it in `groups`", message.chat.id));
        }
        let Some(heard) = hear(message, &self.me) else { return Ok(()) };
        self.remember(&heard);
        chat::receive(&[heard])
    }

    fn edit(&mut self, message: &Message, update_id: &Value) -> Result<()> {
        // A live location is edited every few seconds.
        let Some(heard) = hear(message, &self.me).filter(|_| message.location.is_none()) else { return Ok(()) };
        // Telegram also reports changes that nobody can see.
        let sizes = |message: &ChatMessage| message.attachments.iter().map(|file| file.size).collect::<Vec<_>>();
        let before = self.recent.iter().find(|earlier| earlier.id == heard.id);
        if before.is_some_and(|before| before.content == heard.content && sizes(before) == sizes(&heard)) {
            return Ok(());
        }
        self.remember(&heard);
        let (id, content) = (format!("{}/{update_id}", heard.id), format!("{EDITED}{}", heard.content));
        chat::receive(&[ChatMessage { id, content, ..heard }])
    }

    fn remember(&mut self, heard: &ChatMessage) {
        self.recent.push_front(heard.clone());
        self.recent.truncate(REMEMBERED);
    }
}

fn press(query: &CallbackQuery) -> Result<()> {
    let answer = chat::press(&query.from.id.to_string(), &query.data)?;
    let parameters = json!({ "callback_query_id": query.id, "text": clip(&answer, ANSWER_CHARS) });
    // The press has counted, even if it is too old to be answered.
    let _ = Api::new()?.call::<IgnoredAny>("answerCallbackQuery", &parameters);
    Ok(())
}
