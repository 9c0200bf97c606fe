//! How values other than text and numbers sit in a column.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error as NameError, StrDeserializer};

use crate::message::name_of;

pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        let json = serde_json::to_string(&self.0);
        json.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.into_sql(slot)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A variant without fields, by its name.
pub struct Named<T>(pub T);

impl<T: Serialize> ToSql for Named<T> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        name_of(&self.0).into_sql(slot)
    }
}

impl<T: DeserializeOwned> FromSql for Named<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        T::deserialize(StrDeserializer::<NameError>::new(value.as_str()?)).map(Self).map_err(FromSqlError::other)
    }
}

/// Compressed, since the disk is what limits large events.
pub fn pack(text: &str) -> Vec<u8> {
    lz4_flex::block::compress_prepend_size(text.as_bytes())
}

pub struct Unpacked(pub String);

pub fn unpack(packed: &[u8]) -> FromSqlResult<String> {
    let bytes = lz4_flex::block::decompress_size_prepended(packed).map_err(FromSqlError::other)?;
    String::from_utf8(bytes).map_err(FromSqlError::other)
}

impl FromSql for Unpacked {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        unpack(value.as_blob()?).map(Self)
    }
}
