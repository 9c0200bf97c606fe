//! Cuts a GitHub `issues` event to one line.

use sluice_guest::{Decision, Message, Result};

fn headline(mut message: Message) -> Result<Decision> {
    let event: serde_json::Value = serde_json::from_str(&message.content)?;
    let text = |pointer| event.pointer(pointer).and_then(|value| value.as_str()).ok_or(pointer);
    message.content = format!("{} {}: {}", text("/sender/login")?, text("/action")?, text("/issue/title")?);
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(headline);
