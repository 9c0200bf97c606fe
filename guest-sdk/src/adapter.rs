//! For guests that turn a platform's events into messages.

pub use crate::bindings::listener::exports::sluice::channel::listener::Stop;
pub use crate::bindings::sluice::channel::adapter::{Batch, Incoming};
pub use crate::bindings::webhook::exports::sluice::channel::webhook::{Handled, Request};

impl Request {
    /// A POST to `/`, for unit tests.
    pub fn new(headers: &[(&str, &str)], body: impl Into<String>) -> Self {
        let headers = headers.iter().map(|(name, value)| (name.to_lowercase(), value.to_string())).collect();
        Self { method: "POST".into(), path: "/".into(), headers, body: body.into() }
    }

    /// The value of one header, by its name in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name))?;
        Some(value)
    }
}

impl Incoming {
    /// News from the source itself. Set `sender` for anything that a person did.
    pub fn new(content: impl Into<String>) -> Self {
        let content = content.into();
        Self { sender: None, content, meta: Vec::new(), topic: None, urgent: false, chat: None, key: None, id: None }
    }
}

impl Batch {
    /// With nothing to withdraw.
    pub fn of(messages: impl IntoIterator<Item = Incoming>) -> Self {
        Self { messages: messages.into_iter().collect(), withdraw: Vec::new() }
    }
}

impl Handled {
    /// The request is one message.
    pub fn message(message: Incoming) -> Self {
        Self { batch: Batch::of([message]), reason: String::new(), response: None }
    }

    /// The request is no news.
    pub fn dropped(reason: impl Into<String>) -> Self {
        Self { batch: Batch::of([]), reason: reason.into(), response: None }
    }
}
