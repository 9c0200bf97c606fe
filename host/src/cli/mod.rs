//! The command line: arguments and printing.

mod access;
mod add;
mod client;
mod doctor;
mod guest;
mod init;
mod log;
mod poster;
mod registration;
mod round_trip;
mod secret;
mod send;
mod serve;
mod status;
mod terminal;
mod trial;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::dialect::Dialect;
use crate::home::Home;
use crate::message::{EventId, parse_id};
use crate::{link, sandbox};

/// Beyond this, more threads only wait on the store's one.
const MOST_THREADS: usize = 4;

/// Puts webhooks, alerts and chat in front of a coding agent, through sandboxed WebAssembly guests.
///
/// Settings, secrets and guests are in SLUICE_HOME, by default ~/.sluice.
#[derive(Parser)]
#[command(name = "sluice", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// See the whole loop in this terminal, with no agent and no set-up
    Try(trial::Args),
    /// Make the home, and register Sluice with your agent
    Init(init::Args),
    /// Be the MCP server of one session; the agent starts this
    Mcp {
        /// The session's name, which is also a topic [default: the project's folder]
        #[arg(long, env = "SLUICE_NAME")]
        name: Option<String>,
        /// Also take events of this topic; * matches anything
        #[arg(long = "topic", value_name = "GLOB", env = "SLUICE_TOPICS", value_delimiter = ',')]
        topics: Vec<String>,
        #[arg(long, value_enum, default_value_t)]
        dialect: Dialect,
    },
    /// Receive messages while no session is open
    Serve,
    /// Post a message
    Send(send::Args),
    /// Show sessions, sources, guests, and what waits or is held
    Status(Format),
    /// Show what became of each message and prompt
    Log(log::Args),
    /// Run held messages again, or send others again
    Retry {
        /// Held and dropped ones run again from the start; others are sent again [default: all held]
        #[arg(value_name = "ID", value_parser = event_id)]
        ids: Vec<EventId>,
        #[command(flatten)]
        format: Format,
    },
    /// Check the whole set-up, and say how to fix it
    Doctor(doctor::Args),
    /// Install a bundled or given guest, with the grants that it asks for
    Add(add::Args),
    /// Say who may speak to the agent, and who may approve for it
    #[command(subcommand)]
    Access(access::Command),
    /// Keep a secret for sources and guests
    #[command(subcommand)]
    Secret(secret::Command),
    /// Write, test and examine guests
    #[command(subcommand)]
    Guest(guest::Command),
    #[command(name = sandbox::compile::COMMAND, hide = true)]
    Compile { length: usize, compiled: PathBuf },
}

#[derive(Clone, Copy, clap::Args)]
struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn event_id(text: &str) -> Result<EventId, &'static str> {
    parse_id(text).ok_or("expected an event's number, as `sluice log` shows it")
}

/// Returns the exit code.
pub fn run() -> Result<i32> {
    let command = Cli::parse().command;
    if let Command::Compile { length, compiled } = &command {
        return sandbox::compile::run_compiler(*length, compiled).map(|()| 0);
    }
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let code = runtime.block_on(dispatch(command));
    runtime.shutdown_background();
    code
}

async fn dispatch(command: Command) -> Result<i32> {
    let home = Home::from_env;
    match command {
        Command::Try(args) => trial::run(args).await?,
        Command::Init(args) => init::run(&home()?, &args)?,
        Command::Mcp { name, topics, dialect } => link::run(home()?, link::Options { name, topics, dialect }).await?,
        Command::Serve => serve::run(&home()?).await?,
        Command::Send(args) => send::run(&home()?, args).await?,
        Command::Status(format) => status::run(&home()?, format).await?,
        Command::Log(args) => log::run(&home()?, &args).await?,
        Command::Retry { ids, format } => log::retry(&home()?, ids, format).await?,
        Command::Doctor(args) => return doctor::run(&home()?, &args).await,
        Command::Add(args) => add::run(&home()?, args).await?,
        Command::Access(command) => access::run(&home()?, command)?,
        Command::Secret(command) => secret::run(&home()?, command)?,
        Command::Guest(command) => return guest::run(&home()?, command).await,
        Command::Compile { .. } => unreachable!("it runs without a runtime"),
    }
    Ok(0)
}
