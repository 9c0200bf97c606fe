//! Returns a million empty meta entries, which cost the host more than their text.

use sluice_guest::{Decision, Message, Result};

fn shred(mut message: Message) -> Result<Decision> {
    message.meta = vec![Default::default(); 1_000_000];
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(shred);
