//! Tells how many messages this instance has seen.

use std::sync::atomic::{AtomicU32, Ordering};

use sluice_guest::{Decision, Message, Result};

static SEEN: AtomicU32 = AtomicU32::new(0);

fn count(mut message: Message) -> Result<Decision> {
    message.content = (SEEN.fetch_add(1, Ordering::Relaxed) + 1).to_string();
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(count);
