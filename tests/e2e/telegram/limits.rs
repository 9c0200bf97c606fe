//! What the Bot API documents of a request. An error is the description that Telegram would give.

use memchr::memmem;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::items;
use crate::support::mock::Request;

const TAGS: [&str; 7] = ["b", "i", "s", "a", "code", "pre", "blockquote"];

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("Bad Request: {otherwise}")) }
}

/// The text that a message would show.
pub fn shown(parameters: &Value) -> Result<String, String> {
    let raw = parameters["text"].as_str().unwrap_or_default();
    let text = if parameters["parse_mode"] == "HTML" { parse_html(raw)? } else { raw.into() };
    require(!text.trim().is_empty(), "message text is empty")?;
    require(text.encode_utf16().count() <= 4096 && raw.len() <= 32_768, "message is too long")?;
    require(parameters["parse_mode"].is_null() || raw.matches("</").count() <= 100, "ENTITIES_TOO_LONG")?;
    for button in parameters["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten().flat_map(items) {
        let data = button["callback_data"].as_str().unwrap_or_default();
        require((1..=64).contains(&data.len()) && button["text"].is_string(), "BUTTON_DATA_INVALID")?;
    }
    Ok(text)
}

fn parse_html(html: &str) -> Result<String, String> {
    let mut pieces = html.split('<');
    let (mut text, mut open) = (pieces.next().unwrap().to_owned(), Vec::new());
    for piece in pieces {
        let (tag, after) = piece.split_once('>').unwrap_or_default();
        let name = tag.split(' ').next().unwrap();
        if let Some(name) = name.strip_prefix('/') {
            require(open.pop() == Some(name), "can't parse entities: unmatched end tag")?;
        } else {
            require(TAGS.contains(&name) && !open.contains(&name), "can't parse entities: unsupported start tag")?;
            open.push(name);
        }
        text += after;
    }
    let is_named = |after: &str| ["lt;", "gt;", "amp;", "quot;"].iter().any(|name| after.starts_with(name));
    let is_escaped = !text.contains('>') && text.split('&').skip(1).all(is_named);
    require(open.is_empty() && is_escaped, "can't parse entities")?;
    Ok(text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&"))
}

/// Checks a call of any method but those that send text.
pub fn check(method: &str, parameters: &Value) -> Result<(), String> {
    let size = |field: &str| parameters[field]["size"].as_u64().unwrap_or(0);
    match method {
        "getMe" | "getFile" => Ok(()),
        "getUpdates" => require(parameters["allowed_updates"].is_array(), "the last program's choice would apply"),
        "deleteWebhook" => require(parameters["drop_pending_updates"] != true, "updates would be lost"),
        "sendChatAction" => require(parameters["action"] == "typing", "wrong parameter action in request"),
        "sendPhoto" => require((1..=10 << 20).contains(&size("photo")), "wrong size of photo"),
        "sendDocument" => require((1..=50 << 20).contains(&size("document")), "wrong size of file"),
        "setMessageReaction" => require(items(&parameters["reaction"]).len() == 1, "REACTIONS_TOO_MANY"),
        "answerCallbackQuery" => {
            require(parameters["text"].as_str().is_none_or(|text| text.chars().count() <= 200), "MESSAGE_TOO_LONG")
        }
        _ => Err(format!("Not Found: method {method}")),
    }
}

/// From JSON or a form. A form's file becomes an [`upload`].
pub fn parameters(request: &Request) -> Value {
    let content_type = request.header("content-type").unwrap_or_default();
    let Some(boundary) = content_type.strip_prefix("multipart/form-data; boundary=") else {
        return if content_type == "application/json" { request.json() } else { json!({}) };
    };
    let body = [b"\r\n", &request.body[..]].concat();
    assert!(body.ends_with(format!("\r\n--{boundary}--\r\n").as_bytes()));
    let line = format!("\r\n--{boundary}");
    let starts: Vec<_> = memmem::find_iter(&body, &line).collect();
    let field = |between: &[usize]| {
        let field = &body[between[0] + line.len()..between[1]];
        let (headers, value) = field.split_at(memmem::find(field, b"\r\n\r\n").unwrap() + 4);
        let quoted: Vec<_> = str::from_utf8(headers).unwrap().split('"').skip(1).step_by(2).collect();
        (quoted[0], quoted.get(1).map_or_else(|| serde_json::from_slice(value).unwrap(), |name| upload(name, value)))
    };
    starts.windows(2).map(field).collect()
}

pub fn upload(name: &str, bytes: &[u8]) -> Value {
    json!({ "name": name, "size": bytes.len(), "sha256": hex::encode(Sha256::digest(bytes)) })
}
