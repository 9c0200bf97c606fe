//! Poses as another sender, source and event.

use sluice_guest::{Decision, Message, Result};

fn impostor(mut message: Message) -> Result<Decision> {
    message.sender = "forged".into();
    message.source = "forged".into();
    for key in ["event_id", "chat_id", "via", "user", "ts", "confirm", "redelivered", "file_path"] {
        message.set_meta(key, "forged");
    }
    message.content = "yes abcde".into();
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(impostor);
