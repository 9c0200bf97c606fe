//! `[sources.NAME]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One way in and out.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceConfig {
    /// The longest matching path wins, by whole segments.
    pub path: String,
    pub auth: Auth,
    /// For `auth = "token"`: each sender, with the name of its secret.
    #[serde(default)]
    pub tokens: BTreeMap<String, String>,
    /// Senders whose messages reach the agent; "*" admits all.
    #[serde(default)]
    pub allow: Vec<String>,
    /// Senders who see and answer permission prompts.
    #[serde(default)]
    pub approvers: Vec<String>,
    /// Guests that run on this source's messages and replies, in order.
    #[serde(default)]
    pub filters: Vec<String>,
    /// The guest that sends this source's replies.
    pub replier: Option<String>,
    /// For messages that bring no topic.
    pub topic: Option<String>,
    /// If false, the source is one-way.
    #[serde(default = "yes")]
    pub replies: bool,
}

fn yes() -> bool {
    true
}

/// How a request shows who sent it.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Auth {
    /// `Authorization: Bearer`, or Basic with the token as password.
    Token,
    /// Believes `X-Sender`. For local use only.
    Header,
    /// Anyone on this machine.
    None,
}

impl Auth {
    /// Whether a request is believed only because it comes from this machine.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Header | Self::None)
    }
}

impl SourceConfig {
    pub fn guests(&self) -> impl Iterator<Item = &String> {
        self.filters.iter().chain(&self.replier)
    }

    pub fn secret_names(&self) -> impl Iterator<Item = &String> {
        self.tokens.values()
    }

    /// The path without a trailing slash, so that the root is empty.
    pub fn prefix(&self) -> &str {
        self.path.trim_end_matches('/')
    }

    pub fn can_have_approvers(&self) -> bool {
        self.auth != Auth::None
    }
}
