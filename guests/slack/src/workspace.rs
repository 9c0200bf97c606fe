//! What events leave out: who the bot is, people's names, and how each thread began.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};
use sluice_guest::chat::{ChatMessage, Quote};
use sluice_guest::{Result, source};

use crate::api::Api;
use crate::history::Page;

#[derive(Deserialize)]
pub struct Bot {
    pub user_id: String,
    pub bot_id: Option<String>,
    #[serde(rename = "user")]
    pub name: String,
}

pub struct Workspace {
    pub bot: Bot,
    names: HashMap<String, String>,
}

impl Workspace {
    pub fn join(api: &Api) -> Result<Self> {
        Ok(Self { bot: api.call("auth.test", &json!({}))?, names: HashMap::new() })
    }

    /// Spends no requests on what strangers say in channels. In a direct chat, pairing shows the name.
    pub fn add_details(&mut self, api: &Api, message: &mut ChatMessage) {
        let is_admitted = source::admits(&message.sender);
        if is_admitted || message.group.is_none() {
            message.sender_name = self.name(api, &message.sender);
        }
        if is_admitted && let Some(root) = message.quoted.as_ref().and_then(|quote| self.root(api, quote)) {
            message.mentioned |= root.sender.is_none();
            message.quoted = Some(root);
        }
    }

    /// Empty if Slack does not say. It is asked once.
    pub fn name(&mut self, api: &Api, user: &str) -> String {
        let ask = || {
            let answer: Value = api.glance("users.info", &json!({ "user": user }))?;
            Some(answer["user"]["name"].as_str()?.to_owned())
        };
        self.names.entry(user.into()).or_insert_with(|| ask().unwrap_or_default()).clone()
    }

    fn root(&self, api: &Api, Quote { chat, message_id, .. }: &Quote) -> Option<Quote> {
        let page: Page =
            api.glance("conversations.replies", &json!({ "channel": chat, "ts": message_id, "limit": 1 }))?;
        Some(page.messages.iter().find(|message| message.ts == *message_id)?.to_quote(chat, &self.bot))
    }
}
