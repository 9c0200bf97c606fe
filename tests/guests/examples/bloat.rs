//! Returns far more than any message may hold.

use sluice_guest::{Decision, Message, Result};

fn bloat(mut message: Message) -> Result<Decision> {
    message.content = "x".repeat(100 << 20);
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(bloat);
