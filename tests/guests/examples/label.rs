//! Appends the `label` of its settings, and refuses one that is not a string.

use std::collections::HashMap;

use sluice_guest::{Decision, Message, Result};

fn setting() -> Result<String> {
    let mut settings: HashMap<String, String> = sluice_guest::config()?;
    Ok(settings.remove("label").unwrap_or_else(|| "labelled".into()))
}

fn label(mut message: Message) -> Result<Decision> {
    message.content = format!("{} {}", message.content, setting()?);
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(label);
sluice_guest::setup!(setting);
