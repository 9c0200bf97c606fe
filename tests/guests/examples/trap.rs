//! Panics on a message that says "boom".

use sluice_guest::{Decision, Message, Result};

fn trap(message: Message) -> Result<Decision> {
    assert!(!message.content.contains("boom"), "the fuse was lit");
    Ok(Decision::Pass)
}

sluice_guest::filter!(trap);
