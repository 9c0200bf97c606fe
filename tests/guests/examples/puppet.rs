//! A chat adapter with no mind of its own: it hears what a mock says, and tells the mock each call.

use serde_json::{Value, json};
use sluice_guest::adapter::Stop;
use sluice_guest::chat::{self, Attachment, ChatMessage, Messenger, Outgoing, Quote};
use sluice_guest::http::{Request, Response};
use sluice_guest::{Result, config, source, store};

fn call(name: &str, body: Value) -> Result<Response> {
    let response = Request::post(format!("{}/{name}", text(&config::<Value>()?["api"]))).json(&body).send()?;
    if response.is_success() { Ok(response) } else { Err(response.text().into()) }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn message(update: &Value) -> ChatMessage {
    let (chat, quote) = (text(&update["chat"]), &update["quote"]);
    let attachment =
        |file: &Value| Attachment { id: text(file), name: text(file), media_type: "text/plain".into(), size: None };
    ChatMessage {
        sender_name: text(&update["name"]),
        group: update["group"].as_str().map(Into::into),
        mentioned: update["mentioned"] == true,
        quoted: quote.is_object().then(|| Quote {
            chat: quote["chat"].as_str().unwrap_or(&chat).into(),
            message_id: text(&quote["id"]),
            sender: quote["sender"].as_str().map(Into::into),
            text: text(&quote["text"]),
        }),
        attachments: update["files"].as_array().into_iter().flatten().map(attachment).collect(),
        ..ChatMessage::new(&text(&update["sender"]), &chat, &text(&update["id"]), text(&update["text"]))
    }
}

fn listen() -> Result<Stop> {
    source::report("connected");
    loop {
        let after: usize = store::load("after")?.unwrap_or(0);
        let Some(update) = call("next", after.into())?.json::<Option<Value>>()? else { continue };
        store::save("after", &(after + 1))?;
        if let Some(data) = update["press"].as_str() {
            call("toast", chat::press(&text(&update["sender"]), data)?.into())?;
            chat::receive(&[])?;
        } else {
            chat::receive(&[message(&update)])?;
        }
    }
}

struct Puppet;

impl Messenger for Puppet {
    fn post(Outgoing { chat, text, reply_to, buttons, files }: Outgoing, sent: &mut Vec<String>) -> Result<()> {
        let buttons: Vec<_> = buttons.into_iter().map(|button| button.data).collect();
        sent.push(
            call("post", json!({ "chat": chat, "text": text, "reply_to": reply_to, "buttons": buttons }))?.text(),
        );
        for file in files {
            let body = json!({ "chat": chat, "name": file.name, "text": String::from_utf8_lossy(&file.bytes) });
            sent.push(call("file", body)?.text());
        }
        Ok(())
    }

    fn edit(chat: &str, id: &str, text: &str) -> Result<()> {
        call("edit", json!({ "chat": chat, "id": id, "text": text })).map(drop)
    }

    fn react(chat: &str, id: &str, emoji: &str) -> Result<()> {
        call("react", json!({ "chat": chat, "id": id, "emoji": emoji })).map(drop)
    }

    fn typing(chat: &str) -> Result<u32> {
        call("typing", chat.into()).map(|_| 1)
    }

    fn download(id: &str) -> Result<Vec<u8>> {
        Ok(call("download", id.into())?.body)
    }
}

fn fetch(chat: &str, _: u32) -> Result<Vec<ChatMessage>> {
    Ok(call("history", chat.into())?.json::<Vec<Value>>()?.iter().map(message).collect())
}

sluice_guest::listener!(listen);
sluice_guest::messenger!(Puppet);
sluice_guest::history!(fetch);
