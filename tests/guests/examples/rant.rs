//! Fails with a mebibyte of reasons.

use sluice_guest::{Decision, Message, Result};

fn rant(_: Message) -> Result<Decision> {
    Err("and another thing ".repeat(60_000).into())
}

sluice_guest::filter!(rant);
