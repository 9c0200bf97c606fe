//! The Web API, and the host of files.

use super::*;

const TEXT_CHARS: usize = 4000;
const SECTION_CHARS: usize = 3000;
/// Slack may give fewer than were asked for.
const THREAD_PAGE: usize = 3;

pub fn refusal(error: &str) -> Answer {
    Answer::json(200, &json!({ "ok": false, "error": error }))
}

/// The form, with the fields that hold JSON read.
pub fn arguments(request: &Request) -> Value {
    let read = |(name, value): (String, String)| match name.as_str() {
        "blocks" | "files" | "length" | "limit" | "cursor" => (name, serde_json::from_str(&value).unwrap()),
        _ => (name, Value::from(value)),
    };
    form_urlencoded::parse(&request.body).into_owned().map(read).collect()
}

impl State {
    pub fn answer(&mut self, request: &Request) -> Answer {
        let token = request.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
        let (is_app, is_bot) = (token == Some(&self.app_token), token == Some(&self.bot_token));
        match request.path()[1..].split_once('/').unwrap() {
            ("files-pri", _) if is_bot => Answer::new(200, every_byte()),
            ("upload", id) if token.is_none() => {
                self.uploads[id.parse::<usize>().unwrap()].2.clone_from(&request.body);
                Answer::new(200, "OK")
            }
            ("api", _) if !is_app && !is_bot => refusal("invalid_auth"),
            ("api", method) if is_app != (method == "apps.connections.open") => refusal("not_allowed_token_type"),
            ("api", method) => match self.call(method, arguments(request), request.header("host").unwrap()) {
                Ok(answer) => Answer::json(200, &merged(answer, json!({ "ok": true }))),
                Err(error) => refusal(error),
            },
            _ => Answer::new(302, "").header("Location", "/sign-in"),
        }
    }

    fn call(&mut self, method: &str, given: Value, host: &str) -> Result<Value, &'static str> {
        let number = |value: &Value| value.as_u64().unwrap_or_default() as usize;
        let in_channel = self.messages.iter().filter(|message| message["channel"] == given["channel"]);
        Ok(match method {
            "apps.connections.open" => {
                let ticket = self.ticket.insert(noise(fastrand::u64(..), 9));
                json!({ "url": format!("ws://{host}/link/?ticket={ticket}") })
            }
            "auth.test" => json!({ "user": "sluice", "user_id": self.bot_user, "bot_id": "BBOT" }),
            "users.info" if given["user"] == ADA => json!({ "user": { "name": "ada" } }),
            "users.info" => return Err("user_not_found"),
            "conversations.open" => {
                json!({ "channel": { "id": given["users"].as_str().unwrap().replacen('U', "D", 1) } })
            }
            "conversations.history" => {
                let newest_first = in_channel.rev().filter(|message| message["thread_ts"].is_null());
                json!({ "messages": newest_first.take(number(&given["limit"])).collect::<Vec<_>>() })
            }
            "conversations.replies" => {
                let root = in_channel.clone().find(|message| message["ts"] == given["ts"]).ok_or("thread_not_found")?;
                let replies: Vec<_> = in_channel.filter(|message| message["thread_ts"] == given["ts"]).collect();
                let start = number(&given["cursor"]);
                let end = replies.len().min(start + number(&given["limit"]).min(THREAD_PAGE));
                let (page, next) =
                    ([&[root], &replies[start..end]].concat(), (end < replies.len()).then(|| end.to_string()));
                json!({ "messages": page, "response_metadata": { "next_cursor": next.unwrap_or_default() } })
            }
            "chat.postMessage" => {
                let root = &given["thread_ts"];
                if !root.is_null() && !in_channel.clone().any(|message| message["ts"] == *root) {
                    return Err("invalid_thread_ts");
                }
                self.post(checked(given)?)
            }
            "chat.postEphemeral" => checked(given)?,
            "chat.update" => {
                let message = self.find(&given["channel"], &given["ts"])?;
                *message = merged(message.take(), checked(given)?);
                json!({})
            }
            "reactions.add" => {
                let name = given["name"].as_str().unwrap();
                if !name.chars().all(|c| c.is_ascii_alphanumeric() || "+-_".contains(c)) {
                    return Err("invalid_name");
                }
                let reacted = &mut self.find(&given["channel"], &given["timestamp"])?["reacted"][name];
                std::mem::replace(reacted, true.into()).is_null().then(|| json!({})).ok_or("already_reacted")?
            }
            "files.info" if given["file"] == "FKEPT" => {
                json!({ "file": { "url_private_download": format!("http://{host}/files-pri/T-FKEPT/download/a") } })
            }
            "files.info" => return Err("file_not_found"),
            "files.getUploadURLExternal" => {
                let id = self.uploads.len().to_string();
                self.uploads.push((given["filename"].as_str().unwrap().into(), number(&given["length"]), Vec::new()));
                json!({ "upload_url": format!("http://{host}/upload/{id}"), "file_id": id })
            }
            "files.completeUploadExternal" => {
                let (name, length, bytes) =
                    &self.uploads[given["files"][0]["id"].as_str().unwrap().parse::<usize>().unwrap()];
                let upload = (bytes.len() == *length)
                    .then(|| json!({ "name": name, "bytes": bytes }))
                    .ok_or("file_not_found")?;
                let (channel, thread) = (&given["channel_id"], &given["thread_ts"]);
                self.post(json!({ "channel": channel, "thread_ts": thread, "text": "", "upload": upload }));
                json!({})
            }
            _ => return Err("unknown_method"),
        })
    }

    fn post(&mut self, message: Value) -> Value {
        self.keep(merged(message, json!({ "type": "message", "user": BOT, "bot_id": "BBOT" })))
    }

    fn find(&mut self, channel: &Value, ts: &Value) -> Result<&mut Value, &'static str> {
        let mut messages = self.messages.iter_mut();
        messages.find(|message| message["channel"] == *channel && message["ts"] == *ts).ok_or("message_not_found")
    }
}

/// Slack would take a section that is not `verbatim`, and make mentions of the names in it.
fn checked(draft: Value) -> Result<Value, &'static str> {
    let is_section = |words: &Value| {
        text(words).chars().count() <= SECTION_CHARS && (words["type"] == "plain_text" || words["verbatim"] == true)
    };
    let is_block = |block: &Value| match block["elements"].as_array() {
        Some(buttons) => buttons.iter().skip(1).all(|button| button["action_id"] != buttons[0]["action_id"]),
        None => is_section(&block["text"]),
    };
    match text(&draft).chars().count() {
        0 => Err("no_text"),
        length if length > TEXT_CHARS => Err("msg_too_long"),
        _ if draft["blocks"].as_array().is_some_and(|blocks| !blocks.iter().all(is_block)) => Err("invalid_blocks"),
        _ => Ok(draft),
    }
}
