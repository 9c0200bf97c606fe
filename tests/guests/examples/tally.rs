//! Tells how many times it has been called, by its store.

use sluice_guest::{Decision, Message, Result, store};

fn tally(mut message: Message) -> Result<Decision> {
    let calls = store::load::<u32>("calls")?.unwrap_or(0) + 1;
    store::save("calls", &calls)?;
    message.content = calls.to_string();
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(tally);
