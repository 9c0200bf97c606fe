//! A copy of a guest as it last loaded, for a hub that starts while the wanted one is broken.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::folder::{Origin, Wanted};
use crate::config::GuestConfig;
use crate::home::{self, Home};
use crate::sandbox::Wasm;

pub struct LastGood {
    code: PathBuf,
    label: PathBuf,
}

#[derive(Deserialize, PartialEq, Serialize)]
struct Label {
    digest: String,
    config: crate::wire::JsonObject,
}

impl LastGood {
    pub fn of(home: &Home, guest: &str) -> Self {
        let file = |extension| home.last_good().join(format!("guests/{guest}.{extension}"));
        Self { code: file("wasm"), label: file("json") }
    }

    pub fn keep(&self, wasm: &Wasm, wanted: &Wanted) -> Result<()> {
        let (old, new) = (self.label(), Label { digest: wasm.digest.clone(), config: wanted.settings.config.clone() });
        if !wasm.is_bundled && old.as_ref().is_none_or(|old| old.digest != new.digest) {
            home::replace_file(&self.code, &wasm.bytes)?;
        }
        if old.as_ref() != Some(&new) {
            home::replace_file(&self.label, &serde_json::to_vec(&new)?)?;
        }
        Ok(())
    }

    /// The old code with its old `config`, under today's grants.
    pub fn find(&self, wanted: &Wanted) -> Option<(Origin, GuestConfig)> {
        let origin = match wanted.origin {
            Origin::File { .. } => Origin::File { path: self.code.clone(), version: None },
            _ => wanted.origin.clone(),
        };
        Some((origin, GuestConfig { config: self.label()?.config, ..wanted.settings.clone() }))
    }

    pub fn remove(&self) {
        let _ = (fs::remove_file(&self.label), fs::remove_file(&self.code));
    }

    fn label(&self) -> Option<Label> {
        serde_json::from_slice(&fs::read(&self.label).ok()?).ok()
    }
}
