//! `sluice access`: who may speak to the agent, and who may approve for it. No MCP tool can change this.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::Format;
use super::terminal::{print_json, say, table};
use crate::config::Config;
use crate::config::edit::{self, Editor};
use crate::gate::EVERYONE;
use crate::home::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each source's senders
    List(Format),
    /// Admit a sender
    Allow {
        source: String,
        /// As the source names them: a login, or a user's id
        #[arg(allow_hyphen_values = true)]
        sender: String,
        /// Also let them answer permission prompts
        #[arg(long)]
        approver: bool,
    },
    /// Take away a sender's roles, which also closes their conversations and prompts
    Remove {
        source: String,
        #[arg(allow_hyphen_values = true)]
        sender: String,
    },
}

pub async fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::List(format) => list(home, format),
        Command::Allow { source, sender, approver } => allow(home, &source, &sender, approver),
        Command::Remove { source, sender } => remove(home, &source, &sender),
    }
}

fn list(home: &Home, format: Format) -> Result<()> {
    let config = Config::read(home)?;
    let mut senders = Vec::new();
    for (name, source) in &config.sources {
        let speakers = || source.tokens.keys().chain(&source.allow);
        for sender in speakers().chain(&source.approvers).collect::<BTreeSet<_>>() {
            senders.push((
                name,
                sender,
                speakers().any(|speaker| speaker == sender),
                source.approvers.contains(sender),
            ));
        }
    }
    if format.json {
        let senders = senders.iter().map(|(source, sender, allowed, approver)| {
            json!({ "source": source, "sender": sender, "allowed": allowed, "approver": approver })
        });
        return print_json(&json!({ "senders": senders.collect::<Vec<_>>() }));
    }
    table(senders.into_iter().map(|(source, sender, allowed, approver)| {
        let roles = [allowed.then_some("chats"), approver.then_some("approves")];
        [source.clone(), sender.clone(), roles.into_iter().flatten().collect::<Vec<_>>().join(", ")]
    }));
    Ok(())
}

pub fn allow(home: &Home, source: &str, sender: &str, approver: bool) -> Result<()> {
    crate::pipeline::check_label("a sender", sender).map_err(anyhow::Error::msg)?;
    let mut editor = Editor::open(home)?;
    let settings = editor.result()?.sources.remove(source).with_context(|| no_such_source(source))?;
    ensure!(
        settings.tokens.is_empty() || settings.tokens.contains_key(sender),
        "{source} knows senders by their tokens: add {sender} to its `tokens` in sluice.toml"
    );
    let table = editor.table("sources", source)?;
    if settings.tokens.is_empty() {
        edit::add_to_list(table, "allow", sender);
    }
    if approver {
        edit::add_to_list(table, "approvers", sender);
    }
    editor.save()?;
    say!("{sender} may now speak to the agent through {source}.");
    if approver {
        say!("They can also approve its tool calls, and so run commands on this machine.");
        settings.adapter.inspect(|adapter| say!("This trusts the adapter {adapter} to say truly who answers."));
    }
    Ok(())
}

fn remove(home: &Home, source: &str, sender: &str) -> Result<()> {
    let mut editor = Editor::open(home)?;
    let settings = editor.result()?.sources.remove(source).with_context(|| no_such_source(source))?;
    let table = editor.table("sources", source)?;
    let listed = ["allow", "approvers"].map(|key| edit::remove_from_list(table, key, sender)).contains(&true);
    let had_token = table.get_mut("tokens").and_then(|tokens| tokens.as_table_like_mut()?.remove(sender)).is_some();
    ensure!(listed || had_token, "{source} does not name {sender}: `sluice access list` shows who it does");
    editor.save()?;
    say!("Removed {sender} from {source}.");
    if sender != EVERYONE && settings.allow.iter().any(|other| other == EVERYONE) {
        say!("They can still speak, because its `allow` has \"*\".");
    }
    Ok(())
}

fn no_such_source(source: &str) -> String {
    format!("there is no source {source}: `sluice status` lists them")
}
