//! Reading serde's types out of a parsed file.
//!
//! The `toml` crate's own parser takes over a kilobyte for each table, and a long script is mostly tables. So
//! `toml_spanner` parses, at 48 bytes a key, and this joins its tree to serde. Each method is compiled again for
//! every type that is read, so it calls only those of a visitor's methods that such a type can have.

use std::cell::Cell;
use std::fmt::{self, Display};
use std::{iter, slice};

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Expected, Unexpected, Visitor,
};
use toml_datetime::de::DatetimeDeserializer;
use toml_spanner::{Item, Key, Span, Value};

use crate::reading::recovery::join;

/// What a file's untyped values, such as a part's settings or a run's limits, may take as [`toml::Value`]s.
const MAX_UNTYPED_BYTES: usize = 32 << 20;
/// A `BTreeMap` allocates room for this many entries at once.
const KEYS_IN_A_NODE: usize = 11;

/// A key or a value that does not suit its type.
#[derive(Debug)]
pub(crate) struct Mismatch {
    /// As in `axles.1.track_m`, or nothing for the file's own table.
    pub field: String,
    pub problem: String,
    pub span: Option<Span>,
}

/// What happens to the fourth number of `[1, 2, 3, 4]`, where three are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExtraItems {
    Ignored,
    Refused,
}

/// `source` is the text that `root` was parsed from.
pub(super) fn deserialize<T: DeserializeOwned>(
    root: &Item,
    source: &str,
    extra_items: ExtraItems,
) -> Result<T, Mismatch> {
    let file = &File { source, extra_items, bytes_left: Cell::new(MAX_UNTYPED_BYTES) };
    T::deserialize(Node { item: root, file }).map_err(|error| *error.0)
}

#[derive(Debug)]
struct Error(Box<Mismatch>);

impl Error {
    /// Notes that the error lies under this key or number. The innermost gives its place.
    #[cold]
    fn under(mut self, step: &dyn Display, span: Span) -> Self {
        let Mismatch { field, span: own, .. } = &mut *self.0;
        *field = if field.is_empty() { step.to_string() } else { join(&step.to_string(), field) };
        own.get_or_insert(span);
        self
    }
}

impl de::Error for Error {
    fn custom<T: Display>(problem: T) -> Self {
        Self(Box::new(Mismatch { field: String::new(), problem: problem.to_string(), span: None }))
    }

    /// Serde would name a Rust type, which means nothing to whoever wrote the file.
    fn invalid_value(found: Unexpected, wanted: &dyn Expected) -> Self {
        match (found, wanted.to_string().as_str()) {
            (Unexpected::Signed(..0), "u8" | "u16" | "u32" | "u64" | "usize") => {
                Self::custom("it cannot be negative; use a whole number from 0")
            }
            (Unexpected::Signed(number), "u8" | "u16" | "u32" | "i32") => {
                Self::custom(format!("{number} is far out of range"))
            }
            _ => Self::custom(format!("invalid value: {found}, expected {wanted}")),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.problem.fmt(f)
    }
}

impl std::error::Error for Error {}

struct File<'a> {
    source: &'a str,
    extra_items: ExtraItems,
    /// What is left of [`MAX_UNTYPED_BYTES`].
    bytes_left: Cell<usize>,
}

#[derive(Clone, Copy)]
struct Node<'a> {
    item: &'a Item<'a>,
    file: &'a File<'a>,
}

impl<'a> Node<'a> {
    fn entries(self) -> Option<Entries<'a>> {
        Some(Entries { rest: self.item.as_table()?.iter(), file: self.file, is_enum: false })
    }

    #[cold]
    fn is_not(self, wanted: &dyn Expected) -> Error {
        let found = match self.item.value() {
            Value::String(text) => Unexpected::Str(text),
            Value::Integer(number) => {
                number.as_i64().map_or(Unexpected::Other("integer"), Unexpected::Signed)
            }
            Value::Float(&number) => Unexpected::Float(number),
            Value::Boolean(&value) => Unexpected::Bool(value),
            Value::DateTime(_) => Unexpected::Other("date"),
            Value::Array(_) => Unexpected::Seq,
            Value::Table(_) => Unexpected::Map,
        };
        Error::invalid_type(found, wanted)
    }

    fn scalar<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.item.value() {
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Integer(number) => match (number.as_i64(), number.as_u64()) {
                (Some(number), _) => visitor.visit_i64(number),
                (_, Some(number)) => visitor.visit_u64(number),
                _ => visitor.visit_i128(number.as_i128()),
            },
            Value::Float(&number) => visitor.visit_f64(number),
            Value::Boolean(&value) => visitor.visit_bool(value),
            _ => Err(self.is_not(&visitor)),
        }
    }

    fn list<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let Some(all) = self.item.as_array() else { return Err(self.is_not(&visitor)) };
        let mut items = Items { rest: all.iter().enumerate(), file: self.file };
        let value = visitor.visit_seq(&mut items)?;
        match items.rest.len() {
            1.. if self.file.extra_items == ExtraItems::Refused => {
                Err(Error::invalid_length(all.len(), &"fewer elements in array"))
            }
            _ => Ok(value),
        }
    }

    fn table<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.entries() {
            Some(entries) => visitor.visit_map(entries),
            None => Err(self.is_not(&visitor)),
        }
    }

    fn count_as_untyped(self) -> Result<(), Error> {
        let bytes = match self.item.value() {
            Value::Array(items) => items.len() * size_of::<toml::Value>(),
            Value::Table(table) => {
                table.len().next_multiple_of(KEYS_IN_A_NODE) * size_of::<(String, toml::Value)>()
            }
            _ => 0,
        };
        let left = self.file.bytes_left.get().checked_sub(bytes).ok_or_else(|| {
            let most = MAX_UNTYPED_BYTES >> 20;
            Error::custom(format!("with this, its tables and lists pass the limit of {most} MiB of memory"))
        })?;
        self.file.bytes_left.set(left);
        Ok(())
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident($($argument:ty),*))*) => {$(
        fn $method<V: Visitor<'a>>(self, $(_: $argument,)* visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for Node<'a> {
    type Error = Error;

    forward!(scalar:
        deserialize_bool() deserialize_char() deserialize_str() deserialize_string() deserialize_identifier()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_f32() deserialize_f64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    forward!(list:
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&str, usize)
        deserialize_bytes() deserialize_byte_buf());
    forward!(table: deserialize_map());
    forward!(deserialize_unit: deserialize_unit_struct(&str));

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.count_as_untyped()?;
        match self.item.value() {
            Value::DateTime(_) => {
                let date = self.file.source[self.item.span().range()].parse().map_err(Error::custom)?;
                visitor.visit_map(DatetimeDeserializer::new(date))
            }
            Value::Array(_) => self.list(visitor),
            Value::Table(_) => self.table(visitor),
            _ => self.scalar(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        if self.item.as_array().is_some() { self.list(visitor) } else { self.table(visitor) }
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match (self.item.as_str(), self.entries()) {
            (Some(name), _) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            (_, Some(entries)) if entries.rest.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Entries { is_enum: true, ..entries }))
            }
            _ => Err(Error::custom("give a name in quotes, or a table with exactly one key")),
        }
    }

    /// A variant with no fields may be written `{ name = {} }`.
    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.item.value() {
            Value::Table(table) if table.is_empty() => visitor.visit_unit(),
            Value::Array(items) if items.is_empty() => visitor.visit_unit(),
            _ => Err(self.is_not(&"an empty table")),
        }
    }
}

struct Items<'a> {
    rest: iter::Enumerate<slice::Iter<'a, Item<'a>>>,
    file: &'a File<'a>,
}

impl<'a> de::SeqAccess<'a> for Items<'a> {
    type Error = Error;

    #[inline(never)]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some((index, item)) = self.rest.next() else { return Ok(None) };
        let value = seed.deserialize(Node { item, file: self.file });
        value.map(Some).map_err(|error| error.under(&index, item.span()))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

struct Entries<'a> {
    /// From the entry whose key or value is to be read next.
    rest: slice::Iter<'a, (Key<'a>, Item<'a>)>,
    file: &'a File<'a>,
    /// An unknown variant is a fault of the field that holds it.
    is_enum: bool,
}

impl<'a> de::MapAccess<'a> for Entries<'a> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some((key, _)) = self.rest.as_slice().first() else { return Ok(None) };
        let name = seed.deserialize(BorrowedStrDeserializer::<Error>::new(key.name));
        name.map(Some).map_err(|error| if self.is_enum { error } else { error.under(key, key.span) })
    }

    #[inline(never)]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (key, item) = self.rest.next().expect("a value is asked for only after its key");
        seed.deserialize(Node { item, file: self.file }).map_err(|error| error.under(key, item.span()))
    }
}
