//! Parsing that borrows from the body, and takes a field of an unexpected type for a missing one.

use std::borrow::Cow;
use std::ops::Deref;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use sluice_guest::Result;
use sluice_guest::adapter::Handled;

/// Handles a body, or drops one that is not a JSON object, since no retry would mend it.
pub fn parsed<'a, T: Deserialize<'a>>(body: &'a str, handle: impl FnOnce(T) -> Result<Handled>) -> Result<Handled> {
    match serde_json::from_str(body) {
        Ok(payload) => handle(payload),
        Err(error) => Ok(Handled::dropped(format!("the body is not the JSON object that this service sends: {error}"))),
    }
}

/// A string, number or boolean. Anything else is empty.
#[derive(Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Text<'a>(Cow<'a, str>);

/// A `T`, or its default.
#[derive(Default)]
pub struct Lenient<T>(T);

/// Null items and a null list are common.
pub type List<T> = Lenient<Vec<Lenient<T>>>;

impl Text<'_> {
    pub fn get(&self) -> Option<&str> {
        Some(&**self).filter(|text| !text.is_empty())
    }
}

/// The first that is not empty.
pub fn first<'a>(texts: &[&'a str]) -> &'a str {
    texts.iter().find(|text| !text.is_empty()).unwrap_or(&"")
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?.get();
        Ok(Self(match raw.as_bytes() {
            // Half of a surrogate pair is left as it was written.
            [b'"', ..] if raw.contains('\\') => serde_json::from_str(raw).unwrap_or(raw.trim_matches('"').into()),
            [b'{' | b'[' | b'n', ..] => "".into(),
            _ => raw.trim_matches('"').into(),
        }))
    }
}

impl<'de, T: Default + Deserialize<'de>> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()).unwrap_or_default()))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<T> Deref for Lenient<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
