//! `sluice:channel/store`: each guest's own keys and values.
//!
//! A call's writes are kept in its [`Draft`], and stored with whatever the call led to. From its first
//! use of the store until then, no other call of that guest can use it, so no update is lost.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use super::bindings::sluice::channel::store::Host;
use super::limits;
use super::state::{Scope, State};
use crate::store::{self, Store, entry_size};

/// Reads what is stored, beside the hub's own connection.
pub struct Values {
    database: PathBuf,
    reader: Mutex<Option<Store>>,
    locks: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
}

/// `None` deletes.
type Writes = BTreeMap<String, Option<String>>;

/// One guest's writes that are not stored yet.
pub struct Draft {
    pub guest: String,
    pub writes: Writes,
    /// Bytes that it will have stored, once known.
    used: Option<usize>,
    _lock: Option<OwnedMutexGuard<()>>,
}

impl Values {
    pub fn new(database: PathBuf) -> Self {
        Self { database, reader: Mutex::default(), locks: Mutex::default() }
    }

    fn read<T: Default>(&self, read: impl FnOnce(&Store) -> store::Result<T>) -> Result<T> {
        let mut reader = self.reader.lock();
        if reader.is_none() {
            *reader = Store::read_only(&self.database)?;
        }
        Ok(reader.as_ref().map(read).transpose()?.unwrap_or_default())
    }
}

impl Draft {
    fn get(&self, values: &Values, key: &str) -> Result<Option<String>> {
        self.writes.get(key).cloned().map_or_else(|| values.read(|store| store.value(&self.guest, key)), Ok)
    }

    fn set(&mut self, values: &Values, key: String, value: Option<String>, quota: usize) -> Result<()> {
        ensure!(key.len() <= limits::KEY_BYTES, "a key may have {} bytes", limits::KEY_BYTES);
        let size = |value: &Option<String>| value.as_ref().map_or(0, |value| entry_size(&key, value));
        let (old, new) = (size(&self.get(values, &key)?), size(&value));
        let used = self.used.map_or_else(|| values.read(|store| store.values_size(&self.guest)), Ok)?;
        let used = (used + new).saturating_sub(old);
        ensure!(used <= quota || new <= old, "its store is full, at {} KiB (`store_kb`)", quota >> 10);
        self.used = Some(used);
        // Deletions of keys that were never stored would otherwise pile up without limit.
        if value.is_none() && values.read(|store| store.value(&self.guest, &key))?.is_none() {
            self.writes.remove(&key);
        } else {
            self.writes.insert(key, value);
        }
        Ok(())
    }

    fn keys(&self, values: &Values, prefix: &str) -> Result<Vec<String>> {
        let mut keys = values.read(|store| store.keys(&self.guest, prefix))?;
        keys.retain(|key| !self.writes.contains_key(key));
        let written = self.writes.iter().filter(|(key, value)| key.starts_with(prefix) && value.is_some());
        keys.extend(written.map(|(key, _)| key.clone()));
        keys.sort();
        Ok(keys)
    }
}

/// The drafts of a scope as they once were.
pub struct Checkpoint(Vec<(Writes, Option<usize>)>);

impl Scope {
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.drafts.iter().map(|draft| (draft.writes.clone(), draft.used)).collect())
    }

    pub fn restore(&mut self, Checkpoint(drafts): Checkpoint) {
        self.drafts.truncate(drafts.len());
        self.drafts.iter_mut().zip(drafts).for_each(|(draft, old)| (draft.writes, draft.used) = old);
    }
}

impl State {
    async fn with_draft<T>(
        &mut self,
        work: impl FnOnce(&mut Draft, &Values, usize) -> Result<T>,
    ) -> wasmtime::Result<Result<T, String>> {
        let grants = self.grants.clone();
        let result = async {
            let quota = grants
                .store_bytes
                .context("it has no store. To give it one, add to this guest in sluice.toml: store = true")?;
            work(self.draft().await?, &grants.values, quota)
        };
        Ok(result.await.map_err(|error| format!("{error:#}")).inspect_err(|why| self.log.remark(why)))
    }

    async fn draft(&mut self) -> Result<&mut Draft> {
        let guest = &self.grants.name;
        if let Some(position) = self.scope.drafts.iter().position(|draft| draft.guest == *guest) {
            return Ok(&mut self.scope.drafts[position]);
        }
        let lock = self.grants.values.locks.lock().entry(guest.clone()).or_default().clone();
        let wait = self.deadline.paused(tokio::time::timeout(limits::NETWORK_TIME, lock.lock_owned()));
        // A listener would keep the lock while it waits on the network.
        let lock = if self.scope.inlet.is_some() {
            None
        } else {
            Some(wait.await.context("another call has had its store for too long")?)
        };
        Ok(self.scope.drafts.push_mut(Draft { guest: guest.clone(), writes: BTreeMap::new(), used: None, _lock: lock }))
    }
}

impl Host for State {
    async fn get(&mut self, key: String) -> wasmtime::Result<Result<Option<String>, String>> {
        self.with_draft(|draft, values, _| draft.get(values, &key)).await
    }

    async fn set(&mut self, key: String, value: String) -> wasmtime::Result<Result<(), String>> {
        self.with_draft(|draft, values, quota| draft.set(values, key, Some(value), quota)).await
    }

    async fn delete(&mut self, key: String) -> wasmtime::Result<Result<(), String>> {
        self.with_draft(|draft, values, quota| draft.set(values, key, None, quota)).await
    }

    async fn keys(&mut self, prefix: String) -> wasmtime::Result<Result<Vec<String>, String>> {
        self.with_draft(|draft, values, _| draft.keys(values, &prefix)).await
    }
}
