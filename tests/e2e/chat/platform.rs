//! The other end of the `puppet` guest.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};

use crate::support::mock::{Answer, Mock, Request};
use crate::support::{Agent, Event, Home, PATIENCE, guest, within};

/// `ann` chats and approves, and `bob` only chats.
pub const PEOPLE: &str = "allow = ['ann', 'bob']\napprovers = ['ann']";

#[derive(Default)]
struct Script {
    updates: Mutex<Vec<Value>>,
    changed: Condvar,
    posts: AtomicUsize,
    history: Mutex<Value>,
}

pub struct Platform {
    mock: Mock,
    script: Arc<Script>,
    read: Mutex<HashMap<String, usize>>,
}

impl Script {
    fn answer(&self, request: &Request) -> Answer {
        let body = request.json();
        match request.path() {
            "/next" => {
                let (mut updates, after) = (self.updates.lock(), body.as_u64().unwrap() as usize);
                self.changed.wait_while_for(&mut updates, |updates| updates.len() <= after, Duration::from_secs(5));
                Answer::json(200, updates.get(after).unwrap_or_default())
            }
            "/file" if body["name"] == "refused.txt" => Answer::new(400, "no such files here"),
            "/post" | "/file" => Answer::new(200, format!("p{}", self.posts.fetch_add(1, SeqCst))),
            "/download" => {
                let is_stalled = |updates: &mut Vec<Value>| {
                    body == "stalled" && updates.iter().all(|update| update["text"] != "unstall")
                };
                self.changed.wait_while_for(&mut self.updates.lock(), is_stalled, PATIENCE);
                Answer::new(200, format!("bytes of {}", body.as_str().unwrap()))
            }
            "/history" => Answer::json(200, &self.history.lock()),
            _ => Answer::new(200, ""),
        }
    }
}

impl Platform {
    pub fn start() -> Self {
        let script = Arc::new(Script::default());
        let shared = script.clone();
        Self { mock: Mock::start(move |request| shared.answer(request)), script, read: Mutex::default() }
    }

    /// A home whose source `bot` has these settings.
    pub fn with_home(settings: &str) -> (Self, Home) {
        let platform = Self::start();
        let home = Home::with(&platform.source("bot", settings));
        home.write("guests/puppet.wasm", guest("puppet"));
        (platform, home)
    }

    pub fn source(&self, name: &str, settings: &str) -> String {
        let url = self.mock.url();
        let grants = format!("store = true\ntimeout_ms = 20000\nhosts = [{{ url = '{url}', private = true }}]");
        format!(
            "[guests.{name}]\nuse = 'puppet'\nconfig.api = '{url}'\n{grants}\n[sources.{name}]\nadapter = '{name}'\n{settings}\n"
        )
    }

    /// By default in the sender's direct chat, and with an id of its own, which is returned.
    pub fn update(&self, mut update: Value) -> String {
        let mut updates = self.script.updates.lock();
        let (chat, id) = (update.get("group").unwrap_or(&update["sender"]).clone(), format!("m{}", updates.len()));
        update.as_object_mut().unwrap().entry("chat").or_insert(chat);
        let id = update.as_object_mut().unwrap().entry("id").or_insert(id.into()).as_str().unwrap().into();
        updates.push(update);
        self.script.changed.notify_all();
        id
    }

    pub fn says(&self, sender: &str, text: &str) -> String {
        self.update(json!({ "sender": sender, "text": text }))
    }

    /// Asserts that this is the next thing that the agent hears.
    #[track_caller]
    pub fn reaches(&self, agent: &mut Agent, sender: &str, text: &str) -> Event {
        self.says(sender, text);
        let event = agent.event();
        assert_eq!((event.content.as_str(), event.get("user")), (text, Some(sender)));
        event
    }

    /// Says something that the host itself answers, and returns the answer.
    #[track_caller]
    pub fn answer_to(&self, sender: &str, text: &str) -> String {
        self.says(sender, text);
        self.told(sender)
    }

    /// Presses a button, and returns what the presser is shown.
    #[track_caller]
    pub fn press(&self, sender: &str, data: &Value) -> Value {
        self.update(json!({ "sender": sender, "press": data }));
        self.next("toast")
    }

    pub fn set_history(&self, messages: Value) {
        *self.script.history.lock() = messages;
    }

    pub fn calls(&self, name: &str) -> Vec<Value> {
        let requests = self.mock.requests();
        requests.iter().filter(|request| &request.path()[1..] == name).map(Request::json).collect()
    }

    /// Waits for the first call of this name that the test has not seen yet.
    #[track_caller]
    pub fn next(&self, name: &str) -> Value {
        let mut read = self.read.lock();
        let seen = read.entry(name.into()).or_default();
        *seen += 1;
        within(PATIENCE, &format!("the bot calls {name}"), || self.calls(name).into_iter().nth(*seen - 1))
    }

    /// The text of the next post, which must be in this chat.
    #[track_caller]
    pub fn told(&self, chat: &str) -> String {
        let post = self.next("post");
        assert_eq!(post["chat"], chat, "{post}");
        post["text"].as_str().unwrap().into()
    }
}

/// Waits for the message whose entry in the log has these words, and returns its id.
#[track_caller]
pub fn logged(home: &Home, words: &str) -> String {
    let find = || home.log("message").into_iter().find(|entry| entry.to_string().contains(words));
    within(PATIENCE, &format!("the log says {words}"), find)["id"].to_string().replace('"', "")
}
