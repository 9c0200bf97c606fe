//! `sluice send`.

use anyhow::{Context, Result, ensure};
use http::StatusCode;

use super::Format;
use super::client::Client;
use super::poster::Poster;
use super::terminal::{print_json, say};
use crate::home::Home;

#[derive(clap::Args)]
pub struct Args {
    /// The message [default: standard input]
    text: Vec<String>,
    /// The source to post to [default: the first with tokens]
    #[arg(long)]
    source: Option<String>,
    /// Who it is from [default: the source's first approver or sender]
    #[arg(long)]
    sender: Option<String>,
    /// Route it to the session that subscribes to this
    #[arg(long)]
    topic: Option<String>,
    /// Continue the conversation of this name
    #[arg(long)]
    chat: Option<String>,
    /// Wait this long for the agent's reply, and print it
    #[arg(long, value_name = "SECONDS")]
    wait: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(home: &Home, args: Args) -> Result<()> {
    let poster = Poster::choose(home, args.source.as_deref(), args.sender.as_deref())?;
    let text = match args.text.as_slice() {
        [] => std::io::read_to_string(std::io::stdin()).context("standard input is not UTF-8 text")?,
        words => words.join(" "),
    };
    let mut client = Client::connect(home).await?;
    let status = client.status(true).await?;
    ensure!(client.is_listening(&status), "{}", status.problems.join("\n"));

    let query = [("topic", &args.topic), ("chat", &args.chat), ("wait", &args.wait)];
    let query: Vec<_> = query.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?))).collect();
    let posted = poster.post(&query, &text).await?;
    client.close().await;

    let (id, outcome) = posted.event.unzip();
    let answered = args.wait.is_some() && posted.status == StatusCode::OK && outcome.as_deref() != Some("dropped");
    if args.format.json {
        return print_json(
            &serde_json::json!({ "event_id": id, "outcome": outcome, "reply": answered.then_some(posted.body) }),
        );
    }
    match id.zip(outcome).filter(|_| !answered) {
        None => say!("{}", posted.body),
        Some((id, outcome)) if outcome != "accepted" => say!("event {id}: {outcome}; `sluice log {id}` says why"),
        Some((id, _)) if status.sessions.is_empty() => say!("event {id}: accepted; it waits for a session"),
        Some((id, _)) if args.wait.is_some() => say!("event {id}: accepted; no reply yet"),
        Some((id, _)) => say!("event {id}: accepted"),
    }
    Ok(())
}
