//! `sluice access`: who may speak to the agent, and who may approve for it. No MCP tool can change this.

mod import;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use toml_edit::TableLike;

use super::Format;
use super::terminal::{print_json, say, table};
use crate::clock::{self, MINUTE};
use crate::config::edit::{self, Editor};
use crate::config::{Config, SourceConfig};
use crate::gate::EVERYONE;
use crate::home::Home;
use crate::store::{PAIRING_LIFETIME, Pairing, Store};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each source's senders and groups, and who waits to be paired
    List(Format),
    /// Admit whoever a chat bot gave this code
    Pair {
        /// From the bot's answer to their first message
        code: String,
        /// Also let them answer permission prompts, and so run commands on this machine
        #[arg(long)]
        approver: bool,
    },
    /// Admit a sender
    Allow {
        /// As `sluice access list` shows it
        source: String,
        /// As the source names them: a login, or a user's id
        #[arg(allow_hyphen_values = true)]
        sender: String,
        /// Also let them answer permission prompts, and so run commands on this machine
        #[arg(long)]
        approver: bool,
    },
    /// Let a chat bot listen in a group or channel, to the senders that it allows
    Group {
        /// The chat bot's source
        source: String,
        /// Its id, as `sluice log` shows it after a mention of the bot
        #[arg(allow_hyphen_values = true)]
        group: String,
        /// Also take messages that do not mention the bot
        #[arg(long)]
        no_mention: bool,
        /// Stop listening there
        #[arg(long, conflicts_with = "no_mention")]
        remove: bool,
    },
    /// Take over the senders and groups of an official channel's access.json
    Import {
        /// The chat bot's source
        source: String,
        /// Such as ~/.claude/channels/telegram/access.json
        file: PathBuf,
    },
    /// Take away a sender's roles, which also closes their conversations and prompts
    Remove {
        /// As `sluice access list` shows it
        source: String,
        /// Their login or id
        #[arg(allow_hyphen_values = true)]
        sender: String,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::List(format) => list(home, format),
        Command::Allow { source, sender, approver } => allow(home, &source, &sender, approver),
        Command::Pair { code, approver } => {
            let Pairing { source, sender, .. } = identify(home, &code)?;
            allow(home, &source, &sender, approver)
        }
        Command::Group { source, group, remove: true, .. } => remove_group(home, &source, &group),
        Command::Group { source, group, no_mention, .. } => add_group(home, &source, &group, !no_mention),
        Command::Import { source, file } => import::run(home, &source, &file),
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
    let groups = config.sources.iter().flat_map(|(name, source)| source.groups.iter().map(move |group| (name, group)));
    let pending = pending(home)?;
    if format.json {
        let senders = senders.iter().map(|(source, sender, allowed, approver)| {
            json!({ "source": source, "sender": sender, "allowed": allowed, "approver": approver })
        });
        let groups = groups.map(|(source, (id, group))| {
            json!({ "source": source, "group": id, "mention": group.mention, "allow": group.allow })
        });
        let (senders, groups): (Vec<_>, Vec<_>) = (senders.collect(), groups.collect());
        return print_json(&json!({ "senders": senders, "groups": groups, "pending": pending }));
    }
    let senders = senders.into_iter().map(|(source, sender, allowed, approver)| {
        let roles = [allowed.then_some("chats"), approver.then_some("approves")];
        [source.clone(), sender.clone(), roles.into_iter().flatten().collect::<Vec<_>>().join(", ")]
    });
    let groups = groups.map(|(source, (id, group))| {
        let heard = if group.mention { "group, on a mention" } else { "group, every message" };
        let only = group.allow.as_ref().map(|own| format!(", from {}", own.join(" "))).unwrap_or_default();
        [source.clone(), id.clone(), format!("{heard}{only}")]
    });
    let pending = pending.into_iter().map(|Pairing { source, sender, name, code, .. }| {
        [source, sender, format!("has the code {code}, as {name:?}")]
    });
    table(senders.chain(groups).chain(pending));
    Ok(())
}

fn pending(home: &Home) -> Result<Vec<Pairing>> {
    let store = Store::read_only(&home.database())?;
    Ok(store.map(|store| store.pairings(clock::now())).transpose()?.unwrap_or_default())
}

/// Says who has this code.
pub fn identify(home: &Home, code: &str) -> Result<Pairing> {
    let found = pending(home)?.into_iter().find(|pairing| pairing.code.eq_ignore_ascii_case(code.trim()));
    let minutes = PAIRING_LIFETIME / MINUTE;
    let pairing =
        found.with_context(|| format!("nobody has that code. One lasts {minutes} minutes: write to the bot again"))?;
    let alias = if pairing.name.is_empty() { String::new() } else { format!(", who goes by {:?}", pairing.name) };
    say!("That code was given to {} on {}{alias}.", pairing.sender, pairing.source);
    Ok(pairing)
}

/// sluice.toml, and one source's settings as they are in it.
fn open(home: &Home, source: &str) -> Result<(Editor, SourceConfig)> {
    let editor = Editor::open(home)?;
    let settings = editor.result()?.sources.remove(source);
    Ok((editor, settings.with_context(|| format!("there is no source {source}: `sluice status` lists them"))?))
}

fn group_table<'a>(editor: &'a mut Editor, source: &str, group: &str) -> Result<&'a mut dyn TableLike> {
    edit::inner_table(edit::inner_table(editor.table("sources", source)?, "groups")?, group)
}

fn add_group(home: &Home, source: &str, group: &str, mention: bool) -> Result<()> {
    let (mut editor, _) = open(home, source)?;
    edit::set(group_table(&mut editor, source, group)?, "mention", mention.into());
    editor.save()?;
    let when = if mention { "when they mention the bot" } else { "whatever they write" };
    say!("Allowed senders now reach the agent from {group}, {when}. Everyone there can read its replies.");
    Ok(())
}

fn remove_group(home: &Home, source: &str, group: &str) -> Result<()> {
    let (mut editor, _) = open(home, source)?;
    let removed = edit::inner_table(editor.table("sources", source)?, "groups")?.remove(group);
    removed.with_context(|| format!("{source} has no group {group}: `sluice access list` shows those that it has"))?;
    editor.save()?;
    say!("{source} no longer listens in {group}.");
    Ok(())
}

pub fn allow(home: &Home, source: &str, sender: &str, approver: bool) -> Result<()> {
    crate::pipeline::check_label("a sender", sender).map_err(anyhow::Error::msg)?;
    let (mut editor, settings) = open(home, source)?;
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
    let (mut editor, settings) = open(home, source)?;
    let mut listed = false;
    for group in settings.groups.keys() {
        listed |= edit::remove_from_list(group_table(&mut editor, source, group)?, "allow", sender);
    }
    let table = editor.table("sources", source)?;
    listed |= ["allow", "approvers"].map(|key| edit::remove_from_list(table, key, sender)).contains(&true);
    let had_token = table.get_mut("tokens").and_then(|tokens| tokens.as_table_like_mut()?.remove(sender)).is_some();
    ensure!(listed || had_token, "{source} does not name {sender}: `sluice access list` shows who it does");
    editor.save()?;
    say!("Removed {sender} from {source}.");
    if sender != EVERYONE && settings.allow.iter().any(|other| other == EVERYONE) {
        say!("They can still speak, because its `allow` has \"*\".");
    }
    Ok(())
}
