//! What envelopes bring: events, slash commands and button presses.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sluice_guest::Result;
use sluice_guest::chat::{self, ChatMessage, Messenger};

use crate::api::Api;
use crate::chat::Chat;
use crate::message::Message;
use crate::messenger::Slack;
use crate::mrkdwn;
use crate::workspace::Workspace;

/// A payload of an unknown form is skipped: it would come back the same.
fn read<T: DeserializeOwned>(payload: &Value) -> Option<T> {
    T::deserialize(payload).inspect_err(|error| eprintln!("skipped an event: {error}")).ok()
}

pub fn event(event: &Value, workspace: &mut Workspace) -> Result<()> {
    let (Some("message" | "app_mention"), Some(channel)) = (event["type"].as_str(), event["channel"].as_str()) else {
        return Ok(());
    };
    let (changed, previous) = (&event["message"], &event["previous_message"]);
    let written = match event["subtype"].as_str() {
        // The other changes are link previews and counts of replies.
        Some("message_changed") if changed["edited"].is_object() && changed["text"] != previous["text"] => changed,
        _ => event,
    };
    let Some(message) = read(written).filter(Message::is_from_a_person) else { return Ok(()) };
    let Some(mut heard) = message.to_chat(channel, &workspace.bot).filter(|heard| !heard.sender.is_empty()) else {
        return Ok(());
    };
    workspace.add_details(&Api::new()?, &mut heard);
    chat::receive(&[heard])
}

/// Slack keeps slash words for itself, so `/sluice use x` stands for `/use x`.
pub fn command(payload: &Value) -> Result<()> {
    #[derive(Deserialize)]
    struct Command {
        trigger_id: String,
        channel_id: String,
        user_id: String,
        user_name: String,
        text: String,
    }
    let Some(Command { trigger_id, channel_id, user_id, user_name, text }) = read(payload) else { return Ok(()) };
    let words = mrkdwn::to_markdown(text.trim().trim_start_matches('/'), None);
    let content = format!("/{}", if words.is_empty() { "help" } else { &words });
    let group = Chat::named(&channel_id).group();
    // It may have been typed in a direct chat with someone else, where the bot cannot answer.
    let chat = if group.is_none() { Slack::direct_chat(&user_id) } else { Ok(channel_id) };
    let Ok(chat) = chat.inspect_err(|error| eprintln!("skipped a command: {error}")) else { return Ok(()) };
    let message = ChatMessage::new(&user_id, &chat, &trigger_id, content);
    chat::receive(&[ChatMessage { sender_name: user_name, group, mentioned: true, ..message }])
}

/// Returns the arguments that show the outcome to the person who pressed.
pub fn press(payload: &Value) -> Result<Option<Value>> {
    let (user, data) = (payload["user"]["id"].as_str(), payload["actions"][0]["value"].as_str());
    let Some((user, data)) = user.zip(data).filter(|_| payload["type"] == "block_actions") else { return Ok(None) };
    let text = mrkdwn::escape(&chat::press(user, data)?);
    let (channel, thread) = (&payload["channel"]["id"], &payload["container"]["thread_ts"]);
    Ok(Some(json!({ "channel": channel, "thread_ts": thread, "user": user, "text": text })))
}
