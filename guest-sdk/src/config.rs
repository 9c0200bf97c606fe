//! The guest's settings.

use serde::de::DeserializeOwned;

use crate::Result;

/// Reads this guest's `config` table in sluice.toml.
pub fn config<T: DeserializeOwned>() -> Result<T> {
    #[cfg(target_family = "wasm")]
    let json = crate::bindings::sluice::channel::config::get();
    #[cfg(not(target_family = "wasm"))]
    let json = NATIVE.with_borrow(String::clone);

    // Through a value, so that an error does not cite a line of JSON that the user never wrote.
    let table: serde_json::Value = serde_json::from_str(&json)?;
    Ok(T::deserialize(table).map_err(|error| format!("config: {error}"))?)
}

#[cfg(not(target_family = "wasm"))]
thread_local! {
    static NATIVE: std::cell::RefCell<String> = std::cell::RefCell::new("{}".into());
}

/// Sets what [`config`] reads in this unit test, as a JSON object.
#[cfg(not(target_family = "wasm"))]
pub fn set_config(json: &str) {
    NATIVE.set(json.into());
}
