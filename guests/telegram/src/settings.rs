//! The guest's settings, and the grants that follow from them.

use serde::Deserialize;
use sluice_guest::Result;
use sluice_guest::manifest::{Address, secret_name};

/// Telegram holds no poll for longer.
const LONGEST_POLL: u64 = 50;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub api: Address,
    /// How long Telegram may hold a poll before it answers that nothing happened.
    pub poll_seconds: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { api: "https://api.telegram.org".to_owned().try_into().expect("a valid address"), poll_seconds: 30 }
    }
}

impl Settings {
    pub fn read() -> Result<Self> {
        let settings: Self = sluice_guest::config()?;
        if !(1..=LONGEST_POLL).contains(&settings.poll_seconds) {
            return Err(format!("config: `poll_seconds` must be from 1 to {LONGEST_POLL}").into());
        }
        Ok(settings)
    }
}

pub fn manifest(name: &str) -> Result<String> {
    let api = Settings::read()?.api;
    let (grant, host, path, token) = (api.grant(), api.host(), api.path(), secret_name(name, "BOT_TOKEN"));
    Ok(format!(
        r#"
about = "Chat with the agent through a Telegram bot. For a token, send /newbot to @BotFather."
next = "Find the bot in Telegram, and send it a direct message."

[guest]
hosts = [{grant}]
secrets.{token} = [
    {{ host = "{host}", path = "{path}/bot{{}}/" }},
    {{ host = "{host}", path = "{path}/file/bot{{}}/" }},
]

[source]
"#
    ))
}
