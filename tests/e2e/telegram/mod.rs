//! The `telegram` adapter, against a strict mock of the Bot API and against an emulator.

mod emulator;
mod files;
pub mod limits;
pub mod mock;
mod payloads;
mod polling;
mod sending;
mod stories;
mod terminal;

use serde_json::{Value, json};

use self::mock::{Bot, Telegram};
use crate::support::*;

/// A user who chats and approves. Their direct chat has the same id.
pub const ADA: i64 = 42;
const GROUP: i64 = -1_001_234_567_890;

/// A bot, with a session that listens to it.
struct Scene {
    agent: Agent,
    home: Home,
    bot: Bot,
    _telegram: Telegram,
}

impl Scene {
    fn new() -> Self {
        Self::with("")
    }

    /// With more keys in the guest's `config`, each after a comma.
    fn with(config: &str) -> Self {
        let telegram = Telegram::start();
        let bot = telegram.bot("sluice_bot");
        let home = home_with(&telegram.url(), &bot.token, config);
        let agent = home.agent();
        home.state_when("connected as @sluice_bot");
        Self { agent, home, bot, _telegram: telegram }
    }

    /// Has Telegram deliver a message, and returns the event that it makes.
    #[track_caller]
    fn hear(&mut self, message: Value) -> Event {
        self.bot.deliver(message);
        let event = self.agent.event();
        self.agent.ack(event.id()).unwrap();
        event
    }

    /// Calls a tool in the conversation of `event`.
    #[track_caller]
    fn call(&mut self, tool: &str, event: &Event, arguments: Value) -> Result<String, String> {
        self.agent.call(tool, merged(json!({ "chat_id": event.meta["chat_id"] }), arguments))
    }
}

pub fn home_with(api: &str, token: &str, config: &str) -> Home {
    let home = Home::with(&format!(
        r#"
        [guests.telegram]
        config = {{ api = "{api}"{config} }}
        hosts = [{{ url = "{api}", private = true }}]
        secrets.BOT = [{{ host = "127.0.0.1", path = "/bot{{}}/" }}, {{ host = "127.0.0.1", path = "/file/bot{{}}/" }}]

        [sources.telegram]
        adapter = "telegram"
        allow = ["{ADA}"]
        approvers = ["{ADA}"]
        groups = {{ "{GROUP}" = {{ mention = true }} }}
        "#
    ));
    home.add_secret("BOT", token);
    home
}

fn user(id: i64) -> Value {
    json!({ "id": id, "is_bot": false, "first_name": "Ada", "username": "ada" })
}

/// From Ada, in her direct chat.
pub fn direct(text: &str) -> Value {
    json!({ "from": user(ADA), "chat": { "id": ADA, "type": "private" }, "text": text })
}

/// From Ada, to the bot, in a topic of the group.
fn in_topic(topic: i64, text: &str) -> Value {
    json!({
        "from": user(ADA),
        "chat": { "id": GROUP, "type": "supergroup", "is_forum": true },
        "message_thread_id": topic,
        "is_topic_message": true,
        "text": format!("@sluice_bot {text}"),
        "entities": [{ "type": "mention", "offset": 0, "length": 11 }],
    })
}
