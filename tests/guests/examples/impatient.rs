//! Fetches the address in a message, and waits a tenth of a second at most.

use std::time::Duration;

use sluice_guest::http::Request;
use sluice_guest::{Decision, Message, Result};

fn impatient(message: Message) -> Result<Decision> {
    Request::get(message.content).timeout(Duration::from_millis(100)).send()?;
    Ok(Decision::Pass)
}

sluice_guest::filter!(impatient);
