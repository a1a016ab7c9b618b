//! Which bodies meet which.

use serde::{Deserialize, Serialize};

/// Two bodies collide only if each is in a layer that the other meets. Everything meets the level.
///
/// Each field has one bit for each of 32 layers. By default a body is in layer 0 and meets them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Layers {
    /// The layers that it is in.
    pub is_in: u32,
    /// The layers that it meets.
    pub meets: u32,
}

impl Default for Layers {
    fn default() -> Self {
        Self { is_in: 1, meets: u32::MAX }
    }
}

impl Layers {
    pub(crate) fn collides_with(self, other: Self) -> bool {
        self.is_in & other.meets != 0 && other.is_in & self.meets != 0
    }
}
