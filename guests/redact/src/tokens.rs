//! Credentials that are known by their own shape.
//!
//! The search is for prefixes alone, and each is then checked where it stands. A search for whole
//! tokens would count through overlapping candidates at once, which overflows the lazy DFA's cache.

use std::iter;
use std::ops::Range;

use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};
use sluice_guest::Result;

use crate::pattern;

/// Patterns for a prefix, and for the least that follows it. The rest of the word goes too.
type Format = (&'static str, &'static str);

/// Unmistakable, even in the middle of a word.
#[rustfmt::skip]
const ANYWHERE: &[Format] = &[
    ("sluice_", "[0-9a-f]{48}"),                     // Sluice
    ("gh[pousr]_", "[A-Za-z0-9]{36}"),               // GitHub, classic
    ("github_pat_", "[A-Za-z0-9]{22}_"),             // GitHub, fine-grained
    ("pypi-Ag", "[A-Za-z0-9]{16}"),                  // PyPI
    (r"SG\.", r"[\w-]{22}\.[\w-]{43}"),              // SendGrid
    (r"\d{6,}:AA", r"[\w-]{32}"),                    // Telegram
    ("AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),            // age
];

/// Only at the start of a word: `sk-` also ends `task-`, and `AIza` turns up in base64.
#[rustfmt::skip]
const AT_WORD_START: &[Format] = &[
    ("gl(?:pat|dt|rt|ptt|cbt|oas|agent)-", r"[\w-]{20}"),          // GitLab
    ("A[KS]IA", r"[A-Z0-9]{16}(?:\b|_)"),                          // AWS key id
    ("(?:xox[abeprs]|xapp)-", r"\d[A-Za-z0-9-]{10}"),              // Slack
    ("[sr]k_(?:live|test)_", "[A-Za-z0-9]{16}"),                   // Stripe
    ("sk-(?:ant|proj|svcacct|admin|or-v1)-", r"[\w-]{20}"),        // Anthropic, OpenAI, OpenRouter
    ("sk-", "[A-Za-z0-9]{20}"),                                    // OpenAI, older
    ("AIza", r"[\w-]{35}"),                                        // Google API key
    ("GOCSPX-", r"[\w-]{28}"),                                     // Google OAuth client secret
    ("npm_", "[A-Za-z0-9]{36}"),                                   // npm
    ("hf_", "[A-Za-z0-9]{34}"),                                    // Hugging Face
    ("[MNO][DTjz]", r"[A-Za-z0-9]{21,25}\.[\w-]{6}\.[\w-]{27}"),   // Discord
];

/// Searched for apart: it has no short prefix, and checking every `eyJ` would take quadratic time.
const JWT: &str = r"eyJ[\w-]+\.e(?:yJ|yA|wo)[\w-]+\.[\w-]*";

/// What also starts a word, though `\b` misses it: a JSON or URL escape, a terminal colour, or `_`.
const LEAD: &str = r"\\[bfnrt]|\\u[0-9A-Fa-f]{4}|%[0-9A-Fa-f]{2}|\[[0-9;]*m|_";

pub struct Tokens {
    prefix: Regex,
    token: Regex,
    lead: Regex,
    jwt: Regex,
}

impl Tokens {
    pub fn new() -> Result<Self> {
        let prefix = any_format(|(prefix, _)| (*prefix).into());
        let token = any_format(|(prefix, least)| format!("{prefix}{least}"));
        Ok(Self {
            prefix: pattern::built_in(&prefix)?,
            token: pattern::built_in(&format!(r"(?:{token})[\w-]*"))?,
            lead: pattern::built_in(&format!("^(?:{LEAD})"))?,
            jwt: pattern::built_in(JWT)?,
        })
    }

    pub fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.find_prefixed(text).chain(self.jwt.find_iter(text).map(|jwt| jwt.range()))
    }

    fn find_prefixed(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let from = |start: usize| Input::new(text).range(start..);
        let mut position = 0;
        iter::from_fn(move || {
            loop {
                let prefix = self.prefix.find(from(position))?;
                if let Some(token) = self.token.find(from(prefix.start()).anchored(Anchored::Yes)) {
                    position = token.end();
                    let lead = self.lead.find(&text[token.range()]).map_or(0, |lead| lead.len());
                    return Some(token.start() + lead..token.end());
                }
                // A prefix's final `_` may be the lead of a real token.
                position = prefix.end() - 1;
            }
        })
    }
}

/// A pattern for that part of any format, where the format may stand.
fn any_format(part: fn(&Format) -> String) -> String {
    let any = |formats: &[Format]| formats.iter().map(part).collect::<Vec<String>>().join("|");
    format!(r"{}|(?:\b|{LEAD})(?:{})", any(ANYWHERE), any(AT_WORD_START))
}
