//! What a guest asks for. Asking grants nothing: only sluice.toml does.

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use toml_edit::{DocumentMut, Item};

use crate::config::{self, GuestConfig, SecretGrant};
use crate::sandbox::{Guest, Role};

/// What a manifest may ask for in its tables. Who is allowed, and who approves, is never its say.
const GUEST_KEYS: [&str; 8] = ["reuse", "timeout_ms", "memory_mb", "tools", "store", "store_kb", "hosts", "secrets"];
const SOURCE_KEYS: [&str; 3] = ["path", "auth", "secret"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    pub about: String,
    /// What the user should do after adding it.
    pub next: String,
    pub guest: GuestConfig,
    /// Set if it is the adapter of a source of its own.
    pub source: Option<toml::Table>,
    #[serde(skip)]
    document: DocumentMut,
}

impl Manifest {
    /// The keys of `[guests.NAME]` that give a guest any reach.
    pub const GRANTS: [&str; 4] = ["tools", "store", "hosts", "secrets"];

    /// Empty if the guest has none. `name` is the one that it would be installed under.
    pub async fn of(guest: &Guest, name: &str) -> Result<Self> {
        if !guest.has(Role::Manifest) {
            return Ok(Self::default());
        }
        let text = guest.describe(name).await.result.map_err(|why| anyhow!("{name}: {why}"))?;
        Self::parse(&text).with_context(|| format!("the manifest of {name} is wrong"))
    }

    fn parse(text: &str) -> Result<Self> {
        let manifest = Self { document: text.parse()?, ..config::parse_toml(text)? };
        manifest.guest.check()?;
        for (table, allowed) in [("guest", &GUEST_KEYS[..]), ("source", &SOURCE_KEYS[..])] {
            // Serde would also fill a struct from a list, which has no keys to check.
            ensure!(manifest.document.get(table).is_none_or(Item::is_table_like), "`{table}` must be a table");
            for (key, _) in manifest.lines(table) {
                ensure!(allowed.contains(&key.as_str()), "it cannot ask for `{key}` in [{table}]");
            }
        }
        Ok(manifest)
    }

    /// The keys of one table, without the guest's own comments and layout.
    pub fn lines(&self, table: &str) -> Vec<(String, toml_edit::Value)> {
        let table = self.document.get(table).and_then(Item::as_table_like);
        let values = table.into_iter().flat_map(|table| table.iter());
        values.filter_map(|(key, item)| Some((key.to_owned(), tidy(item.clone().into_value().ok()?)))).collect()
    }

    /// Each request, in plain words.
    pub fn requests(&self) -> Vec<String> {
        let (asked, usual) = (&self.guest, GuestConfig::default());
        let mut requests: Vec<_> = [
            (asked.tools, "give the agent tools of its own".into()),
            (asked.store == Some(true), format!("keep up to {} KiB in a store of its own", asked.store_kb)),
            (asked.reuse == Some(true), "keep its memory from one message to the next".into()),
            (asked.timeout_ms != usual.timeout_ms, format!("run for {} ms a call", asked.timeout_ms)),
            (asked.memory_mb != usual.memory_mb, format!("use {} MiB of memory", asked.memory_mb)),
        ]
        .into_iter()
        .filter_map(|(is_asked, request)| is_asked.then_some(request))
        .collect();
        for grant in asked.host_grants() {
            let private = if grant.private { ", even on this machine or your private network" } else { "" };
            requests.push(format!("send whatever it sees to {}{private}", grant.url));
        }
        for (name, places) in &asked.secrets {
            requests.extend(
                places
                    .0
                    .iter()
                    .map(|place| format!("act with your secret {name} at {}, {}", place.host, position(place))),
            );
        }
        if self.source.is_some() {
            requests.push("be the adapter of a new source, and so say who sent each of its messages".into());
        }
        requests
    }
}

fn position(place: &SecretGrant) -> String {
    match (&place.header, &place.path, &place.field) {
        (Some(header), ..) => format!("in the header {header}"),
        (_, Some(path), _) => format!("in the path {path}"),
        (.., field) => format!("in the field {} of a frame", field.as_deref().unwrap_or_default()),
    }
}

fn tidy(value: toml_edit::Value) -> toml_edit::Value {
    use toml_edit::Value::{Array, InlineTable, String};
    let mut value = match value {
        Array(items) => Array(items.into_iter().map(tidy).collect()),
        InlineTable(table) => {
            InlineTable(table.into_iter().map(|(key, value)| (key.to_string(), tidy(value))).collect())
        }
        String(text) => text.into_value().into(),
        other => other,
    };
    value.decor_mut().clear();
    value
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TABLE: &str = r"\[guest\]|\[source\]||guest = \[('jq')?\]|\[\[guest\]\]";
    const LINE: &str = concat!(
        r"(guest\.)?(tools|store|reuse) ?= (true|false)( #.{0,3})?|(use|sha256|allow) = 'a'|memory_mb = [0-9]{1,4}",
        r"|hosts = \[\n?('https://a\.test'|\{ url = '''wss://a\.test''', private = true \}),?( #.\n)?\]",
        r"|\[\[guest\.hosts\]\]\nurl = 'https://a\.test'",
        r"|secrets\.KEY = \{ host = 'a\.test', header = 'K', value = '''(\n|.){0,2}\{\}''' \}",
        r"|\[\[?guest\.secrets\.KEY\]\]?\nhost = 'a\.test'\nfield = '/.'|.{0,4}",
    );

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_would_be_written_is_what_was_shown(table in TABLE, lines in prop::collection::vec(LINE, 0..4)) {
            if let Ok(shown) = Manifest::parse(&format!("{table}\n{}", lines.join("\n"))) {
                let written = shown.lines("guest").into_iter().map(|(key, value)| format!("{key} = {value}\n"));
                let granted: GuestConfig = config::parse_toml(&written.collect::<String>()).unwrap();
                prop_assert_eq!(granted, shown.guest);
            }
        }
    }
}
