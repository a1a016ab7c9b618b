//! A custom model's settings, carried by code that does not know their type.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::DefError;
use crate::check::{Checked, Under, require};

const MOST_BYTES: usize = 1 << 16;

/// The settings of a custom model or part, of up to 64 KiB as JSON. In a file they are a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Settings(
    #[cfg_attr(feature = "schema", schemars(with = "serde_json::Map<String, Value>"))] String,
);

impl Settings {
    /// From a value of the model's [`Settings`](super::CustomModel::Settings) type, or one that reads as it.
    pub fn of(settings: &impl Serialize) -> Result<Self, DefError> {
        serde_json::to_string(settings).map(Self).map_err(|error| DefError::new("settings", error))
    }

    /// As the model's own type. An error names the setting that is wrong.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, DefError> {
        require(self.0.len() <= MOST_BYTES, "settings", "they take over 64 KiB")?;
        let value: Value = serde_json::from_str(&self.0).map_err(|error| DefError::new("settings", error))?;
        // A model with no settings can take `()`, which reads from nothing and not from an empty table.
        if let (true, Ok(unit)) = (*self == Self::default(), T::deserialize(Value::Null)) {
            return Ok(unit);
        }
        serde_path_to_error::deserialize(value).or_else(|error| -> Checked<T> {
            match error.path().to_string().replace('[', ".").replace(']', "") {
                whole if whole == "." => Err(DefError::new("settings", error.inner())),
                field => Err(DefError::new(field, error.inner())).under("settings"),
            }
        })
    }
}

/// An empty table.
impl Default for Settings {
    fn default() -> Self {
        Self("{}".into())
    }
}

// A binary format cannot describe itself, so there they travel as text.
impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => self.read::<Value>().map_err(serde::ser::Error::custom)?.serialize(serializer),
            false => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => Self::of(&Value::deserialize(deserializer)?).map_err(D::Error::custom),
            false => String::deserialize(deserializer).map(Self),
        }
    }
}
