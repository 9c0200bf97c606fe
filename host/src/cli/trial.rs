//! `sluice try`: the real server as a subprocess, with this terminal as its agent and its sender.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::TryStreamExt;
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::{Instant, timeout_at};
use tokio_util::io::StreamReader;

use super::client::Client;
use super::init;
use super::poster::Poster;
use super::terminal::{block, say};
use crate::dialect::Dialect;
use crate::event::Event;
use crate::home::Home;
use crate::{process, relay, tools};

/// How long a command waits for its effect before the next line is read.
const PATIENCE: Duration = Duration::from_secs(10);
const HELP: &str = "\
Type a message to send it as the sender, or play the agent:
  /reply TEXT        answer the last event
  /prompt COMMAND    ask for permission to run a command
  /quit";

#[derive(clap::Args)]
pub struct Args {
    /// The agent whose protocol to speak
    #[arg(long, value_enum, default_value_t)]
    dialect: Dialect,
    /// Use this home, and take its waiting messages [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
}

/// What was just shown.
#[derive(PartialEq)]
enum Seen {
    Event(String),
    Reply,
    Prompt,
    Verdict,
    Result(u64),
    Failure,
    Nothing,
}

struct Trial {
    dialect: Dialect,
    poster: Poster,
    to_server: ChildStdin,
    from_server: Lines<BufReader<ChildStdout>>,
    /// The sender's stream of replies and prompts.
    stream: Lines<Box<dyn AsyncBufRead + Unpin>>,
    requests: u64,
    last_chat: Option<String>,
    to_ack: Vec<String>,
}

pub async fn run(args: Args) -> Result<()> {
    let stop = process::prepare()?;
    let temporary = tempfile::Builder::new().prefix("sluice-try-").tempdir()?;
    let home = Home::at(args.home.as_deref().unwrap_or(temporary.path()))?;
    if !home.config().exists() {
        let free_port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        init::make_home(&home, free_port)?;
    }
    let mut server = Command::new(std::env::current_exe()?)
        .args(["mcp", "--name", "try", "--dialect", &args.dialect.to_string()])
        .env("SLUICE_HOME", home.root())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    tokio::select! {
        played = play(&home, args.dialect, &mut server) => played?,
        () = stop => {}
    }
    server.wait().await?;
    Ok(())
}

async fn play(home: &Home, dialect: Dialect, server: &mut Child) -> Result<()> {
    say!("Starting `sluice mcp` in {}, and loading its guests…", home.root().display());
    let mut trial = Trial::start(home, dialect, server).await?;
    let sample = format!("build failed on main: push rejected for token ghp_{}", "x7Kq2".repeat(8).split_at(36).0);
    say!("\nPosting to {}, through {}:", trial.poster.url(), trial.poster.source.filters.join(" and "));
    block(&sample);
    trial.obey(&sample).await?;
    say!("\n{HELP}\nA .wasm file dropped into {} applies at once.", home.guests().display());
    if let Some(curl) = init::curl_line(home, &trial.poster) {
        say!("From another terminal:");
        block(&curl);
    }

    let mut typed = BufReader::new(tokio::io::stdin()).lines();
    loop {
        tokio::select! {
            line = typed.next_line() => match line?.as_deref().map(str::trim) {
                None | Some("/quit") => return Ok(()),
                Some(line) => trial.obey(line).await.unwrap_or_else(|error| say!("{error:#}")),
            },
            seen = trial.show_next() => drop(seen?),
        }
        trial.ack().await?;
    }
}

impl Trial {
    async fn start(home: &Home, dialect: Dialect, server: &mut Child) -> Result<Self> {
        let mut trial = Self {
            dialect,
            poster: Poster::choose(home, None, None)?,
            to_server: server.stdin.take().context("the server has no input")?,
            from_server: BufReader::new(server.stdout.take().context("the server has no output")?).lines(),
            stream: (Box::new(tokio::io::empty()) as Box<dyn AsyncBufRead + Unpin>).lines(),
            requests: 0,
            last_chat: None,
            to_ack: Vec::new(),
        };
        let client = json!({ "name": "sluice try", "version": crate::VERSION });
        trial
            .call("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }))
            .await?;
        trial.send(json!({ "method": "notifications/initialized" })).await?;

        let mut client = Client::connect(home).await?;
        let status = client.status(true).await?;
        ensure!(client.is_listening(&status), "{}", status.problems.join("\n"));
        let bytes = trial.poster.events().await?.into_data_stream().map_err(std::io::Error::other);
        trial.stream = (Box::new(StreamReader::new(bytes)) as Box<dyn AsyncBufRead + Unpin>).lines();
        Ok(trial)
    }

    async fn obey(&mut self, line: &str) -> Result<()> {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("", _) => Ok(()),
            ("/reply", text) => {
                let arguments = json!({ "chat_id": self.last_chat, "text": text });
                self.request("tools/call", json!({ "name": tools::REPLY, "arguments": arguments })).await?;
                self.show_until(|seen| matches!(seen, Seen::Reply | Seen::Failure)).await
            }
            ("/prompt", command) => {
                let params = json!({
                    "request_id": relay::codes("").next(),
                    "tool_name": "Bash",
                    "description": "Run shell command",
                    "input_preview": json!({ "command": command }).to_string(),
                });
                self.send(json!({ "method": self.dialect.notification("/permission_request"), "params": params }))
                    .await?;
                self.show_until(|seen| *seen == Seen::Prompt).await
            }
            (word, _) if word.starts_with('/') => anyhow::bail!("{HELP}"),
            _ => match self.poster.post(&[("topic", "try")], line).await?.event {
                None => self.show_until(|seen| *seen == Seen::Verdict).await,
                Some((id, outcome)) if outcome == "accepted" => {
                    self.show_until(|seen| *seen == Seen::Event(id.clone())).await
                }
                Some((id, outcome)) => {
                    anyhow::bail!("Event {id} was {outcome}; `sluice log {id}` in this home says why.")
                }
            },
        }
    }

    async fn ack(&mut self) -> Result<()> {
        let event_ids = std::mem::take(&mut self.to_ack);
        if !event_ids.is_empty() {
            self.request("tools/call", json!({ "name": tools::ACK, "arguments": { "event_ids": event_ids } })).await?;
        }
        Ok(())
    }

    async fn show_until(&mut self, done: impl Fn(&Seen) -> bool) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !done(&timeout_at(deadline, self.show_next()).await.context("Nothing came of that.")??) {}
        self.ack().await
    }

    async fn show_next(&mut self) -> Result<Seen> {
        tokio::select! {
            line = self.from_server.next_line() => self.show_to_agent(&serde_json::from_str(&line?.context("the server ended")?)?),
            Ok(Some(line)) = self.stream.next_line() => match line.strip_prefix("data: ") {
                Some(data) => Ok(show_to_sender(&serde_json::from_str(data)?)),
                None => Ok(Seen::Nothing),
            },
        }
    }

    fn show_to_agent(&mut self, message: &Value) -> Result<Seen> {
        let (method, params) = (&message["method"], &message["params"]);
        Ok(if *method == self.dialect.notification("") {
            let event: Event = serde_json::from_value(params.clone())?;
            say!("\nThe model sees:");
            block(&event.tagged().replacen("<channel", "<channel source=\"sluice\"", 1));
            let meta = |key| event.meta.get(key).map(ToString::to_string);
            let id = meta("event_id").unwrap_or_default();
            self.last_chat = meta("chat_id").or(self.last_chat.take());
            self.to_ack.extend(event.meta.contains_key("confirm").then(|| id.clone()));
            Seen::Event(id)
        } else if *method == self.dialect.notification("/permission") {
            say!("\nThe agent gets the verdict: {} {}", text_of(&params["behavior"]), text_of(&params["request_id"]));
            Seen::Verdict
        } else if message["result"]["isError"] == true {
            say!("\nThe tool call failed: {}", text_of(&message["result"]["content"][0]["text"]));
            Seen::Failure
        } else {
            message["id"].as_u64().map_or(Seen::Nothing, Seen::Result)
        })
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<()> {
        let id = self.request(method, params).await?;
        self.show_until(|seen| *seen == Seen::Result(id)).await
    }

    async fn request(&mut self, method: &str, params: Value) -> Result<u64> {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params })).await?;
        Ok(self.requests)
    }

    async fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        Ok(self.to_server.write_all(format!("{message}\n").as_bytes()).await?)
    }
}

fn show_to_sender(data: &Value) -> Seen {
    if let Some(text) = data["text"].as_str() {
        say!("\nThe sender gets:");
        block(text);
        Seen::Reply
    } else if let Some(preview) = data["input_preview"].as_str() {
        let code = text_of(&data["id"]);
        say!("\nThe approver is asked about {} in {}:", text_of(&data["tool_name"]), text_of(&data["project"]));
        block(preview);
        say!("Type `yes {code}` or `no {code}`.");
        Seen::Prompt
    } else {
        Seen::Nothing
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
