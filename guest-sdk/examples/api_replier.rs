//! A replier that posts the agent's replies to an API. The host adds the key; the guest never sees it.
//!
//! ```sh
//! cargo build --release --target wasm32-wasip2 -p sluice-guest --example api_replier
//! sluice add target/wasm32-wasip2/release/examples/api_replier.wasm \
//!     --source local --set url=https://api.example.com/messages
//! ```

use serde::Deserialize;
use serde_json::json;
use sluice_guest::http::Request;
use sluice_guest::{Reply, Result};

sluice_guest::replier!(send);
sluice_guest::setup!(sluice_guest::config::<Config>);
sluice_guest::manifest!(describe);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    url: String,
    /// The API is on this machine or a private network.
    #[serde(default)]
    private: bool,
}

fn send(reply: Reply) -> Result<String> {
    let config: Config = sluice_guest::config()?;
    let response = Request::post(config.url).json(&json!({ "to": reply.recipient, "text": reply.text })).send()?;
    if !response.is_success() {
        return Err(format!("the API answered {}: {}", response.status, response.text()).into());
    }
    Ok("sent".into())
}

fn describe(_name: &str) -> Result<String> {
    let Config { url, private } = sluice_guest::config()?;
    let (scheme, rest) = url.split_once("://").ok_or("config: url must start with https:// or http://")?;
    let host = rest.split(['/', '?']).next().unwrap_or(rest);
    Ok(format!(
        r#"
        about = "Posts the agent's replies to an API."

        [guest]
        hosts = [{{ url = "{scheme}://{host}", private = {private} }}]
        secrets.API_KEY = {{ host = "{host}", header = "X-Api-Key" }}
        "#
    ))
}
