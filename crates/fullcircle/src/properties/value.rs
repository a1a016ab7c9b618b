//! What a property holds.

use serde::{Deserialize, Serialize};

/// The value of a [property](crate::Properties). Numbers, strings and bytes convert into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Value {
    /// Yes or no.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite real number. It arrives with every bit.
    Real(f64),
    /// Any text. It is not cleaned for display.
    Text(String),
    /// Whatever else the game encodes.
    Bytes(Vec<u8>),
}

impl Value {
    /// The flag, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = *self { Some(flag) } else { None }
    }

    /// The whole number, if it is one.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = *self { Some(number) } else { None }
    }

    /// The real number, if it is one.
    pub fn as_real(&self) -> Option<f64> {
        if let Self::Real(number) = *self { Some(number) } else { None }
    }

    /// The text, if it is text.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The bytes, if it is bytes.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    /// In bytes, before any encoding.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Bool(_) | Self::Int(_) | Self::Real(_) => 8,
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

macro_rules! convert {
    ($($variant:ident: $($from:ty),+;)+) => {$($(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}

convert! {
    Bool: bool;
    Int: i8, i16, i32, i64, u8, u16, u32;
    Real: f32, f64;
    Text: &str, String;
    Bytes: &[u8], Vec<u8>;
}
