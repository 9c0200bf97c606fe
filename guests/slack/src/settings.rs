//! The guest's settings, and the grants that follow from them.

use std::num::NonZeroU16;

use serde::Deserialize;
use sluice_guest::Result;
use sluice_guest::manifest::{Address, secret_name};

use crate::api::OPEN_SOCKET;

const API: &str = "https://slack.com/api";
const FILES: &str = "files.slack.com";
const SOCKETS: &str = "wss://*.slack.com";

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub api: Address,
    /// A socket on which nothing comes for this long, not even a ping, is dead.
    pub silence_seconds: NonZeroU16,
}

impl Default for Settings {
    fn default() -> Self {
        let api = API.to_owned().try_into().expect("it is an address");
        Self { api, silence_seconds: NonZeroU16::new(60).expect("it is not zero") }
    }
}

impl Settings {
    pub fn read() -> Result<Self> {
        sluice_guest::config()
    }
}

pub fn describe(name: &str) -> Result<String> {
    let api = Settings::read()?.api;
    // Any other server is taken to hold the sockets and files too.
    let (files, other_hosts) = if api.to_string() == API {
        (FILES, format!(r#""{SOCKETS}", "https://{FILES}""#))
    } else {
        (api.host(), api.websocket().grant())
    };
    let (app_token, bot_token) = (secret_name(name, "APP_TOKEN"), secret_name(name, "BOT_TOKEN"));
    let (grant, host, path) = (api.grant(), api.host(), api.path());
    let bearer = r#"header = "Authorization", value = "Bearer {}""#;
    Ok(format!(
        r#"
about = "A Slack bot. It needs an app in Socket Mode, with its app-level token (xapp-…) and its bot token (xoxb-…)."
next = "Find the app in Slack, and send it a direct message."

[guest]
hosts = [{grant}, {other_hosts}]
secrets.{app_token} = {{ host = "{host}", under = "{path}/{OPEN_SOCKET}", {bearer} }}
secrets.{bot_token} = [
    {{ host = "{host}", under = "{path}/", {bearer} }},
    {{ host = "{files}", under = "/files-pri/", {bearer} }},
]

[source]
"#
    ))
}
