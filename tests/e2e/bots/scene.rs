//! A bot that is installed and connected.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Platform, every_byte};
use crate::support::*;

/// A bot, with a session that listens to it.
pub struct Scene<P> {
    pub agent: Agent,
    pub home: Home,
    pub platform: P,
}

impl<P: Platform> Scene<P> {
    pub fn new() -> Self {
        Self::on(P::start(), |_| {})
    }

    /// `prepare` runs once the bot is added, before any hub does.
    pub fn on(platform: P, prepare: impl FnOnce(&Home)) -> Self {
        let home = Home::new();
        platform.install(&home, P::GUEST);
        prepare(&home);
        let scene = Self { agent: home.agent(), home, platform };
        scene.home.state_when("connected as @sluice");
        scene
    }

    /// Has someone write `message`, and returns the event that it makes.
    #[track_caller]
    pub fn hear(&mut self, message: Value) -> Event {
        self.platform.write(message);
        self.agent.event()
    }

    /// The next event, which must say `content`.
    #[track_caller]
    pub fn expect(&mut self, content: &str) -> Event {
        let event = self.agent.event();
        assert_eq!(event.content, content);
        event
    }

    /// Calls a tool in the conversation of `event`.
    #[track_caller]
    pub fn call(&mut self, tool: &str, event: &Event, arguments: Value) -> Result<String, String> {
        self.agent.call(tool, merged(json!({ "chat_id": event.meta["chat_id"] }), arguments))
    }

    /// The texts that `fetch_messages` gives.
    pub fn history(&mut self, event: &Event, limit: u32) -> Vec<String> {
        let lines = self.call("fetch_messages", event, json!({ "limit": limit })).unwrap();
        let messages = lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        messages.map(|message| message["text"].as_str().unwrap().into()).collect()
    }

    /// The first attachment of `event`.
    pub fn download(&mut self, event: &Event) -> Result<Vec<u8>, String> {
        let paths = self.call("download_attachment", event, json!({ "message_id": event.meta["message_id"] }))?;
        Ok(fs::read(paths.lines().next().unwrap()).unwrap())
    }

    /// A file in the project, of [`every_byte`].
    pub fn file(&self, name: &str) -> PathBuf {
        let path = self.home.user_path("project").join(name);
        fs::write(&path, every_byte()).unwrap();
        path
    }

    /// While `meanwhile` runs, no message can be stored.
    pub fn with_full_disk(&self, meanwhile: impl FnOnce()) {
        let database = self.home.database();
        let fill = "CREATE TRIGGER full BEFORE INSERT ON event BEGIN SELECT RAISE(FAIL, 'disk full'); END";
        database.execute_batch(fill).unwrap();
        meanwhile();
        database.execute_batch("DROP TRIGGER full").unwrap();
    }
}
