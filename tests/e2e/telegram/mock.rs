//! The Bot API on loopback. A request that breaks a documented limit fails the test.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde_json::{Value, json};

use super::limits;
use crate::support::merged;
use crate::support::mock::{Answer, Mock, Request};
use crate::support::{PATIENCE, noise, within};

const REACTIONS: [&str; 4] = ["👍", "👎", "👀", "❤"];

pub struct Telegram {
    mock: Mock,
    bots: Arc<Mutex<Vec<Bot>>>,
}

#[derive(Clone)]
pub struct Bot {
    pub token: String,
    pub me: Value,
    shared: Arc<(Mutex<State>, Condvar)>,
}

/// Given a method and its parameters, it may answer in Telegram's place. A download's method is "file".
type Fault = dyn Fn(&str, &Value) -> Option<Answer> + Send + Sync;

#[derive(Default)]
pub struct State {
    /// Those not yet confirmed.
    pub updates: Vec<Value>,
    pub next_update_id: i64,
    /// Calls that were accepted. One that made a message gains its `message_id`, and the text that is `shown`.
    pub calls: Vec<(String, Value)>,
    /// By `file_id`.
    pub files: BTreeMap<String, Vec<u8>>,
    pub has_webhook: bool,
    /// The number of the poll that is being held.
    pub held_poll: Option<usize>,
    /// How many polls a newer one has ended.
    pub displaced: usize,
    last_message_id: i64,
    fault: Option<Arc<Fault>>,
    violations: Vec<String>,
}

impl Telegram {
    pub fn start() -> Self {
        let bots = Arc::<Mutex<Vec<Bot>>>::default();
        let known = Arc::clone(&bots);
        let mock = Mock::start(move |request| {
            let bot = known.lock().iter().find(|bot| request.path().contains(&format!("/bot{}/", bot.token))).cloned();
            bot.map_or_else(|| refusal(401, "Unauthorized"), |bot| bot.answer(request))
        });
        Self { mock, bots }
    }

    pub fn url(&self) -> String {
        self.mock.url()
    }

    pub fn bot(&self, username: &str) -> Bot {
        let mut bots = self.bots.lock();
        let id = 900 + bots.len() as u64;
        let me = json!({ "id": id, "is_bot": true, "first_name": "Sluice", "username": username });
        let bot = Bot { token: format!("{id}:{}", noise(id, 35)), me, shared: Arc::default() };
        bot.state().next_update_id = 5000;
        bots.push(bot.clone());
        bot
    }
}

impl Drop for Telegram {
    fn drop(&mut self) {
        let violations: Vec<_> = self.bots.lock().iter().flat_map(|bot| bot.state().violations.clone()).collect();
        assert!(violations.is_empty() || std::thread::panicking(), "{violations:#?}");
    }
}

impl Bot {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.0.lock()
    }

    /// Numbers a message, and queues it for the bot.
    pub fn deliver(&self, message: Value) {
        let id = self.state().new_message_id();
        self.push(json!({ "message": merged(json!({ "message_id": id, "date": 1 }), message) }));
    }

    pub fn push(&self, mut update: Value) {
        let mut state = self.state();
        update["update_id"] = state.next_update_id.into();
        state.next_update_id += 1;
        state.updates.push(update);
        self.shared.1.notify_all();
    }

    /// Replaces any earlier fault. It also meets the poll that is being held.
    pub fn inject(&self, fault: impl Fn(&str, &Value) -> Option<Answer> + Send + Sync + 'static) {
        self.state().fault = Some(Arc::new(fault));
        self.shared.1.notify_all();
    }

    pub fn heal(&self) {
        self.state().fault = None;
    }

    /// The parameters of each accepted call whose method starts so.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        self.state().calls.iter().filter(|(name, _)| name.starts_with(method)).map(|(_, call)| call.clone()).collect()
    }

    #[track_caller]
    pub fn call_when(&self, method: &str, condition: impl Fn(&Value) -> bool) -> Value {
        within(PATIENCE, &format!("the bot calls {method}"), || self.calls(method).into_iter().find(&condition))
    }

    fn answer(&self, request: &Request) -> Answer {
        let path = request.path().replace(&self.token, "");
        let (method, mut parameters) = match path.strip_prefix("/file/bot/files/") {
            Some(id) => ("file", json!(id)),
            None => (path.trim_start_matches("/bot/"), limits::parameters(request)),
        };
        if let Some(answer) = self.fault(method, &parameters) {
            return answer;
        }
        let checked = match method {
            "file" => return Answer::new(200, self.state().files[parameters.as_str().unwrap()].clone()),
            "sendMessage" | "editMessageText" => {
                limits::shown(&parameters).map(|text| parameters["shown"] = text.into())
            }
            _ => limits::check(method, &parameters),
        };
        if let Err(why) = checked {
            self.state().violations.push(format!("{method}: {why}"));
            return refusal(400, &why);
        }
        match method {
            "getMe" => success(&self.me),
            "getUpdates" => self.poll(&parameters),
            _ => self.state().accept(method, parameters),
        }
    }

    fn fault(&self, method: &str, parameters: &Value) -> Option<Answer> {
        let fault = self.state().fault.clone()?;
        fault(method, parameters)
    }

    fn poll(&self, parameters: &Value) -> Answer {
        let deadline = Instant::now() + Duration::from_secs(parameters["timeout"].as_u64().unwrap().min(50));
        let mut state = self.state();
        if state.has_webhook {
            return refusal(409, "Conflict: can't use getUpdates method while webhook is active");
        }
        state.updates.retain(|update| update["update_id"].as_i64() >= parameters["offset"].as_i64());
        state.calls.push(("getUpdates".into(), parameters.clone()));
        let number = state.calls.len();
        state.displaced += usize::from(state.held_poll.replace(number).is_some());
        self.shared.1.notify_all();

        let mut fault = None;
        while state.held_poll == Some(number)
            && state.updates.is_empty()
            && fault.is_none()
            && Instant::now() < deadline
        {
            self.shared.1.wait_until(&mut state, deadline);
            fault = MutexGuard::unlocked(&mut state, || self.fault("getUpdates", parameters));
        }
        if state.held_poll.take_if(|held| *held == number).is_none() {
            return conflict();
        }
        fault.unwrap_or_else(|| success(&state.updates.iter().take(100).cloned().collect()))
    }
}

impl State {
    fn new_message_id(&mut self) -> i64 {
        self.last_message_id += 1;
        self.last_message_id
    }

    fn accept(&mut self, method: &str, mut parameters: Value) -> Answer {
        let mut result = json!(true);
        match method {
            "deleteWebhook" => self.has_webhook = false,
            "sendMessage" | "sendPhoto" | "sendDocument" => {
                parameters["message_id"] = self.new_message_id().into();
                result = json!({ "message_id": parameters["message_id"], "chat": { "id": parameters["chat_id"] } });
            }
            "editMessageText" => {
                let is_about_it =
                    |call: &&Value| call["shown"].is_string() && call["message_id"] == parameters["message_id"];
                let Some(last) = self.calls.iter().map(|(_, call)| call).rfind(is_about_it) else {
                    return refusal(400, "Bad Request: message to edit not found");
                };
                if ["text", "reply_markup"].iter().all(|key| last[key] == parameters[key]) {
                    return refusal(400, "Bad Request: message is not modified");
                }
            }
            "setMessageReaction" if !REACTIONS.iter().any(|emoji| parameters["reaction"][0]["emoji"] == *emoji) => {
                return refusal(400, "Bad Request: REACTION_INVALID");
            }
            "getFile" => match parameters["file_id"].as_str().filter(|id| self.files.contains_key(*id)) {
                Some(id) => result = json!({ "file_id": id, "file_path": format!("files/{id}") }),
                None => return refusal(400, "Bad Request: file is too big"),
            },
            _ => {}
        }
        self.calls.push((method.into(), parameters));
        success(&result)
    }
}

fn success(result: &Value) -> Answer {
    Answer::json(200, &json!({ "ok": true, "result": result }))
}

pub fn refusal(status: u16, description: &str) -> Answer {
    Answer::json(status, &json!({ "ok": false, "error_code": status, "description": description }))
}

pub fn conflict() -> Answer {
    refusal(409, "Conflict: terminated by other getUpdates request")
}

pub fn too_many_requests(seconds: u64) -> Answer {
    let description = format!("Too Many Requests: retry after {seconds}");
    let body = json!({ "ok": false, "description": description, "parameters": { "retry_after": seconds } });
    Answer::json(429, &body)
}
