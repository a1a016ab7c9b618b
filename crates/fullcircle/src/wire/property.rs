//! Changes to properties. A property's owner and name are sent once, and after that it goes by the number of its slot.

use serde::{Deserialize, Serialize};

use crate::{Owner, Value};

/// A client sends a receipt each time that it has taken this many bytes of messages about properties.
pub const BYTES_A_RECEIPT: usize = 16_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PropertyUpdate {
    Add { slot: u16, owner: Owner, name: String, value: Value },
    Change { slot: u16, value: Value },
    Remove { slot: u16 },
}
