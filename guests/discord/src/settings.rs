//! The guest's one setting, and the grants that follow from it.

use serde::Deserialize;
use sluice_guest::Result;
use sluice_guest::manifest::{Address, secret_name};

const API: &str = "https://discord.com/api/v10";
/// Each session is told which subdomain to resume at.
const GATEWAY: &str = "*.discord.gg";
const FILES: &str = "https://cdn.discordapp.com";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    api: Option<Address>,
}

pub fn api() -> Result<Address> {
    let Settings { api } = sluice_guest::config()?;
    Ok(api.map_or_else(|| API.to_owned().try_into(), Ok)?)
}

pub fn describe(name: &str) -> Result<String> {
    let api = api()?;
    // Any other server is taken to be its own gateway and file host.
    let (gateway, other_hosts) = if api.to_string() == API {
        (GATEWAY, format!(r#""wss://{GATEWAY}", "{FILES}""#))
    } else {
        (api.host(), api.websocket().grant())
    };
    let (token, grant, host, path) = (secret_name(name, "TOKEN"), api.grant(), api.host(), api.path());
    Ok(format!(
        r#"
about = "A Discord bot. Its token is on the Bot page at https://discord.com/developers/applications, where Message Content Intent must be on."
next = "Invite the bot to a server of yours, then send it a direct message."

[guest]
store = true
hosts = [{grant}, {other_hosts}]
secrets.{token} = [
    {{ host = "{host}", under = "{path}/", header = "Authorization", value = "Bot {{}}" }},
    {{ host = "{gateway}", field = "/d/token" }},
]

[source]
"#
    ))
}
