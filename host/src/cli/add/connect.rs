//! After `sluice add` of a listener: shows that it connects, and leads through pairing.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::time::{sleep, timeout};

use crate::cli::access;
use crate::cli::client::Client;
use crate::cli::terminal::{ask, block, confirm, say};
use crate::home::Home;
use crate::hub::{GAVE_UP, STARTING};
use crate::store::Pairing;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(100);
/// For a hub that was already running to notice the edit. Until then, it speaks of the old settings.
const RELOAD: Duration = Duration::from_millis(500);
/// For a hub that ends with this command to tell the person that they are paired.
const WELCOME: Duration = Duration::from_secs(2);

pub async fn run(home: &Home, source: &str, next: &str, needs_pairing: bool) -> Result<()> {
    let mut client = Client::connect_and_listen(home).await?;
    let lead = async {
        let is_connected = check(&mut client, source).await?;
        block(next);
        if needs_pairing && !(is_connected && pair(home).await?) {
            say!(
                "To pair: with a session or `sluice serve` running, write to the bot, and run the command in its answer."
            );
        }
        Ok(())
    };
    let result = lead.await;
    client.close().await;
    result
}

/// Whether it has connected. It is an error if it has given up.
async fn check(client: &mut Client, source: &str) -> Result<bool> {
    if !client.is_the_hub() {
        sleep(RELOAD).await;
    }
    match timeout(PATIENCE, first_word(client, source)).await.ok().transpose()? {
        Some(Ok(state)) => {
            say!("{source}: {state}");
            return Ok(true);
        }
        Some(Err(problem)) => {
            // A hub prints its own problems.
            if !client.is_the_hub() {
                text::warn(&format!("source {source}: {problem}"));
            }
            ensure!(!problem.starts_with(GAVE_UP), "{source} cannot connect: to correct it, run this command again");
        }
        None => {}
    }
    say!("{source} has not connected yet: `sluice status` shows how it goes.");
    Ok(false)
}

/// Whether someone was paired.
async fn pair(home: &Home) -> Result<bool> {
    if io::stdin().is_terminal() {
        say!("\nThe bot answers a direct message with a pairing code.");
    }
    while let Some(typed) = ask("The code (leave empty to pair later):")? {
        match access::identify(home, typed.split_whitespace().last().unwrap_or_default()) {
            Ok(Pairing { source, sender, .. }) => {
                let question = "May they also answer permission prompts, and so run commands on this machine?";
                access::allow(home, &source, &sender, confirm(question)?)?;
                sleep(WELCOME).await;
                say!("Write to the bot again: that reaches your agent, as soon as a session is open.");
                return Ok(true);
            }
            Err(error) => text::warn(&format!("{error:#}")),
        }
    }
    Ok(false)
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
