//! What several sorts of vehicle are built from.

mod aspiration;
mod bodywork;
mod damage;
mod drag;
mod propeller;
mod wing;

pub(crate) use aspiration::Aspiration;
pub(crate) use bodywork::Bodywork;
pub(crate) use damage::{Damage, DamageModel};
pub(crate) use drag::{Drag, air_drag};
pub use propeller::PropellerDef;
pub(crate) use propeller::{Propeller, Spool};
pub use wing::WingDef;
pub(crate) use wing::{Deflection, Wings};

use crate::{Kind, State};

/// One revolution a minute, in radians a second.
pub(crate) const RPM: f32 = std::f32::consts::TAU / 60.0;

/// The first field with this name, or 0 if there is none.
pub(crate) fn signal(kind: &Kind, state: &State, name: &str) -> f32 {
    kind.schema().read(state, name).next().unwrap_or(0.0) as f32
}
