//! The harness: a temporary home, a scripted agent, and callers over HTTP and the command line.

mod agent;
mod checkout;
mod commands;
mod guests;
mod home;
mod http;
pub mod mock;
mod process;
mod secrets;
mod session;
mod signing;
mod wait;

pub use agent::{Agent, Event};
pub use checkout::{checkout, kind_of, npm_install, sample, samples};
pub use guests::{COMPILE_PATIENCE, guest};
pub use home::{CI_TOKEN, DEV_TOKEN, Home, UNLIMITED, claim_port};
pub use http::Caller;
pub use process::{Output, Process};
pub use signing::mac;
pub use wait::{PATIENCE, eventually, promptly, within};

pub const DIALECTS: [&str; 2] = ["claude", "fuxi"];

/// Asserts that `text` holds every one of `parts`.
#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}

/// Asserts that `text` holds none of `parts`.
#[track_caller]
pub fn assert_omits(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
    }
}

/// The elements of a JSON array.
#[track_caller]
pub fn items(array: &serde_json::Value) -> &[serde_json::Value] {
    array.as_array().unwrap_or_else(|| panic!("expected an array, found {array}"))
}

/// `object`, with the fields of `more` in place of its own.
pub fn merged(mut object: serde_json::Value, more: serde_json::Value) -> serde_json::Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// The code in a bot's answer to a stranger.
#[track_caller]
pub fn pairing_code(answer: &str) -> &str {
    let rest = answer.split_once("sluice access pair ").expect(answer).1;
    rest.split(|c: char| c == '`' || c.is_whitespace()).next().unwrap()
}

/// Text that compresses badly, the same for the same seed.
pub fn noise(seed: u64, length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| random.alphanumeric()).collect()
}
