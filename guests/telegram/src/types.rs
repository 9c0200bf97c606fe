//! As much of the Bot API's types as the bot reads.

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
pub struct Update {
    pub message: Option<Message>,
    pub edited_message: Option<Message>,
    pub callback_query: Option<CallbackQuery>,
}

#[derive(Deserialize)]
pub struct CallbackQuery {
    pub id: String,
    pub from: User,
    #[serde(default)]
    pub data: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub id: i64,
    pub is_bot: bool,
    pub first_name: String,
    pub username: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chat {
    pub id: i64,
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub message_id: i64,
    pub chat: Chat,
    pub from: Option<User>,
    /// Set if `from` is only a stand-in.
    pub sender_chat: Option<IgnoredAny>,
    /// Also set on a plain chain of replies, which is no topic.
    pub message_thread_id: Option<i64>,
    pub is_topic_message: bool,
    pub forum_topic_created: Option<IgnoredAny>,
    pub migrate_to_chat_id: Option<i64>,

    pub reply_to_message: Option<Box<Message>>,
    /// The piece of a message that the sender picked to answer.
    pub quote: Option<TextQuote>,
    pub forward_origin: Option<Origin>,
    /// An inline bot wrote the text.
    pub via_bot: Option<User>,

    #[serde(alias = "caption")]
    pub text: String,
    #[serde(alias = "caption_entities")]
    pub entities: Vec<Entity>,

    /// One picture in several sizes.
    pub photo: Vec<File>,
    pub document: Option<File>,
    pub audio: Option<File>,
    pub voice: Option<File>,
    pub video: Option<File>,
    pub video_note: Option<File>,
    pub sticker: Option<File>,
    pub location: Option<Location>,
    pub venue: Option<Venue>,
    pub contact: Option<Contact>,
    pub poll: Option<Poll>,
}

/// `offset` and `length` are in UTF-16 units.
#[derive(Deserialize)]
pub struct Entity {
    #[serde(rename = "type")]
    pub kind: String,
    pub offset: usize,
    pub length: usize,
    #[serde(default)]
    pub url: String,
    pub user: Option<User>,
}

#[derive(Deserialize)]
pub struct TextQuote {
    pub text: String,
}

#[derive(Deserialize)]
pub struct Origin {
    pub sender_user: Option<User>,
    pub sender_user_name: Option<String>,
    #[serde(alias = "sender_chat")]
    pub chat: Option<Chat>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct File {
    pub file_id: String,
    pub file_name: Option<String>,
    pub mime_type: Option<String>,
    pub file_size: Option<u64>,
    pub width: u32,
    /// These three are for stickers.
    pub emoji: String,
    pub is_animated: bool,
    pub is_video: bool,
}

#[derive(Deserialize)]
pub struct Location {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Deserialize)]
pub struct Venue {
    pub title: String,
    pub address: String,
}

#[derive(Deserialize)]
pub struct Contact {
    pub first_name: String,
    pub phone_number: String,
}

#[derive(Deserialize)]
pub struct Poll {
    pub question: String,
    pub options: Vec<PollOption>,
}

#[derive(Deserialize)]
pub struct PollOption {
    pub text: String,
}

impl User {
    pub fn name(&self) -> &str {
        self.username.as_deref().unwrap_or(&self.first_name)
    }
}
