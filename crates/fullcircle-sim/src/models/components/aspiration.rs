//! What thin air does to an engine that burns fuel.

use crate::check::{Checked, in_range};
use crate::level::{AIR_DENSITY, Air};
use crate::numeric::float::Limit;

/// Gagg and Ferrar's share for an engine's own friction, which thin air does not lessen.
const FRICTION: f32 = 1.0 / 7.55;

/// How an engine breathes.
#[derive(Clone, Copy)]
pub(crate) struct Aspiration {
    /// One over the density of the thinnest air in which it has all of its power.
    per_density: f32,
}

impl Aspiration {
    pub const NATURAL: Self = Self { per_density: 1.0 / AIR_DENSITY };

    /// It has all of its power up to an altitude in metres, as a turbocharged or flat-rated engine does.
    pub fn up_to(altitude: f32) -> Self {
        Self { per_density: 1.0 / Air::standard(altitude).density }
    }

    pub fn checked(full_power_to_m: f32) -> Checked<Self> {
        in_range("full_power_to_m", full_power_to_m, 0.0..=50_000.0).map(|()| Self::up_to(full_power_to_m))
    }

    /// The share of its power that it has in air of this density.
    #[inline]
    pub fn share(self, density: f32) -> f32 {
        let filling = density * self.per_density;
        (filling - FRICTION * (1.0 - filling)).within(0.0, 1.0)
    }
}
