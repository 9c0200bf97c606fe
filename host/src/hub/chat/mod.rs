//! What every chat source has, whatever its platform: pairing, groups, commands, prompts and files.

mod arrival;
mod commands;
mod courier;
mod files;
mod hearing;
mod messenger;
mod prompt_text;
mod tools;
mod typing;
mod verdicts;

pub use self::commands::Command;
pub use self::files::{FILES_PER_MESSAGE, Files, safe_name};
pub use self::messenger::Messenger;
pub use self::typing::Typing;

/// The meta key with the platform's own id for a message.
pub const MESSAGE_ID: &str = "message_id";
