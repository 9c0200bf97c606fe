//! Changing sluice.toml for the user, with their comments and layout kept.

use std::fs::File;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::Config;
use crate::home::{self, Home};

pub struct Editor {
    home: Home,
    document: DocumentMut,
    uses_crlf: bool,
    /// Keeps two commands from losing each other's change.
    _lock: File,
}

impl Editor {
    pub fn open(home: &Home) -> Result<Self> {
        let text = || Config::read(home).map(|config| config.text);
        text()?;
        let lock = File::open(home.root())?;
        lock.lock()?;
        let text = text()?;
        Ok(Self { home: home.clone(), document: text.parse()?, uses_crlf: text.contains("\r\n"), _lock: lock })
    }

    /// `[section.name]`, made if it is missing.
    pub fn table(&mut self, section: &str, name: &str) -> Result<&mut dyn TableLike> {
        let mut heading = Table::new();
        heading.set_implicit(true);
        let section = self.document.entry(section).or_insert(heading.into());
        let new: Item = if section.is_table() { Table::new().into() } else { value(toml_edit::InlineTable::new()) };
        let table =
            section.as_table_like_mut().and_then(|section| section.entry(name).or_insert(new).as_table_like_mut());
        table.context("sluice.toml has an unexpected form")
    }

    pub fn top(&mut self) -> &mut dyn TableLike {
        self.document.as_table_mut()
    }

    /// The settings as they would be.
    pub fn result(&self) -> Result<Config> {
        let text = self.document.to_string().replace("\r\n", "\n");
        let text = if self.uses_crlf { text.replace('\n', "\r\n") } else { text };
        Config::parse(&text).context("sluice.toml was left as it is, because this would be wrong")
    }

    pub fn save(self) -> Result<()> {
        home::replace_file(&self.home.config(), self.result()?.text.as_bytes())
    }
}

/// The table under `key`, made inline if it is missing.
pub fn inner_table<'a>(table: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    let inner = table.entry(key).or_insert(value(toml_edit::InlineTable::new()));
    inner.as_table_like_mut().with_context(|| format!("`{key}` in sluice.toml is not a table"))
}

/// Sets a key, keeping any comment beside it.
pub fn set(table: &mut dyn TableLike, key: &str, mut new: toml_edit::Value) {
    match table.get_mut(key) {
        Some(Item::Value(old)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        _ => {
            new.decor_mut().clear();
            table.insert(key, new.into());
        }
    }
}

/// Returns false if the list already has the item.
pub fn add_to_list(table: &mut dyn TableLike, key: &str, item: &str) -> bool {
    let list = table.entry(key).or_insert(value(Array::new())).as_array_mut();
    list.filter(|list| list.iter().all(|other| other.as_str() != Some(item))).map(|list| list.push(item)).is_some()
}

/// Returns false if the list does not have the item.
pub fn remove_from_list(table: &mut dyn TableLike, key: &str, item: &str) -> bool {
    let Some(list) = table.get_mut(key).and_then(Item::as_array_mut) else { return false };
    let before = list.len();
    list.retain(|other| other.as_str() != Some(item));
    list.len() < before
}
