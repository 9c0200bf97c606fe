//! `[nats]`: how a hub and its sessions find each other when they are on different machines.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{Config, Loaded, Secrets};
use crate::home::{self, Home};

const TOKEN_BYTES: usize = 64;
/// At least a few heartbeats must fit in half of it.
const TIMEOUTS: RangeInclusive<u64> = 6..=3600;
const USUAL_TIMEOUT: u64 = 30;

/// Carries sessions on other machines.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Nats {
    /// Whether this home runs the hub, or only sessions.
    pub role: NatsRole,
    /// Servers of one cluster, such as "tls://nats.example.com:4222".
    pub urls: Vec<String>,
    /// The NATS user. For a link, it is also the name in its subjects.
    pub user: String,
    /// The name of the secret that holds the user's password.
    pub password: Option<String>,
    /// A NATS credentials file, in place of a password. A relative path starts at the home.
    pub creds: Option<PathBuf>,
    /// Whether to insist on TLS. By default it does, unless every server is on this machine.
    pub tls: Option<bool>,
    /// A PEM file of authorities to trust, in place of the system's.
    pub ca: Option<PathBuf>,
    /// The start of every subject. Each hub needs its own.
    #[serde(default = "usual_prefix")]
    pub prefix: String,
    /// Hub only: a session that is silent for this long has ended.
    pub timeout_seconds: Option<u64>,
    /// Hub only: the topics that each user may receive, as globs. With this table, other users get none.
    pub topics: Option<BTreeMap<String, Vec<String>>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum NatsRole {
    /// This home runs the hub, and also serves sessions over NATS.
    Hub,
    /// This home has only sessions. Its hub is elsewhere.
    Link,
}

fn usual_prefix() -> String {
    "sluice".into()
}

impl Nats {
    /// Whether `text` can be one part of a subject, and so is neither a wildcard nor several parts.
    pub fn is_token(text: &str) -> bool {
        (1..=TOKEN_BYTES).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    }

    /// Half the timeout: first a connection may be silent for this long, then its session may be without one.
    pub fn patience(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(USUAL_TIMEOUT)) / 2
    }

    /// `None` if there is no limit.
    pub fn topics_of(&self, user: &str) -> Option<Vec<String>> {
        self.topics.as_ref().map(|topics| topics.get(user).cloned().unwrap_or_default())
    }

    pub fn requires_tls(&self) -> bool {
        let is_here = |url: &String| {
            let host = Url::parse(url).ok().and_then(|url| Some(url.host_str()?.trim_matches(['[', ']']).to_owned()));
            host.is_some_and(|host| host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()))
        };
        self.tls.unwrap_or_else(|| !self.urls.iter().all(is_here))
    }

    pub(super) fn check(&self, config: &Config) -> Result<()> {
        ensure!(!self.urls.is_empty(), "`urls` is empty: name a NATS server");
        self.urls.iter().try_for_each(|url| check_url(url))?;
        ensure!(Self::is_token(&self.user), "`user` may have letters, digits, - and _");
        ensure!(self.prefix.split('.').all(Self::is_token), "`prefix` may have letters, digits, - and _, between dots");
        ensure!(self.password.is_some() != self.creds.is_some(), "give either `password` or `creds`");
        self.password.iter().try_for_each(|name| Secrets::check_name(name)).context("`password`")?;
        ensure!(
            self.timeout_seconds.is_none_or(|seconds| TIMEOUTS.contains(&seconds)),
            "`timeout_seconds` must be from {} to {}",
            TIMEOUTS.start(),
            TIMEOUTS.end()
        );
        let for_a_hub = [
            ("[sources]", !config.sources.is_empty()),
            ("[guests]", !config.guests.is_empty()),
            ("`filters`", !config.filters.is_empty()),
            ("[delivery]", config.delivery != Default::default()),
            ("`timeout_seconds`", self.timeout_seconds.is_some()),
            ("`topics`", self.topics.is_some()),
        ];
        for (setting, is_set) in for_a_hub {
            ensure!(
                self.role == NatsRole::Hub || !is_set,
                "a link has no use for {setting}: move it to the hub's file"
            );
        }
        Ok(())
    }
}

/// Does not repeat the URL, which may hold a password.
fn check_url(url: &str) -> Result<()> {
    let url = Url::parse(url).ok().filter(|url| ["nats", "tls"].contains(&url.scheme()) && url.has_host());
    let url = url.context("each of `urls` must be like tls://HOST:4222 or nats://HOST:4222")?;
    ensure!(
        url.username().is_empty() && url.password().is_none() && url.query().is_none(),
        "`urls` may not hold credentials: use `user`, and name a secret in `password`"
    );
    Ok(())
}

impl Config {
    pub fn nats_as(&self, role: NatsRole) -> Option<&Nats> {
        self.nats.as_ref().filter(|nats| nats.role == role)
    }
}

impl Loaded {
    /// Whether the home's hub is elsewhere. A slip in the file must not make it run one of its own.
    pub fn is_remote(&self, home: &Home) -> bool {
        let says_so = |line: &str| {
            line.parse::<toml::Table>().is_ok_and(|pair| pair.get("role").and_then(toml::Value::as_str) == Some("link"))
        };
        let meant_to_be =
            || home::read_text(&home.config()).ok().flatten().is_some_and(|text| text.lines().any(says_so));
        self.config.as_ref().is_some_and(|config| config.nats_as(NatsRole::Link).is_some())
            || self.problem.is_some() && meant_to_be()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls() {
        let requires_tls = |urls: &str| {
            let text = format!("[nats]\nrole = 'link'\nuser = 'a'\npassword = 'P'\nurls = {urls}");
            Config::parse(&text).unwrap().nats.unwrap().requires_tls()
        };
        assert!(!requires_tls("['nats://127.0.0.1:1', 'nats://localhost', 'nats://[::1]:2']"));
        assert!(requires_tls("['nats://127.0.0.1:1', 'nats://nats.example.com']"));
        assert!(!requires_tls("['nats://nats.example.com']\ntls = false"));
    }
}
