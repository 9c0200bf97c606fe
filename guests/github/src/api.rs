//! GitHub's REST API, within its rate limit.

use std::cell::Cell;
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{error, fmt, thread};

use forge::reply::complaint;
use sluice_guest::http::{Request, Response};
use sluice_guest::manifest::Address;
use sluice_guest::{Result, source};

/// One part in this many of the hourly limit is left for the user's other tools, and for replies.
const RESERVE: u64 = 10;
/// What GitHub asks of a client that it refuses without saying for how long.
const USUAL_PAUSE_SECONDS: u64 = 60;
/// The limit's window, so that a wrong clock cannot stop the polling for longer.
const LONGEST_PAUSE_SECONDS: u64 = 3600;

/// The host adds the token.
pub fn request(method: &str, url: String) -> Request {
    Request::new(method, url).header("accept", "application/vnd.github+json").header("user-agent", "sluice")
}

pub struct Api<'a> {
    address: &'a Address,
    resume: Cell<Instant>,
}

pub struct Page {
    pub json: String,
    pub etag: Option<String>,
    pub has_next: bool,
}

#[derive(Debug)]
pub struct BadToken;

impl fmt::Display for BadToken {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("GitHub refused the token: give it a new one with `sluice secret set`")
    }
}

impl error::Error for BadToken {}

impl<'a> Api<'a> {
    pub fn new(address: &'a Address) -> Self {
        Self { address, resume: Cell::new(Instant::now()) }
    }

    /// `None` if it is as it was at `etag`, which costs nothing of the limit, or if the repository has it turned off.
    pub fn changed(&self, path: &str, etag: Option<&str>) -> Result<Option<Page>> {
        self.fetch(path, etag, [304, 410])
    }

    /// `None` if it has been deleted.
    pub fn find(&self, path: &str) -> Result<Option<Page>> {
        self.fetch(path, None, [404, 410])
    }

    fn fetch(&self, path: &str, etag: Option<&str>, nothing: [u16; 2]) -> Result<Option<Page>> {
        let request = request("GET", format!("{}{path}", self.address));
        let response =
            self.send(&etag.into_iter().fold(request, |request, etag| request.header("if-none-match", etag)))?;
        match response.status {
            200 => Ok(Some(Page {
                json: response.text(),
                etag: response.header("etag").map(String::from),
                has_next: response.header("link").is_some_and(|links| links.contains("rel=\"next\"")),
            })),
            status if nothing.contains(&status) => Ok(None),
            401 => Err(BadToken.into()),
            _ => Err(complaint(&response).into()),
        }
    }

    fn send(&self, request: &Request) -> Result<Response> {
        loop {
            if let Some(wait) = self.resume.get().checked_duration_since(Instant::now()) {
                source::report(&format!("waiting {} s for GitHub's rate limit", wait.as_secs() + 1));
                thread::sleep(wait);
            }
            let response = request.clone().send()?;
            let Some(seconds) = pause(&response) else { return Ok(response) };
            self.resume.set(Instant::now() + Duration::from_secs(seconds.clamp(1, LONGEST_PAUSE_SECONDS)));
            if !matches!(response.status, 403 | 429) {
                return Ok(response);
            }
        }
    }
}

/// Seconds until the next request may be sent, if the rate limit is near or reached.
fn pause(response: &Response) -> Option<u64> {
    let number = |name| response.header(name)?.parse::<u64>().ok();
    let reserve = number("x-ratelimit-limit").unwrap_or(0) / RESERVE;
    let reset =
        number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining").is_some_and(|left| left <= reserve));
    let until_reset = reset.map(|reset| reset.saturating_sub(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()));
    let is_limited = response.status == 429 || response.status == 403 && response.text().contains("rate limit");
    number("retry-after").or(until_reset).or(is_limited.then_some(USUAL_PAUSE_SECONDS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause_after(status: u16, body: &str, headers: &[(&str, u64)]) -> Option<u64> {
        let headers = headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        pause(&Response { headers, ..Response::new(status, body) })
    }

    #[test]
    fn a_tenth_of_the_limit_is_left_alone() {
        let reset = UNIX_EPOCH.elapsed().unwrap().as_secs() + 1000;
        let with = |left| [("x-ratelimit-limit", 5000), ("x-ratelimit-remaining", left), ("x-ratelimit-reset", reset)];
        assert_eq!(pause_after(200, "", &with(501)), None);
        assert!(pause_after(200, "", &with(500)).is_some_and(|seconds| (900..=1000).contains(&seconds)));
    }

    #[test]
    fn only_a_refusal_for_the_rate_is_waited_out() {
        assert_eq!(pause_after(403, "", &[("retry-after", 7)]), Some(7));
        assert_eq!(pause_after(403, "You have exceeded a secondary rate limit", &[]), Some(60));
        assert_eq!(pause_after(429, "", &[]), Some(60));
        assert_eq!(pause_after(403, "Resource not accessible", &[]), None);
    }
}
