//! The Web API, within its rate limits.

use std::time::Duration;
use std::{error, fmt};

use serde::de::DeserializeOwned;
use serde_json::Value;
use sluice_guest::Result;
use sluice_guest::http::{Request, Response};
use sluice_guest::manifest::Address;
use sluice_guest::rate_limit::{Patience, retry_after};

use crate::settings::Settings;

/// The one method that takes the app-level token.
pub const OPEN_SOCKET: &str = "apps.connections.open";
/// For details that a message can do without.
const GLANCE: Duration = Duration::from_secs(5);
const BAD_TOKEN: [&str; 8] = [
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "team_disabled",
    "token_expired",
    "token_revoked",
    "user_removed_from_team",
];

/// The requests of one call from the host, or of one event.
pub struct Api {
    address: Address,
    patience: Patience,
}

impl Api {
    pub fn new() -> Result<Self> {
        Ok(Self { address: Settings::read()?.api, patience: Patience::new() })
    }

    /// `arguments` is an object, whose nulls are left out. An answer that is not `ok` is a [`Refused`].
    pub fn call<T: DeserializeOwned>(&self, method: &'static str, arguments: &Value) -> Result<T> {
        read(method, &self.send(&self.request(method, arguments))?)
    }

    /// The same, without waiting long or out a rate limit. A failure is only logged.
    pub fn glance<T: DeserializeOwned>(&self, method: &'static str, arguments: &Value) -> Option<T> {
        let response = self.request(method, arguments).timeout(GLANCE).send();
        response.and_then(|response| read(method, &response)).inspect_err(|error| eprintln!("{error}")).ok()
    }

    pub fn send(&self, request: &Request) -> Result<Response> {
        let response = self.patience.send(request, retry_after)?;
        if response.is_success() { Ok(response) } else { Err(format!("Slack answered {}", response.status).into()) }
    }

    /// As a form, which every method takes. Only some take JSON.
    fn request(&self, method: &str, arguments: &Value) -> Request {
        let mut form = form_urlencoded::Serializer::new(String::new());
        for (name, value) in arguments.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            form.append_pair(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        let request = Request::post(format!("{}/{method}", self.address));
        request.header("content-type", "application/x-www-form-urlencoded").body(form.finish())
    }
}

fn read<T: DeserializeOwned>(method: &'static str, response: &Response) -> Result<T> {
    let answer: Value = response.json()?;
    if answer["ok"] != true {
        let text = |name: &str| answer[name].as_str().map(str::to_owned);
        return Err(Refused { method, code: text("error").unwrap_or_default(), needed: text("needed") }.into());
    }
    Ok(T::deserialize(answer).map_err(|error| format!("Slack's answer to {method} has an unknown form: {error}"))?)
}

#[derive(Debug)]
pub struct Refused {
    method: &'static str,
    pub code: String,
    /// The scope that is missing.
    needed: Option<String>,
}

impl Refused {
    pub fn of<T>(outcome: &Result<T>) -> Option<&Self> {
        outcome.as_ref().err()?.downcast_ref()
    }

    /// Only another token would help.
    pub fn is_final(&self) -> bool {
        BAD_TOKEN.contains(&self.code.as_str()) || self.code == "missing_scope"
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { method, code, needed } = self;
        let token = if *method == OPEN_SOCKET { "app-level token (xapp-…)" } else { "bot token (xoxb-…)" };
        match needed {
            Some(scope) => write!(f, "Slack's {token} needs the scope {scope}"),
            None if self.is_final() => write!(f, "Slack refused the {token}: {code}"),
            None => write!(f, "Slack refused {method}: {code}"),
        }
    }
}

impl error::Error for Refused {}
