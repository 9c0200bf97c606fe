//! Returns a string that is not UTF-8.

use sluice_guest::{Decision, Message, Result};

fn junk(mut message: Message) -> Result<Decision> {
    // Breaks the rule of `String` on purpose. Only the host reads these bytes.
    message.content = unsafe { String::from_utf8_unchecked(vec![0xff, 0xfe]) };
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(junk);
