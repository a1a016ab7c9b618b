//! The parts that are built in. They are [custom models](crate::model), as a game's own are.
//!
//! ```
//! use fullcircle_sim::def;
//! use fullcircle_sim::model::PartDef;
//! use fullcircle_sim::parts::{Fuel, FuelDef};
//!
//! let mut saloon = fullcircle_assets::preset("saloon").ok_or("no saloon")?;
//! let tank = PartDef::new::<Fuel>("tank", &def!(FuelDef { lasts_s: 600.0 }))?;
//! saloon.model.body_mut().ok_or("no body")?.parts.push(tank);
//! saloon.check()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod boost;
mod fuel;
mod turret;

pub use boost::{Boost, BoostControls, BoostDef, BoostState};
pub use fuel::{Fuel, FuelDef, FuelState};
pub use turret::{Turret, TurretControls, TurretDef, TurretState, TurretTick};
