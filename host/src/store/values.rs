//! Guests' keys and values.

use std::collections::BTreeMap;

use super::{Result, Store, first};

/// What a row costs besides its text, so that a quota also limits the number of keys.
const OVERHEAD: usize = 32;

/// What an entry counts for against a quota.
pub fn entry_size(key: &str, value: &str) -> usize {
    OVERHEAD + key.len() + value.len()
}

impl Store {
    pub fn value(&self, guest: &str, key: &str) -> Result<Option<String>> {
        self.one("select value from guest_value where guest = ?1 and key = ?2", [guest, key], first)
    }

    pub fn keys(&self, guest: &str, prefix: &str) -> Result<Vec<String>> {
        // No UTF-8 text has the byte ff.
        let sql = "select key from guest_value where guest = ?1 and key >= ?2 and key < ?2 || cast(x'ff' as text)";
        self.all(sql, [guest, prefix], first)
    }

    pub fn values_size(&self, guest: &str) -> Result<usize> {
        Ok(self.one("select bytes from guest_usage where guest = ?1", [guest], first)?.unwrap_or_default())
    }

    pub fn put_values(&self, guest: &str, writes: &BTreeMap<String, Option<String>>) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }
        let mut used = self.values_size(guest)?;
        for (key, value) in writes {
            let sql = "delete from guest_value where guest = ?1 and key = ?2 returning value";
            let old = self.all(sql, [guest, key], first::<String>)?;
            used = used.saturating_sub(old.iter().map(|old| entry_size(key, old)).sum());
            if let Some(value) = value {
                self.run("insert into guest_value (guest, key, value) values (?1, ?2, ?3)", [guest, key, value])?;
                used += entry_size(key, value);
            }
        }
        self.run("insert or replace into guest_usage (guest, bytes) values (?1, ?2)", (guest, used)).map(drop)
    }
}
