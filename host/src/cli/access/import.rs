//! `sluice access import`: the access.json of the official Telegram and Discord channels.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{group_table, open};
use crate::cli::terminal::say;
use crate::config::{Direct, edit};
use crate::gate::EVERYONE;
use crate::home::{self, Home};
use crate::message::name_of;
use crate::pipeline;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Access {
    dm_policy: Option<Direct>,
    #[serde(default)]
    allow_from: Vec<Id>,
    #[serde(default)]
    groups: BTreeMap<String, Group>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    require_mention: Option<bool>,
    #[serde(default)]
    allow_from: Vec<Id>,
}

/// Edited by hand, an id may have lost its quotes.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Id(String);

impl TryFrom<Value> for Id {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = value.as_str().map(|text| text.trim().to_owned()).or(value.as_i64().map(|id| id.to_string()));
        let text = text.filter(|text| text != EVERYONE).ok_or("expected a user's id")?;
        pipeline::check_label("an id", &text).map(|()| Self(text))
    }
}

pub fn run(home: &Home, source: &str, file: &Path) -> Result<()> {
    let text = home::read_text(file)?.with_context(|| format!("there is no {}", file.display()))?;
    let access: Access =
        serde_json::from_str(&text).with_context(|| format!("{} is not an access.json", file.display()))?;
    ensure!(
        access.dm_policy.is_some() || !access.allow_from.is_empty() || !access.groups.is_empty(),
        "{} has no dmPolicy, allowFrom or groups",
        file.display()
    );
    let (mut editor, settings) = open(home, source)?;
    ensure!(settings.path.is_none(), "{source} is not a chat source");

    let table = editor.table("sources", source)?;
    access.allow_from.iter().for_each(|Id(sender)| _ = edit::add_to_list(table, "allow", sender));
    access.dm_policy.iter().for_each(|policy| edit::set(table, "direct", name_of(policy).into()));
    for (id, group) in &access.groups {
        let table = group_table(&mut editor, source, id.trim())?;
        edit::set(table, "mention", group.require_mention.unwrap_or(true).into());
        group.allow_from.iter().for_each(|Id(sender)| _ = edit::add_to_list(table, "allow", sender));
    }
    editor.save()?;

    say!("Imported into {source}: senders {}, groups {}.", access.allow_from.len(), access.groups.len());
    for (id, _) in access.groups.iter().filter(|(_, group)| group.allow_from.is_empty()) {
        say!("In the group {id}, any member could speak. Here only the source's allowed senders can.");
    }
    say!("Nobody was made an approver: for that, run `sluice access allow {source} ID --approver`.");
    Ok(())
}
