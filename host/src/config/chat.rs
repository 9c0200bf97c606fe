//! The settings of a source that concern chat.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::one_or_many::Shorthand;

/// A group or channel in which a bot listens.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Group {
    /// If false, messages count even if they do not mention the bot.
    pub mention: bool,
    /// Who may speak in this group. By default, the source's `allow`.
    pub allow: Option<Vec<String>>,
}

impl Default for Group {
    fn default() -> Self {
        Self { mention: true, allow: None }
    }
}

/// What becomes of direct messages.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direct {
    /// A stranger gets a code, for `sluice access pair`.
    #[default]
    Pairing,
    /// A stranger gets no answer.
    Allowlist,
    /// None reaches the agent.
    Disabled,
}

/// A person on a chat source, also written as "SOURCE:SENDER".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Person {
    pub source: String,
    pub sender: String,
}

impl Shorthand for Person {
    fn from_text(text: &str) -> Result<Self> {
        let (source, sender) =
            text.split_once(':').context("expected \"SOURCE:SENDER\", as `sluice access list` shows them")?;
        Ok(Self { source: source.trim().into(), sender: sender.trim().into() })
    }
}
