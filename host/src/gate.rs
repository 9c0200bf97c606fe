//! Who may speak to the agent, and who may approve for it.

use std::collections::BTreeSet;

use crate::config::{Auth, SourceConfig};

pub const EVERYONE: &str = "*";

/// The roles of one source's senders.
pub struct Gate {
    allowed: BTreeSet<String>,
    approvers: BTreeSet<String>,
}

impl Gate {
    pub fn new(source: &SourceConfig) -> Self {
        let mut allowed: BTreeSet<_> = source.allow.iter().chain(source.tokens.keys()).cloned().collect();
        if source.auth == Auth::None {
            allowed.insert(EVERYONE.into());
        }
        Self { allowed, approvers: source.approvers.iter().cloned().collect() }
    }

    pub fn admits(&self, sender: &str) -> bool {
        self.allowed.contains(sender) || self.allowed.contains(EVERYONE)
    }

    pub fn approves(&self, sender: &str) -> bool {
        self.approvers.contains(sender)
    }
}

/// Why a sender was turned away, with the line that would admit them.
pub fn denial(source: &str, sender: &str) -> String {
    let quoted = toml::Value::from(sender);
    format!("{quoted} is not allowed. To admit them, add to [sources.{source}] in sluice.toml: allow = [{quoted}]")
}

/// Why a verdict was refused, with the line that would allow it.
pub fn not_an_approver(name: &str, source: &SourceConfig, sender: &str) -> String {
    let quoted = toml::Value::from(sender);
    if !source.can_have_approvers() {
        return format!("nobody on the source {name} can answer prompts: use one with auth = \"token\"");
    }
    format!(
        "{quoted} is not an approver. To make them one, add to [sources.{name}] in sluice.toml: approvers = [{quoted}]"
    )
}
