//! The REST API, within its rate limits.

use std::cell::Cell;
use std::time::{Duration, Instant};
use std::{error, fmt};

use serde::de::DeserializeOwned;
use serde_json::Value;
use sluice_guest::Result;
use sluice_guest::http::{Request, Response};
use sluice_guest::manifest::Address;
use sluice_guest::rate_limit::{self, Patience};

use crate::settings;

/// Discord turns away any other form.
const USER_AGENT: &str = concat!("DiscordBot (sluice, ", env!("CARGO_PKG_VERSION"), ")");
pub const BAD_TOKEN: &str = "Discord refused the bot's token: reset it on the application's Bot page";

/// The requests of one call from the host, or of one event.
pub struct Rest {
    api: Address,
    patience: Patience,
    /// When the last request's bucket refills, if it is empty.
    refill: Cell<Option<Instant>>,
}

impl Rest {
    pub fn new() -> Result<Self> {
        Ok(Self { api: settings::api()?, patience: Patience::new(), refill: Cell::default() })
    }

    pub fn request(&self, method: &str, path: &str) -> Request {
        Request::new(method, format!("{}{path}", self.api))
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.send(self.request("GET", path))?.json()
    }

    /// An answer other than success is a [`Refused`].
    pub fn send(&self, request: Request) -> Result<Response> {
        if let Some(refill) = self.refill.get() {
            self.patience.wait(refill.saturating_duration_since(Instant::now()))?;
        }
        let note_wait = |limited: &Response| retry_after(limited).inspect(|seconds| self.refill.set(after(*seconds)));
        let response = self.patience.send(&request.header("user-agent", USER_AGENT), note_wait)?;
        self.refill.set(refill(&response));
        if response.is_success() { Ok(response) } else { Err(Refused::by(&response).into()) }
    }
}

/// The body's figure is the finer one, but a proxy's 429 has only the header.
fn retry_after(response: &Response) -> Option<f64> {
    let in_body = response.json::<Value>().ok().and_then(|body| body["retry_after"].as_f64());
    in_body.or_else(|| rate_limit::retry_after(response))
}

fn refill(response: &Response) -> Option<Instant> {
    response.header("x-ratelimit-remaining").filter(|remaining| *remaining == "0")?;
    after(response.header("x-ratelimit-reset-after")?.parse().ok()?)
}

fn after(seconds: f64) -> Option<Instant> {
    Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?)
}

/// Checks an id before it becomes part of a path.
pub fn id(text: &str) -> Result<u64> {
    Ok(text.parse().map_err(|_| format!("{text:?} is not a Discord id, which is a number"))?)
}

#[derive(Debug)]
pub struct Refused {
    status: u16,
    why: Option<String>,
}

impl Refused {
    fn by(response: &Response) -> Self {
        let why = response.json::<Value>().ok().and_then(|body| Some(body["message"].as_str()?.into()));
        Self { status: response.status, why }
    }

    /// The status with which Discord answered, if it did.
    pub fn status_of<T>(outcome: &Result<T>) -> Option<u16> {
        Some(outcome.as_ref().err()?.downcast_ref::<Self>()?.status)
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.status, &self.why) {
            (401, _) => f.write_str(BAD_TOKEN),
            (status, Some(why)) => write!(f, "Discord answered {status}: {why}"),
            (status, None) => write!(f, "Discord answered {status}"),
        }
    }
}

impl error::Error for Refused {}
