//! For chat bots. A bot is a listener that calls [`receive`], and a [`Messenger`].

#[cfg(not(target_family = "wasm"))]
pub use self::host::{take_presses, take_received};
use crate::Result;
pub use crate::bindings::messenger::exports::sluice::channel::messenger::{Button, File, Outgoing, Posted};
#[cfg(target_family = "wasm")]
use crate::bindings::sluice::channel::chat as host;
pub use crate::bindings::sluice::channel::chat::{Attachment, ChatMessage, Quote};

/// Starts the content of an edited message, which must never pass for a verdict or a command.
pub const EDITED: &str = "[edited] ";
/// The same for words that the sender passed on from someone else.
pub const FORWARDED: &str = "[forwarded] ";

/// What the host asks of a bot. Export it with [`messenger!`](crate::messenger). Every text is Markdown.
pub trait Messenger {
    /// Pushes the id of each message onto `sent` as it goes out, so that an error can say how many did.
    fn post(outgoing: Outgoing, sent: &mut Vec<String>) -> Result<()>;

    /// Replaces the text of one of the bot's messages, and removes its buttons.
    fn edit(_chat: &str, _message_id: &str, _text: &str) -> Result<()> {
        Err("this platform cannot edit messages".into())
    }

    fn react(_chat: &str, _message_id: &str, _emoji: &str) -> Result<()> {
        Err("this platform has no reactions".into())
    }

    /// Shows that an answer is coming. Returns for how many seconds; 0 if the platform cannot.
    fn typing(_chat: &str) -> Result<u32> {
        Ok(0)
    }

    fn download(_attachment_id: &str) -> Result<Vec<u8>> {
        Err("this platform has no attachments".into())
    }

    /// The name of the bot's direct chat with this user.
    fn direct_chat(sender: &str) -> Result<String> {
        Ok(sender.into())
    }
}

impl ChatMessage {
    /// Text in a direct chat.
    pub fn new(sender: &str, chat: &str, message_id: &str, content: impl Into<String>) -> Self {
        Self {
            id: format!("{chat}/{message_id}"),
            sender: sender.into(),
            sender_name: String::new(),
            chat: chat.into(),
            group: None,
            mentioned: false,
            message_id: message_id.into(),
            quoted: None,
            content: content.into(),
            meta: Vec::new(),
            attachments: Vec::new(),
        }
    }
}

/// For listeners. Returns once the messages, and the guest's writes to its store, are on disk.
pub fn receive(messages: &[ChatMessage]) -> Result<()> {
    Ok(host::receive(messages)?)
}

/// For listeners: someone pressed a button with this `data`. Returns a few words to show to them.
pub fn press(sender: &str, data: &str) -> Result<String> {
    Ok(host::press(sender, data)?)
}

/// Stands in for the host in unit tests.
#[cfg(not(target_family = "wasm"))]
mod host {
    use std::cell::RefCell;

    use super::ChatMessage;

    thread_local! {
        static RECEIVED: RefCell<Vec<ChatMessage>> = RefCell::default();
        static PRESSES: RefCell<Vec<(String, String)>> = RefCell::default();
    }

    /// What this unit test has given to [`receive`](super::receive) since it last asked.
    pub fn take_received() -> Vec<ChatMessage> {
        RECEIVED.take()
    }

    /// The same for [`press`](super::press): each sender, with the data.
    pub fn take_presses() -> Vec<(String, String)> {
        PRESSES.take()
    }

    pub fn receive(messages: &[ChatMessage]) -> Result<(), String> {
        RECEIVED.with_borrow_mut(|received| received.extend_from_slice(messages));
        Ok(())
    }

    pub fn press(sender: &str, data: &str) -> Result<String, String> {
        PRESSES.with_borrow_mut(|presses| presses.push((sender.into(), data.into())));
        Ok("Pressed.".into())
    }
}
