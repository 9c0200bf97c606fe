//! Allocates as many mebibytes as the message says.

use sluice_guest::{Decision, Message, Result};

fn hoard(message: Message) -> Result<Decision> {
    let mebibytes: usize = message.content.parse()?;
    std::hint::black_box(Vec::<u8>::with_capacity(mebibytes << 20));
    Ok(Decision::Pass)
}

sluice_guest::filter!(hoard);
