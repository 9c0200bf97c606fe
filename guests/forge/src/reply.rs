//! The agent's replies, as comments.

use sluice_guest::http::{Request, Response};
use sluice_guest::json::Text;
use sluice_guest::text::one_line;
use sluice_guest::{Result, payload};

use crate::{Place, Reading, Settings, Thread};

/// Hidden when the comment is shown. It goes first, where no open code block shows it and no quotation repeats it.
const MARKER: &str = "<!-- sluice -->";
const COMPLAINT_CHARS: usize = 300;

payload! {
    struct Answer<'a> {
        message: Text<'a>,
        html_url: Text<'a>,
    }
}

pub fn marked(text: &str) -> String {
    format!("{MARKER}\n\n{text}")
}

/// The token may be an allowed user's own, so the gate would let the agent's comment through.
pub fn echo(comment: &str) -> Option<Reading> {
    comment.starts_with(MARKER).then(|| Reading::Nothing("it is the agent's own reply".into()))
}

/// Sends the request that `comment` makes for this conversation. Returns the agent's receipt.
pub fn send(settings: &Settings, chat: &str, comment: impl FnOnce(Place, Thread) -> Request) -> Result<String> {
    let title = settings.service.title;
    let one_way = |why: &str| {
        format!(
            "this source is one-way until it has a {title} token, which `sluice add` with `--set replies=true` asks the user for ({why})"
        )
    };
    if settings.config.replies == Some(false) {
        return Err(one_way("`replies` is false").into());
    }
    let (place, thread) = Place::of_chat(chat)
        .and_then(|place| Some((place, place.thread?)))
        .ok_or("this event is on no issue, pull request or merge request, so there is nowhere to comment")?;
    let response = match comment(place, thread).send() {
        Err(error) if !settings.uses_api() => return Err(one_way(&error.to_string()).into()),
        response => response?,
    };
    if !response.is_success() {
        return Err(format!("{title} refused the comment: {}", complaint(&response)).into());
    }
    let link = with_answer(&response, |answer| answer.html_url.to_string());
    Ok(format!("commented on {}{thread} {link}", place.repo).trim_end().into())
}

/// The status of a response that is no success, and what the service says of it.
pub fn complaint(response: &Response) -> String {
    let message = with_answer(response, |answer| one_line(&answer.message, COMPLAINT_CHARS));
    let hint = if matches!(response.status, 401 | 403 | 404) { "(check the token and its permissions)" } else { "" };
    one_line(&format!("status {} {message} {hint}", response.status), usize::MAX)
}

fn with_answer(response: &Response, read: impl FnOnce(Answer) -> String) -> String {
    read(serde_json::from_slice(&response.body).unwrap_or_default())
}
