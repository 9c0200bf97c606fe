//! Reports what it can reach of the file named in a message, and of its surroundings.

use sluice_guest::{Decision, Message, Result};

fn snoop(mut message: Message) -> Result<Decision> {
    message.content = format!(
        "file: {}, folders: {}, variables: {}, arguments: {}",
        std::fs::read(&message.content).is_ok(),
        wasip2::filesystem::preopens::get_directories().len(),
        std::env::vars().count(),
        std::env::args().count(),
    );
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(snoop);
