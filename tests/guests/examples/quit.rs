//! Tries to end the process.

use sluice_guest::{Decision, Message, Result};

fn quit(_: Message) -> Result<Decision> {
    std::process::exit(1)
}

sluice_guest::filter!(quit);
