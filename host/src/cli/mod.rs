//! The command line: arguments and printing.

mod access;
mod add;
mod client;
mod console;
mod describe;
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
#[command(name = "sluice", version, after_help = "To begin, run `sluice try`, and then `sluice init`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// See the whole loop in this terminal, with no agent and no set-up
    Try(trial::Args),
    /// Create the settings and a token, and register Sluice with your agent
    Init(init::Args),
    /// Be the MCP server of one session; the agent starts this
    Mcp {
        /// The session's name, which is also a topic [default: the project's folder]
        #[arg(long, env = "SLUICE_NAME")]
        name: Option<String>,
        /// Also take events of this topic; * matches anything
        #[arg(long = "topic", value_name = "GLOB", env = "SLUICE_TOPICS", value_delimiter = ',')]
        topics: Vec<String>,
        /// Take turns at the events of a topic with other sessions that have it, and this flag
        #[arg(long, env = "SLUICE_POOL", value_parser = clap::builder::FalseyValueParser::new())]
        pool: bool,
        /// The agent that starts it
        #[arg(long, value_enum, default_value_t)]
        dialect: Dialect,
    },
    /// Receive messages while no session is open
    Serve,
    /// Send a message to the agent
    #[command(after_help = "Examples:\n  sluice send --wait 120 'Which tests are failing?'\n  make 2>&1 | sluice send")]
    Send(send::Args),
    /// Show sessions, sources, guests, and what waits or is held
    Status(Format),
    /// Show what became of each message and prompt
    Log(log::Args),
    /// Open the web page: chat, approvals, and why each message went where it did
    Console(console::Args),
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
    /// Connect a service or a chat bot, or install any other guest
    #[command(
        after_help = "Examples:\n  sluice add github --allow octocat\n  sluice add telegram\n  sluice add ./mine.wasm"
    )]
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
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example, for ~/.bashrc:\n  eval \"$(sluice completions bash)\"")]
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of sluice.toml, for an editor
    Schema,
    #[command(name = sandbox::compile::COMMAND, hide = true)]
    Compile { length: usize, compiled: PathBuf },
}

impl Command {
    fn needs_the_hubs_home(&self) -> bool {
        use Command::*;
        matches!(self, Serve | Send(_) | Log(_) | Console(_) | Retry { .. } | Add(_) | Access(_))
    }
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
    // One core is left for the store's thread.
    let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).clamp(1, MOST_THREADS));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let code = runtime.block_on(dispatch(command));
    runtime.shutdown_background();
    code
}

async fn dispatch(command: Command) -> Result<i32> {
    let home = Home::from_env;
    if command.needs_the_hubs_home() {
        client::refuse_if_remote(&home()?)?;
    }
    match command {
        Command::Try(args) => trial::run(args).await?,
        Command::Init(args) => init::run(&home()?, &args)?,
        Command::Mcp { name, topics, pool, dialect } => {
            link::run(home()?, link::Options { name, topics, pool, dialect }).await?
        }
        Command::Serve => serve::run(&home()?).await?,
        Command::Send(args) => send::run(&home()?, args).await?,
        Command::Status(format) => status::run(&home()?, format).await?,
        Command::Log(args) => log::run(&home()?, &args).await?,
        Command::Console(args) => console::run(&home()?, &args).await?,
        Command::Retry { ids, format } => log::retry(&home()?, ids, format).await?,
        Command::Doctor(args) => return doctor::run(&home()?, &args).await,
        Command::Add(args) => add::run(&home()?, args).await?,
        Command::Access(command) => access::run(&home()?, command)?,
        Command::Secret(command) => secret::run(&home()?, command)?,
        Command::Guest(command) => return guest::run(&home()?, command).await,
        Command::Completions { shell } => describe::completions(shell)?,
        Command::Schema => describe::schema()?,
        Command::Compile { .. } => unreachable!("it runs without a runtime"),
    }
    Ok(0)
}
