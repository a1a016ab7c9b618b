//! The parts that several sorts of vehicle share.

mod body;
mod bodywork;
mod damage;
mod equipment;
mod propeller;
mod ramp;
mod wing;

pub use body::{BodyDef, InertiaDef, Look, SeatDef};
pub(crate) use bodywork::Bodywork;
pub use damage::DamageDef;
pub(crate) use damage::{Damage, Frailty};
pub use equipment::Equipment;
pub use propeller::PropellerDef;
pub(crate) use propeller::{Propeller, Spool};
pub(crate) use ramp::Ramp;
pub use ramp::RampDef;
pub use wing::WingDef;
pub(crate) use wing::{Deflection, Wings};

/// At sea level, in kilograms a cubic metre. It is the same at every height.
pub(crate) const AIR_DENSITY: f32 = 1.225;

/// One revolution a minute, in radians a second.
pub(crate) const RPM: f32 = std::f32::consts::TAU / 60.0;
