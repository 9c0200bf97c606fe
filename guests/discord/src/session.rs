//! What it takes to resume. It is stored with each message, so the next hub goes on from the last one stored.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sluice_guest::chat::{self, ChatMessage};
use sluice_guest::{Result, source, store};

use crate::message::User;

/// Named as in the READY event.
#[derive(Deserialize, Serialize)]
pub struct Session {
    pub session_id: String,
    pub resume_gateway_url: String,
    #[serde(rename = "user")]
    pub bot: Bot,
    /// The last event that was dealt with.
    #[serde(default)]
    pub sequence: u64,
}

#[derive(Deserialize, Serialize)]
pub struct Bot {
    #[serde(flatten)]
    pub user: User,
    /// Each server gives the bot a role of the same name, which people mention by mistake.
    #[serde(default)]
    pub roles: BTreeSet<String>,
}

impl Session {
    /// One that cannot be read is as good as expired.
    pub fn load() -> Result<Option<Self>> {
        Ok(store::get(&key())?.and_then(|json| serde_json::from_str(&json).ok()))
    }

    pub fn commit(&self, messages: &[ChatMessage]) -> Result<()> {
        store::save(&key(), self)?;
        chat::receive(messages)
    }

    pub fn forget() -> Result<()> {
        store::delete(&key())?;
        chat::receive(&[])
    }
}

fn key() -> String {
    format!("{}/session", source::name())
}
