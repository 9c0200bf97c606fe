//! Asks for a gibibyte of random bytes.

use sluice_guest::{Decision, Message, Result};

fn gamble(_: Message) -> Result<Decision> {
    wasip2::random::random::get_random_bytes(1 << 30);
    Ok(Decision::Pass)
}

sluice_guest::filter!(gamble);
