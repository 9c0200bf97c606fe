//! Calls to the Bot API.

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sluice_guest::Result;
use sluice_guest::http::{Request, Response};
use sluice_guest::manifest::Address;
use sluice_guest::rate_limit::Patience;
use sluice_guest::text::one_line;

use crate::settings::Settings;

const DESCRIPTION_CHARS: usize = 200;

/// For one short task: its calls wait out rate limits, and share one deadline.
pub struct Api {
    address: Address,
    patience: Patience,
}

impl Api {
    pub fn new() -> Result<Self> {
        Ok(Self { address: Settings::read()?.api, patience: Patience::new() })
    }

    pub fn request(&self, method: &str) -> Request {
        Request::post(format!("{}/bot/{method}", self.address))
    }

    pub fn call<T: DeserializeOwned>(&self, method: &str, parameters: &Value) -> Result<T> {
        self.send(&self.request(method).json(parameters))
    }

    pub fn send<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        result_of(&self.exchange(request)?)
    }

    pub fn fetch_file(&self, path: &str) -> Result<Vec<u8>> {
        let response = self.exchange(&Request::get(format!("{}/file/bot/{path}", self.address)))?;
        if response.is_success() { Ok(response.body) } else { Err(Refusal::of(&response).into()) }
    }

    fn exchange(&self, request: &Request) -> Result<Response> {
        self.patience.send(request, |response| Refusal::of(response).parameters.retry_after.map(f64::from))
    }
}

/// An error is a [`Refusal`] if Telegram said no.
pub fn result_of<T: DeserializeOwned>(response: &Response) -> Result<T> {
    #[derive(Deserialize)]
    struct Success<T> {
        result: T,
    }
    if response.is_success() { Ok(response.json::<Success<T>>()?.result) } else { Err(Refusal::of(response).into()) }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Refusal {
    #[serde(skip)]
    pub status: u16,
    pub description: String,
    pub parameters: Parameters,
}

#[derive(Debug, Default, Deserialize)]
pub struct Parameters {
    /// In seconds.
    pub retry_after: Option<u32>,
    migrate_to_chat_id: Option<i64>,
}

impl Refusal {
    /// A gateway in front of the API answers with no JSON.
    fn of(response: &Response) -> Self {
        Self { status: response.status, ..response.json().unwrap_or_default() }
    }

    pub fn behind<T>(outcome: &Result<T>) -> Option<&Self> {
        outcome.as_ref().err()?.downcast_ref()
    }

    pub fn says(&self, words: &str) -> bool {
        self.description.contains(words)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Telegram answered {}", self.status)?;
        if !self.description.is_empty() {
            write!(f, ": {}", one_line(&self.description, DESCRIPTION_CHARS))?;
        }
        self.parameters.migrate_to_chat_id.map_or(Ok(()), |id| write!(f, " (the group's id is now {id})"))
    }
}

impl std::error::Error for Refusal {}
