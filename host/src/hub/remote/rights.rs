//! Which events and conversations a remote session may name in a tool call.
//!
//! Those that it, or another session of its user, was given: an agent that is resumed is a new session
//! with the old one's memory.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::hub::Hub;
use crate::message::{ChatId, EventId, parse_chat_label, parse_id};
use crate::tools;
use crate::wire::{JsonObject, SessionId};

pub struct Rights<'a> {
    pub hub: &'a Arc<Hub>,
    pub user: &'a str,
    pub session: SessionId,
}

impl Rights<'_> {
    /// Returns the event that the call reads, if it names one.
    pub async fn check(&self, tool: &str, arguments: &JsonObject) -> Result<Option<EventId>> {
        // A guest's tool has no way to either, whatever its arguments are called.
        let argument = |name: &str| arguments.get(name)?.as_str().filter(|_| tools::BUILT_IN.contains(&tool));
        if let Some(chat_id) = argument("chat_id") {
            let chat = self.check_conversation(chat_id).await?;
            if [tools::FETCH_MESSAGES, tools::DOWNLOAD_ATTACHMENT].contains(&tool) {
                self.check_holder(chat).await?;
            }
            if let Some(message_id) = argument("message_id").filter(|_| tool == tools::EDIT_MESSAGE) {
                self.check_author(chat_id, message_id).await?;
            }
        }
        let Some(event_id) = argument("event_id") else { return Ok(None) };
        let unknown =
            || format!("this session has no event {event_id:?}: call inbox without an event_id for what waits");
        let (id, session, user) = (parse_id(event_id).with_context(unknown)?, self.session, self.user.to_owned());
        ensure!(self.hub.ledger.ask(move |books| books.gave_event(id, session, &user)).await?, unknown());
        Ok(Some(id))
    }

    async fn check_conversation(&self, chat_id: &str) -> Result<ChatId> {
        let unknown =
            || format!("this session has no conversation {chat_id:?}: pass the chat_id of the event that you answer");
        let (chat, session, user) =
            (parse_chat_label(chat_id).with_context(unknown)?, self.session, self.user.to_owned());
        // As a write, so that what was delivered a moment ago is in the store first.
        ensure!(self.hub.ledger.write(move |books| books.gave_chat(chat, session, &user)).await?, unknown());
        Ok(chat)
    }

    /// What is said after a conversation has moved on is not for the user who had it.
    async fn check_holder(&self, chat: ChatId) -> Result<()> {
        let user = self.user.to_owned();
        let is_anothers = self.hub.ledger.ask(move |books| {
            let stored = books.store.chat(chat)?.and_then(|chat| chat.session);
            let Some(holder) = books.router.session_of(chat).or(stored) else { return Ok(false) };
            Ok(books.store.user_of(holder)? != Some(user))
        });
        ensure!(!is_anothers.await?, "this conversation is now with another user's session");
        Ok(())
    }

    /// The replies of several conversations can be in one chat.
    async fn check_author(&self, chat_id: &str, message_id: &str) -> Result<()> {
        let Some((messenger, chat)) = self.hub.conversation(chat_id).await?.outlet().await? else { return Ok(()) };
        let at = messenger.address(&chat, message_id);
        let author = self.hub.ledger.ask(move |books| match books.store.author(&at)? {
            Some(author) => books.store.user_of(author),
            None => Ok(None),
        });
        ensure!(author.await?.as_deref() == Some(self.user), "only a message that you sent with `reply` can be edited");
        Ok(())
    }
}
