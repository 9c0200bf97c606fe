//! `sluice secret`. A secret is never an argument, so no shell history or agent sees it.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, ensure};

use super::terminal::say;
use crate::config::{Secret, Secrets};
use crate::home::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store a secret in secrets.env, from a hidden prompt or standard input
    Set {
        /// The name that sluice.toml knows it by, such as GITHUB_TOKEN; never its value
        name: String,
    },
}

pub fn run(home: &Home, Command::Set { name }: Command) -> Result<()> {
    Secrets::check_name(&name)?;
    let typed = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("{name} (hidden): "))?
    } else {
        io::read_to_string(io::stdin()).context("standard input is not text")?
    };
    ensure!(!typed.trim().is_empty(), "nothing was entered, so {name} is unchanged");
    home.prepare()?;
    Secrets::store(home, &name, &Secret::typed(&typed)?)?;
    say!("Stored {name} in {}", home.secrets().display());
    Ok(())
}

/// One line, hidden in a terminal. `None` if it is empty, or if there is none.
pub fn ask(name: &str, if_empty: &str) -> Result<Option<Secret>> {
    let typed = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("{name} (hidden; leave empty to {if_empty}): "))?
    } else {
        io::stdin().lines().next().transpose()?.unwrap_or_default()
    };
    (!typed.trim().is_empty()).then(|| Secret::typed(&typed)).transpose()
}
