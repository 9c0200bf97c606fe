//! A message, from its arrival to what the pipeline made of it.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::event::PAGE;
use crate::wire::SessionId;

pub type EventId = u64;
/// A conversation has the id of its first event.
pub type ChatId = u64;
/// Nearly every key and value is short enough to need no allocation.
pub type Meta = BTreeMap<CompactString, CompactString>;

pub struct Arrival {
    pub envelope: Envelope,
    pub text: String,
}

/// Everything about an authenticated arrival but its text. It is stored, so that the message can
/// run again from the start.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Envelope {
    /// Empty for the source itself.
    pub sender: String,
    /// Set for a request that an adapter must turn into messages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<Vec<(String, String)>>,
    /// A second arrival with the same id is a duplicate. The store keeps it in a column.
    #[serde(skip)]
    pub delivery: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub urgent: bool,
    /// What its adapter set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub meta: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat: Option<ChatName>,
    /// A newer message with the same key replaces this one while it waits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// A person typed it in a chat, so it is outside the budget.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_chat: bool,
    /// The session that its sender chose for this one message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<SessionId>,
    /// The meta that only the host can set.
    pub host_meta: Meta,
}

/// A conversation, as its source knows it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ChatName {
    /// Whose name it is: two senders may use one name for different conversations.
    pub owner: String,
    pub name: String,
    /// The group that it is in, which the gate checks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

/// How a message counts against a session's budget.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Ordinary,
    Urgent,
    Exempt,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Waiting,
    Offered,
    Delivered,
    Held,
    Dropped,
    Replaced,
    Expired,
}

/// What one guest did with a message.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Step {
    pub guest: String,
    pub decision: Decided,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    pub micros: u64,
    /// Bytes of memory that its instance had. Not stored.
    #[serde(skip)]
    pub memory: usize,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log: String,
    /// The start of the text that it wrote. Kept only if a later guest changed that, or the message did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decided {
    Pass,
    Replace,
    Drop,
    Failed,
}

/// Where the pipeline left a message.
#[derive(Debug)]
pub enum Fate {
    Passed(Passed),
    Dropped(String),
    Held(Hold),
}

impl Fate {
    pub fn passed(&self) -> Option<&Passed> {
        if let Self::Passed(passed) = self { Some(passed) } else { None }
    }
}

#[derive(Debug)]
pub struct Passed {
    pub content: String,
    pub meta: Meta,
    pub topic: Option<String>,
    pub class: Class,
}

impl Passed {
    /// What its event counts for in a session's budget.
    pub fn pushed_bytes(&self) -> u32 {
        let meta: usize = self.meta.iter().map(|(key, value)| key.len() + value.len()).sum();
        (self.content.len().min(PAGE) + meta) as u32
    }
}

#[derive(Debug)]
pub struct Hold {
    pub guest: String,
    /// The version of the guest that failed, if one ran. Any other version releases the message.
    pub stamp: String,
    pub reason: String,
}

impl Hold {
    pub fn new(guest: &str, stamp: &str, reason: &str) -> Self {
        Self { guest: guest.into(), stamp: stamp.into(), reason: reason.into() }
    }
}

/// What the sender is told.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Accepted,
    Dropped,
    Held,
    Duplicate,
}

/// The name that serde gives to a variant without fields.
pub fn name_of(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => unreachable!("only variants without fields are named"),
    }
}

pub fn chat_label(chat: ChatId) -> String {
    format!("c{chat}")
}

pub fn parse_chat_label(label: &str) -> Option<ChatId> {
    parse_id(label.strip_prefix('c')?)
}

/// Within what the store can hold.
pub fn parse_id(text: &str) -> Option<EventId> {
    text.trim().parse::<i64>().ok()?.try_into().ok()
}
