//! Slack's mrkdwn.

use super::Part;
use super::dialect::{Dialect, GAP, defuse_mentions, escape_html, part_backticks, within};

/// That of a section block. A message's `text` may be a little longer.
const LIMIT: usize = 3000;
const MARKERS: &str = "*_~`";
/// mrkdwn has no escape, but a marker only opens at the start of a word, and this is an invisible one.
const SOFT_HYPHEN: char = '\u{ad}';

pub struct Slack;

impl Dialect for Slack {
    fn emphasis(&self) -> [(&str, &str); 3] {
        [("*", "*"), ("_", "_"), ("~", "~")]
    }

    fn prose(&self, text: &str) -> String {
        let mut inert = String::new();
        for (at, c) in text.char_indices() {
            if MARKERS.contains(c) && could_open(&text[..at], c, &text[at + 1..]) {
                inert.push(SOFT_HYPHEN);
            }
            inert.push(c);
        }
        self.plain(&part_backticks(&inert))
    }

    fn link(&self, label: &str, url: &str) -> String {
        if label == url {
            format!("<{}>", escape_html(url))
        } else {
            format!("<{}|{}>", escape_html(url), self.prose(label))
        }
    }

    fn code(&self, code: &str) -> String {
        if code.contains('`') { self.code_block(code, "") } else { format!("`{}`", escape_html(code)) }
    }

    fn code_block(&self, code: &str, _language: &str) -> String {
        format!("```\n{}\n```", escape_html(&part_backticks(code)))
    }

    fn plain(&self, text: &str) -> String {
        escape_html(&defuse_mentions(text, &format!("@{GAP}")))
    }

    fn fits(&self, part: &Part) -> bool {
        within(part, LIMIT)
    }

    fn clash(&self, left: char, right: char) -> bool {
        let touches = |marker, other: char| MARKERS.contains(marker) && !other.is_whitespace();
        (touches(left, right) && !".,:;!?)".contains(right)) || (touches(right, left) && left != '(')
    }
}

fn could_open(before: &str, marker: char, after: &str) -> bool {
    !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_whitespace) && after.contains(marker)
}
