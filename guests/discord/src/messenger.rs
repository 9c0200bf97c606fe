//! Everything that the bot says and does.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sluice_guest::Result;
use sluice_guest::chat::{Button, File, Messenger, Outgoing};
use sluice_guest::http::Request;
use sluice_guest::markdown::{Flavor, render};
use sluice_guest::multipart::Form;

use crate::channel::Channel;
use crate::message::Message;
use crate::rest::{Refused, Rest, id};

const SUPPRESS_EMBEDS: u32 = 1 << 2;
/// Kinds of component, and a button's plain style.
const ROW: u8 = 1;
const BUTTON: u8 = 2;
const GREY: u8 = 2;
const BUTTONS_IN_A_ROW: usize = 5;
const TYPING_SECONDS: u32 = 10;

pub struct Discord;

impl Messenger for Discord {
    fn post(outgoing: Outgoing, sent: &mut Vec<String>) -> Result<()> {
        let parts = render(&outgoing.text, Flavor::Discord);
        let mut messages: Vec<_> = parts.iter().map(|part| (harmless(&part.markup), None)).collect();
        if let Some((last, _)) = messages.last_mut() {
            last["components"] = outgoing.buttons.chunks(BUTTONS_IN_A_ROW).map(row).collect();
        }
        messages.extend(outgoing.files.iter().map(|file| (harmless(""), Some(file))));
        let (first, _) = messages.first_mut().ok_or("there is nothing to send")?;
        if let Some(quoted) = &outgoing.reply_to {
            first["message_reference"] = json!({ "message_id": id(quoted)?.to_string(), "fail_if_not_exists": false });
        }
        let (rest, channel) = (Rest::new()?, id(&outgoing.chat)?);
        for (message, file) in messages {
            sent.push(create(&rest, channel, message, file)?.id);
        }
        Ok(())
    }

    fn edit(chat: &str, message_id: &str, text: &str) -> Result<()> {
        let [part] = &render(text, Flavor::Discord)[..] else {
            return Err("an edit must fit one message, of 1 to 2,000 characters".into());
        };
        let mut message = harmless(&part.markup);
        message["components"] = json!([]);
        let rest = Rest::new()?;
        rest.send(rest.request("PATCH", &message_path(chat, message_id)?).json(&message)).map(drop)
    }

    fn react(chat: &str, message_id: &str, emoji: &str) -> Result<()> {
        // In text, a server's own emoji is <:name:id>, or <a:name:id> if it moves.
        let custom = emoji.strip_suffix('>').and_then(|tag| Some(tag.split_once(':')?.1));
        let emoji = utf8_percent_encode(custom.unwrap_or(emoji), NON_ALPHANUMERIC);
        let rest = Rest::new()?;
        rest.send(rest.request("PUT", &format!("{}/reactions/{emoji}/@me", message_path(chat, message_id)?))).map(drop)
    }

    fn typing(chat: &str) -> Result<u32> {
        let rest = Rest::new()?;
        rest.send(rest.request("POST", &format!("/channels/{}/typing", id(chat)?)))?;
        Ok(TYPING_SECONDS)
    }

    fn download(attachment_id: &str) -> Result<Vec<u8>> {
        let [chat, message_id, file_id] = attachment_id.split('/').collect::<Vec<_>>()[..] else {
            return Err("that is not a Discord attachment".into());
        };
        let rest = Rest::new()?;
        let message: Message = rest.get(&message_path(chat, message_id)?)?;
        let file = message.content.files().find(|file| file.id == file_id).ok_or("the attachment was removed")?;
        Ok(rest.send(Request::get(&file.url))?.body)
    }

    fn direct_chat(sender: &str) -> Result<String> {
        let rest = Rest::new()?;
        let request = rest.request("POST", "/users/@me/channels").json(&json!({ "recipient_id": sender }));
        Ok(rest.send(request)?.json::<Channel>()?.id)
    }
}

/// A message that pings nobody, and whose links Discord does not fetch.
pub fn harmless(content: &str) -> Value {
    json!({ "content": content, "allowed_mentions": { "parse": [] }, "flags": SUPPRESS_EMBEDS })
}

fn row(buttons: &[Button]) -> Value {
    let button =
        |Button { label, data }: &Button| json!({ "type": BUTTON, "style": GREY, "label": label, "custom_id": data });
    json!({ "type": ROW, "components": buttons.iter().map(button).collect::<Value>() })
}

/// Tries twice if it is unclear what became of the first. Discord posts once for each nonce.
fn create(rest: &Rest, channel: u64, mut message: Value, file: Option<&File>) -> Result<Message> {
    message["nonce"] = crate::random().to_string().into();
    message["enforce_nonce"] = true.into();
    let send = || {
        let request = rest.request("POST", &format!("/channels/{channel}/messages"));
        rest.send(match file {
            Some(File { name, bytes }) => {
                request.multipart(&Form::new().text("payload_json", &message.to_string()).file("files[0]", name, bytes))
            }
            None => request.json(&message),
        })
    };
    let first = send();
    let is_unclear = first.is_err() && Refused::status_of(&first).is_none_or(|status| status >= 500);
    if is_unclear { send().or(first) } else { first }?.json()
}

fn message_path(chat: &str, message_id: &str) -> Result<String> {
    Ok(format!("/channels/{}/messages/{}", id(chat)?, id(message_id)?))
}
