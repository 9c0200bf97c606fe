//! Drops heartbeats.

use sluice_guest::{Decision, Message, Result};

fn quiet(message: Message) -> Result<Decision> {
    if message.content.contains("heartbeat") {
        return Ok(Decision::Drop("routine noise".into()));
    }
    Ok(Decision::Pass)
}

sluice_guest::filter!(quiet);
