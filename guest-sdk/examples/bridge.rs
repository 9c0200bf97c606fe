//! A whole chat bridge, for a made-up platform with two calls: `GET /updates?after=ID` and `POST /messages`.

use serde::Deserialize;
use serde_json::json;
use sluice_guest::adapter::Stop;
use sluice_guest::chat::{self, ChatMessage, Messenger, Outgoing};
use sluice_guest::http::Request;
use sluice_guest::manifest::{Address, secret_name};
use sluice_guest::{Result, config, source, store};

#[derive(Deserialize)]
struct Settings {
    api: Address,
}

#[derive(Deserialize)]
struct Update {
    id: u64,
    user: String,
    text: String,
}

fn listen() -> Result<Stop> {
    let Settings { api } = config()?;
    let position = format!("{}/after", source::name());
    loop {
        let after: u64 = store::load(&position)?.unwrap_or(0);
        let response = Request::get(format!("{api}/updates?after={after}")).send()?;
        if response.status == 401 {
            return Ok(Stop::GiveUp("the token was refused".into()));
        }
        let updates: Vec<Update> = response.json()?;
        source::report("connected");
        for Update { id, user, text } in updates {
            // The position is stored with the message, so none is lost.
            store::save(&position, &id)?;
            chat::receive(&[ChatMessage::new(&user, &user, &id.to_string(), text)])?;
        }
    }
}

struct Bot;

impl Messenger for Bot {
    fn post(outgoing: Outgoing, sent: &mut Vec<String>) -> Result<()> {
        let Settings { api } = config()?;
        let body = json!({ "to": outgoing.chat, "text": outgoing.text });
        sent.push(Request::post(format!("{api}/messages")).json(&body).send()?.json()?);
        if outgoing.files.is_empty() { Ok(()) } else { Err("this platform takes no files".into()) }
    }
}

fn describe(name: &str) -> Result<String> {
    let Settings { api } = config()?;
    let (grant, host, token) = (api.grant(), api.host(), secret_name(name, "TOKEN"));
    Ok(format!(
        r#"
        about = "Direct chats on a made-up platform."
        [guest]
        store = true
        hosts = [{grant}]
        secrets.{token} = {{ host = "{host}", header = "Authorization", value = "Bearer {{}}" }}
        [source]
        "#
    ))
}

sluice_guest::listener!(listen);
sluice_guest::messenger!(Bot);
sluice_guest::manifest!(describe);
