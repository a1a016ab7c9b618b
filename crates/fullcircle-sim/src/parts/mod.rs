//! The parts that are built in. They use nothing that a game's own [models](crate::model) cannot.

mod boost;
mod fuel;
mod turret;

pub use boost::{Boost, BoostControls, BoostDef, BoostState};
pub use fuel::{Fuel, FuelDef, FuelState};
pub use turret::{Turret, TurretControls, TurretDef, TurretState, TurretTick};
