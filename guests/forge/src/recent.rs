//! A map in the guest's store that forgets its oldest entries, and so never fills it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sluice_guest::{Result, source, store};

const ENTRIES: usize = 100;

pub struct Recent<T> {
    store_key: String,
    /// Oldest first.
    entries: Vec<(String, T)>,
}

impl<T: Default + DeserializeOwned + Serialize> Recent<T> {
    /// Each source has its own map of this name.
    pub fn load(name: &str) -> Result<Self> {
        let store_key = format!("{}/{name}", source::name());
        Ok(Self { entries: store::load(&store_key)?.unwrap_or_default(), store_key })
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        self.entries.iter().find(|(other, _)| other == key).map(|(_, value)| value)
    }

    /// Changes one entry, which starts as the default, and saves the map.
    pub fn update<R>(mut self, key: &str, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        let old = self.entries.extract_if(.., |(other, _)| other == key).next();
        let (key, mut value) = old.unwrap_or_else(|| (key.into(), T::default()));
        let result = change(&mut value);
        self.entries.push((key, value));
        store::save(&self.store_key, &self.entries[self.entries.len().saturating_sub(ENTRIES)..])?;
        Ok(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_that_was_changed_longest_ago_is_forgotten() {
        let count = |key: usize| Recent::<u8>::load("n").unwrap().update(&key.to_string(), |n| *n += 1).unwrap();
        (0..ENTRIES).chain([0, ENTRIES]).for_each(count);
        let counts = Recent::<u8>::load("n").unwrap();
        assert_eq!(["0", "1", "2"].map(|key| counts.get(key)), [Some(&2), None, Some(&1)]);
    }
}
