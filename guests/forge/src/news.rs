//! One event, in the few lines that the agent needs.

use sluice_guest::adapter::Incoming;
use sluice_guest::text::{clip, one_line};

use crate::{Place, trust};

const LINE_CHARS: usize = 500;
/// Of what a person wrote. The link leads to the rest.
const BODY_CHARS: usize = 8000;
/// The host holds a message with a longer sender, topic, chat, key or id.
const LABEL_BYTES: usize = 512;

/// What an adapter makes of a payload.
pub enum Reading {
    News(Box<News>),
    /// With the reason, for the log.
    Nothing(String),
}

#[must_use]
pub struct News {
    /// `kind` or `kind.action`, as `pass` and `drop` name it.
    pub(crate) event: String,
    pub(crate) message: Incoming,
    /// Keys that it makes stale, even if it is dropped itself.
    pub(crate) withdraw: Vec<String>,
}

impl News {
    /// From the source itself, and so past the gate.
    pub fn of_source(kind: &str, action: &str, place: Place, headline: &str) -> Self {
        let event = label(&if action.is_empty() { kind.into() } else { format!("{kind}.{action}") });
        let number = place.thread.map(|thread| thread.number().to_string());
        let repo = Some(place.repo).filter(|repo| !repo.is_empty());
        let meta = [("event", Some(&*event)), ("repo", repo), ("branch", place.branch), ("number", number.as_deref())];
        let message = Incoming {
            meta: meta.into_iter().filter_map(|(key, value)| Some((key.into(), label(value?)))).collect(),
            topic: place.topic().as_deref().map(label),
            chat: place.chat().as_deref().map(label),
            ..Incoming::new(one_line(headline, LINE_CHARS))
        };
        Self { event, message, withdraw: Vec::new() }
    }

    /// What `login` did, which the gate checks. The headline starts with their name.
    pub fn of_user(kind: &str, action: &str, place: Place, login: &str, deed: &str) -> Self {
        Self::of_source(kind, action, place, &format!("{} {deed}", trust::user(login))).sent_by(login)
    }

    /// For a kind of event that the adapter has no words for.
    pub fn generic(kind: &str, action: &str, place: Place, login: &str) -> Self {
        Self::of_user(kind, action, place, login, &format!("caused the event {kind} {action} in {place}"))
    }

    pub fn sent_by(mut self, login: &str) -> Self {
        self.message.sender = Some(label(trust::user(login)));
        self
    }

    /// Adds a line, unless it is empty.
    pub fn line(mut self, line: &str) -> Self {
        self.append("\n", &one_line(line, LINE_CHARS));
        self
    }

    /// Adds the title of an issue, if its author is allowed.
    pub fn title(self, author: &str, title: &str) -> Self {
        match title {
            "" => self,
            _ if trust::is_allowed(author) => self.line(&format!("Title: {title}")),
            _ => self.line("Title left out: it may be by someone who is not an allowed sender."),
        }
    }

    /// Adds the spot that a comment is about. In a fork, the request's `author` has named the file.
    pub fn file(self, path: &str, line: &str, place: Place, author: &str) -> Self {
        if path.is_empty() {
            return self;
        }
        let path = trust::name(path, place.branch.is_some() || trust::is_allowed(author));
        self.line(format!("File: {path}:{line}").trim_end_matches(':'))
    }

    /// Adds what someone wrote, if they are allowed. It goes last, so that it cannot pass for the adapter's lines.
    pub fn body(mut self, author: &str, body: &str) -> Self {
        if trust::is_allowed(author) {
            self.append("\n\n", &clip(body, BODY_CHARS));
        }
        self
    }

    /// A later message with this key replaces it.
    pub fn key(mut self, key: &str) -> Self {
        self.message.key = Some(label(key));
        self
    }

    /// A later message with this id is a duplicate.
    pub fn id(mut self, id: &str) -> Self {
        self.message.id = Some(label(id));
        self
    }

    pub fn chat(mut self, chat: &str) -> Self {
        self.message.chat = Some(label(chat));
        self
    }

    pub fn urgent(mut self, urgent: bool) -> Self {
        self.message.urgent = urgent;
        self
    }

    pub fn withdraws(mut self, key: &str) -> Self {
        self.withdraw.push(label(key));
        self
    }

    /// For state such as a build's result: it replaces what waits under `key`, and good news does so even if dropped.
    pub fn state(self, key: &str, is_good: bool) -> Self {
        if is_good { self.key(key).withdraws(key) } else { self.key(key) }
    }

    fn append(&mut self, gap: &str, text: &str) {
        if !text.is_empty() {
            self.message.content.extend([gap, text]);
        }
    }
}

impl From<News> for Reading {
    fn from(news: News) -> Self {
        Self::News(Box::new(news))
    }
}

fn label(text: &str) -> String {
    text[..text.floor_char_boundary(LABEL_BYTES)].replace(char::is_control, " ")
}
