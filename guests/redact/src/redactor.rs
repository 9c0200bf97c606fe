//! Gathers every secret's place in a text, and replaces them.

use std::ops::Range;

use regex_automata::meta::Regex;
use sluice_guest::Result;

use crate::labelled::Labelled;
use crate::private_keys::PrivateKeys;
use crate::tokens::Tokens;
use crate::{escapes, pattern};

const MARKER: &str = "[redacted]";

pub struct Redactor {
    tokens: Tokens,
    labelled: Labelled,
    private_keys: PrivateKeys,
    custom: Vec<Regex>,
}

impl Redactor {
    pub fn new(patterns: &[String]) -> Result<Self> {
        Ok(Self {
            tokens: Tokens::new()?,
            labelled: Labelled::new()?,
            private_keys: PrivateKeys::new()?,
            custom: patterns.iter().map(|source| pattern::custom(source)).collect::<Result<_>>()?,
        })
    }

    /// The text without its secrets, or `None` if that changes nothing.
    pub fn redact(&self, text: &str) -> Option<String> {
        let secrets = self.secrets(text);
        if secrets.iter().all(|secret| &text[secret.clone()] == MARKER) {
            return None;
        }
        let mut kept: Vec<&str> = Vec::with_capacity(secrets.len() + 1);
        let mut position = 0;
        for secret in secrets {
            kept.push(&text[position..secret.start]);
            position = secret.end;
        }
        kept.push(&text[position..]);
        Some(kept.join(MARKER))
    }

    /// In order, with overlaps merged. Each search sees the original, so none spoils another's match.
    fn secrets(&self, text: &str) -> Vec<Range<usize>> {
        let custom = self.custom.iter().flat_map(|regex| regex.find_iter(text));
        let mut secrets: Vec<Range<usize>> = custom
            .map(|found| found.range())
            .chain(self.tokens.find(text))
            .chain(self.labelled.find(text))
            .chain(self.private_keys.find(text))
            .map(|secret| escapes::widen(text, secret))
            .collect();
        secrets.sort_by_key(|secret| secret.start);
        secrets.dedup_by(|next, previous| {
            let overlaps = next.start < previous.end;
            if overlaps {
                previous.end = previous.end.max(next.end);
            }
            overlaps
        });
        secrets
    }
}
