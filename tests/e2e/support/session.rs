//! Starting agents in a home.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use super::{Agent, Home, items};

static SESSIONS: AtomicUsize = AtomicUsize::new(0);

/// A `sluice mcp` that has yet to start. Its name is unique, and so is a topic for it alone.
pub struct Session<'a> {
    home: &'a Home,
    command: Command,
    dialect: &'static str,
    name: String,
}

impl Home {
    pub fn session(&self) -> Session<'_> {
        self.session_named(&format!("session-{}", SESSIONS.fetch_add(1, Ordering::Relaxed)))
    }

    /// The agent's `name` is the one that the hub knows it by.
    pub fn session_named(&self, name: &str) -> Session<'_> {
        let command = self.command(&["mcp", "--name", name]);
        let name = self.nats_user.as_ref().map_or(name.into(), |user| format!("user:{user}/{name}"));
        Session { home: self, command, dialect: "claude", name }
    }

    /// A confirmed agent with no topics of its own.
    #[track_caller]
    pub fn agent(&self) -> Agent {
        self.session().confirmed()
    }

    /// Waits until the agent's session meets `condition` in the status, and returns its entry.
    #[track_caller]
    pub fn session_when(&self, agent: &Agent, condition: impl Fn(&Value) -> bool) -> Value {
        let entry = |status: &Value| {
            let mut sessions = items(&status["sessions"]).iter();
            sessions.find(|session| session["name"] == agent.name && condition(session)).cloned()
        };
        entry(&self.status_when("the session is as expected", |now| entry(now).is_some())).unwrap()
    }

    /// Waits until a hub is ready and can send to `agent`.
    #[track_caller]
    pub fn joined(&self, agent: &Agent) {
        self.ready_hub();
        self.session_when(agent, |_| true);
    }

    /// Asserts that the agent was sent nothing unread, by showing that a marker is next.
    #[track_caller]
    pub fn assert_quiet(&self, agent: &mut Agent) {
        let marker = self.dev().topic(&agent.name).send("marker");
        let next = agent.event();
        assert_eq!(next.get("event_id"), Some(marker.as_str()), "unexpected {next:?}");
        assert_eq!(agent.unread(), &[] as &[Value]);
    }
}

impl Session<'_> {
    pub fn dialect(mut self, dialect: &'static str) -> Self {
        self.command.args(["--dialect", dialect]);
        self.dialect = dialect;
        self
    }

    pub fn topic(mut self, glob: &str) -> Self {
        self.command.args(["--topic", glob]);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Starts the process, and says nothing to it.
    pub fn spawned(self) -> Agent {
        Agent::spawn(self.command, &self.name, self.dialect)
    }

    /// Shakes hands, whether or not a hub can run.
    #[track_caller]
    pub fn connected(self) -> Agent {
        let mut agent = self.spawned();
        agent.handshake();
        agent
    }

    /// Shakes hands, and waits until the session can receive.
    #[track_caller]
    pub fn unconfirmed(self) -> Agent {
        let home = self.home;
        let agent = self.connected();
        home.joined(&agent);
        agent
    }

    /// Also acks a greeting, which must be the first event for this session.
    #[track_caller]
    pub fn confirmed(self) -> Agent {
        let home = self.home;
        let mut agent = self.unconfirmed();
        let greeting = home.dev().topic(&agent.name).send("hello");
        assert_eq!(agent.event().id(), greeting);
        agent.ack(&greeting).unwrap();
        agent
    }
}
