//! `sluice guest`: writing and examining guests.

mod build;
mod cases;
mod inspect;
mod new;
pub mod subject;
mod test;

use anyhow::Result;

use super::Format;
use crate::home::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a guest's project in a new folder
    New(new::Args),
    /// Build the project in this folder
    Build(build::Args),
    /// Run a guest in the real sandbox, with no network and no lasting writes
    Test(test::Args),
    /// Show a guest's roles, imports, requested grants and digest
    Inspect {
        /// A .wasm file or a guest's name [default: this project's]
        guest: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// List the bundled and installed guests
    List(Format),
}

/// Returns the exit code.
pub async fn run(home: &Home, command: Command) -> Result<i32> {
    match command {
        Command::New(args) => new::run(&args)?,
        Command::Build(args) => build::run(home, &args).await?,
        Command::Test(args) => return test::run(home, args).await,
        Command::Inspect { guest, format } => inspect::run(home, guest.as_deref(), format).await?,
        Command::List(format) => inspect::list(home, format)?,
    }
    Ok(0)
}
