//! The rules of sluice.toml that its types cannot state.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::{Auth, Config, Secrets, SourceConfig, guest};
use crate::gate::EVERYONE;
use crate::instructions;

impl Config {
    pub(super) fn check(&self) -> Result<()> {
        let room = instructions::room_for_more();
        ensure!(
            self.instructions.encode_utf16().count() <= room,
            "`instructions` is too long: the agent would read only its first {room} characters"
        );
        let mut paths = HashMap::new();
        for (name, source) in &self.sources {
            self.check_source(name, source).with_context(|| format!("[sources.{name}]"))?;
            if let Some(other) = paths.insert(source.prefix(), name) {
                bail!("sources `{other}` and `{name}` have the same `path`: change one");
            }
        }
        for name in self.named_guests() {
            guest::check_name(name)?;
        }
        for (name, settings) in &self.guests {
            settings.check().with_context(|| format!("[guests.{name}]"))?;
        }
        Ok(())
    }

    fn check_source(&self, name: &str, source: &SourceConfig) -> Result<()> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        ensure!(!name.is_empty() && name.chars().all(plain), "a source's name may have letters, digits, - and _");
        ensure!(name != instructions::OWN_SOURCE, "that name marks Sluice's own notices: choose another");
        ensure!(
            source.path.starts_with('/') && source.path.chars().all(|c| plain(c) || "/.~".contains(c)),
            "`path` must start with / and have only letters, digits and - _ . ~ /"
        );
        ensure!(
            !source.auth.is_local() || self.listen.ip().is_loopback(),
            "this `auth` believes anyone who can reach {}: listen on 127.0.0.1, or use auth = \"token\"",
            self.listen
        );
        if source.auth == Auth::Token {
            ensure!(
                !source.tokens.is_empty(),
                "auth = \"token\" needs a line such as tokens = {{ dev = \"DEV_TOKEN\" }}"
            );
        } else {
            ensure!(source.tokens.is_empty(), "`tokens` would not be checked: set auth = \"token\"");
        }
        for secret in source.secret_names() {
            Secrets::check_name(secret)?;
        }
        check_senders(source)
    }
}

fn check_senders(source: &SourceConfig) -> Result<()> {
    ensure!(
        source.auth != Auth::None || source.allow.iter().all(|sender| sender == EVERYONE),
        "auth = \"none\" cannot tell senders apart: remove `allow`, or use auth = \"token\""
    );
    for approver in &source.approvers {
        ensure!(source.can_have_approvers(), "this source cannot tell who approves: use auth = \"token\"");
        ensure!(approver != EVERYONE, "\"*\" cannot approve: name each approver");
        ensure!(
            source.auth != Auth::Token || source.tokens.contains_key(approver),
            "approver `{approver}` has no token: add them to `tokens`"
        );
    }
    Ok(())
}
