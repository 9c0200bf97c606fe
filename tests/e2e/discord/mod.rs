//! The `discord` adapter, against a strict mock of the gateway and the REST API.

mod connection;
mod hearing;
pub mod mock;
mod payloads;
mod speaking;
mod stories;

use serde_json::{Value, json};

use self::mock::Discord;
use crate::bots::*;
use crate::support::*;

const BOT: &str = "900";
const ADA: &str = Discord::ADA;
const STRANGER: &str = "666";
/// Ada's direct chat with the bot.
const DIRECT: &str = "100";
const CHANNEL: &str = Discord::GROUP;
/// Under `CHANNEL`.
const THREAD: &str = "201";

type Scene = crate::bots::Scene<Discord>;

fn user(id: &str) -> Value {
    json!({ "id": id, "username": if id == BOT { "sluice" } else { "ada" }, "bot": id == BOT })
}

/// From Ada, in her direct chat.
fn direct(text: &str) -> Value {
    json!({ "type": 0, "channel_id": DIRECT, "channel_type": 1, "author": user(ADA), "content": text })
}

/// From Ada, to nobody.
fn in_channel(text: &str) -> Value {
    merged(direct(text), json!({ "channel_id": CHANNEL, "channel_type": 0, "guild_id": "1" }))
}

/// From Ada, to the bot.
fn in_thread(text: &str) -> Value {
    let place = json!({ "channel_id": THREAD, "channel_type": 11, "mentions": [user(BOT)] });
    merged(in_channel(&format!("<@{BOT}> {text}")), place)
}

fn content(message: &Value) -> &str {
    message["content"].as_str().unwrap()
}
