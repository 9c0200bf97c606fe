//! The rules of sluice.toml that span its tables.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::{Config, SourceConfig, guest};
use crate::instructions;

impl Config {
    pub(super) fn check(&self) -> Result<()> {
        let room = instructions::room_for_more();
        ensure!(
            self.instructions.encode_utf16().count() <= room,
            "`instructions` is too long: the agent would read only its first {room} characters"
        );
        self.nats.iter().try_for_each(|nats| nats.check(self)).context("[nats]")?;
        let mut paths = HashMap::new();
        for (name, source) in &self.sources {
            self.check_source(name, source).with_context(|| format!("[sources.{name}]"))?;
            if let Some(other) = source.prefix().and_then(|path| paths.insert(path, name)) {
                bail!("sources `{other}` and `{name}` have the same `path`: change one");
            }
        }
        self.named_guests().try_for_each(|name| guest::check_name(name))?;
        self.guests.iter().try_for_each(|(name, settings)| settings.check().with_context(|| format!("[guests.{name}]")))
    }

    fn check_source(&self, name: &str, source: &SourceConfig) -> Result<()> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        ensure!(!name.is_empty() && name.chars().all(plain), "a source's name may have letters, digits, - and _");
        ensure!(name != instructions::OWN_SOURCE, "that name marks Sluice's own notices: choose another");
        ensure!(
            !source.is_local() || self.listen.ip().is_loopback(),
            "this `auth` believes anyone who can reach {}: listen on 127.0.0.1, or use auth = \"token\"",
            self.listen
        );
        if let Some(person) = source.replies_to() {
            ensure!(
                self.sources.get(&person.source).is_some_and(|other| other.path.is_none() && other.replies),
                "`replies_to` names {}, which is not a chat source that sends replies",
                person.source
            );
        }
        source.check()
    }
}
