//! `[sources.NAME]`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::one_or_many::{OneOrMany, TextOr};
use super::{Direct, Group, Person, Scheme, Secrets};
use crate::console;
use crate::gate::EVERYONE;

/// One way in and out.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceConfig {
    /// The longest matching path wins, by whole segments. Without one, the adapter listens by itself.
    pub path: Option<String>,
    /// Required with a path.
    pub auth: Option<Auth>,
    /// For `auth = "token"`: each sender, with the name of its secret.
    #[serde(default)]
    pub tokens: BTreeMap<String, String>,
    /// For signed requests: the name of the secret, or two names during a rotation.
    #[serde(default)]
    pub secret: OneOrMany<String>,
    /// For `auth = "hmac"`.
    pub hmac: Option<Scheme>,
    /// The guest that speaks this source's platform.
    pub adapter: Option<String>,
    /// Senders whose messages reach the agent; "*" admits all.
    #[serde(default)]
    pub allow: Vec<String>,
    /// Senders who see and answer permission prompts.
    #[serde(default)]
    pub approvers: Vec<String>,
    /// Guests that run on this source's messages and replies, in order.
    #[serde(default)]
    pub filters: Vec<String>,
    /// The guest that sends this source's replies. By default its adapter, if that can.
    pub replier: Option<String>,
    /// For messages that bring no topic.
    pub topic: Option<String>,
    /// If false, the source is one-way.
    #[serde(default = "yes")]
    pub replies: bool,
    /// Sends this source's replies to a person's direct chat instead.
    replies_to: Option<TextOr<Person>>,
    /// For a chat bot: the groups and channels in which it listens, by id.
    #[serde(default)]
    pub groups: BTreeMap<String, Group>,
    /// For a chat bot.
    #[serde(default)]
    pub direct: Direct,
}

fn yes() -> bool {
    true
}

/// How a request shows who sent it.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[schemars(transform = with_alias)]
pub enum Auth {
    /// `Authorization: Bearer`, or Basic with the token as password.
    Token,
    /// Believes `X-Sender`. For local use only.
    Header,
    /// Anyone on this machine.
    None,
    /// A browser that `sluice console` has signed in. Takes no `path`.
    Console,
    /// Signed as the source's `hmac` table says.
    Hmac,
    Github,
    Gitlab,
    #[serde(alias = "svix")]
    StandardWebhooks,
    Stripe,
    Slack,
    Sentry,
    Pagerduty,
    Linear,
    Grafana,
}

/// Schemars leaves serde's aliases out.
fn with_alias(auth: &mut schemars::Schema) {
    if let Some(serde_json::Value::Array(names)) = auth.get_mut("oneOf") {
        names.push(serde_json::json!({ "const": "svix" }));
    }
}

impl SourceConfig {
    pub fn guests(&self) -> impl Iterator<Item = &String> {
        self.filters.iter().chain(&self.adapter).chain(&self.replier)
    }

    pub fn secret_names(&self) -> impl Iterator<Item = &String> {
        self.tokens.values().chain(&self.secret.0)
    }

    pub fn replies_to(&self) -> Option<&Person> {
        self.replies_to.as_ref().map(|TextOr(person)| person)
    }

    /// The path without a trailing slash, so that the root is empty.
    pub fn prefix(&self) -> Option<&str> {
        self.path.as_deref().map(|path| path.trim_end_matches('/'))
    }

    /// Whether a request is believed only because it comes from this machine.
    pub fn is_local(&self) -> bool {
        matches!(self.auth, Some(Auth::Header | Auth::None))
    }

    /// Whether the credential is the sender's own, so that no adapter can name another.
    pub fn knows_senders(&self) -> bool {
        matches!(self.auth, Some(Auth::Token | Auth::Header))
    }

    /// Whether a sender can read replies and prompts over HTTP.
    pub fn has_stream(&self) -> bool {
        self.knows_senders() || self.is_local()
    }

    pub fn is_console(&self) -> bool {
        self.auth == Some(Auth::Console)
    }

    pub fn is_signed(&self) -> bool {
        self.auth.is_some() && !self.has_stream() && !self.is_console()
    }

    pub fn can_have_approvers(&self) -> bool {
        self.knows_senders() || self.path.is_none()
    }

    pub fn schemes(&self) -> Vec<Scheme> {
        let presets = self.auth.filter(|_| self.is_signed()).map(Scheme::presets);
        presets.into_iter().flatten().chain(self.hmac.clone()).collect()
    }

    pub(super) fn check(&self) -> Result<()> {
        match &self.path {
            _ if self.is_console() => ensure!(
                self.path.is_none() && self.adapter.is_none(),
                "auth = \"console\" takes no `path` or `adapter`: remove it"
            ),
            Some(path) => {
                ensure!(!console::claims(path), "that `path` is the web console's: choose another");
                ensure!(
                    path.starts_with('/') && path.chars().all(|c| c.is_ascii_alphanumeric() || "-_/.~".contains(c)),
                    "`path` must start with / and have only letters, digits and - _ . ~ /"
                );
                ensure!(
                    self.auth.is_some(),
                    "missing field `auth`: say how senders are checked, such as auth = \"token\""
                );
            }
            None => ensure!(
                self.adapter.is_some() && self.auth.is_none(),
                "missing field `path`: give one, such as path = \"/\""
            ),
        }
        ensure!(
            self.path.is_none() || self.groups.is_empty() && self.direct == Direct::default(),
            "`groups` and `direct` are for chat bots, which have no `path`"
        );
        ensure!(
            self.replies_to.is_none() || self.replies && self.replier.is_none(),
            "`replies_to` cannot go with `replier` or `replies = false`: remove one"
        );
        self.check_credentials()?;
        self.check_senders()
    }

    fn check_credentials(&self) -> Result<()> {
        let keys = [
            (self.auth == Some(Auth::Token), !self.tokens.is_empty(), "tokens = { dev = \"DEV_TOKEN\" }"),
            (self.is_signed(), !self.secret.0.is_empty(), "secret = \"WEBHOOK_SECRET\""),
            (self.auth == Some(Auth::Hmac), self.hmac.is_some(), "hmac = { header = \"X-Signature\" }"),
        ];
        for (needed, given, example) in keys {
            ensure!(given || !needed, "this `auth` needs a line such as {example}");
            let key = example.split(' ').next().unwrap_or_default();
            ensure!(
                needed || !given,
                "`{key}` would not be checked under this `auth`: change one, or remove the other"
            );
        }
        self.secret_names().try_for_each(|name| Secrets::check_name(name))?;
        self.hmac.as_ref().map_or(Ok(()), Scheme::check).context("hmac")
    }

    fn check_senders(&self) -> Result<()> {
        let names_senders = self.knows_senders() || self.adapter.is_some();
        ensure!(
            self.auth != Some(Auth::None) || names_senders || self.allow.iter().all(|sender| sender == EVERYONE),
            "auth = \"none\" cannot tell senders apart: remove `allow`, or use auth = \"token\""
        );
        for approver in &self.approvers {
            ensure!(self.can_have_approvers(), "this source cannot tell who approves: use auth = \"token\"");
            ensure!(approver != EVERYONE, "\"*\" cannot approve: name each approver");
            ensure!(
                self.auth != Some(Auth::Token) || self.tokens.contains_key(approver),
                "approver `{approver}` has no token: add them to `tokens`"
            );
        }
        Ok(())
    }
}
