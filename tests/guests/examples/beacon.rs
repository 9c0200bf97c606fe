//! A listener that emits the next number each time that it starts, and then stops as its config says.

use sluice_guest::adapter::{Batch, Incoming, Stop};
use sluice_guest::{Result, source, store};

fn listen() -> Result<Stop> {
    let emit = |text: &str| source::emit(&Batch::of([Incoming::new(text)]));

    // The host refuses an empty message, and so must forget this write.
    store::save("position", &1000)?;
    assert!(emit("").is_err());

    let position = store::load("position")?.unwrap_or(0) + 1;
    store::save("position", &position)?;
    emit(&position.to_string())?;

    // No message goes with this one.
    store::save("position", &2000)?;
    match sluice_guest::config::<serde_json::Value>()?["then"].as_str() {
        Some("give up") => Ok(Stop::GiveUp("the token is revoked".into())),
        Some("trap") => panic!("the lamp broke"),
        _ => Ok(Stop::Retry("the line dropped".into())),
    }
}

sluice_guest::listener!(listen);
