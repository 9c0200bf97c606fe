//! Conveniences on the generated records.

use crate::{Message, Reply};

impl Message {
    /// A message from `dev` on the source `local`, for unit tests.
    pub fn new(content: impl Into<String>) -> Self {
        Self {
            source: "local".into(),
            sender: "dev".into(),
            content: content.into(),
            meta: Vec::new(),
            topic: None,
            urgent: false,
        }
    }

    /// The value of one meta key.
    pub fn meta(&self, key: &str) -> Option<&str> {
        let (_, value) = self.meta.iter().find(|(name, _)| name == key)?;
        Some(value)
    }

    /// Sets one meta key, replacing its value if it has one.
    pub fn set_meta(&mut self, key: &str, value: impl Into<String>) {
        self.meta.retain(|(name, _)| name != key);
        self.meta.push((key.into(), value.into()));
    }
}

impl Reply {
    /// A reply to `dev` on the source `local`, for unit tests.
    pub fn new(text: impl Into<String>) -> Self {
        Self { source: "local".into(), recipient: "dev".into(), chat: "c1".into(), text: text.into(), meta: Vec::new() }
    }
}
