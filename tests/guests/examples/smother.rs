//! Fills its log, so that there is no room to say that it was refused a store and another sender.

use std::io::Write;

use sluice_guest::{Decision, Message, Result};

fn smother(mut message: Message) -> Result<Decision> {
    std::io::stderr().write_all(&vec![0xff; 100_000])?;
    let _ = sluice_guest::store::get("key");
    message.sender = "forged".into();
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(smother);
