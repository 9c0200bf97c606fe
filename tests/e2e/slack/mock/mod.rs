//! Slack on loopback, for one app. It refuses what the documentation says that Slack does.

mod web;

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

pub use self::web::{arguments, refusal};
use super::*;
use crate::support::mock::{Answer, Mock, Request, Socket};

pub struct Slack {
    pub server: Mock,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    app_token: String,
    bot_token: String,
    /// The latest connection.
    socket: Option<Socket>,
    /// The one ticket that opens a socket, once.
    ticket: Option<String>,
    pub messages: Vec<Value>,
    /// By the id of each file, its name, its promised length and what was uploaded.
    uploads: Vec<(String, usize, Vec<u8>)>,
    pub bot_user: String,
    fault: Option<Fault>,
}

impl Platform for Slack {
    const GUEST: &str = "slack";
    const ADA: &str = "UADA";
    const GROUP: &str = "CTEAM";

    fn start() -> Self {
        let [app_token, bot_token] = ["app", "bot"].map(|kind| format!("{kind}-{}", noise(fastrand::u64(..), 30)));
        let state = Arc::new(Mutex::new(State { app_token, bot_token, bot_user: BOT.into(), ..State::default() }));
        let shared = Arc::clone(&state);
        let server = Mock::start(move |request| {
            let mut state = shared.lock();
            if let Some(answer) = state.fault.as_mut().and_then(|fault| fault(request)) {
                return answer;
            }
            if request.path() != "/link/" {
                return state.answer(request);
            }
            if state.ticket.take_if(|ticket| request.query("ticket").as_ref() == Some(ticket)).is_none() {
                return Answer::new(401, "");
            }
            let shared = Arc::clone(&shared);
            Answer::socket(move |socket| shared.lock().socket.insert(socket).send(json!({ "type": "hello" })))
        });
        Self { server, state }
    }

    fn api(&self) -> String {
        format!("{}/api", self.server.url())
    }

    #[track_caller]
    fn write(&self, message: Value) -> Value {
        let message = self.state().keep(message);
        self.deliver(&event(&message));
        message
    }

    fn posts(&self) -> Vec<Value> {
        self.state().messages.iter().filter(|message| message["user"] == BOT).cloned().collect()
    }

    fn tokens(&self) -> Vec<String> {
        let state = self.state();
        vec![state.app_token.clone(), state.bot_token.clone()]
    }
}

impl Slack {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn inject(&self, fault: impl FnMut(&Request) -> Option<Answer> + Send + 'static) {
        self.state().fault = Some(Box::new(fault));
    }

    /// Waits for a connection, and takes it out of the mock's hands.
    #[track_caller]
    pub fn take_socket(&self) -> Socket {
        within(PATIENCE, "the bot connects", || self.state().socket.take())
    }

    /// For frames that need no acknowledgement.
    pub fn send(&self, frame: &Value) {
        self.state().socket.as_mut().expect("a connection").send(frame);
    }

    /// Sends an envelope once. Returns whether it was acknowledged, and not the socket closed.
    #[track_caller]
    pub fn offer(&self, envelope: &Value) -> bool {
        let mut socket = Some(self.take_socket());
        socket.as_mut().unwrap().send(envelope);
        let Some(ack) = next_frame(&mut socket) else { return false };
        assert_eq!(ack, json!({ "envelope_id": envelope["envelope_id"] }));
        self.state().socket.get_or_insert(socket.unwrap());
        true
    }

    /// Sends an envelope until it is acknowledged, as Slack does.
    #[track_caller]
    pub fn deliver(&self, envelope: &Value) {
        eventually("the envelope is acknowledged", || self.offer(envelope));
    }

    /// The arguments of each call of `method` so far.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        self.server.requests().iter().filter(|request| request.path().ends_with(method)).map(arguments).collect()
    }
}

impl State {
    pub fn keep(&mut self, message: Value) -> Value {
        let message = merged(json!({ "ts": format!("1700000000.{:06}", self.messages.len()) }), message);
        self.messages.push(message.clone());
        message
    }
}

pub fn envelope(kind: &str, payload: Value) -> Value {
    json!({ "envelope_id": noise(fastrand::u64(..), 12), "type": kind, "payload": payload })
}

pub fn event(event: &Value) -> Value {
    envelope(
        "events_api",
        json!({ "type": "event_callback", "event_id": noise(fastrand::u64(..), 12), "event": event }),
    )
}
