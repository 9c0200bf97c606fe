//! `sluice log` and `sluice retry`.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Format;
use super::client::Client;
use super::terminal::{block, print_json, say, table};
use crate::clock;
use crate::home::Home;
use crate::message::{EventId, Step, name_of};
use crate::store::{Detail, Entry, Journal, MessageEntry, Store};
use crate::text;
use crate::wire::{Answer, Question};

const POLL: Duration = Duration::from_millis(150);
/// Entries that one poll may show, after which a flood is sampled.
const FOLLOW_LIMIT: usize = 20_000;
const SHOWN_BYTES: usize = 4096;
const LINE_BYTES: usize = 400;

#[derive(clap::Args)]
pub struct Args {
    /// Show this message's whole way, guest by guest
    #[arg(value_parser = super::event_id)]
    id: Option<EventId>,
    /// Go on printing what arrives or changes
    #[arg(long, short)]
    follow: bool,
    /// How many of the latest entries to show
    #[arg(long, short = 'n', default_value_t = 50)]
    limit: u32,
    #[command(flatten)]
    format: Format,
}

/// Reads the store itself, so it needs no hub and never slows one.
pub async fn run(home: &Home, args: &Args) -> Result<()> {
    let store = loop {
        match (Store::read_only(&home.database())?, args.id) {
            (Some(store), _) => break store,
            (None, Some(id)) => bail!("there is no event {id}: nothing has arrived yet"),
            (None, None) if args.follow => tokio::time::sleep(POLL).await,
            (None, None) => return Ok(()),
        }
    };
    let (mut journal, mut limit, mut shown) = (Journal::default(), args.limit as usize, None);
    loop {
        if let Some(id) = args.id {
            let detail =
                store.detail(id)?.with_context(|| format!("there is no event {id}: `sluice log` lists them"))?;
            if shown.replace((detail.summary.state, detail.history.len()))
                != Some((detail.summary.state, detail.history.len()))
            {
                if args.format.json { print_json(&detail)? } else { print_detail(&detail) }
            }
        } else {
            for entry in journal.read(&store, std::mem::replace(&mut limit, FOLLOW_LIMIT))? {
                if args.format.json { print_json(&entry)? } else { print_entry(&entry) }
            }
        }
        if !args.follow {
            return Ok(());
        }
        tokio::time::sleep(POLL).await;
    }
}

fn print_entry(entry: &Entry) {
    let line = match entry {
        Entry::Message(message) => format!("{}  {}", headline(message), message.text),
        Entry::Notice { text, .. } => format!("notice  {text}"),
        Entry::Prompt { code, tool_name, session, outcome, by, .. } => {
            let outcome = match (outcome, by) {
                (Some(verdict), Some(by)) => format!("{verdict}, sent by {by}"),
                (Some(why), None) => format!("closed: {why}"),
                (None, _) => "open".into(),
            };
            format!("prompt {code}  {tool_name} in {}  [{outcome}]", session.as_deref().unwrap_or("a session"))
        }
    };
    say!("{}  {}", clock::rfc3339(entry.at()), line.replace('\n', " "));
}

fn headline(message: &MessageEntry) -> String {
    let MessageEntry { id, source, sender, state, reason, session, .. } = message;
    let to = session.as_ref().map(|session| format!(" to {session}"));
    let why = reason.as_ref().map(|reason| format!(": {}", text::excerpt(reason, LINE_BYTES)));
    format!("{id}  {sender} via {source}  [{}{}]", name_of(state), to.or(why).unwrap_or_default())
}

fn print_detail(detail: &Detail) {
    say!("Event {}", headline(&detail.summary));
    let facts = detail
        .topic
        .iter()
        .map(|topic| ("topic", topic.as_str()))
        .chain(detail.meta.iter().flatten().map(|(key, value)| (key.as_str(), value.as_str())));
    table(facts.map(|(key, value)| [key.to_owned(), value.to_owned()]));
    print_text("Arrived as", &detail.original);
    if !detail.steps.is_empty() {
        say!("\nGuests");
        detail.steps.iter().for_each(print_step);
    }
    if let Some(content) = detail.content.as_ref().filter(|content| **content != detail.original) {
        print_text("Passed on as", content);
    }
    say!("\nHistory");
    let history = detail.history.iter().map(|moment| [clock::rfc3339(moment.at), moment.what.clone()]);
    table([[clock::rfc3339(detail.summary.at), "received".into()]].into_iter().chain(history));
}

pub fn print_step(step: &Step) {
    table([[
        step.guest.clone(),
        name_of(step.decision),
        format!("{:.3} ms", step.micros as f64 / 1000.0),
        step.reason.clone(),
    ]]);
    block(&step.log);
}

fn print_text(title: &str, text: &str) {
    say!("\n{title}");
    block(text::cut(text, SHOWN_BYTES));
    if text.len() > SHOWN_BYTES {
        say!("  ({} bytes in all; --json has them)", text.len());
    }
}

pub async fn retry(home: &Home, ids: Vec<EventId>, format: Format) -> Result<()> {
    let mut client = Client::connect(home).await?;
    let answer = client.ask(Question::Retry(ids)).await;
    client.close().await;
    let Answer::Retried(results) = answer? else { bail!("the hub answered another question") };
    if format.json {
        let results = results.iter().map(|(id, result)| serde_json::json!({ "id": id, "result": result }));
        return print_json(&results.collect::<Vec<_>>());
    }
    if results.is_empty() {
        say!("Nothing is held.");
    }
    results.iter().for_each(|(id, result)| say!("event {id}: {result}"));
    Ok(())
}
