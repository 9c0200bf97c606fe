//! Tells how many messages this instance has seen, and panics on "boom".

use std::sync::atomic::{AtomicU32, Ordering};

use sluice_guest::{Decision, Message, Result};

static SEEN: AtomicU32 = AtomicU32::new(0);

fn count(mut message: Message) -> Result<Decision> {
    let seen = SEEN.fetch_add(1, Ordering::Relaxed) + 1;
    assert_ne!(message.content, "boom");
    message.content = seen.to_string();
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(count);
