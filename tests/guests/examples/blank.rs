//! Returns a message with no text.

use sluice_guest::{Decision, Message, Result};

fn blank(mut message: Message) -> Result<Decision> {
    message.content.clear();
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(blank);
