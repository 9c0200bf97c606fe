//! What links and commands say to the hub, and what it says back.

pub mod socket;
pub mod status;

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use self::status::Status;
use crate::clock::Millis;
use crate::event::Event;
use crate::message::EventId;
use crate::relay::{self, Behavior};

pub type SessionId = u64;
/// Counts a link's requests and prompts, to match each with its answer.
pub type Serial = u64;
pub type JsonObject = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct SessionInfo {
    pub id: SessionId,
    pub name: String,
    pub project: String,
    pub pid: u32,
    pub topics: Vec<String>,
    /// It wants no events but those of its topics.
    pub topics_only: bool,
    /// The handshake is over, so events would be heard.
    pub listening: bool,
}

impl SessionInfo {
    pub fn of_this_process() -> anyhow::Result<Self> {
        // Small enough for JSON and for the store.
        Ok(Self { id: getrandom::u64()? >> 11, pid: std::process::id(), ..Self::default() })
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum ToHub {
    /// Makes this connection a session. Sent again whenever the session changes.
    Attach(SessionInfo),
    Written(Vec<EventId>),
    /// Sent again to each new hub, until it is answered.
    Prompt(Serial, relay::Request),
    Ask(Serial, Question),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Question {
    Tool {
        name: String,
        arguments: JsonObject,
        /// The files that a reply names.
        files: Vec<Upload>,
    },
    /// If `settled`, not before every guest has loaded or failed.
    Status { settled: bool },
    /// With no ids, everything that is held.
    Retry(Vec<EventId>),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Upload {
    pub name: String,
    pub base64: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum ToLink {
    Push(Push),
    Notice(Event),
    Verdict(Serial, Behavior),
    /// The tools that chats and guests add.
    Tools(Vec<ToolInfo>),
    Answer(Serial, Result<Answer, String>),
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Push {
    pub id: EventId,
    /// Tells a repeat, which a link skips, from an event that the operator has sent again.
    pub queued: Millis,
    pub event: Event,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Answer {
    Tool(ToolOutput),
    Status(Box<Status>),
    Retried(Vec<(EventId, String)>),
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct ToolOutput {
    pub text: String,
    pub is_error: bool,
    /// Events for the link to report as written along with this.
    pub taken: Vec<EventId>,
    /// Events that the agent is told to leave. Should one come back to it, it must be written anew.
    pub refused: Vec<EventId>,
}

impl ToolOutput {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(text) }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ToolInfo {
    pub name: String,
    pub description: String,
    pub schema: JsonObject,
}

/// One end of a connection. The queues have no limit of their own: the router's window is one.
pub struct End<Out, In> {
    pub tx: UnboundedSender<Out>,
    pub rx: UnboundedReceiver<In>,
}

pub type LinkEnd = End<ToHub, ToLink>;
pub type HubEnd = End<ToLink, ToHub>;

/// A connection inside one process.
pub fn pair<A, B>() -> (End<A, B>, End<B, A>) {
    let ((a_tx, a_rx), (b_tx, b_rx)) = (unbounded_channel(), unbounded_channel());
    (End { tx: a_tx, rx: b_rx }, End { tx: b_tx, rx: a_rx })
}
