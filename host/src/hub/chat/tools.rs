//! The tools that only chats have.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::hearing;
use crate::event::PAGE;
use crate::gate::THE_SOURCE;
use crate::hub::Hub;
use crate::message::Fate;
use crate::sandbox::Scope;
use crate::{pipeline, text, tools};

const EMOJI_BYTES: usize = 64;
const USUAL_HISTORY: u32 = 20;
const LONGEST_HISTORY: u32 = 100;
/// Of one message in a history, so that the latest always fit.
const HISTORY_TEXT_BYTES: usize = 4096;

impl Hub {
    pub async fn edit_message(self: &Arc<Self>, arguments: tools::EditMessage) -> Result<String> {
        let conversation = self.conversation(&arguments.chat_id).await?;
        let (messenger, chat) = conversation.outlet().await?.context("this conversation is not in a chat")?;
        let at = messenger.address(&chat, &arguments.message_id);
        // Otherwise the agent could reword its own permission prompt.
        let (looked_up, unknown) = (at.clone(), "only a message that `reply` sent in this conversation can be edited");
        self.ledger.ask(move |books| books.store.posting(&looked_up)).await?.author.context(unknown)?;

        let filtered = conversation.filter(arguments.text, &[("edits", Some(arguments.message_id))]).await?;
        self.ledger.write(|books| books.keep(filtered.scope.drafts)).await?;
        messenger.edit(&at, &filtered.reply.text).await?;
        Ok("edited".into())
    }

    pub async fn react(self: &Arc<Self>, arguments: tools::React) -> Result<String> {
        let tools::React { chat_id, message_id, emoji } = arguments;
        ensure!((1..=EMOJI_BYTES).contains(&emoji.trim().len()), "emoji must be one emoji");
        let conversation = self.conversation(&chat_id).await?;
        conversation.two_way_source()?;
        let messenger = conversation.messenger()?;
        messenger.react(&messenger.address(&conversation.name(), &message_id), emoji.trim()).await?;
        Ok("reacted".into())
    }

    pub async fn download_attachment(self: &Arc<Self>, arguments: tools::DownloadAttachment) -> Result<String> {
        let conversation = self.conversation(&arguments.chat_id).await?;
        let messenger = conversation.messenger()?;
        let at = messenger.address(&conversation.name(), &arguments.message_id);
        let looked_up = at.clone();
        let attachments = self.ledger.ask(move |books| books.store.posting(&looked_up)).await?.attachments;
        ensure!(!attachments.is_empty(), "no message that you were shown has this message_id and an attachment");
        let mut paths = Vec::new();
        for (id, name) in attachments {
            paths.push(messenger.save(&at, &id, &name).await.context(name)?.display().to_string());
        }
        Ok(paths.join("\n"))
    }

    /// One line of JSON for each message, so that no text can pass for another sender's.
    pub async fn fetch_messages(self: &Arc<Self>, arguments: tools::FetchMessages) -> Result<String> {
        let conversation = self.conversation(&arguments.chat_id).await?;
        let (source, messenger, chat) = (conversation.source()?, conversation.messenger()?, conversation.name());
        let limit = arguments.limit.unwrap_or(USUAL_HISTORY).clamp(1, LONGEST_HISTORY);
        let history = messenger.history(&chat, limit).await?;

        let (mut lines, mut left_out, mut room) = (Vec::new(), 0, PAGE - HISTORY_TEXT_BYTES);
        for mut message in history.into_iter().rev().take(limit as usize) {
            (message.chat, message.group) = (chat.clone(), conversation.chat.group.clone());
            let is_bot = message.sender == THE_SOURCE;
            if is_bot {
                // The bot's other messages are prompts and pairing codes, which are for neither filters nor the agent.
                let at = messenger.address(&chat, &message.message_id);
                if self.ledger.ask(move |books| books.store.posting(&at)).await?.author.is_none() {
                    continue;
                }
                message.group = None;
            }
            let arrival = hearing::arrival(source, &message);
            let (mut steps, mut scope) = (Vec::new(), Scope::default());
            let fate = pipeline::gate_and_filter(&conversation.setup, source, &arrival, &mut steps, &mut scope).await;
            let Fate::Passed(passed) = fate else {
                left_out += 1;
                continue;
            };
            let user = if is_bot { "you" } else { &message.sender };
            let start = text::cut(&passed.content, HISTORY_TEXT_BYTES);
            let content = if start.len() < passed.content.len() { format!("{start}…") } else { start.into() };
            let mut line = json!({ "user": user, "text": content, "meta": passed.meta });
            if !message.attachments.is_empty() {
                line["file_count"] = message.attachments.len().into();
            }
            let line = line.to_string();
            let Some(left) = room.checked_sub(line.len() + 1) else { break };
            room = left;
            messenger.note_attachments(&message, true);
            lines.push(line);
        }
        lines.reverse();
        lines.push(format!("{} messages; {left_out} more were left out by the gate or a filter.", lines.len()));
        Ok(lines.join("\n"))
    }
}
