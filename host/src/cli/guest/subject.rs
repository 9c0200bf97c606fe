//! The guest that a command was given, loaded for a dry run.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::config::{Config, GuestConfig};
use crate::home::Home;
use crate::hub::folder::{Origin, is_wasm};
use crate::sandbox::{Guest, Sandbox, Wasm};
use crate::wire::JsonObject;

pub struct Subject {
    pub name: String,
    pub wasm: Wasm,
    pub settings: GuestConfig,
    sandbox: Sandbox,
}

impl Subject {
    /// A file by its path, a guest by its name, or else the one built in the current folder.
    pub fn find(home: &Home, given: Option<&str>) -> Result<Self> {
        let built = built_file(&std::env::current_dir()?)?;
        ensure!(
            given.is_some() || built.exists(),
            "name a guest, or run `sluice guest build` in a guest's project first"
        );
        let path = given.map_or(built.as_path(), Path::new);
        let is_path = |given: &str| given.contains('/') || is_wasm(given) && path.exists();
        let (name, wasm, settings) = match given.filter(|given| !is_path(given)) {
            Some(name) => {
                let settings =
                    Config::load(home).config.and_then(|mut config| config.guests.remove(name)).unwrap_or_default();
                let wasm = Origin::of(settings.uses.as_deref().unwrap_or(name), &home.guests()).read()?;
                (name.into(), wasm, settings)
            }
            None => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                (name, Wasm::read(path)?, GuestConfig::default())
            }
        };
        home.prepare()?;
        Ok(Self { name, wasm, settings, sandbox: Sandbox::new(home) })
    }

    /// Loads it with `config` on top of its own. Its store's writes are never kept.
    pub async fn load(&self, config: &JsonObject) -> Result<Guest> {
        let mut settings = GuestConfig { store: Some(true), ..self.settings.clone() };
        settings.config.extend(config.clone());
        let guest = self.sandbox.start(&self.name, &self.wasm, &settings, None).await;
        guest.with_context(|| format!("{} cannot load", self.name))
    }
}

/// Where `sluice guest build` puts the guest of the project in `folder`.
pub fn built_file(folder: &Path) -> Result<std::path::PathBuf> {
    let name = folder.file_name().unwrap_or_default().to_str().context("the folder's name is not text")?;
    Ok(folder.join(format!("{name}.wasm")))
}

/// Parses `KEY=VALUE`. A value that is not valid TOML is a string.
pub fn setting(text: &str) -> Result<(String, toml_edit::Value), &'static str> {
    let (key, value) = pair(text)?;
    Ok((key, value.parse().unwrap_or_else(|_| value.into())))
}

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.trim().into(), value.into())).ok_or("expected KEY=VALUE")
}

pub fn as_json(settings: &[(String, toml_edit::Value)]) -> Result<JsonObject> {
    let table: toml_edit::Table = settings.iter().cloned().collect();
    Ok(toml::from_str(&table.to_string())?)
}
