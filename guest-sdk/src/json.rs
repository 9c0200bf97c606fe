//! Reading a service's payload in one pass. A field that is null or of another type is empty, and never an error.
//!
//! Declare its parts with [`payload!`](crate::payload).

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A string, number or boolean, as text. It borrows from the payload unless it has escapes.
#[derive(Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Text<'a>(Cow<'a, str>);

impl Text<'_> {
    pub fn some(&self) -> Option<&str> {
        Some(&*self.0).filter(|text| !text.is_empty())
    }

    pub fn or<'t>(&'t self, other: &'t str) -> &'t str {
        self.some().unwrap_or(other)
    }

    pub fn number(&self) -> Option<u64> {
        self.parse().ok()
    }

    pub fn is_true(&self) -> bool {
        self == "true"
    }
}

/// The first that is not empty.
pub fn first<'a>(texts: &[&'a str]) -> &'a str {
    texts.iter().find(|text| !text.is_empty()).unwrap_or(&"")
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?.get();
        Ok(Self(match raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            // Half of a surrogate pair is JSON but not Unicode, so such text keeps its escapes.
            Some(inner) if inner.contains('\\') => serde_json::from_str(raw).map_or(inner.into(), Cow::Owned),
            Some(inner) => inner.into(),
            None if raw == "null" || raw.starts_with(['{', '[']) => "".into(),
            None => raw.into(),
        }))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<str> for Text<'_> {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self)
    }
}

/// An object or an array, or its default where the payload has anything else.
#[derive(Debug, Default)]
pub struct Loose<T> {
    value: T,
    is_present: bool,
}

/// Of objects or arrays.
pub type List<T> = Loose<Vec<Loose<T>>>;

impl<T> Loose<T> {
    pub fn some(&self) -> Option<&T> {
        self.is_present.then_some(&self.value)
    }
}

impl<T> Deref for Loose<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let found = deserializer.deserialize_any(Optional(PhantomData))?;
        Ok(Self { is_present: found.is_some(), value: found.unwrap_or_default() })
    }
}

struct Optional<T>(PhantomData<T>);

macro_rules! none_for {
    ($($visit:ident($($scalar:ty)?)),*) => {$(
        fn $visit<E: Error>(self $(, _: $scalar)?) -> Result<Option<T>, E> {
            Ok(None)
        }
    )*};
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Optional<T> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Option<T>, A::Error> {
        let found = T::deserialize(MapAccessDeserializer::new(&mut map)).ok();
        IgnoredAny.visit_map(map).map(|_| found)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Option<T>, A::Error> {
        let found = T::deserialize(SeqAccessDeserializer::new(&mut items)).ok();
        IgnoredAny.visit_seq(items).map(|_| found)
    }

    none_for!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));
}

/// Declares the parts of a payload: structs that borrow from it, and whose fields may be missing.
#[macro_export]
macro_rules! payload {
    ($($item:item)*) => {$(
        #[derive(Default, serde::Deserialize)]
        #[serde(default, bound(deserialize = "'de: 'a"))]
        $item
    )*};
}

#[cfg(test)]
mod tests {
    use super::*;

    payload! {
        struct Note<'a> {
            text: Text<'a>,
            replies: List<Note<'a>>,
        }
    }

    #[test]
    fn any_value_reads_as_text() {
        let json = r#"["a", "a\n\u00e9", "\ud83d", 12, true, null, {"a": 1}, [1]]"#;
        let texts: Vec<Text> = serde_json::from_str(json).unwrap();
        let texts: Vec<&str> = texts.iter().map(Deref::deref).collect();
        assert_eq!(texts, ["a", "a\né", r"\ud83d", "12", "true", "", "", ""]);
    }

    #[test]
    fn a_part_of_the_wrong_shape_spoils_nothing_after_it() {
        let note: Note = serde_json::from_str(r#"{"replies": {"a": [1], "b": 2}, "text": "kept"}"#).unwrap();
        assert_eq!((note.replies.some().is_some(), &*note.text), (false, "kept"));
        assert!(serde_json::from_str::<Note>(r#"{"replies": [{"text": "cut"#).is_err());
    }

    #[test]
    fn a_scalar_in_place_of_a_part_is_an_empty_part() {
        let json = r#"{"replies": [null, "gone", -1, {"text": "kept", "replies": null}]}"#;
        let note: Note = serde_json::from_str(json).unwrap();
        assert_eq!(note.replies.iter().map(|reply| &*reply.text).collect::<Vec<_>>(), ["", "", "", "kept"]);
    }
}
