//! The REST API, and the host of attachments.

use std::time::{Duration, Instant};

use super::*;

const CONTENT_UNITS: usize = 2000;
const NONCE_BYTES: usize = 25;
/// Messages that may be posted in each window.
const BUCKET: usize = 5;
const WINDOW: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Rest {
    pub messages: Vec<Value>,
    /// Posts that came while the bucket was empty.
    pub limited: usize,
    /// When the bucket refills, and how much of it is used.
    bucket: Option<(Instant, usize)>,
}

pub fn refusal(status: u16, message: &str) -> Answer {
    Answer::json(status, &json!({ "message": message, "code": 0 }))
}

impl State {
    pub fn answer(&mut self, request: &Request) -> Answer {
        let host = request.header("host").unwrap();
        let Some(path) = request.path().strip_prefix("/api/v10/") else {
            let is_good = request.query("ex").as_deref() == Some("fresh") && request.header("authorization").is_none();
            return if is_good { Answer::new(200, every_byte()) } else { Answer::new(404, "no longer available") };
        };
        if !request.header("user-agent").is_some_and(|agent| agent.starts_with("DiscordBot (")) {
            return Answer::new(403, "blocked");
        }
        if request.header("authorization") != Some(&format!("Bot {}", self.token)) {
            return refusal(401, "401: Unauthorized");
        }
        let found = |value: Value| Answer::json(200, &value);
        match (request.method.as_str(), &path.split('/').collect::<Vec<_>>()[..]) {
            ("GET", ["gateway", "bot"]) => {
                let limit = json!({ "total": 1000, "remaining": self.gateway.sessions_left, "reset_after": 5_400_000 });
                found(json!({ "url": format!("ws://{host}"), "session_start_limit": limit }))
            }
            ("GET", ["users", "@me"]) => found(self.gateway.bot.clone()),
            ("POST", ["users", "@me", "channels"]) if request.json()["recipient_id"] == ADA => {
                found(json!({ "id": DIRECT, "type": 1 }))
            }
            ("GET", ["channels", DIRECT]) => found(json!({ "id": DIRECT, "type": 1 })),
            ("GET", ["channels", CHANNEL]) => found(json!({ "id": CHANNEL, "type": 0, "parent_id": "7" })),
            ("GET", ["channels", THREAD]) => found(json!({ "id": THREAD, "type": 11, "parent_id": CHANNEL })),
            ("POST", ["channels", _, "typing"] | ["interactions", _, _, "callback"]) => Answer::new(204, ""),
            ("POST", ["channels", channel, "messages"]) => self.create_within_limit(channel, request),
            ("GET", ["channels", channel, "messages"]) => {
                let Ok(limit @ 1..=100) = request.query("limit").unwrap().parse() else { return invalid() };
                let newest_first = self.rest.messages.iter().rev().filter(|message| message["channel_id"] == *channel);
                found(newest_first.take(limit).cloned().collect())
            }
            (method, ["channels", channel, "messages", id, more @ ..]) => {
                let mut messages = self.rest.messages.iter_mut();
                match (messages.find(|message| message["channel_id"] == *channel && message["id"] == *id), method, more)
                {
                    (Some(message), "GET", []) => {
                        let fresh = format!("http://{host}/attachments/file?ex=fresh");
                        found(serde_json::from_str(&message.to_string().replace("expired:", &fresh)).unwrap())
                    }
                    (Some(message), "PATCH", []) if is_valid(&request.json()) => {
                        *message = merged(message.take(), request.json());
                        found(message.clone())
                    }
                    (Some(_), "PUT", ["reactions", _, "@me"]) => Answer::new(204, ""),
                    (Some(_), ..) => invalid(),
                    (None, ..) => refusal(404, "Unknown Message"),
                }
            }
            _ => refusal(404, "404: Not Found"),
        }
    }

    fn create_within_limit(&mut self, channel: &str, request: &Request) -> Answer {
        let now = Instant::now();
        let (refill, used) = self.rest.bucket.filter(|(refill, _)| *refill > now).unwrap_or((now + WINDOW, 0));
        let seconds = (refill - now).as_secs_f64();
        if used == BUCKET {
            self.rest.limited += 1;
            return Answer::json(429, &json!({ "message": "You are being rate limited.", "retry_after": seconds }));
        }
        self.rest.bucket = Some((refill, used + 1));
        let answer = self.create(channel, request);
        answer.header("X-RateLimit-Remaining", BUCKET - used - 1).header("X-RateLimit-Reset-After", seconds)
    }

    fn create(&mut self, channel: &str, request: &Request) -> Answer {
        let draft = read_draft(request);
        if !is_valid(&draft) {
            return invalid();
        }
        let is_repeat = |message: &&Value| draft["enforce_nonce"] == true && message["nonce"] == draft["nonce"];
        let earlier = self.rest.messages.iter().find(is_repeat).cloned();
        let message = merged(draft, json!({ "type": 0, "channel_id": channel, "author": user(BOT) }));
        Answer::json(200, &earlier.unwrap_or_else(|| self.write(message)))
    }
}

fn invalid() -> Answer {
    refusal(400, "Invalid Form Body")
}

/// Discord would take a message without `allowed_mentions`, and ping whomever it names.
fn is_valid(draft: &Value) -> bool {
    let is_button =
        |button: &Value| button["type"] == 2 && button["custom_id"].as_str().is_some_and(|id| id.len() <= 100);
    let is_row = |row: &Value| row["type"] == 1 && items(&row["components"]).iter().all(is_button);
    content(draft).encode_utf16().count() <= CONTENT_UNITS
        && (!content(draft).trim().is_empty() || draft["upload"].is_object())
        && draft["allowed_mentions"] == json!({ "parse": [] })
        && draft["nonce"].as_str().is_none_or(|nonce| nonce.len() <= NONCE_BYTES)
        && draft["components"].as_array().is_none_or(|rows| rows.iter().all(is_row))
}

/// A file that comes with it is put under `upload`.
fn read_draft(request: &Request) -> Value {
    let Some((_, boundary)) = request.header("content-type").unwrap().split_once("boundary=") else {
        return request.json();
    };
    // One character for each byte, so that the file survives.
    let body: String = request.body.iter().copied().map(char::from).collect();
    let field = |name: &str| {
        let (_, rest) = body.split_once(&format!("; name=\"{name}\"")).unwrap();
        let (head, value) = rest.split_once(&format!("\r\n--{boundary}")).unwrap().0.split_once("\r\n\r\n").unwrap();
        (head, value.chars().map(|byte| byte as u8).collect::<Vec<_>>())
    };
    let (head, bytes) = field("files[0]");
    let upload = json!({ "name": head.split('"').nth(1), "bytes": bytes });
    merged(serde_json::from_slice(&field("payload_json").1).unwrap(), json!({ "upload": upload }))
}
