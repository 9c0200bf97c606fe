//! A channel's or a thread's past.

use serde::Deserialize;
use serde_json::json;
use sluice_guest::chat::ChatMessage;
use sluice_guest::{Result, source};

use crate::api::Api;
use crate::chat::Chat;
use crate::message::Message;
use crate::workspace::Workspace;

/// The most that Slack advises asking for at once.
const PAGE: u32 = 200;

#[derive(Deserialize)]
pub struct Page {
    pub messages: Vec<Message>,
    #[serde(default)]
    response_metadata: Next,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Next {
    next_cursor: String,
}

pub fn fetch(chat: &str, limit: u32) -> Result<Vec<ChatMessage>> {
    let (api, Chat { channel, thread }) = (Api::new()?, Chat::named(chat));
    let mut workspace = Workspace::join(&api)?;
    let mut found = match thread {
        Some(root) => whole_thread(&api, channel, root)?,
        None => {
            let arguments = json!({ "channel": channel, "limit": limit.clamp(1, PAGE) });
            api.call::<Page>("conversations.history", &arguments)?.messages
        }
    };
    // Each page of a thread may repeat its root.
    found.sort_by(|a, b| a.ts.cmp(&b.ts));
    found.dedup_by(|a, b| a.ts == b.ts);
    let latest = &found[found.len().saturating_sub(limit as usize)..];
    let mut messages: Vec<_> = latest.iter().filter_map(|message| message.to_chat(channel, &workspace.bot)).collect();
    for message in messages.iter_mut().filter(|message| !message.sender.is_empty() && source::admits(&message.sender)) {
        message.sender_name = workspace.name(&api, &message.sender);
    }
    Ok(messages)
}

/// A thread can only be read from its start.
fn whole_thread(api: &Api, channel: &str, root: &str) -> Result<Vec<Message>> {
    let (mut messages, mut cursor) = (Vec::new(), None);
    loop {
        let arguments = json!({ "channel": channel, "ts": root, "limit": PAGE, "cursor": cursor });
        let page: Page = api.call("conversations.replies", &arguments)?;
        messages.extend(page.messages);
        if page.response_metadata.next_cursor.is_empty() {
            return Ok(messages);
        }
        cursor = Some(page.response_metadata.next_cursor);
    }
}
