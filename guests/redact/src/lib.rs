//! Replaces credentials with `[redacted]` in messages and replies.
//!
//! `patterns = ["regex", ...]` in the guest's config adds to the built-in formats.

mod escapes;
mod labelled;
mod pattern;
mod private_keys;
mod redactor;
#[cfg(test)]
mod tests;
mod tokens;

use std::iter;
use std::sync::LazyLock;

use serde::Deserialize;
use sluice_guest::{Decision, Message, Reply, ReplyDecision, Result};

use crate::redactor::Redactor;

sluice_guest::filter!(on_message);
sluice_guest::reply_filter!(on_reply);
sluice_guest::setup!(redactor);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    #[serde(default)]
    patterns: Vec<String>,
}

fn on_message(mut message: Message) -> Result<Decision> {
    let redactor = redactor()?;
    let meta_values = message.meta.iter_mut().map(|(_, value)| value);
    let mut changed = false;
    for text in iter::once(&mut message.content).chain(meta_values) {
        if let Some(redacted) = redactor.redact(text) {
            *text = redacted;
            changed = true;
        }
    }
    Ok(if changed { Decision::Replace(message) } else { Decision::Pass })
}

fn on_reply(reply: Reply) -> Result<ReplyDecision> {
    Ok(redactor()?.redact(&reply.text).map_or(ReplyDecision::Pass, ReplyDecision::Replace))
}

/// Compiled once, since the host reuses this guest's instance.
fn redactor() -> Result<&'static Redactor> {
    static REDACTOR: LazyLock<Result<Redactor>> = LazyLock::new(from_config);
    REDACTOR.as_ref().map_err(|error| error.to_string().into())
}

fn from_config() -> Result<Redactor> {
    let config: Config = sluice_guest::config()?;
    Redactor::new(&config.patterns)
}
