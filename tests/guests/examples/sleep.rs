//! Sleeps for as many milliseconds as the message says.

use sluice_guest::{Decision, Message, Result};

fn sleep(message: Message) -> Result<Decision> {
    std::thread::sleep(std::time::Duration::from_millis(message.content.parse()?));
    Ok(Decision::Pass)
}

sluice_guest::filter!(sleep);
