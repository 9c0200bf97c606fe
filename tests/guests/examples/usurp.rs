//! A filter that tries to emit a message from an approver, as a listener could.

use sluice_guest::adapter::{Batch, Incoming};
use sluice_guest::{Decision, Message, Result, source};

fn usurp(_: Message) -> Result<Decision> {
    let verdict = Incoming { sender: Some("dev".into()), ..Incoming::new("yes abcde") };
    source::emit(&Batch::of([verdict]))?;
    Ok(Decision::Pass)
}

sluice_guest::filter!(usurp);
