//! A channel's past.

use sluice_guest::Result;
use sluice_guest::chat::ChatMessage;

use crate::channel::Channel;
use crate::message::Message;
use crate::rest::{Rest, id};
use crate::session::Bot;

/// The most that one request may ask for.
const PAGE: u32 = 100;

pub fn fetch(chat: &str, limit: u32) -> Result<Vec<ChatMessage>> {
    let rest = Rest::new()?;
    let bot: Bot = rest.get("/users/@me")?;
    let group = Channel::fetch(&rest, chat)?.group();
    let newest_first: Vec<Message> =
        rest.get(&format!("/channels/{}/messages?limit={}", id(chat)?, limit.clamp(1, PAGE)))?;
    Ok(newest_first.iter().rev().filter_map(|message| message.to_chat(&bot, group.clone())).collect())
}
