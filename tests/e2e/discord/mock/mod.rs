//! Discord on loopback, for one bot. It refuses what the documentation says that Discord does.

mod gateway;
mod rest;

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use self::gateway::Gateway;
use self::rest::Rest;
pub use self::rest::refusal;
use super::*;
use crate::support::mock::{Answer, Mock, Request};

pub struct Discord {
    pub server: Mock,
    state: Arc<Mutex<State>>,
}

pub struct State {
    token: String,
    pub gateway: Gateway,
    pub rest: Rest,
    fault: Option<Fault>,
}

impl Platform for Discord {
    const GUEST: &str = "discord";
    const ADA: &str = "42";
    const GROUP: &str = "200";

    fn start() -> Self {
        let token = noise(fastrand::u64(..), 40);
        let state = Arc::new(Mutex::new(State { token, gateway: Gateway::new(), rest: Rest::default(), fault: None }));
        let shared = Arc::clone(&state);
        let server = Mock::start(move |request| {
            let mut state = shared.lock();
            if let Some(answer) = state.fault.as_mut().and_then(|fault| fault(request)) {
                return answer;
            }
            if request.header("upgrade").is_none() {
                return state.answer(request);
            }
            let (shared, request) = (Arc::clone(&shared), request.clone());
            Answer::socket(move |socket| gateway::greet(&shared, &request, socket))
        });
        Self { server, state }
    }

    fn api(&self) -> String {
        format!("{}/api/v10", self.server.url())
    }

    fn write(&self, message: Value) -> Value {
        self.state().write(message)
    }

    fn posts(&self) -> Vec<Value> {
        self.state().rest.messages.iter().filter(|message| message["author"]["id"] == BOT).cloned().collect()
    }

    fn tokens(&self) -> Vec<String> {
        vec![self.state().token.clone()]
    }
}

impl Discord {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn inject(&self, fault: impl FnMut(&Request) -> Option<Answer> + Send + 'static) {
        self.state().fault = Some(Box::new(fault));
    }

    pub fn dispatch(&self, name: &str, event: Value) {
        self.state().gateway.dispatch(name, event);
    }

    /// Waits for the bot's answer to an interaction.
    #[track_caller]
    pub fn answer_to(&self, interaction: &Value) -> Value {
        let [id, token] = ["id", "token"].map(|key| interaction[key].as_str().unwrap());
        self.server
            .request_when(|request| request.path() == format!("/api/v10/interactions/{id}/{token}/callback"))
            .json()
    }
}

impl State {
    fn write(&mut self, message: Value) -> Value {
        let message = merged(json!({ "id": (1000 + self.rest.messages.len()).to_string() }), message);
        self.rest.messages.push(message.clone());
        self.gateway.dispatch("MESSAGE_CREATE", message.clone());
        message
    }
}
