//! Writes a new project from guest-sdk/starters.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use include_dir::{Dir, include_dir};

use super::{Language, Project, rust, world};
use crate::sandbox::Bundled;

static STARTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../guest-sdk/starters");

/// Makes the folder `name` in `parent`. A project's folder names its guest.
pub fn create(parent: &Path, name: &str, language: Language) -> Result<()> {
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_'),
        "{name:?} cannot name a guest: start with a letter, and use only letters, digits, - and _"
    );
    ensure!(Bundled::named(name).is_none(), "a bundled guest is called {name}: choose another name");
    let project = Project { folder: parent.join(name) };
    ensure!(
        !project.folder.exists() || project.folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()),
        "{name} exists, and is not an empty folder: choose another name"
    );

    let starter = language.to_possible_value().and_then(|value| STARTERS.get_dir(value.get_name()));
    project.unpack(starter.context("this language has no starter")?, "")?;
    project.write("cases.toml", include_bytes!("../../../guest-sdk/starters/cases.toml"))?;
    if let Language::Rust = language {
        return rust::name_package(&project, name).and_then(|()| rust::vendor_sdk(&project));
    }
    project.write(world::WORLD, include_bytes!("../../../guest-sdk/starters/world.wit"))?;
    world::vendor_interface(&project)
}
