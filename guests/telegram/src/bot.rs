//! What the bot says and does.

use std::mem;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use sluice_guest::Result;
use sluice_guest::chat::{Button, File, Messenger, Outgoing};
use sluice_guest::markdown::{Flavor, Part, render};
use sluice_guest::multipart::Form;

use crate::api::{Api, Refusal};
use crate::place::{Place, id};

const PHOTO_BYTES: usize = 10_000_000;
const PHOTO_ENDINGS: [&str; 4] = [".jpg", ".jpeg", ".png", ".webp"];
const TYPING_SECONDS: u32 = 5;

pub struct Bot;

#[derive(Deserialize)]
struct Sent {
    message_id: i64,
}

impl Messenger for Bot {
    fn post(outgoing: Outgoing, sent: &mut Vec<String>) -> Result<()> {
        let api = Api::new()?;
        let place: Place = outgoing.chat.parse()?;
        let parts = render(&outgoing.text, Flavor::TelegramHtml);
        if parts.is_empty() && outgoing.files.is_empty() {
            return Err("the text shows nothing once its Markdown is rendered".into());
        }
        // Every message goes to the place, and the first also quotes.
        let mut upcoming = place.parameters();
        if let Some(quoted) = &outgoing.reply_to {
            upcoming["reply_parameters"] = json!({ "message_id": id(quoted)?, "allow_sending_without_reply": true });
        }
        let mut next = || mem::replace(&mut upcoming, place.parameters());

        for (number, part) in (1..).zip(&parts) {
            let mut parameters = next();
            if number == parts.len() && !outgoing.buttons.is_empty() {
                parameters["reply_markup"] = keyboard(&outgoing.buttons);
            }
            sent.push(write::<Sent>(&api, "sendMessage", parameters, part)?.message_id.to_string());
        }
        for file in &outgoing.files {
            sent.push(send_file(&api, &next(), file)?.message_id.to_string());
        }
        Ok(())
    }

    fn edit(chat: &str, message_id: &str, text: &str) -> Result<()> {
        let [part] = &render(text, Flavor::TelegramHtml)[..] else {
            return Err("an edit needs some text, and must fit one message of 4,096 characters".into());
        };
        let edited = write::<IgnoredAny>(&Api::new()?, "editMessageText", about(chat, message_id)?, part);
        if Refusal::behind(&edited).is_some_and(is_unchanged) { Ok(()) } else { edited.map(drop) }
    }

    fn react(chat: &str, message_id: &str, emoji: &str) -> Result<()> {
        let mut parameters = about(chat, message_id)?;
        // Telegram's list has no variation selectors, though keyboards add one to ❤.
        parameters["reaction"] = json!([{ "type": "emoji", "emoji": emoji.replace('\u{fe0f}', "") }]);
        let reacted = Api::new()?.call::<IgnoredAny>("setMessageReaction", &parameters);
        if Refusal::behind(&reacted).is_some_and(|refusal| refusal.says("REACTION_INVALID")) {
            return Err(
                "Telegram allows only some reactions, such as 👍 👎 👀 🔥 🎉 🤔, and a group may allow fewer".into()
            );
        }
        reacted.map(drop)
    }

    fn typing(chat: &str) -> Result<u32> {
        let mut parameters = chat.parse::<Place>()?.parameters();
        parameters["action"] = "typing".into();
        Api::new()?.call::<IgnoredAny>("sendChatAction", &parameters)?;
        Ok(TYPING_SECONDS)
    }

    fn download(attachment_id: &str) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        struct Located {
            file_path: String,
        }
        let api = Api::new()?;
        api.fetch_file(&api.call::<Located>("getFile", &json!({ "file_id": attachment_id }))?.file_path)
    }
}

/// The parameters that name one message.
fn about(chat: &str, message_id: &str) -> Result<Value> {
    Ok(json!({ "chat_id": chat.parse::<Place>()?.chat, "message_id": id(message_id)? }))
}

fn keyboard(buttons: &[Button]) -> Value {
    let row: Value =
        buttons.iter().map(|button| json!({ "text": button.label, "callback_data": button.data })).collect();
    json!({ "inline_keyboard": [row] })
}

/// Sends the markup, and the plain text if that is refused.
fn write<T: DeserializeOwned>(api: &Api, method: &str, mut plain: Value, part: &Part) -> Result<T> {
    // For a preview, Telegram would visit an address that nobody has approved.
    plain["link_preview_options"] = json!({ "is_disabled": true });
    let mut marked_up = plain.clone();
    marked_up["parse_mode"] = "HTML".into();
    marked_up["text"] = part.markup.as_str().into();
    plain["text"] = part.plain.as_str().into();
    or_simpler(api.call(method, &marked_up), || api.call(method, &plain))
}

/// A picture shows in the chat, unless Telegram refuses it as one.
fn send_file(api: &Api, parameters: &Value, file: &File) -> Result<Sent> {
    let as_field = |(name, value): (&String, &Value)| (name.clone(), value.to_string());
    let fields: Vec<_> = parameters.as_object().into_iter().flatten().map(as_field).collect();
    let upload = |method, field| {
        let form = fields.iter().fold(Form::new(), |form, (name, value)| form.text(name, value));
        api.send(&api.request(method).multipart(&form.file(field, &file.name, &file.bytes)))
    };
    let as_document = || upload("sendDocument", "document");
    let is_picture = PHOTO_ENDINGS.iter().any(|ending| file.name.to_ascii_lowercase().ends_with(ending));
    if is_picture && file.bytes.len() <= PHOTO_BYTES {
        or_simpler(upload("sendPhoto", "photo"), as_document)
    } else {
        as_document()
    }
}

/// Only after a 400 is it certain that nothing went out, so that a second try cannot double a message.
fn or_simpler<T>(first: Result<T>, simpler: impl FnOnce() -> Result<T>) -> Result<T> {
    let is_refused = Refusal::behind(&first).is_some_and(|refusal| refusal.status == 400 && !is_unchanged(refusal));
    if is_refused { simpler() } else { first }
}

fn is_unchanged(refusal: &Refusal) -> bool {
    refusal.says("message is not modified")
}
