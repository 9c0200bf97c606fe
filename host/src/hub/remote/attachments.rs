//! A path on the hub's machine is of no use to a remote agent. So the file goes ahead of whatever
//! names it, and the path becomes that of the link's copy.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::sync::mpsc::UnboundedSender;

use crate::event::Event;
use crate::ledger::Ledger;
use crate::message::EventId;
use crate::wire::{ToLink, ToolOutput, Upload};

const FILE_PATH: &str = "file_path";
/// A larger file would hold up the events behind it, so the agent has to ask for it.
const UNASKED_BYTES: u64 = 4 << 20;

pub struct Attachments {
    /// Where the link keeps its copies.
    pub folder: PathBuf,
    ledger: Ledger,
    link: UnboundedSender<ToLink>,
}

impl Attachments {
    pub fn new(ledger: Ledger, link: UnboundedSender<ToLink>) -> Self {
        Self { folder: PathBuf::new(), ledger, link }
    }

    pub async fn of_event(&self, event: &mut Event) {
        if let Some(path) = event.meta.remove(FILE_PATH)
            && let Ok(copy) = self.send(&path, UNASKED_BYTES).await
        {
            event.meta.insert(FILE_PATH.into(), copy.into());
        }
    }

    /// `text` shows these events. The paths are taken from the store, since anyone can write one in a message.
    pub async fn of_tagged(&self, ids: Vec<EventId>, text: &mut String) {
        for id in ids {
            let stored = self.ledger.ask(move |books| books.store.filtered(id)).await.ok().flatten();
            let Some(path) = stored.and_then(|mut event| event.meta.remove(FILE_PATH)) else { continue };
            let copy = self.send(&path, UNASKED_BYTES).await.map(attribute).unwrap_or_default();
            *text = text.replace(&attribute(path.into()), &copy);
        }
    }

    /// The result of `download_attachment` has one path on each line.
    pub async fn of_download(&self, output: &mut ToolOutput) {
        if output.is_error {
            return;
        }
        let mut copies = Vec::new();
        for path in output.text.lines() {
            match self.send(path, u64::MAX).await {
                Ok(copy) => copies.push(copy),
                Err(error) => {
                    return *output = ToolOutput::error(format!("cannot fetch the file from the hub: {error:#}"));
                }
            }
        }
        output.text = copies.join("\n");
    }

    /// Returns the path of the copy.
    async fn send(&self, path: &str, most_bytes: u64) -> Result<String> {
        ensure!(tokio::fs::metadata(path).await?.len() <= most_bytes, "it is too large");
        let name = Path::new(path).file_name().context("it has no name")?.to_string_lossy().into_owned();
        let copy = self.folder.join(&name).display().to_string();
        let _ =
            self.link.send(ToLink::File(Upload { name, base64: BASE64_STANDARD.encode(tokio::fs::read(path).await?) }));
        Ok(copy)
    }
}

/// The path as it stands in an event's tag.
fn attribute(path: String) -> String {
    let tag = Event { content: String::new(), meta: [(FILE_PATH.into(), path.into())].into() }.tagged();
    tag.trim_start_matches("<channel").trim_end_matches("></channel>").into()
}
