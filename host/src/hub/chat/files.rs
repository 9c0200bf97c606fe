//! Attachments that people send: safe names, a private folder, and pruning.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::Messenger;
use crate::message::Meta;
use crate::sandbox::{Attachment, ChatMessage};
use crate::store::{Address, Attachments};
use crate::{home, text};

const FILE_BYTES: usize = 25 << 20;
pub const FILES_PER_MESSAGE: usize = 10;
const NAME_BYTES: usize = 96;
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const KEPT_BYTES: u64 = 512 << 20;
/// How long a message waits for its first file. After that the agent has to ask for it.
const PREFETCH_WAIT: Duration = Duration::from_millis(750);
/// Few enough that stalled ones leave the adapter free to send.
const PREFETCHES: usize = 3;

pub struct Files {
    folder: PathBuf,
    prefetches: Semaphore,
}

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, prefetches: Semaphore::new(PREFETCHES) }
    }

    /// Has nothing in it that a sender chose, but the safe name.
    pub fn path(&self, at: &Address, attachment_id: &str, name: &str) -> PathBuf {
        let digest = Sha256::digest([&at.source, &at.chat, &at.message_id, attachment_id].join("\n"));
        self.folder.join(format!("{}-{name}", hex::encode(&digest[..8])))
    }

    pub async fn keep(&self, path: PathBuf, bytes: Vec<u8>) -> Result<()> {
        ensure!(bytes.len() <= FILE_BYTES, "the file is over the limit of {} MiB", FILE_BYTES >> 20);
        spawn_blocking(move || home::replace_file(&path, &bytes)).await??;
        self.prune_soon();
        Ok(())
    }

    pub fn prune_soon(&self) {
        let folder = self.folder.clone();
        spawn_blocking(move || prune(&folder));
    }
}

/// Keeps the newest, within both limits.
fn prune(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let found = entries.filter_map(|entry| {
        let facts = entry.metadata().ok()?;
        Some((facts.modified().ok()?.elapsed().unwrap_or_default(), facts.len(), entry.path()))
    });
    let mut files: Vec<_> = found.collect();
    files.sort();
    let mut total = 0;
    for (age, bytes, path) in files {
        total += bytes;
        if age > KEPT_FOR || total > KEPT_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}

/// The end of the name, where its type is, in characters that mean nothing to a shell.
pub fn safe_name(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain: String =
        last.chars().map(|c| if c.is_ascii_alphanumeric() || "-.".contains(c) { c } else { '_' }).collect();
    let end = plain[plain.len().saturating_sub(NAME_BYTES)..].trim_start_matches(['.', '-']);
    if end.is_empty() { "file" } else { end }.into()
}

impl Messenger {
    /// Lets the agent download a message's attachments: at once, or when the event with that `delivery` has passed.
    pub(super) async fn note_attachments(&self, message: &ChatMessage, delivery: Option<String>) -> Result<()> {
        let first = message.attachments.iter().take(FILES_PER_MESSAGE);
        let files: Attachments = first.map(|file| (file.id.clone(), safe_name(&file.name))).collect();
        let at = self.address(&message.chat, &message.message_id);
        let noted = self
            .hub
            .ledger
            .write(move |books| books.store.put_attachments(&at, &files, delivery.as_deref(), books.now));
        Ok(noted.await?)
    }

    /// Downloads one attachment, unless it is there already.
    pub(super) async fn save(&self, at: &Address, attachment_id: &str, name: &str) -> Result<PathBuf> {
        let path = self.hub.files.path(at, attachment_id, name);
        if !path.exists() {
            self.hub.files.keep(path.clone(), self.download(attachment_id).await?).await?;
        }
        Ok(path)
    }

    /// The meta about a message's first attachment, with its path if it came quickly.
    pub(super) async fn prefetch(&self, message: &ChatMessage) -> Meta {
        let Some(Attachment { id, name, media_type, size }) = message.attachments.first().cloned() else {
            return Meta::new();
        };
        let (messenger, at) = (self.clone(), self.address(&message.chat, &message.message_id));
        let (name, saved_as) = (safe_name(&name), safe_name(&name));
        let download = tokio::spawn(async move {
            let fits = size.is_none_or(|size| size <= FILE_BYTES as u64);
            let _turn = messenger.hub.files.prefetches.try_acquire().ok().filter(|_| fits)?;
            messenger.save(&at, &id, &saved_as).await.ok()
        });
        let path = tokio::time::timeout(PREFETCH_WAIT, download).await.ok().and_then(|joined| joined.ok()?);
        let is_plain = |text: &&str| text.chars().all(|c| c.is_ascii_alphanumeric() || "/-+.".contains(c));
        let media_type = media_type.split(';').next().filter(|text| !text.is_empty()).filter(is_plain);
        let facts = [
            ("file_count", Some(message.attachments.len().to_string())),
            ("file_name", Some(name)),
            ("file_type", media_type.map(|text| text::cut(text, NAME_BYTES).into())),
            ("file_size", size.map(|size| size.to_string())),
            ("file_path", path.map(|path| path.display().to_string())),
        ];
        facts.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_safe_name_is_one_short_plain_word(name in r"(\.\./|/|\\|-|\$\(|é| |\n|\.|a{40}){0,8}") {
            let safe = safe_name(&format!("{name}.png"));
            prop_assert!(safe.ends_with("png") && safe.len() <= NAME_BYTES && !safe.starts_with(['.', '-']));
            prop_assert!(!safe.contains(['/', '\\', '$', '(', ' ', '\n']) && safe.is_ascii());
        }
    }
}
