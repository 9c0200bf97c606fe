//! Keys and values that are private to the guest. Needs `store = true` in sluice.toml.
//!
//! Writes last only if the message or reply that they were made for is stored. In a unit test the
//! store is a map in memory, empty at the start of each test.
//!
//! ```
//! use sluice_guest::store;
//!
//! let seen: u32 = store::load("seen")?.unwrap_or(0);
//! store::save("seen", &(seen + 1))?;
//! assert_eq!(store::get("seen")?.as_deref(), Some("1"));
//! # sluice_guest::Result::<()>::Ok(())
//! ```

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
#[cfg(target_family = "wasm")]
use crate::bindings::sluice::channel::store as host;

/// The text under `key`.
pub fn get(key: &str) -> Result<Option<String>> {
    Ok(host::get(key)?)
}

/// Puts text under `key`. Fails if the store is full.
pub fn set(key: &str, value: &str) -> Result<()> {
    Ok(host::set(key, value)?)
}

/// Removes `key`, if it is there.
pub fn delete(key: &str) -> Result<()> {
    Ok(host::delete(key)?)
}

/// The keys that start with `prefix`, in order.
pub fn keys(prefix: &str) -> Result<Vec<String>> {
    Ok(host::keys(prefix)?)
}

/// Reads what [`save`] put under `key`.
pub fn load<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
    let value = get(key)?.map(|json| serde_json::from_str(&json)).transpose();
    Ok(value.map_err(|error| format!("the stored value of {key:?} has another form: {error}"))?)
}

/// Puts a value under `key`, as JSON.
pub fn save<T: Serialize + ?Sized>(key: &str, value: &T) -> Result<()> {
    set(key, &serde_json::to_string(value)?)
}

/// Stands in for the host in unit tests.
#[cfg(not(target_family = "wasm"))]
mod host {
    use std::cell::RefCell;
    use std::collections::BTreeMap;

    thread_local! {
        static VALUES: RefCell<BTreeMap<String, String>> = RefCell::default();
    }

    pub fn get(key: &str) -> Result<Option<String>, String> {
        Ok(VALUES.with_borrow(|values| values.get(key).cloned()))
    }

    pub fn set(key: &str, value: &str) -> Result<(), String> {
        VALUES.with_borrow_mut(|values| values.insert(key.into(), value.into()));
        Ok(())
    }

    pub fn delete(key: &str) -> Result<(), String> {
        VALUES.with_borrow_mut(|values| values.remove(key));
        Ok(())
    }

    pub fn keys(prefix: &str) -> Result<Vec<String>, String> {
        Ok(VALUES.with_borrow(|values| values.keys().filter(|key| key.starts_with(prefix)).cloned().collect()))
    }
}
