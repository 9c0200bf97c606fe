//! `[sources.NAME.hmac]`, and the presets in the same form.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Auth;
use super::one_or_many::OneOrMany;

pub const BODY: &str = "{body}";
pub const TIMESTAMP: &str = "{timestamp}";
pub const ID: &str = "{id}";

static PRESETS: LazyLock<HashMap<Auth, Vec<Scheme>>> =
    LazyLock::new(|| toml::from_str(include_str!("presets.toml")).expect("the presets are tested"));

/// How a sender signs its requests, with HMAC-SHA256.
///
/// `timestamp` and `id` each name a header, a JSON pointer into the body such as "/event/id", or an item of the
/// signature's header such as "t=".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scheme {
    /// The header with the signature.
    pub header: String,
    /// What comes before the signature, such as "sha256=".
    pub prefix: String,
    /// What is between several signatures. One match is enough.
    pub separator: Option<char>,
    pub encoding: Encoding,
    pub key: Key,
    /// The signed bytes, ending in {body}. May also have {timestamp} and {id}.
    pub signed: String,
    /// Where the time of sending is.
    pub timestamp: Option<String>,
    /// Milliseconds in one unit of the timestamp.
    pub timestamp_unit_ms: u64,
    /// How far that time may be from now.
    pub window_seconds: u32,
    /// Where the delivery's id is. The first that is present removes repeats.
    pub id: OneOrMany<String>,
    /// Where a request that only tests the address has the text to answer with.
    pub challenge: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Hex,
    Base64,
    /// Nothing is signed: the header holds the secret itself.
    Secret,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    /// The secret's own bytes.
    Text,
    /// Base64, after an optional "whsec_".
    Whsec,
}

impl Default for Scheme {
    fn default() -> Self {
        Self {
            header: String::new(),
            prefix: String::new(),
            separator: None,
            encoding: Encoding::Hex,
            key: Key::Text,
            signed: BODY.into(),
            timestamp: None,
            timestamp_unit_ms: 1000,
            window_seconds: 300,
            id: OneOrMany::default(),
            challenge: None,
        }
    }
}

impl Scheme {
    pub fn presets(auth: Auth) -> Vec<Self> {
        let mut schemes = PRESETS.get(&auth).cloned().unwrap_or_default();
        if auth == Auth::Gitlab {
            // With a signing token, GitLab follows Standard Webhooks.
            schemes.extend(Self::presets(Auth::StandardWebhooks).into_iter().take(1));
        }
        schemes
    }

    pub(super) fn check(&self) -> Result<()> {
        http::HeaderName::try_from(&self.header).context("`header` must name the header with the signature")?;
        let before = self.signed.strip_suffix(BODY).context("`signed` must end in {body}")?;
        ensure!(
            !before.replace(TIMESTAMP, "").replace(ID, "").contains('{'),
            "`signed` may have {{timestamp}}, {{id}} and {{body}}"
        );
        for (field, key, place) in [(ID, "id", self.id.0.first()), (TIMESTAMP, "timestamp", self.timestamp.as_ref())] {
            // The body is not parsed until it is verified.
            ensure!(
                !before.contains(field) || place.is_some_and(|place| !place.starts_with('/')),
                "`signed` has {field}, so `{key}` must name a header, or an item such as \"t=\""
            );
        }
        ensure!(
            before.contains(TIMESTAMP) || self.timestamp.as_ref().is_none_or(|place| place.starts_with('/')),
            "anyone could change an unsigned timestamp: put {{timestamp}} in `signed`"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_preset_keeps_the_rules_for_a_users_scheme() {
        super::PRESETS.values().flatten().for_each(|scheme| scheme.check().unwrap());
    }
}
