//! The `slack` adapter, against a strict mock of Socket Mode and the Web API, and against an emulator.

mod connection;
mod emulator;
mod hearing;
pub mod mock;
mod payloads;
mod speaking;
mod stories;

use serde_json::{Value, json};

use self::mock::Slack;
use crate::bots::*;
use crate::support::*;

const BOT: &str = "UBOT";
const ADA: &str = Slack::ADA;
const STRANGER: &str = "USTRANGER";
/// Ada's direct chat with the bot.
const DIRECT: &str = "DADA";
const CHANNEL: &str = Slack::GROUP;

type Scene = crate::bots::Scene<Slack>;

/// From Ada, in her direct chat.
fn direct(text: &str) -> Value {
    json!({ "type": "message", "channel": DIRECT, "user": ADA, "text": text })
}

/// From Ada, to nobody.
fn in_channel(text: &str) -> Value {
    merged(direct(text), json!({ "channel": CHANNEL }))
}

/// From Ada, to the bot.
fn mention(text: &str) -> Value {
    in_channel(&format!("<@{BOT}> {text}"))
}

fn under(root: &Value, message: Value) -> Value {
    merged(message, json!({ "thread_ts": root["ts"], "parent_user_id": root["user"] }))
}

/// Ada's `/sluice WORDS`.
fn command(channel: &str, words: &str) -> Value {
    let who = json!({ "command": "/sluice", "user_id": ADA, "user_name": "ada", "trigger_id": format!("1.2.{words}") });
    mock::envelope("slash_commands", merged(who, json!({ "channel_id": channel, "text": words })))
}

fn text(message: &Value) -> &str {
    message["text"].as_str().unwrap()
}
