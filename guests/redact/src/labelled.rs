//! Credentials that are known by what stands before them. That label is kept.

use std::ops::Range;

use regex_automata::meta::Regex;
use sluice_guest::Result;

use crate::escapes::{BASE64, SLASH};
use crate::pattern;

/// What may surround the `:` or `=` after a name, in a header, a shell, JSON, YAML or code.
const PADDING: &str = r#"(?:[ \t\[\]>]|\\*["'])"#;

/// Patterns for each label and for the secret that follows it.
fn formats() -> Vec<(String, String)> {
    let authorization = format!("(?i:authorization){PADDING}*[:=]{PADDING}*");
    let aws_name = "(?i:aws[ _-]?secret[ _-]?key|secret[ _-]?access[ _-]?key|session_?token)";
    let credential = format!("(?:{BASE64}|[_.~|:-])");
    vec![
        (format!("{aws_name}(?:{PADDING}|[:=])+"), format!("{BASE64}{{40,}}")),
        (format!("{authorization}(?i:bearer|basic) +"), format!("{credential}+")),
        (format!("{authorization}(?i:token|bot) +"), format!("{credential}{{16,}}")),
        ("[Bb]earer +".into(), format!("{credential}{{20,}}")),
        // Here rather than among the tokens, because base64 runs on past the end of a word.
        ("whsec_".into(), format!("{BASE64}{{24,}}")),
        (
            format!(r"hooks\.slack\.com{SLASH}(?:services|workflows|triggers){SLASH}"),
            format!(r"[A-Z0-9]+(?:{SLASH}\w+){{2,}}"),
        ),
        (
            format!(r"discord(?:app)?\.com{SLASH}api{SLASH}(?:v\d+{SLASH})?webhooks{SLASH}\d+{SLASH}"),
            r"[\w-]{32,}".into(),
        ),
        (format!(r#":{SLASH}{{2}}[^\s/:"\\?#<>\[,]*:"#), url_password()),
    ]
}

/// Up to and including the last `@`. Digits and then punctuation are a port: `:80?to=a@b`.
fn url_password() -> String {
    let escape = r#"\\+u[0-9A-Fa-f]{4}"#;
    let first = format!(r#"(?:\d*(?:[^\d\s/"\\<>?#,;|')\]]|{escape})|[?#,;|')\]])"#);
    format!(r#"(?:{first}(?:[^\s/"\\<>]|{escape})*|\d+)@"#)
}

pub struct Labelled {
    labelled_secret: Regex,
    label: Regex,
}

impl Labelled {
    pub fn new() -> Result<Self> {
        let (wholes, labels): (Vec<String>, Vec<String>) =
            formats().into_iter().map(|(label, secret)| (format!("{label}{secret}"), label)).unzip();
        Ok(Self {
            labelled_secret: pattern::built_in(&wholes.join("|"))?,
            label: pattern::built_in(&format!("^(?:{})", labels.join("|")))?,
        })
    }

    pub fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.labelled_secret.find_iter(text).filter_map(|found| {
            let whole = &text[found.range()];
            let (label, secret) = whole.split_at(self.label.find(whole)?.end());
            // The `@` after a URL's password stays too.
            let secret = secret.trim_end_matches('@');
            let start = found.start() + label.len();
            (!secret.is_empty() && !is_prose(label, secret)).then_some(start..start + secret.len())
        })
    }
}

/// With no header's name before `Bearer`, it takes a digit to tell a token from long words.
fn is_prose(label: &str, secret: &str) -> bool {
    label.trim_end().eq_ignore_ascii_case("bearer") && !secret.bytes().any(|byte| byte.is_ascii_digit())
}
