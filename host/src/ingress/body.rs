//! Reading a request's body, within limits of size, time and memory.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use http::{HeaderMap, StatusCode, header};

use super::Refusal;
use crate::capped::{Allowance, Counted, Refused};

const BODY_BYTES: usize = 25 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);
/// Nearly every real body is as small as this.
const SMALL_BODY_BYTES: u64 = 64 << 10;
/// Bytes of bodies that one source may have in progress, of each size.
const INTAKE_BYTES: usize = 128 << 20;
/// What a request counts for before its body does, which limits how many there can be.
const REQUEST_BYTES: u32 = 32 << 10;

/// Memory for one source's requests. Large bodies have their own, since a stranger can send them
/// before any signature can be checked.
#[derive(Clone)]
pub struct Intake {
    small: Allowance,
    large: Allowance,
}

impl Default for Intake {
    fn default() -> Self {
        let allowance = || Allowance::new(INTAKE_BYTES, REQUEST_BYTES);
        Self { small: allowance(), large: allowance() }
    }
}

pub async fn read(body: Body, intake: &Intake) -> Result<Counted, Refusal> {
    let is_small = body.size_hint().exact().is_some_and(|bytes| bytes <= SMALL_BODY_BYTES);
    let intake = if is_small { &intake.small } else { &intake.large };
    let too_slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body took over 30 s to arrive");
    let read = tokio::time::timeout(BODY_TIME, intake.read(body, BODY_BYTES)).await.map_err(too_slow)?;
    read.map_err(|refused| match refused {
        Refused::TooLarge => Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "the body is over the limit of 25 MiB: send a summary or a link",
        ),
        Refused::NoRoom => Refusal::unavailable("this source is overloaded: try again"),
        Refused::BrokeOff => Refusal::bad_request("the body broke off"),
    })
}

pub fn into_text(bytes: Vec<u8>, headers: &HeaderMap) -> Result<String, Refusal> {
    let not_text = |why: String| Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, why);
    if headers.get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(not_text("the body has a Content-Encoding: send it uncompressed, as UTF-8 text".into()));
    }
    let bad_byte = |at| not_text(format!("the body is not UTF-8 text (see byte {at}): convert it, or send a link"));
    let mut text = String::from_utf8(bytes).map_err(|error| bad_byte(error.utf8_error().valid_up_to()))?;
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        return Err(bad_byte(at));
    }
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.trim_start().is_empty() {
        return Err(Refusal::bad_request("the body is empty: send the message as the request's body"));
    }
    Ok(text)
}
