//! What differs between platforms, and the writing that does not.

use super::Part;
use super::document::{Kind, Run};

/// A zero-width space. It parts characters that would otherwise be read together.
pub const GAP: &str = "\u{200b}";

pub trait Dialect {
    /// What opens and closes bold, italic and struck text.
    fn emphasis(&self) -> [(&str, &str); 3];
    /// `text` is within one line, as for `link` and `code`.
    fn prose(&self, text: &str) -> String;
    fn link(&self, label: &str, url: &str) -> String;
    fn code(&self, code: &str) -> String;
    fn code_block(&self, code: &str, language: &str) -> String;
    /// Makes text without markup harmless.
    fn plain(&self, text: &str) -> String;
    fn fits(&self, part: &Part) -> bool;

    fn quote(&self, markup: &str) -> String {
        format!("> {}", markup.replace('\n', "\n> "))
    }

    /// Whether two runs that meet in these characters need a [`GAP`].
    fn clash(&self, _left: char, _right: char) -> bool {
        false
    }
}

pub fn write(runs: &[Run], dialect: &dyn Dialect) -> Part {
    let passages = runs.chunk_by(|a, b| a.style.quoted == b.style.quoted);
    let markup = passages.map(|runs| passage(runs, dialect)).collect();
    Part { markup, plain: dialect.plain(&runs.iter().map(Run::plain).collect::<String>()) }
}

/// Runs that are all in a quote, or all outside.
fn passage(runs: &[Run], dialect: &dyn Dialect) -> String {
    let mut markup = String::new();
    for run in runs {
        let next = match &run.style.kind {
            Kind::CodeBlock(language) => dialect.code_block(run.text, language),
            _ => run.text.split('\n').map(|text| line(&Run { text, ..*run }, dialect)).collect::<Vec<_>>().join("\n"),
        };
        if markup.chars().next_back().zip(next.chars().next()).is_some_and(|(left, right)| dialect.clash(left, right)) {
            markup += GAP;
        }
        markup += &next;
    }
    if runs[0].style.quoted { dialect.quote(&markup) } else { markup }
}

/// Spaces stay outside the markers, which only count next to a word.
fn line(Run { text, style }: &Run, dialect: &dyn Dialect) -> String {
    let words = text.trim();
    let mut markup = match &style.kind {
        _ if words.is_empty() => return (*text).into(),
        Kind::Code => return dialect.code(text),
        Kind::Link(url) => dialect.link(words, url),
        _ => dialect.prose(words),
    };
    for (on, (open, close)) in [style.bold, style.italic, style.struck].into_iter().zip(dialect.emphasis()) {
        if on {
            markup = format!("{open}{markup}{close}");
        }
    }
    let (before, after) = (text.len() - text.trim_start().len(), text.trim_end().len());
    format!("{}{markup}{}", &text[..before], &text[after..])
}

/// Whether both forms are within `limit` UTF-16 units, the strictest way that platforms count.
pub fn within(part: &Part, limit: usize) -> bool {
    [&part.markup, &part.plain].iter().all(|text| text.encode_utf16().count() <= limit)
}

pub fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Leaves no two backticks in a row, so that nothing opens or closes a fence.
pub fn part_backticks(text: &str) -> String {
    let parted = format!("`{GAP}`");
    // Twice, since matches do not overlap.
    text.replace("``", &parted).replace("``", &parted)
}

/// Replaces the `@` of each mention of a whole room.
pub fn defuse_mentions(text: &str, at: &str) -> String {
    let defuse = |text: String, name| text.replace(&format!("@{name}"), &format!("{at}{name}"));
    ["everyone", "here", "channel"].into_iter().fold(text.into(), defuse)
}

/// Percent-encodes whatever could end a link early.
pub fn encode_url(url: &str) -> String {
    let mut encoded = String::new();
    for c in url.chars() {
        if c.is_whitespace() || c.is_control() || "\"<>\\`|*".contains(c) {
            encoded.extend(c.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            encoded.push(c);
        }
    }
    defuse_mentions(&encoded, "%40")
}
