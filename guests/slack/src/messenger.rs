//! Everything that the bot says and does.

use serde::Deserialize;
use serde_json::{Value, json};
use sluice_guest::Result;
use sluice_guest::chat::{Button, File, Messenger, Outgoing};
use sluice_guest::http::Request;
use sluice_guest::markdown::{Flavor, Part, render};

use crate::api::{Api, Refused};
use crate::chat::Chat;

pub struct Slack;

impl Messenger for Slack {
    fn post(outgoing: Outgoing, sent: &mut Vec<String>) -> Result<()> {
        let parts = render(&outgoing.text, Flavor::Slack);
        if parts.is_empty() && outgoing.files.is_empty() {
            return Err("there is nothing to send".into());
        }
        let (api, chat) = (Api::new()?, Chat::named(&outgoing.chat).answering(outgoing.reply_to.as_deref()));
        for (number, part) in (1..).zip(&parts) {
            sent.push(say(&api, chat, part, if number == parts.len() { &outgoing.buttons } else { &[] })?);
        }
        for file in outgoing.files {
            sent.push(upload(&api, chat, file)?);
        }
        Ok(())
    }

    fn edit(chat: &str, message_id: &str, text: &str) -> Result<()> {
        let [part] = &render(text, Flavor::Slack)[..] else {
            return Err("an edit must fit one message, of 1 to 3,000 characters".into());
        };
        let channel = Chat::named(chat).channel;
        let arguments =
            json!({ "channel": channel, "ts": message_id, "text": part.markup, "blocks": [], "parse": "none" });
        Api::new()?.call::<Value>("chat.update", &arguments).map(drop)
    }

    fn react(chat: &str, message_id: &str, emoji: &str) -> Result<()> {
        let known = emojis::get(emoji).map(|emoji| emoji.with_skin_tone(emojis::SkinTone::Default).unwrap_or(emoji));
        let name = known.and_then(emojis::Emoji::shortcode).unwrap_or(emoji.trim_matches(':'));
        let arguments = json!({ "channel": Chat::named(chat).channel, "timestamp": message_id, "name": name });
        let outcome = Api::new()?.call::<Value>("reactions.add", &arguments);
        match Refused::of(&outcome).map(|refused| refused.code.as_str()) {
            Some("already_reacted") => Ok(()),
            Some("invalid_name") => {
                Err(format!("Slack has no emoji {name:?}: give its name there, such as \"eyes\"").into())
            }
            _ => outcome.map(drop),
        }
    }

    fn download(attachment_id: &str) -> Result<Vec<u8>> {
        let api = Api::new()?;
        let info: Value = api.call("files.info", &json!({ "file": attachment_id }))?;
        let url = info["file"]["url_private_download"].as_str().ok_or("that file is not kept by Slack")?;
        Ok(api.send(&Request::get(url))?.body)
    }

    fn direct_chat(sender: &str) -> Result<String> {
        let opened: Value = Api::new()?.call("conversations.open", &json!({ "users": sender }))?;
        Ok(opened["channel"]["id"].as_str().ok_or("Slack named no direct chat")?.into())
    }
}

/// Slack takes any `text`, but may refuse the blocks that buttons need. Then they go once more, as plain text.
fn say(api: &Api, chat: Chat, part: &Part, buttons: &[Button]) -> Result<String> {
    #[derive(Deserialize)]
    struct Posted {
        ts: String,
    }
    let send = |section: Value| {
        let blocks = (!buttons.is_empty()).then(|| json!([{ "type": "section", "text": section }, actions(buttons)]));
        let arguments = json!({
            "channel": chat.channel,
            "thread_ts": chat.thread,
            "text": part.markup,
            "blocks": blocks,
            "unfurl_links": false,
            "unfurl_media": false,
        });
        api.call("chat.postMessage", &arguments).map(|Posted { ts }| ts)
    };
    let outcome = send(json!({ "type": "mrkdwn", "text": part.markup, "verbatim": true }));
    match Refused::of(&outcome) {
        Some(refused) if refused.code == "invalid_blocks" => send(plain_text(&part.plain)),
        _ => outcome,
    }
}

fn actions(buttons: &[Button]) -> Value {
    json!({ "type": "actions", "elements": buttons.iter().map(button).collect::<Value>() })
}

fn button(Button { label, data }: &Button) -> Value {
    json!({ "type": "button", "text": plain_text(label), "action_id": data, "value": data })
}

fn plain_text(text: &str) -> Value {
    json!({ "type": "plain_text", "text": text, "emoji": false })
}

/// Returns the file's id, since Slack makes its message later.
fn upload(api: &Api, chat: Chat, File { name, bytes }: File) -> Result<String> {
    #[derive(Deserialize)]
    struct Slot {
        upload_url: String,
        file_id: String,
    }
    let Slot { upload_url, file_id } =
        api.call("files.getUploadURLExternal", &json!({ "filename": name, "length": bytes.len() }))?;
    api.send(&Request::post(upload_url).header("content-type", "application/octet-stream").body(bytes))?;
    let arguments = json!({ "files": [{ "id": file_id }], "channel_id": chat.channel, "thread_ts": chat.thread });
    api.call::<Value>("files.completeUploadExternal", &arguments)?;
    Ok(file_id)
}
