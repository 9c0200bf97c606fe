//! `sluice guest test`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use similar::TextDiff;

use super::cases::{self, Case, Outcome};
use super::subject::{self, Subject};
use crate::cli::terminal::{block, print_json, say, table};
use crate::cli::{Format, event_id};
use crate::home::Home;
use crate::message::{Decided, EventId, name_of};
use crate::sandbox::Role;
use crate::store::Store;
use crate::text;

const DEFAULT_CASES: &str = "cases.toml";
const DIFF_BYTES: usize = 8 * 1024;
const DIFF_TIME: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm file or a guest's name [default: this project's]
    guest: Option<String>,
    #[command(flatten)]
    input: Input,
    /// The text is the agent's reply, not a message
    #[arg(long)]
    reply: bool,
    /// One setting of the guest; the value is TOML, or else a string
    #[arg(long, value_name = "KEY=VALUE", value_parser = subject::setting)]
    config: Vec<(String, toml_edit::Value)>,
    /// Who the message is from [default: dev]
    #[arg(long, value_name = "NAME")]
    sender: Option<String>,
    /// One entry of the message's meta
    #[arg(long, value_name = "KEY=VALUE", value_parser = subject::pair)]
    meta: Vec<(String, String)>,
    /// For an adapter: a header of the request whose body is the text
    #[arg(long, value_name = "NAME=VALUE", value_parser = subject::pair)]
    header: Vec<(String, String)>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct Input {
    /// Run it on this text
    #[arg(long)]
    text: Option<String>,
    /// Run it on this file's text; - is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// Run it on a message from the log, as that arrived
    #[arg(long, value_name = "ID", value_parser = event_id)]
    event: Option<EventId>,
    /// Check it against a file of cases [default: cases.toml]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
}

/// Returns the exit code.
pub async fn run(home: &Home, args: Args) -> Result<i32> {
    let subject = Subject::find(home, args.guest.as_deref())?;
    let single = args.input.single_case(home)?;
    let is_suite = single.is_none();
    let cases = single.map_or_else(|| args.input.suite(), |case| Ok(vec![case]))?;

    let (config, mut failed, count) = (subject::as_json(&args.config)?, 0, cases.len());
    for mut case in cases {
        case.config.extend(config.clone());
        case.meta.extend(args.meta.clone());
        case.headers.extend(args.header.clone());
        case.sender = args.sender.clone().or(case.sender);
        case.reply |= args.reply;
        let guest = subject.load(&case.config).await?;
        guest.check_settings().await.with_context(|| format!("{} cannot load", subject.name))?;
        let outcome = case.run(&subject.name, &guest).await?;
        let unmet = case.expect.unmet(&outcome);
        failed += usize::from(!unmet.is_empty());

        match (args.format.json, is_suite) {
            (true, true) => {
                print_json(&json!({ "name": case.name, "ok": unmet.is_empty(), "unmet": unmet, "outcome": outcome }))?
            }
            (true, false) => print_json(&outcome)?,
            (false, false) => show(&case, &outcome, guest.has(Role::Filter) || case.reply),
            (false, true) if unmet.is_empty() => say!("ok      {}", case.name),
            (false, true) => {
                say!("FAILED  {}", case.name);
                table(unmet.into_iter().map(|difference| [difference]));
                show(&case, &outcome, guest.has(Role::Filter) || case.reply);
            }
        }
    }
    if is_suite && !args.format.json {
        say!("{} of {count} cases passed", count - failed);
    }
    Ok((failed > 0).into())
}

impl Input {
    fn single_case(&self, home: &Home) -> Result<Option<Case>> {
        let content = match (&self.text, &self.file, self.event) {
            (Some(text), ..) => text.clone(),
            (_, Some(file), _) if file == Path::new("-") && !std::io::stdin().is_terminal() => {
                std::io::read_to_string(std::io::stdin()).context("standard input is not UTF-8 text")?
            }
            (_, Some(file), _) => cases::read_file(file)?,
            (.., Some(id)) => return logged_case(home, id).map(Some),
            _ => return Ok(None),
        };
        Ok(Some(Case { content, ..Case::default() }))
    }

    fn suite(&self) -> Result<Vec<Case>> {
        let default = Path::new(DEFAULT_CASES);
        ensure!(
            self.cases.is_some() || default.exists(),
            "there is no {DEFAULT_CASES}: give --text, --file, --event or --cases"
        );
        cases::read(self.cases.as_deref().unwrap_or(default))
    }
}

fn logged_case(home: &Home, id: EventId) -> Result<Case> {
    let found = Store::read_only(&home.database())?.map(|store| store.original(id)).transpose()?.flatten();
    let original = found.with_context(|| format!("there is no event {id}: `sluice log` lists them"))?;
    Ok(Case {
        content: original.arrival.text,
        source: Some(original.source),
        sender: Some(original.arrival.envelope.sender),
        topic: original.arrival.envelope.topic,
        meta: original.arrival.envelope.meta.into_iter().collect(),
        headers: original.arrival.envelope.headers.into_iter().flatten().collect(),
        ..Case::default()
    })
}

/// An adapter's text has too little in common with its request for a diff.
fn show(case: &Case, outcome: &Outcome, as_diff: bool) {
    let step = &outcome.step;
    let (millis, mebibytes) = (step.micros as f64 / 1e3, outcome.memory_bytes as f64 / f64::from(1 << 20));
    let reason = if step.reason.is_empty() { String::new() } else { format!(": {}", step.reason) };
    say!("{}{reason}  ({millis:.3} ms, {mebibytes:.1} MiB)", name_of(step.decision));
    if step.decision == Decided::Replace {
        let diff =
            as_diff.then(|| TextDiff::configure().timeout(DIFF_TIME).diff_lines(&case.content, &outcome.content));
        let diff = diff.map(|diff| diff.unified_diff().missing_newline_hint(false).to_string());
        block(text::cut(diff.as_ref().unwrap_or(&outcome.content), DIFF_BYTES));
        let meta = outcome.meta.iter().map(|(key, value)| [format!("meta {key}"), value.clone()]);
        let topic = outcome.topic.iter().map(|topic| ["topic".into(), topic.clone()]);
        table(meta.chain(topic).chain(outcome.urgent.then(|| ["urgent".into(), "true".into()])));
    }
    if !step.log.is_empty() {
        say!("  log");
        block(&step.log);
    }
}
