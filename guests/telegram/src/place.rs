//! Where a conversation is. The host knows it as `CHAT`, or `CHAT:TOPIC`.

use std::fmt;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::types::Message;

pub struct Place {
    pub chat: i64,
    topic: Option<i64>,
}

impl Place {
    pub fn of(message: &Message) -> Self {
        Self { chat: message.chat.id, topic: message.message_thread_id.filter(|_| message.is_topic_message) }
    }

    /// The parameters that send something here.
    pub fn parameters(&self) -> Value {
        match self.topic {
            Some(topic) => json!({ "chat_id": self.chat, "message_thread_id": topic }),
            None => json!({ "chat_id": self.chat }),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.chat)?;
        self.topic.map_or(Ok(()), |topic| write!(f, ":{topic}"))
    }
}

impl FromStr for Place {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Ok(match name.split_once(':') {
            Some((chat, topic)) => Self { chat: id(chat)?, topic: Some(id(topic)?) },
            None => Self { chat: id(name)?, topic: None },
        })
    }
}

pub fn id(text: &str) -> Result<i64, String> {
    text.parse().map_err(|_| format!("{text:?} is not a Telegram id, which is a number"))
}
