//! Where Sluice keeps its files.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const OWNER_ONLY: u32 = 0o700;
/// Bytes that a socket's path may have on every supported system.
const SOCKET_PATH_LIMIT: usize = 100;

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(path: &Path) -> Result<Self> {
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn from_env() -> Result<Self> {
        match std::env::var_os("SLUICE_HOME").filter(|path| !path.is_empty()) {
            Some(path) => Self::at(Path::new(&path)),
            None => Self::usual(),
        }
    }

    /// The home when `SLUICE_HOME` is not set.
    pub fn usual() -> Result<Self> {
        Self::at(&user_dir()?.join(".sluice"))
    }

    /// Makes the folders that are missing.
    pub fn prepare(&self) -> Result<()> {
        for dir in [self.guests(), self.cache(), self.last_good()] {
            private_dir(&dir).with_context(|| format!("cannot create {}", dir.display()))?;
        }
        // Messages, the socket and compiled code are all trusted because of this.
        fs::set_permissions(self.state(), fs::Permissions::from_mode(OWNER_ONLY))
            .with_context(|| format!("cannot make {} private", self.state().display()))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("sluice.toml")
    }

    pub fn secrets(&self) -> PathBuf {
        self.0.join("secrets.env")
    }

    pub fn guests(&self) -> PathBuf {
        self.0.join("guests")
    }

    pub fn state(&self) -> PathBuf {
        self.0.join("state")
    }

    pub fn database(&self) -> PathBuf {
        self.state().join("sluice.db")
    }

    pub fn cache(&self) -> PathBuf {
        self.state().join("cache")
    }

    /// Attachments that people have sent.
    pub fn files(&self) -> PathBuf {
        self.state().join("files")
    }

    /// Copies of the config and guests that last loaded, for the next hub.
    pub fn last_good(&self) -> PathBuf {
        self.state().join("last-good")
    }

    pub fn lock(&self) -> PathBuf {
        self.state().join("hub.lock")
    }

    /// The hub's socket: in the home, unless that path is too long for one.
    pub fn socket(&self) -> Result<PathBuf> {
        let inside = self.state().canonicalize()?.join("hub.sock");
        if inside.as_os_str().len() <= SOCKET_PATH_LIMIT {
            return Ok(inside);
        }
        let user = rustix::process::geteuid().as_raw();
        let dir = PathBuf::from(format!("/tmp/sluice-{user}"));
        private_dir(&dir)?;
        let found = fs::symlink_metadata(&dir)?;
        ensure!(
            found.is_dir() && found.uid() == user && found.mode() & 0o777 == OWNER_ONLY,
            "{} is not private to you: remove it, or use a shorter SLUICE_HOME",
            dir.display()
        );
        let digest = Sha256::digest(inside.as_os_str().as_encoded_bytes());
        Ok(dir.join(hex::encode(&digest[..12])))
    }
}

pub fn user_dir() -> Result<PathBuf> {
    std::env::home_dir().context("no home directory: set HOME, or SLUICE_HOME")
}

pub fn private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)
}

/// Replaces a file whole or not at all. A new one is owner-only; a link keeps pointing at it.
pub fn replace_file(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let dir = path.parent().unwrap_or(Path::new("."));
        private_dir(dir)?;
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Reads a text file that a person edits; `None` if there is none.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').into())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {} as UTF-8 text", path.display())),
    }
}
