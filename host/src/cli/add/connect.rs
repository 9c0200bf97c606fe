//! After `sluice add` of a listener: shows that it connects, and leads through pairing.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::{sleep, timeout};

use crate::cli::access;
use crate::cli::client::Client;
use crate::cli::terminal::{ask, confirm, say};
use crate::home::Home;
use crate::hub::{GAVE_UP, STARTING};

const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(100);
/// For a hub that ends with this command to tell the person that they are paired.
const WELCOME: Duration = Duration::from_secs(2);

pub async fn run(home: &Home, source: &str, needs_pairing: bool) -> Result<()> {
    let mut client = Client::connect_and_listen(home).await?;
    let result = lead(home, &mut client, source, needs_pairing).await;
    client.close().await;
    result
}

async fn lead(home: &Home, client: &mut Client, source: &str, needs_pairing: bool) -> Result<()> {
    let Ok(word) = timeout(PATIENCE, first_word(client, source)).await else {
        say!("{source} has not connected yet: `sluice status` shows how it goes.");
        return Ok(());
    };
    match word? {
        Ok(state) => say!("{source}: {state}"),
        Err(problem) if problem.starts_with(GAVE_UP) => bail!("{source} {problem}"),
        Err(problem) => {
            say!("{source} has not connected yet, and is {problem}");
            return Ok(());
        }
    }
    if !needs_pairing {
        return Ok(());
    }
    if io::stdin().is_terminal() {
        say!("\nNow send the bot a direct message. It answers with a code.");
        while let Some(typed) = ask("The code, or nothing to pair later:")? {
            let code = typed.split_whitespace().last().unwrap_or_default();
            if access::pending(home)?.iter().all(|pairing| !pairing.code.eq_ignore_ascii_case(code)) {
                say!("Nobody has that code.");
                continue;
            }
            let question = "Also answer permission prompts from there? That can run commands on this machine.";
            access::pair(home, code, confirm(question)?)?;
            sleep(WELCOME).await;
            say!("Write to the bot again: that reaches your agent, as soon as a session is open.");
            return Ok(());
        }
    }
    say!(
        "To pair: with a session or `sluice serve` running, write to the bot, and run the command that it answers with."
    );
    Ok(())
}

/// What the listener first says of itself, or why it stopped.
async fn first_word(client: &mut Client, name: &str) -> Result<Result<String, String>> {
    loop {
        let source = client.status(true).await?.sources.into_iter().find(|source| source.name == name);
        match source.map(|source| (source.state, source.problem)) {
            Some((_, Some(problem))) => return Ok(Err(problem)),
            Some((Some(state), _)) if state != STARTING => return Ok(Ok(state)),
            _ => sleep(POLL).await,
        }
    }
}
