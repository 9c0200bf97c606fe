//! Sluice's own MCP tools.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;

use crate::wire::ToolInfo;

pub const REPLY: &str = "reply";
pub const ACK: &str = "ack";
pub const INBOX: &str = "inbox";
pub const EDIT_MESSAGE: &str = "edit_message";
pub const REACT: &str = "react";
pub const DOWNLOAD_ATTACHMENT: &str = "download_attachment";
pub const FETCH_MESSAGES: &str = "fetch_messages";
/// No guest may use these names, whether or not they are listed at the moment.
pub const BUILT_IN: [&str; 7] = [REPLY, ACK, INBOX, EDIT_MESSAGE, REACT, DOWNLOAD_ATTACHMENT, FETCH_MESSAGES];

/// Sends text to the sender of an event. Nothing else that you write reaches them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// The chat_id of the event.
    pub chat_id: String,
    /// Markdown.
    pub text: String,
    /// The event_id that this answers, if not the latest.
    pub reply_to: Option<String>,
    /// For a chat: paths of files to attach, in the project or the temporary folder.
    #[expect(dead_code, reason = "the link reads the files, and sends them beside the arguments")]
    pub files: Option<Vec<String>>,
}

/// Confirms that events reached you. Call it first for any event with confirm="true".
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ack {
    pub event_ids: Vec<String>,
}

/// With no arguments, takes the events that wait for this session. With event_id, reads that event.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inbox {
    pub event_id: Option<String>,
    /// The byte to start from, as the end of the last page gives it.
    pub offset: Option<usize>,
}

/// Replaces the text of a chat message that you sent. An edit does not notify anyone, so reply when you are done.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditMessage {
    pub chat_id: String,
    /// As `reply` returned it.
    pub message_id: String,
    /// Markdown.
    pub text: String,
}

/// Adds an emoji to a chat message.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct React {
    pub chat_id: String,
    pub message_id: String,
    pub emoji: String,
}

/// Saves the attachments of a chat message, and returns their paths. An event's file_path needs no call.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DownloadAttachment {
    pub chat_id: String,
    pub message_id: String,
}

/// Reads the latest messages of a chat, oldest first, where its platform keeps a history.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FetchMessages {
    pub chat_id: String,
    /// By default 20, and at most 100.
    pub limit: Option<u32>,
}

pub fn for_chat(has_chat: bool, has_history: bool) -> Vec<ToolInfo> {
    let basic = has_chat.then(|| {
        [
            describe::<EditMessage>(EDIT_MESSAGE),
            describe::<React>(REACT),
            describe::<DownloadAttachment>(DOWNLOAD_ATTACHMENT),
        ]
    });
    basic.into_iter().flatten().chain(has_history.then(|| describe::<FetchMessages>(FETCH_MESSAGES))).collect()
}

pub fn always_listed() -> Vec<ToolInfo> {
    vec![describe::<Reply>(REPLY), describe::<Ack>(ACK), describe::<Inbox>(INBOX)]
}

/// Whether calling it twice does no more than calling it once.
pub fn is_repeatable(name: &str) -> bool {
    [ACK, INBOX, DOWNLOAD_ATTACHMENT, FETCH_MESSAGES].contains(&name)
}

/// The doc comments of the arguments' type are what the model reads.
fn describe<Arguments: JsonSchema>(name: &str) -> ToolInfo {
    let settings = SchemaSettings::default().with(|settings| settings.meta_schema = None);
    let mut schema = std::mem::take(settings.into_generator().into_root_schema_for::<Arguments>().ensure_object());
    schema.remove("title");
    let description = schema.remove("description").and_then(|text| text.as_str().map(String::from));
    ToolInfo { name: name.into(), description: description.unwrap_or_default(), schema }
}
