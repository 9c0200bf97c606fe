//! Which files a reply may carry. They are read here, where the session's files are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use tokio::io::AsyncReadExt;

use crate::home::Home;
use crate::wire::Upload;

const FILES_PER_REPLY: usize = 10;
/// In all the files of one reply.
const BYTES_PER_REPLY: u64 = 24 << 20;

pub struct FileRule {
    pub project: PathBuf,
    pub home: Home,
}

impl FileRule {
    pub async fn read(&self, argument: Option<&serde_json::Value>) -> Result<Vec<Upload>> {
        let paths = Option::<Vec<PathBuf>>::deserialize(argument.unwrap_or_default());
        let paths = paths.context("files must be a list of paths")?.unwrap_or_default();
        ensure!(paths.len() <= FILES_PER_REPLY, "a reply may have {FILES_PER_REPLY} files");
        let (mut uploads, mut room) = (Vec::new(), BYTES_PER_REPLY);
        for path in paths {
            let upload = self.read_one(&path, &mut room).await;
            uploads.push(upload.with_context(|| format!("cannot attach {}", path.display()))?);
        }
        Ok(uploads)
    }

    async fn read_one(&self, path: &Path, room: &mut u64) -> Result<Upload> {
        let real = self.project.join(path).canonicalize()?;
        self.check(&real)?;
        let mut bytes = Vec::new();
        tokio::fs::File::open(&real).await?.take(*room + 1).read_to_end(&mut bytes).await?;
        let left = room.checked_sub(bytes.len() as u64);
        *room = left.with_context(|| format!("a reply's files may have {} MiB in all", BYTES_PER_REPLY >> 20))?;
        let name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Upload { name, base64: BASE64_STANDARD.encode(bytes) })
    }

    /// `real` has no links left in it.
    fn check(&self, real: &Path) -> Result<()> {
        let inside = |folder: &Path| real.strip_prefix(folder.canonicalize().ok()?).ok();
        let is_ours = [self.home.root(), &self.home.secrets(), &self.home.config()].into_iter().find_map(inside);
        ensure!(is_ours.is_none(), "it is one of Sluice's own files");
        // The project first: it may itself be in a hidden folder, as a worktree often is.
        let rest = [&self.project, &std::env::temp_dir(), Path::new("/tmp")].into_iter().find_map(inside);
        let rest = rest.context("only files in the project or the temporary folder are sent")?;
        ensure!(rest.iter().all(|part| !part.as_encoded_bytes().starts_with(b".")), "hidden files are not sent");
        ensure!(real.is_file(), "it is not a regular file");
        Ok(())
    }
}
