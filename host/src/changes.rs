//! Waits for files to change, using no CPU meanwhile.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout, timeout_at};

/// A save is several steps; this much quiet means that it is over.
const QUIET: Duration = Duration::from_millis(40);
/// So that a file which is written without pause does not hide changes to the others.
const LONGEST_BURST: Duration = Duration::from_millis(400);

pub struct Changes {
    watcher: RecommendedWatcher,
    changed: Arc<Notify>,
    /// When the burst that is going on began.
    burst: Option<Instant>,
}

impl Changes {
    pub fn new(matters: impl Fn(&Path) -> bool + Send + 'static) -> Result<Self> {
        let changed = Arc::new(Notify::new());
        let signal = changed.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let relevant = |event: Event| {
                event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(|path| matters(path))
            };
            if event.map_or(true, relevant) {
                signal.notify_one();
            }
        });
        Ok(Self { watcher: watcher.context("cannot watch files for changes")?, changed, burst: None })
    }

    /// Watches the entries of `dir`. Watching one twice is harmless.
    pub fn watch(&mut self, dir: &Path) -> Result<()> {
        let watched = self.watcher.watch(dir, RecursiveMode::NonRecursive);
        watched.with_context(|| format!("cannot watch {} for changes", dir.display()))
    }

    /// Cancel-safe: a change is not lost if this is dropped.
    pub async fn next(&mut self) {
        if self.burst.is_none() {
            self.changed.notified().await;
        }
        let began = *self.burst.get_or_insert_with(Instant::now);
        let quiet = async { while timeout(QUIET, self.changed.notified()).await.is_ok() {} };
        let _ = timeout_at(began + LONGEST_BURST, quiet).await;
        self.burst = None;
    }
}
