//! What links and commands say to the hub, and what it says back.

mod lines;
pub mod nats;
pub mod socket;
pub mod status;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use wildmatch::WildMatch;

use self::status::Status;
use crate::clock::Millis;
use crate::event::Event;
use crate::message::EventId;
use crate::relay::{self, Behavior};

const USERS_TOPIC: &str = "user:";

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
    /// It takes turns with others of its kind at the events of their topics.
    pub pool: bool,
    /// Set by the hub, for a session on another machine. Its `pid` then means nothing here.
    pub remote: Option<Remote>,
}

/// The terms on which a session on another machine is served.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Remote {
    /// Its NATS user.
    pub user: String,
    /// Globs of the only shared topics that it may receive.
    pub allowed: Option<Vec<String>>,
    /// How long it may be without a connection.
    pub grace: Millis,
}

impl Remote {
    /// What the hub calls a session of `user`. No other user can have that name, or receive it as a topic.
    pub fn session_name(user: &str, chosen: &str) -> String {
        format!("{USERS_TOPIC}{user}/{chosen}")
    }

    pub fn allows(&self, topic: &str) -> bool {
        if let Some((owner, _)) = topic.strip_prefix(USERS_TOPIC).and_then(|rest| rest.split_once('/')) {
            return owner == self.user;
        }
        self.allowed.as_ref().is_none_or(|globs| globs.iter().any(|glob| WildMatch::new(glob).matches(topic)))
    }
}

impl SessionInfo {
    pub fn of_this_process() -> anyhow::Result<Self> {
        Ok(Self { id: session_id(getrandom::u64()?), pid: std::process::id(), ..Self::default() })
    }

    pub fn user(&self) -> Option<&str> {
        self.remote.as_ref().map(|remote| remote.user.as_str())
    }
}

/// Small enough for JSON and for the store.
pub fn session_id(random: u64) -> SessionId {
    random >> 11
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum ToHub {
    /// Makes this connection a session. Sent again whenever the session changes.
    Attach(SessionInfo),
    Written(Vec<EventId>),
    /// Sent again to each new hub, until it is answered.
    Prompt(Serial, relay::Request),
    Ask(Serial, Question),
    /// From a remote link, before all else: the folder for its copies of attachments.
    KeepsFilesIn(PathBuf),
    /// From a remote link: the session has ended, and not just its connection.
    Leave,
}

impl ToHub {
    /// The store's integers are signed. A larger one would fail a transaction that other writes share.
    pub fn fits_the_store(&self) -> bool {
        let fits = |number: &u64| i64::try_from(*number).is_ok();
        match self {
            Self::Attach(SessionInfo { id: number, .. }) | Self::Prompt(number, _) => fits(number),
            Self::Written(ids) | Self::Ask(_, Question::Retry(ids)) => ids.iter().all(fits),
            Self::Ask(..) | Self::KeepsFilesIn(_) | Self::Leave => true,
        }
    }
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
    /// To a remote link: an attachment that the next event or answer names.
    File(Upload),
    /// The session has attached on another connection. If that is the older one, the link must connect anew.
    Superseded,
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
