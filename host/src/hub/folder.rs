//! Which guests should be running, given guests/ and sluice.toml.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};

use crate::config::{Config, GuestConfig};
use crate::sandbox::{Bundled, Wasm};

/// A guest as it should be. When this changes, the guest is loaded again.
#[derive(Clone, PartialEq)]
pub struct Wanted {
    pub origin: Origin,
    pub settings: GuestConfig,
    /// sluice.toml never names it, so it filters every source.
    pub dropped_in: bool,
}

#[derive(Clone, PartialEq)]
pub enum Origin {
    Bundled(&'static str),
    File { path: PathBuf, version: Option<Version> },
    Missing(String),
}

/// Inode, size and time of last change: enough to notice any new content.
type Version = (u64, u64, i64, i64);

impl Origin {
    /// Finds what `use` names. A bundled name wins, so that no file can take its grants.
    pub fn of(uses: &str, folder: &Path) -> Self {
        let file = if is_wasm(uses) { uses.into() } else { format!("{uses}.wasm") };
        match Bundled::named(uses) {
            Some(bundled) => Self::Bundled(bundled.name),
            None if folder.join(&file).symlink_metadata().is_ok() => Self::file(folder.join(file)),
            None => Self::Missing(file),
        }
    }

    fn file(path: PathBuf) -> Self {
        let version =
            fs::metadata(&path).ok().map(|found| (found.ino(), found.len(), found.ctime(), found.ctime_nsec()));
        Self::File { path, version }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::File { path, .. } = self { Some(path) } else { None }
    }

    pub fn read(&self) -> Result<Wasm> {
        match self {
            Self::Bundled(name) => Bundled::named(name).map(Wasm::from).context("no such bundled guest"),
            Self::File { path, .. } => Wasm::read(path),
            Self::Missing(file) => {
                let bundled: Vec<_> = Bundled::all().iter().map(|bundled| bundled.name).collect();
                bail!("there is no guests/{file}: add that file, or name a bundled guest ({})", bundled.join(", "))
            }
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bundled(name) => write!(f, "bundled {name}"),
            Self::File { path, .. } => path.display().fmt(f),
            Self::Missing(file) => write!(f, "missing {file}"),
        }
    }
}

pub fn wanted(config: &Config, folder: &Path) -> Result<BTreeMap<String, Wanted>> {
    let mut wanted = BTreeMap::new();
    for name in config.named_guests() {
        let settings = config.guests.get(name).cloned().unwrap_or_default();
        let origin = Origin::of(settings.uses.as_ref().unwrap_or(name), folder);
        wanted.insert(name.clone(), Wanted { origin, settings, dropped_in: false });
    }
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(wanted),
        entries => entries.and_then(Iterator::collect::<Result<Vec<_>, _>>),
    };
    for entry in entries.with_context(|| format!("cannot read {}", folder.display()))? {
        let (file, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let is_named = wanted.values().any(|guest| guest.origin.path() == Some(&path));
        if is_wasm(&file) && !file.starts_with('.') && !path.is_dir() && !is_named {
            let stem = file[..file.len() - ".wasm".len()].to_owned();
            let name = if wanted.contains_key(&stem) { file } else { stem };
            wanted.insert(
                name,
                Wanted { origin: Origin::file(path), settings: GuestConfig::default(), dropped_in: true },
            );
        }
    }
    Ok(wanted)
}

pub fn is_wasm(file: &str) -> bool {
    Path::new(file).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"))
}
