//! What a player asks for in one tick, and from which seat.

use serde::{Deserialize, Serialize};

use crate::EntityId;

/// One tick of a player's intent: eight axes of 8 bits, and 16 buttons.
///
/// Every bit pattern is a valid input, and the default has everything released. A model gives the
/// axes their meaning; see [`CarControls`](crate::car::CarControls).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    /// Levers count 0 to 255. Sticks count -127 to 127, in two's complement.
    pub axes: [u8; Self::AXES],
    /// One bit for each button, set while it is held.
    pub buttons: u16,
}

impl Input {
    /// How many axes an input has.
    pub const AXES: usize = 8;
}

/// One place in one vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seat {
    /// The vehicle.
    pub entity: EntityId,
    /// Its place among the vehicle's seats. The driver has 0.
    pub index: u8,
}

impl Seat {
    /// The driver's seat of a vehicle.
    pub fn driver(entity: EntityId) -> Self {
        Self { entity, index: 0 }
    }

    /// The vehicle, if this is the seat that drives it.
    pub fn drives(self) -> Option<EntityId> {
        (self.index == 0).then_some(self.entity)
    }
}
