//! Asks for whatever its `asks` setting says, and by default for a store, a host and a secret.

use std::collections::HashMap;

use sluice_guest::{Decision, Message, Result};

const USUAL: &str = r#"
about = "Looks things up."
next = "Now send it a word."

[guest]
store = true
hosts = ["https://api.example.com"]
secrets.LOOKUP_KEY = { host = "api.example.com", header = "X-Api-Key" }
"#;

fn describe(_name: &str) -> Result<String> {
    let mut settings: HashMap<String, String> = sluice_guest::config()?;
    Ok(settings.remove("asks").unwrap_or_else(|| USUAL.into()))
}

fn pass(_: Message) -> Result<Decision> {
    Ok(Decision::Pass)
}

sluice_guest::filter!(pass);
sluice_guest::manifest!(describe);
