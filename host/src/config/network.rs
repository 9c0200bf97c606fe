//! The hosts that a guest may reach, and where its secrets go.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::one_or_many::Shorthand;

/// Stands for the secret in a `path` or a `value`.
pub const PLACEHOLDER: &str = "{}";

/// A scheme, host and port that a guest may reach.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct HostGrant {
    /// Such as "https://api.example.com", or "wss://*.example.com" for any subdomain.
    pub url: Origin,
    /// Also allows it to be at a loopback or private address.
    #[serde(default)]
    pub private: bool,
}

impl Shorthand for HostGrant {
    fn from_text(text: &str) -> Result<Self> {
        Ok(Self { url: text.to_owned().try_into()?, private: false })
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct Origin {
    pub scheme: String,
    /// In lower case; an IPv6 address has its brackets.
    pub host: String,
    pub port: u16,
}

impl Origin {
    /// Normalised, so that two spellings of a host or an address compare equal.
    pub fn of(url: &Url) -> Result<Self> {
        ensure!(["http", "https", "ws", "wss"].contains(&url.scheme()), "the scheme must be https, http, wss or ws");
        ensure!(url.username().is_empty() && url.password().is_none(), "an address cannot hold a user or password");
        let (host, port) = url.host_str().zip(url.port_or_known_default()).context("the address has no host")?;
        Ok(Self { scheme: url.scheme().into(), host: host.into(), port })
    }

    pub fn is_encrypted(&self) -> bool {
        matches!(self.scheme.as_str(), "https" | "wss")
    }

    pub fn covers(&self, target: &Self) -> bool {
        (&self.scheme, self.port) == (&target.scheme, target.port) && host_matches(&self.host, &target.host)
    }

    /// Whether `name`, with or without a port, stands for this.
    pub fn is_named(&self, name: &str) -> bool {
        host_matches(&self.without_port(name), &self.host)
    }

    /// Whether this grant covers any host that `name` stands for.
    fn reaches(&self, name: &str) -> bool {
        self.is_named(name) || host_matches(&self.host, &self.without_port(name))
    }

    /// Another port stays in the name, so that it matches nothing.
    fn without_port(&self, name: &str) -> String {
        name.strip_suffix(&format!(":{}", self.port)).unwrap_or(name).to_ascii_lowercase()
    }
}

fn host_matches(pattern: &str, host: &str) -> bool {
    pattern == host || pattern.strip_prefix('*').is_some_and(|suffix| suffix.starts_with('.') && host.ends_with(suffix))
}

impl TryFrom<String> for Origin {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        const FORM: &str = "expected a scheme and a host, such as \"https://api.example.com\"";
        let url = Url::parse(&text).ok().context(FORM)?;
        ensure!(url.path() == "/" && url.query().is_none(), "{FORM}: a grant cannot be limited to a path");
        let origin = Self::of(&url)?;
        let domain = origin.host.strip_prefix("*.").filter(|domain| domain.contains('.')).unwrap_or(&origin.host);
        ensure!(!domain.contains('*'), "* can only stand for the subdomains of a domain, as in \"*.example.com\"");
        Ok(origin)
    }
}

impl From<Origin> for String {
    fn from(origin: Origin) -> Self {
        origin.to_string()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.host)?;
        if self.port != if self.is_encrypted() { 443 } else { 80 } {
            write!(f, ":{}", self.port)?;
        }
        Ok(())
    }
}

/// One place where the host puts a secret for a guest. Give one of `header`, `path` and `field`.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SecretGrant {
    /// One of the guest's hosts, without its scheme.
    pub host: String,
    /// The header to set.
    pub header: Option<String>,
    /// The header's value, with {} for the secret, such as "Bearer {}". By default, the secret alone.
    pub value: Option<String>,
    /// Sets the header only for paths that start with this. The longest match wins.
    pub under: Option<String>,
    /// The start of a path, with {} for the secret, such as "/bot{}/". The guest leaves the secret out.
    pub path: Option<String>,
    /// A JSON pointer, such as "/d/token". It is filled in each WebSocket frame that has it.
    pub field: Option<String>,
}

impl SecretGrant {
    pub(super) fn check(&self, hosts: &[&HostGrant]) -> Result<()> {
        let named: Vec<_> = hosts.iter().filter(|grant| grant.url.reaches(&self.host)).collect();
        ensure!(!named.is_empty(), "its host is not granted: add \"https://{}\" to `hosts`", self.host);
        if let Some(open) = named.iter().find(|grant| !grant.url.is_encrypted() && !grant.private) {
            bail!("it would cross the internet unencrypted to {}: use https or wss", open.url);
        }
        let has_one_placeholder = |text: &String| text.matches(PLACEHOLDER).count() == 1;
        match (&self.header, &self.path, &self.field) {
            (Some(header), None, None) => {
                let name = http::HeaderName::try_from(header).context("`header` is not a header's name")?;
                ensure!(name != http::header::HOST, "a secret cannot be the Host");
                ensure!(self.value.as_ref().is_none_or(has_one_placeholder), "`value` needs {{}} once, for the secret");
                return Ok(());
            }
            (None, Some(path), None) => ensure!(
                path.starts_with('/') && path.ends_with('/') && has_one_placeholder(path),
                "`path` must start and end with /, and have {{}} once, for the secret"
            ),
            (None, None, Some(field)) => ensure!(field.starts_with('/'), "`field` must be like \"/d/token\""),
            _ => bail!("say where it goes, with one of `header`, `path` and `field`"),
        }
        ensure!(self.value.is_none() && self.under.is_none(), "`value` and `under` go with `header`");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_grant_is_refused_or_means_what_it_shows(
            text in "(https?|WSS?|ftp):/{1,3}(\\*\\.|a\\.|B|é|%2a|0x7f|1|\\[::1\\]|:443|:80|[*.@:/?#\\\\ ]|.){1,5}",
        ) {
            if let Ok(grant) = Origin::try_from(text) {
                prop_assert_eq!(&Origin::try_from(grant.to_string()).unwrap(), &grant);
                for host in [format!("other{}", grant.host.trim_start_matches("*.")), format!("{}.other", grant.host)] {
                    let lookalike = Origin { host, ..grant.clone() };
                    prop_assert!(!grant.covers(&lookalike), "{} covers {}", grant, lookalike);
                }
            }
        }
    }
}
