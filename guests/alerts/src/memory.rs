//! One source's alerts, as one value of bounded size in the store.
//!
//! To forget an alert costs a repeat, while to fail would hold it. So nothing here fails: the host logs a store's errors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sluice_guest::{source, store};

use crate::history::History;

/// Alerts remembered for one source, at about 200 bytes each.
pub const CAPACITY: usize = 1000;

pub struct Memory {
    histories: BTreeMap<u64, History>,
    stored: String,
}

impl Memory {
    pub fn load() -> Self {
        let stored = store::get(&key()).ok().flatten().unwrap_or_default();
        let histories: Vec<_> = serde_json::from_str(&stored).unwrap_or_default();
        Self { histories: histories.into_iter().collect(), stored }
    }

    pub fn history(&mut self, id: u64) -> &mut History {
        self.histories.entry(id).or_default()
    }

    /// Whether that message has the last news of any alert.
    pub fn depends_on(&self, message: u64) -> bool {
        self.histories.values().any(|history| history.message == Some(message))
    }

    /// Writes nothing if nothing changed, as in a flood of repeats.
    pub fn save(self) {
        let mut histories = Vec::from_iter(self.histories);
        histories.sort_by_key(|(_, history)| Reverse(history.worth()));
        histories.truncate(CAPACITY);
        let is_kept = |json: String| json == self.stored || store::set(&key(), &json).is_ok();
        if !serde_json::to_string(&histories).is_ok_and(is_kept) {
            // The old value is out of date, and could make news look like a repeat.
            let _ = store::delete(&key());
        }
    }
}

fn key() -> String {
    format!("alerts/{}", source::name())
}
