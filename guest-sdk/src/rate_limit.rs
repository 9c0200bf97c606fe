//! Waiting out `429 Too Many Requests`.
//!
//! ```
//! use sluice_guest::http::{self, Request, Response};
//! use sluice_guest::rate_limit::{Patience, retry_after};
//!
//! # http::set_handler(|_| Response::new(200, ""));
//! let patience = Patience::new();
//! for part in ["one", "two"] {
//!     patience.send(&Request::post("https://api.example.com/say").body(part), retry_after)?;
//! }
//! # sluice_guest::Result::<()>::Ok(())
//! ```

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::Result;
use crate::http::{Request, Response};

/// The host ends a call after 30 s. Stopping sooner leaves time to say what was sent.
const CALL: Duration = Duration::from_secs(27);
/// No request starts with less time than this.
const ONE_REQUEST: Duration = Duration::from_secs(2);
/// For a 429 that names no wait.
const USUAL_WAIT: Duration = Duration::from_secs(1);
const SHORTEST_WAIT: Duration = Duration::from_millis(50);

/// The time that one call from the host has left. Make one as the call starts, for all its requests.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    deadline: Instant,
}

impl Patience {
    pub fn new() -> Self {
        Self { deadline: Instant::now() + CALL }
    }

    /// Sends `request`, and again after each 429, whose wait in seconds `wait_of` reads.
    /// Fails, without waiting, once the answer could not come in time.
    pub fn send(&self, request: &Request, wait_of: impl Fn(&Response) -> Option<f64>) -> Result<Response> {
        loop {
            if self.left() < ONE_REQUEST {
                return Err("out of time for this call".into());
            }
            let timeout = request.timeout.unwrap_or(CALL).min(self.left());
            let response = request.clone().timeout(timeout).send()?;
            if response.status != 429 {
                return Ok(response);
            }
            let asked = wait_of(&response).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            self.wait(asked.unwrap_or(USUAL_WAIT).max(SHORTEST_WAIT))?;
        }
    }

    /// Waits for a rate limit to pass, or fails at once if that would leave no time for a request.
    pub fn wait(&self, wait: Duration) -> Result<()> {
        if wait > self.left().saturating_sub(ONE_REQUEST) {
            return Err(format!("rate limited: try again in {} s", wait.as_secs_f64().ceil()).into());
        }
        sleep(wait);
        Ok(())
    }

    fn left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

impl Default for Patience {
    fn default() -> Self {
        Self::new()
    }
}

/// The seconds in a `Retry-After` header.
pub fn retry_after(response: &Response) -> Option<f64> {
    response.header("retry-after")?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::http::set_handler;

    fn send_after_429(seconds: &str) -> Result<Response> {
        let mut limited =
            Some(Response { headers: vec![("Retry-After".into(), seconds.into())], ..Response::new(429, "") });
        set_handler(move |_| limited.take().unwrap_or(Response::new(200, "")));
        Patience::new().send(&Request::get("http://127.0.0.1/"), retry_after)
    }

    #[test]
    fn a_short_limit_is_waited_out() {
        let start = Instant::now();
        assert_eq!(send_after_429("0.1").unwrap().status, 200);
        assert!(start.elapsed() >= Duration::from_millis(100));
    }

    #[test]
    fn a_limit_that_outlasts_the_call_is_an_error() {
        assert_eq!(send_after_429("40").unwrap_err().to_string(), "rate limited: try again in 40 s");
    }

    #[test]
    fn no_request_starts_once_time_is_up() {
        set_handler(|_| panic!("it was sent"));
        let spent = Patience { deadline: Instant::now() };
        assert!(spent.send(&Request::get("http://127.0.0.1/"), retry_after).is_err());
    }
}
