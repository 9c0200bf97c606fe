//! Fields that are empty, and never an error, when they are null or of another type.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A string, number or boolean, as text. It borrows from the payload unless it has escapes.
#[derive(Debug, Default, PartialEq)]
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
pub struct Loose<T>(T);

pub type List<T> = Loose<Vec<Loose<T>>>;

impl<T> Deref for Loose<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OrDefault(PhantomData)).map(Self)
    }
}

struct OrDefault<T>(PhantomData<T>);

macro_rules! default_for {
    ($($visit:ident($($scalar:ty)?)),*) => {$(
        fn $visit<E: Error>(self $(, _: $scalar)?) -> Result<T, E> {
            Ok(T::default())
        }
    )*};
}

impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for OrDefault<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(items))
    }

    default_for!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));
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
    fn a_scalar_in_place_of_a_part_is_an_empty_part() {
        let json = r#"{"replies": [null, "gone", -1, {"text": "kept", "replies": null}]}"#;
        let note: Note = serde_json::from_str(json).unwrap();
        assert_eq!(note.replies.iter().map(|reply| &*reply.text).collect::<Vec<_>>(), ["", "", "", "kept"]);
    }
}
