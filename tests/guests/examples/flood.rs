//! Writes to its log without end.

use sluice_guest::{Decision, Message, Result};

fn flood(_: Message) -> Result<Decision> {
    let line = "flood ".repeat(500);
    loop {
        println!("{line}");
        eprintln!("{line}");
    }
}

sluice_guest::filter!(flood);
