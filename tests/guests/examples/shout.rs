//! Rewrites content in capitals.

use sluice_guest::{Decision, Message, Result};

fn shout(mut message: Message) -> Result<Decision> {
    println!("shouting {} bytes", message.content.len());
    message.content = message.content.to_uppercase();
    message.set_meta("volume", "loud");
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(shout);
