//! The tools that only chats have.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::Messenger;
use crate::event::PAGE;
use crate::gate::THE_SOURCE;
use crate::hub::Hub;
use crate::message::{Fate, Passed};
use crate::relay::Answer;
use crate::sandbox::{ChatMessage, Scope};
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
        // Otherwise the agent could reword its own permission prompt.
        let author = messenger.author(&chat, &arguments.message_id).await?;
        ensure!(author.is_some(), "only a message that `reply` sent in this conversation can be edited");
        let at = messenger.address(&chat, &arguments.message_id);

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
        let attachments = self.ledger.ask(move |books| books.store.attachments(&looked_up)).await?;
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
            let is_bot = message.sender == THE_SOURCE;
            (message.chat, message.group) = (chat.clone(), conversation.chat.group.clone().filter(|_| !is_bot));
            if messenger.is_sluices_business(&message).await? {
                continue;
            }
            let (arrival, _) = messenger.arrival(source, &message).await?;
            let (mut steps, mut scope) = (Vec::new(), Scope::default());
            let fate = pipeline::gate_and_filter(&conversation.setup, source, &arrival, &mut steps, &mut scope).await;
            let Fate::Passed(passed) = fate else {
                left_out += 1;
                continue;
            };
            let line = history_line(&message, passed);
            let Some(left) = room.checked_sub(line.len() + 1) else { break };
            room = left;
            if !message.attachments.is_empty() {
                messenger.note_attachments(&message, None).await?;
            }
            lines.push(line);
        }
        lines.reverse();
        lines.push(format!("{} messages; {left_out} more were left out by the gate or a filter.", lines.len()));
        Ok(lines.join("\n"))
    }
}

impl Messenger {
    /// Prompts, verdicts and pairing codes are in a chat's history too, and are for neither filters nor the agent.
    async fn is_sluices_business(&self, message: &ChatMessage) -> Result<bool> {
        if message.sender == THE_SOURCE {
            return Ok(self.author(&message.chat, &message.message_id).await?.is_none());
        }
        let Some(Answer { code, .. }) = Answer::parse(&message.content) else { return Ok(false) };
        Ok(self.hub.ledger.ask(move |books| books.store.knows_code(&code)).await?)
    }
}

fn history_line(message: &ChatMessage, Passed { content, meta, .. }: Passed) -> String {
    let user = if message.sender == THE_SOURCE { "you" } else { &message.sender };
    let start = text::cut(&content, HISTORY_TEXT_BYTES);
    let more = if start.len() < content.len() { "…" } else { "" };
    let mut line = json!({ "user": user, "text": format!("{start}{more}"), "meta": meta });
    if !message.attachments.is_empty() {
        line["file_count"] = message.attachments.len().into();
    }
    line.to_string()
}
