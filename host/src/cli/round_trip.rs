//! The doctor's test message: in through the port and the filters, out through `reply`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::client::Client;
use super::poster::Poster;
use crate::tools;
use crate::wire::{Answer, Question, SessionInfo, ToHub, ToLink};

const PATIENCE: Duration = Duration::from_secs(10);
const TEXT: &str = "This is a test from `sluice doctor`. It needs no answer.";

/// Joins as a session of its own, so that no real one is woken and no real event is taken.
pub async fn run(client: &mut Client, poster: &Poster) -> Result<String> {
    let session = SessionInfo::of_this_process()?;
    let topic = format!("doctor:{}", session.id);
    let session = SessionInfo {
        name: "doctor".into(),
        topics: vec![topic.clone()],
        topics_only: true,
        listening: true,
        ..session
    };
    let _ = client.end.tx.send(ToHub::Attach(session));
    client.status(false).await?;

    // A replier would send the answer to the outside world.
    let both_ways = poster.source.replies && poster.source.replier.is_none();
    let wait = PATIENCE.as_secs().to_string();
    let query = [("topic", topic.as_str()), ("wait", &wait)];
    let sender = async {
        let posted = poster.post(&query[..if both_ways { 2 } else { 1 }], TEXT).await?;
        let (id, outcome) = posted.event.context("the answer names no event")?;
        ensure!(outcome == "accepted", "the test message was {outcome}: `sluice log {id}` says why");
        ensure!(posted.status == http::StatusCode::OK, "the reply to event {id} did not come back");
        Ok(())
    };
    let began = Instant::now();
    let trip = async { tokio::try_join!(sender, play_agent(client, both_ways)) };
    tokio::time::timeout(PATIENCE, trip).await.context("the test message did not arrive: see `sluice log`")??;
    let way = if both_ways { "in through" } else { "one way, through" };
    let back = if both_ways { ", and its reply out," } else { "," };
    Ok(format!("a message {way} the source {}{back} in {} ms", poster.name, began.elapsed().as_millis()))
}

async fn play_agent(client: &mut Client, reply: bool) -> Result<()> {
    let push = loop {
        if let ToLink::Push(push) = client.end.rx.recv().await.context("the hub ended")? {
            break push;
        }
    };
    let _ = client.end.tx.send(ToHub::Written(vec![push.id]));
    let (name, arguments) = match reply {
        true => (tools::REPLY, json!({ "chat_id": push.event.meta.get("chat_id"), "text": "Received." })),
        false => (tools::ACK, json!({ "event_ids": [push.id.to_string()] })),
    };
    match client
        .ask(Question::Tool { name: name.into(), arguments: serde_json::from_value(arguments)?, files: Vec::new() })
        .await?
    {
        Answer::Tool(output) if output.is_error => bail!("{}", output.text),
        _ => Ok(()),
    }
}
