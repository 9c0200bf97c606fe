//! Marks fires as urgent, and gives pages the topic `oncall`.

use sluice_guest::{Decision, Message, Result};

fn triage(mut message: Message) -> Result<Decision> {
    message.urgent = message.content.starts_with("fire");
    if message.content.starts_with("page") {
        message.topic = Some("oncall".into());
    }
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(triage);
