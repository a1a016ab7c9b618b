//! glTF's integers, which its specification lets a file write as `6.0` or `6e0` too.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

/// A field that holds integers, and the same as JSON's numbers.
pub trait Integers: Sized {
    type Written: DeserializeOwned;

    /// An error is the number that is none.
    fn convert(written: Self::Written) -> Result<Self, f64>;
}

impl Integers for usize {
    type Written = f64;

    /// One that is too large stays so, and is refused where it is used.
    fn convert(written: f64) -> Result<Self, f64> {
        if written >= 0.0 && written.fract() == 0.0 { Ok(written as Self) } else { Err(written) }
    }
}

impl Integers for u32 {
    type Written = f64;

    fn convert(written: f64) -> Result<Self, f64> {
        usize::convert(written)?.try_into().map_err(|_| written)
    }
}

impl<T: Integers> Integers for Option<T> {
    type Written = Option<T::Written>;

    fn convert(written: Self::Written) -> Result<Self, f64> {
        written.map(T::convert).transpose()
    }
}

impl<T: Integers> Integers for Vec<T> {
    type Written = Vec<T::Written>;

    fn convert(written: Self::Written) -> Result<Self, f64> {
        written.into_iter().map(T::convert).collect()
    }
}

pub fn integer<'de, D: Deserializer<'de>, T: Integers>(deserializer: D) -> Result<T, D::Error> {
    T::convert(T::Written::deserialize(deserializer)?)
        .map_err(|number| D::Error::custom(format_args!("{number} stands where an index or a count must")))
}
