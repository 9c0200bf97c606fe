//! The listener. After an error the host starts it again, with pauses that grow.
//!
//! Telegram repeats an update until a poll confirms it, and the host knows a repeat by its id. So the
//! offset needs no store, and a stale one can never skip updates when Telegram starts its ids afresh.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::de::IgnoredAny;
use serde_json::{Value, json};
use sluice_guest::adapter::Stop;
use sluice_guest::{Result, source};

use crate::api::{Api, Refusal, result_of};
use crate::settings::Settings;
use crate::types::User;
use crate::updates::{self, Updates};

/// A poll that outlasts its time by this much is on a dead connection.
const GRACE_SECONDS: u64 = 5;
/// Keeps the bot from spinning on a server that holds no poll.
const SHORTEST_EMPTY_POLL: Duration = Duration::from_millis(500);

pub fn listen() -> Result<Stop> {
    let outcome = poll_for_ever();
    Ok(match Refusal::behind(&outcome) {
        // A token of the wrong shape gets 404.
        Some(refusal @ Refusal { status: 401 | 404, .. }) => Stop::GiveUp(format!(
            "the bot's token was refused ({refusal}): get one from @BotFather, and run `sluice secret set`"
        )),
        Some(refusal @ Refusal { status: 409, .. }) if refusal.says("webhook") => {
            Api::new()?.call::<IgnoredAny>("deleteWebhook", &json!({}))?;
            Stop::Retry("the bot had a webhook, which rules out polling, so it was deleted".into())
        }
        Some(Refusal { status: 409, .. }) => {
            Stop::Retry("another program is polling this bot (409): stop it, or use another bot".into())
        }
        _ => match outcome? {},
    })
}

fn poll_for_ever() -> Result<std::convert::Infallible> {
    let me: User = Api::new()?.call("getMe", &json!({}))?;
    let poll_seconds = Settings::read()?.poll_seconds;
    let mut updates = Updates::new(me);
    let mut offset = None;
    let mut is_connected = false;
    loop {
        let began = Instant::now();
        // Until one has worked, a poll returns at once, so that the status is soon true.
        let hold = if is_connected { poll_seconds } else { 0 };
        let polled = poll(offset, hold, Duration::from_secs(poll_seconds + GRACE_SECONDS));
        if let Some(seconds) = Refusal::behind(&polled).and_then(|refusal| refusal.parameters.retry_after) {
            source::report(&format!("rate limited: waiting {seconds} s"));
            sleep(Duration::from_secs(seconds.max(1).into()));
            is_connected = false;
            continue;
        }
        let batch = polled?;
        // Only once all are stored does the next poll confirm them.
        batch.iter().try_for_each(|update| updates.handle(update))?;
        offset = batch.iter().filter_map(|update| update["update_id"].as_i64()?.checked_add(1)).max();
        source::report(&updates.state());
        if is_connected && batch.is_empty() {
            sleep(SHORTEST_EMPTY_POLL.saturating_sub(began.elapsed()));
        }
        is_connected = true;
    }
}

fn poll(offset: Option<i64>, hold_seconds: u64, timeout: Duration) -> Result<Vec<Value>> {
    let parameters =
        json!({ "offset": offset.unwrap_or(0), "timeout": hold_seconds, "allowed_updates": updates::KINDS });
    result_of(&Api::new()?.request("getUpdates").json(&parameters).timeout(timeout).send()?)
}
