//! The source that an adapter or replier is working for.

#[cfg(not(target_family = "wasm"))]
pub use self::host::{set_allowed, take_emitted};
use crate::Result;
use crate::adapter::Batch;
#[cfg(target_family = "wasm")]
use crate::bindings::sluice::channel::source as host;

/// Its name in sluice.toml. One guest may serve several, so put it in the keys of a [`store`](crate::store).
pub fn name() -> String {
    host::name()
}

/// Whether this sender is allowed. Words written by anyone else are not to be trusted.
pub fn admits(sender: &str) -> bool {
    host::admits(sender)
}

/// For listeners. Returns once the batch, and the guest's writes to its store, are on disk together.
pub fn emit(batch: &Batch) -> Result<()> {
    Ok(host::emit(batch)?)
}

/// For listeners: a few words for `sluice status`.
pub fn report(state: &str) {
    host::report(state);
}

/// Stands in for the host in unit tests.
#[cfg(not(target_family = "wasm"))]
mod host {
    use std::cell::RefCell;

    use super::Batch;

    thread_local! {
        static ALLOWED: RefCell<Vec<String>> = RefCell::default();
        static EMITTED: RefCell<Vec<Batch>> = RefCell::default();
    }

    /// Sets whom [`admits`](super::admits) admits in this unit test.
    pub fn set_allowed(senders: &[&str]) {
        ALLOWED.set(senders.iter().map(ToString::to_string).collect());
    }

    /// What this unit test has given to [`emit`](super::emit) since it last asked.
    pub fn take_emitted() -> Vec<Batch> {
        EMITTED.take()
    }

    pub fn name() -> String {
        "local".into()
    }

    pub fn admits(sender: &str) -> bool {
        ALLOWED.with_borrow(|allowed| allowed.iter().any(|name| name == sender || name == "*"))
    }

    pub fn emit(batch: &Batch) -> Result<(), String> {
        EMITTED.with_borrow_mut(|emitted| emitted.push(batch.clone()));
        Ok(())
    }

    pub fn report(_: &str) {}
}
