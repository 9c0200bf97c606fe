//! Who may speak to the agent, and who may approve for it.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::{Direct, Group, SourceConfig};

pub const EVERYONE: &str = "*";
/// The sender of what nobody in particular did, such as an alert. No adapter can give this name to a user.
pub const THE_SOURCE: &str = "";

pub fn sender_name<'a>(source: &'a str, sender: &'a str) -> &'a str {
    if sender == THE_SOURCE { source } else { sender }
}

/// The roles of one source's senders.
#[derive(PartialEq)]
pub struct Gate {
    allowed: BTreeSet<String>,
    approvers: BTreeSet<String>,
    groups: BTreeMap<String, Group>,
    only_in_groups: bool,
}

impl Gate {
    pub fn new(source: &SourceConfig) -> Self {
        Self {
            allowed: source.allow.iter().chain(source.tokens.keys()).cloned().collect(),
            approvers: source.approvers.iter().cloned().collect(),
            groups: source.groups.clone(),
            only_in_groups: source.direct == Direct::Disabled,
        }
    }

    pub fn admits(&self, sender: &str) -> bool {
        sender == THE_SOURCE || self.allowed.contains(sender) || self.allowed.contains(EVERYONE)
    }

    /// A group must be listed, and may have senders of its own.
    pub fn admits_in(&self, group: Option<&str>, sender: &str) -> bool {
        match group.map(|group| self.groups.get(group)) {
            None if self.only_in_groups => sender == THE_SOURCE,
            Some(None) => false,
            Some(Some(Group { allow: Some(own), .. })) => own.iter().any(|name| name == sender || name == EVERYONE),
            _ => self.admits(sender),
        }
    }

    pub fn approves(&self, sender: &str) -> bool {
        self.approvers.contains(sender)
    }
}

/// Why a sender was turned away, and how to admit them.
pub fn denial(name: &str, source: &SourceConfig, sender: &str) -> String {
    let (word, edit) = (shlex::try_quote(sender).unwrap_or_default(), fix(name, "allow", &source.allow, sender));
    format!("{sender:?} is not allowed. To admit them, run `sluice access allow {name} {word}`, or {edit}")
}

/// The same for a message that may be from a group.
pub fn denial_in(name: &str, source: &SourceConfig, group: Option<&str>, sender: &str) -> String {
    match group.map(|id| (id, source.groups.get(id))) {
        Some((id, None)) => {
            let word = shlex::try_quote(id).unwrap_or_default();
            format!("the group {id:?} is not listed. To listen there, run `sluice access group {name} {word}`")
        }
        Some((id, Some(Group { allow: Some(own), .. }))) => {
            let table = format!("{name}.groups.{}", toml::Value::from(id));
            format!("{sender:?} is not allowed in this group. To admit them, {}", fix(&table, "allow", own, sender))
        }
        None if source.direct == Direct::Disabled => "this source has direct = \"disabled\"".into(),
        _ => denial(name, source, sender),
    }
}

/// Why a verdict was refused, and how to allow it.
pub fn not_an_approver(name: &str, source: &SourceConfig, sender: &str) -> String {
    if !source.can_have_approvers() {
        return format!("nobody on the source {name} can answer prompts: use one with auth = \"token\"");
    }
    format!("{sender:?} is not an approver. To make them one, {}", fix(name, "approvers", &source.approvers, sender))
}

/// Whoever is refused reads this, so it names nobody who is in the list.
fn fix(source: &str, key: &str, list: &[String], sender: &str) -> String {
    let quoted = toml::Value::from(sender);
    if list.is_empty() {
        format!("add to [sources.{source}] in sluice.toml: {key} = [{quoted}]")
    } else {
        format!("add {quoted} to `{key}` under [sources.{source}] in sluice.toml")
    }
}
