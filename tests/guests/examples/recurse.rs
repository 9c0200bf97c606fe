//! Overflows its stack.

use sluice_guest::{Decision, Message, Result};

fn recurse(message: Message) -> Result<Decision> {
    if !std::hint::black_box(&message).content.is_empty() {
        return std::hint::black_box(recurse(message));
    }
    Ok(Decision::Pass)
}

sluice_guest::filter!(recurse);
