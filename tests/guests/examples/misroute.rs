//! Sets a topic that would drive the operator's terminal.

use sluice_guest::{Decision, Message, Result};

fn misroute(mut message: Message) -> Result<Decision> {
    message.topic = Some("\u{1b}[2J".into());
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(misroute);
