//! Discord's Markdown.

use super::Part;
use super::dialect::{Dialect, GAP, defuse_mentions, encode_url, part_backticks, within};

const LIMIT: usize = 2000;

pub struct Discord;

impl Dialect for Discord {
    fn emphasis(&self) -> [(&str, &str); 3] {
        [("**", "**"), ("*", "*"), ("~~", "~~")]
    }

    fn prose(&self, text: &str) -> String {
        // At the start of a line these make a heading, a quote or a list.
        let mut markup = String::from(if text.starts_with(['#', '>', '-']) { "\\" } else { "" });
        let mut rest = text;
        // A backslash would become part of an address.
        while let Some((before, url, after)) = find_url(rest) {
            markup += &format!("{}<{}>", self.escape(before), encode_url(url));
            rest = after;
        }
        markup + &self.escape(rest)
    }

    fn link(&self, label: &str, url: &str) -> String {
        if label == url { format!("<{url}>") } else { format!("[{}](<{url}>)", self.escape(label)) }
    }

    fn code(&self, code: &str) -> String {
        if code.contains('`') { format!("`` {} ``", part_backticks(code)) } else { format!("`{code}`") }
    }

    fn code_block(&self, code: &str, language: &str) -> String {
        format!("```{language}\n{}\n```", part_backticks(code))
    }

    fn plain(&self, text: &str) -> String {
        defuse_mentions(text, &format!("@{GAP}")).replace("<@", &format!("<{GAP}@"))
    }

    fn fits(&self, part: &Part) -> bool {
        within(part, LIMIT)
    }

    fn clash(&self, left: char, right: char) -> bool {
        left == right && "*~`".contains(left)
    }
}

impl Discord {
    fn escape(&self, text: &str) -> String {
        let escape = |c| "\\*_~`|[]<".contains(c).then_some('\\').into_iter().chain([c]);
        self.plain(text).chars().flat_map(escape).collect()
    }
}

/// The first bare address in `text`, with what is before and after it.
fn find_url(text: &str) -> Option<(&str, &str, &str)> {
    let is_url = |start: &usize| ["http://", "https://"].iter().any(|scheme| text[*start..].starts_with(scheme));
    let (before, rest) = text.split_at(text.match_indices("http").map(|(start, _)| start).find(is_url)?);
    let word = rest.split(|c: char| c.is_whitespace() || "<>\"`".contains(c)).next()?;
    let url = word.trim_end_matches(|c| ".,:;!?']".contains(c) || (c == ')' && !word.contains('(')));
    Some((before, url, &rest[url.len()..]))
}
