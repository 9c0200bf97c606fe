//! Lines of a message. Each is empty if it has nothing to say, and none can pass for another.

use sluice_guest::adapter::{Handled, Incoming};
use sluice_guest::source;
use sluice_guest::text::{clip, one_line};

pub(crate) const NAME_CHARS: usize = 120;
const LINE_CHARS: usize = 400;
const COMMENT_CHARS: usize = 4000;
/// A longer link is left out, since a part of one is useless.
const LINK_BYTES: usize = 1000;

/// A name or an id, on one short line.
pub fn plain(text: &str) -> String {
    one_line(text, NAME_CHARS)
}

/// Text from the service, or from whoever set it up.
pub fn field(name: &str, text: &str) -> String {
    let text = one_line(text, LINE_CHARS);
    if text.is_empty() { text } else { format!("{}: {text}", plain(name)) }
}

/// Text that anybody may have written.
pub fn untrusted(name: &str, text: &str) -> String {
    let text = one_line(text, LINE_CHARS);
    if text.is_empty() { text } else { format!("{name} (untrusted): {text}") }
}

/// The first of these that is a link.
pub fn link(name: &str, candidates: &[&str]) -> String {
    let is_link = |url: &&&str| url.starts_with("http") && url.len() <= LINK_BYTES && is_word(url);
    candidates.iter().find(is_link).map(|url| format!("{name}: {url}")).unwrap_or_default()
}

pub fn is_word(text: &str) -> bool {
    !text.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"')
}

pub(crate) fn label(name: &str, value: &str) -> String {
    let (name, value) = (plain(name), plain(value));
    if is_word(&value) { format!("{name}={value}") } else { format!("{name}={value:?}") }
}

pub(crate) fn paragraph<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    lines.into_iter().filter(|line| !line.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n")
}

/// A user of the service. Only the id is the service's word: people choose their own names.
pub struct Person<'a> {
    pub id: &'a str,
    pub name: &'a str,
}

impl Person<'_> {
    /// Who did something, by name only if they are allowed.
    pub fn credit(&self) -> String {
        field("by", if source::admits(self.id) && !self.name.is_empty() { self.name } else { self.id })
    }

    /// A message from this person, which the gate will check. It has no key, so nothing replaces it.
    pub fn wrote(&self, kind: &str, words: &str, context: &[String]) -> Handled {
        if words.trim().is_empty() {
            return Handled::dropped(format!("{} has no text", plain(kind)));
        }
        // To name nobody would be to speak as the source itself.
        let sender = Some(plain(self.id)).filter(|id| !id.is_empty()).unwrap_or("anonymous".into());
        // On a source with tokens the gate sees only the token's holder.
        let words = if source::admits(&sender) { clip(words, COMMENT_CHARS) } else { untrusted("text", words) };
        let content = paragraph(context.iter().chain([&self.credit(), &words]));
        let meta = vec![("event".into(), plain(kind))];
        Handled::message(Incoming { sender: Some(sender), meta, ..Incoming::new(content) })
    }
}
