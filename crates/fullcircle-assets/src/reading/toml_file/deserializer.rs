//! Reading serde's types out of a parsed file.
//!
//! The `toml` crate's own parser takes over a kilobyte for each table, and a long script is mostly tables. So
//! `toml_spanner` parses, at 48 bytes a key, and this joins its tree to serde.

use std::cell::Cell;

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, MapAccess, Visitor};
use toml_datetime::de::DatetimeDeserializer;
use toml_spanner::{Item, Table, Value};

/// What a file's untyped values, such as a part's settings or a run's limits, may take as [`toml::Value`]s.
pub(super) const MAX_UNTYPED_BYTES: usize = 32 << 20;
/// A `BTreeMap` allocates room for this many entries at once.
const KEYS_IN_A_NODE: usize = 11;

#[derive(Clone, Copy)]
pub(super) struct ItemDeserializer<'a> {
    pub item: &'a Item<'a>,
    pub source: &'a str,
    /// What is left of [`MAX_UNTYPED_BYTES`].
    pub bytes_left: &'a Cell<usize>,
}

impl<'a> ItemDeserializer<'a> {
    fn entries(self, table: &'a Table<'a>) -> impl MapAccess<'a, Error = Error> {
        MapDeserializer::new(table.iter().map(move |(key, item)| (key.name, Self { item, ..self })))
    }

    fn visit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.item.value() {
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Integer(number) => match (number.as_i64(), number.as_u64()) {
                (Some(number), _) => visitor.visit_i64(number),
                (_, Some(number)) => visitor.visit_u64(number),
                _ => visitor.visit_i128(number.as_i128()),
            },
            Value::Float(&number) => visitor.visit_f64(number),
            Value::Boolean(&value) => visitor.visit_bool(value),
            Value::DateTime(_) => {
                let date = self.source[self.item.span().range()].parse().map_err(Error::custom)?;
                visitor.visit_map(DatetimeDeserializer::new(date))
            }
            Value::Array(items) => {
                visitor.visit_seq(SeqDeserializer::new(items.iter().map(|item| Self { item, ..self })))
            }
            Value::Table(table) => visitor.visit_map(self.entries(table)),
        }
    }

    fn spend(self, bytes: usize) -> Result<(), Error> {
        let left = self.bytes_left.get().checked_sub(bytes).ok_or_else(|| {
            let most = MAX_UNTYPED_BYTES >> 20;
            Error::custom(format_args!(
                "with this, its tables and lists pass the limit of {most} MiB of memory"
            ))
        })?;
        self.bytes_left.set(left);
        Ok(())
    }
}

/// For each method that asks for one type. The visitor refuses any other.
macro_rules! visit_for {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method<V: Visitor<'a>>(self, $(_: $argument,)* visitor: V) -> Result<V::Value, Error> {
            self.visit(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for ItemDeserializer<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.spend(match self.item.value() {
            Value::Array(items) => items.len() * size_of::<toml::Value>(),
            Value::Table(table) => {
                table.len().next_multiple_of(KEYS_IN_A_NODE) * size_of::<(String, toml::Value)>()
            }
            _ => 0,
        })?;
        self.visit(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self.item.value() {
            Value::String(&name) => visitor.visit_enum(name.into_deserializer()),
            Value::Table(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(self.entries(table)))
            }
            _ => Err(Error::custom("give a name in quotes, or a table with exactly one key")),
        }
    }

    /// A variant with no fields may be written `{ name = {} }`.
    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.item.value() {
            Value::Table(table) if table.is_empty() => visitor.visit_unit(),
            Value::Array(items) if items.is_empty() => visitor.visit_unit(),
            _ => self.visit(visitor),
        }
    }

    visit_for! {
        deserialize_bool() deserialize_char() deserialize_str() deserialize_string() deserialize_identifier()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_f32() deserialize_f64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
        deserialize_bytes() deserialize_byte_buf() deserialize_seq() deserialize_map() deserialize_ignored_any()
        deserialize_tuple(usize) deserialize_tuple_struct(&str, usize)
        deserialize_struct(&str, &[&str]) deserialize_unit_struct(&str)
    }
}

impl<'a> IntoDeserializer<'a> for ItemDeserializer<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
