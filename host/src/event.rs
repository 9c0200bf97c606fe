//! A message as the agent sees it, within what every client accepts.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use compact_str::{CompactString, ToCompactString};
use serde::{Deserialize, Serialize};

use crate::clock::{self, Millis};
use crate::instructions::OWN_SOURCE;
use crate::message::{ChatId, EventId, Meta, chat_label};
use crate::{gate, text};

/// Bytes of content in one event or page.
pub const PAGE: usize = 32 * 1024;
/// Clients drop events with over 32 meta entries; the rest are the host's.
const GUEST_META_ENTRIES: usize = 18;
const META_KEY_BYTES: usize = 64;
const META_VALUE_BYTES: usize = 1024;
/// `source` is the client's own attribute.
const HOST_KEYS: [&str; 10] =
    ["source", "event_id", "chat_id", "via", "user", "ts", "path", "method", "confirm", "redelivered"];

/// The parameters of a channel notification.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Event {
    pub content: String,
    pub meta: Meta,
}

/// A stored message that the filters have passed.
pub struct Filtered {
    pub id: EventId,
    pub chat: ChatId,
    pub at: Millis,
    pub queued: Millis,
    pub source: String,
    pub sender: String,
    pub content: String,
    pub meta: Meta,
}

impl Filtered {
    /// The event that shows the content from byte `offset`.
    pub fn page(self, offset: usize) -> Event {
        let start = self.content.floor_char_boundary(offset);
        let page = text::cut(&self.content[start..], PAGE);
        let (end, total) = (start + page.len(), self.content.len());
        let mut content = match text::inert(page) {
            Cow::Borrowed(page) if page.len() == total => self.content,
            page => page.into_owned(),
        };
        if end < total {
            let id = self.id;
            let _ = write!(content, "\n[cut: {total} bytes in all. Call inbox with event_id {id} and offset {end}]");
        }

        let mut meta = self.meta;
        meta.extend([
            ("event_id".into(), self.id.to_compact_string()),
            ("chat_id".into(), chat_label(self.chat).into()),
            ("user".into(), meta_value(gate::sender_name(&self.source, &self.sender))),
            ("via".into(), self.source.as_str().into()),
            ("ts".into(), clock::rfc3339(self.at).into()),
        ]);
        Event { content, meta }
    }
}

impl Event {
    pub fn notice(content: &str) -> Self {
        Self { content: text::inert(content).into(), meta: [("via".into(), OWN_SOURCE.into())].into() }
    }

    pub fn cannot_receive(problem: &str) -> Self {
        Self::notice(&format!("Sluice cannot receive messages. Tell the user: {problem}"))
    }

    /// Stands for the events that are beyond a session's budget, given their counts by source.
    pub fn digest(counts: &BTreeMap<String, usize>) -> Self {
        let total: usize = counts.values().sum();
        let by_source: Vec<_> = counts.iter().map(|(source, count)| format!("{source}: {count}")).collect();
        let mut digest = Self::notice(&format!(
            "{total} events are beyond this session's budget and were not sent ({}). `inbox` takes them.",
            by_source.join(", ")
        ));
        digest.flag("digest", true);
        digest.meta.insert("waiting".into(), total.to_compact_string());
        digest
    }

    pub fn flag(&mut self, key: &str, set: bool) {
        if set {
            self.meta.insert(key.into(), "true".into());
        }
    }

    /// The form in which the client shows an event to the model.
    pub fn tagged(&self) -> String {
        let mut tag = String::from("<channel");
        for (key, value) in &self.meta {
            let value = value.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
            let _ = write!(tag, " {key}=\"{}\"", value.replace('>', "&gt;"));
        }
        format!("{tag}>{}</channel>", self.content)
    }
}

pub fn meta_value(value: &str) -> CompactString {
    text::cut(&text::inert(text::cut(value, META_VALUE_BYTES)), META_VALUE_BYTES).into()
}

/// Keeps what a guest may set, and says what it may not.
pub fn vet_meta(entries: &mut Vec<(String, String)>) -> Vec<String> {
    let mut kept = BTreeMap::new();
    let mut refused = Vec::new();
    for (key, value) in entries.drain(..) {
        let lower = key.to_ascii_lowercase();
        let fault = if key.len() > META_KEY_BYTES || !text::is_identifier(&key) {
            "a key must match [A-Za-z_][A-Za-z0-9_]*, in 64 bytes"
        } else if HOST_KEYS.contains(&lower.as_str()) || lower.starts_with("file_") {
            "only the host sets it"
        } else if kept.len() == GUEST_META_ENTRIES && !kept.contains_key(&key) {
            "there are too many entries"
        } else {
            kept.insert(key, meta_value(&value).into());
            continue;
        };
        if refused.len() < GUEST_META_ENTRIES {
            refused.push(format!("refused meta {:?}: {fault}", text::cut(&key, META_KEY_BYTES)));
        }
    }
    entries.extend(kept);
    refused
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn vetted_meta_suits_every_client(
            mut meta in prop::collection::vec(("(?i)user|file_x|source|[a-z0-9_é-]{0,3}", "(é|<channel){0,300}"), 0..40),
        ) {
            vet_meta(&mut meta);
            prop_assert!(meta.len() <= GUEST_META_ENTRIES);
            for (key, value) in meta {
                prop_assert!(key.is_ascii() && key.len() <= 3 && !key.contains('-') && !key.is_empty(), "{key}");
                prop_assert!(value.len() <= 1024 && !value.contains("<channel"));
            }
        }
    }
}
