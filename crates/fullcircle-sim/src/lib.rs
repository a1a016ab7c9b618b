//! Vehicle physics whose step has no memory.
//!
//! A [`World`] holds entities, each with a [`State`] of whole numbers on a declared grid. The next
//! state follows from the [`Setting`], the tick, the present states and the inputs, and from nothing
//! else. This crate never reads a clock, a file or a socket.
//!
//! Units are SI and axes are right-handed: Y is up, and a vehicle faces -Z with +X on its right.
//!
//! | To | Read |
//! |---|---|
//! | Build a match and step it | [`Setting`], [`World`] and [`level`] |
//! | Tune what is built in | [`car`], [`boat`], [`plane`], [`helicopter`], [`character`], [`mover`], [`projectile`], [`pickup`], [`parts`] |
//! | Write a vehicle or a part of your own | [`model`] |
//! | Tow, winch and lash | [`joint`] |
//! | Rewind, replay, or step part of a world | [`rollback`] |
//!
//! ```
//! use fullcircle_sim::car::CarControls;
//! use fullcircle_sim::{KindId, Setting, SettingDef, World};
//! # use fullcircle_assets::{builtin_level, presets};
//!
//! let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
//! let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
//! let mut world = World::new(setting.clone());
//! let car = world.spawn(KindId(0), start)?;
//! let inputs = [(car, CarControls { throttle: 1.0, ..Default::default() }.into())];
//! (0..60).for_each(|_| world.step(&inputs));
//!
//! // The tick and the states are all that another world needs to carry on.
//! let mut other = World::at_tick(setting, world.tick());
//! world.entities().try_for_each(|entity| other.restore(entity.clone()))?;
//! world.step(&inputs);
//! other.step(&inputs);
//! assert_eq!(other.hash(), world.hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chassis;
mod check;
mod collision;
mod definition;
mod determinism;
mod dynamics;
mod kind;
pub mod level;
pub mod model;
mod models;
mod numeric;
pub mod rollback;
mod setting;
mod state;
mod threads;
mod world;

pub use chassis::{Locks, PropDef};
pub use collision::{Bounds, Layers, PlacedShape, Ray, RayHit, Shape, Solid, Volume};
pub use definition::{DefError, Definition, ModelDef};
pub use determinism::{Divergence, PlatformError, check_platform, self_check};
pub use dynamics::{BlastDef, Emitted, Impact, Impulse, joint};
pub use glamx::{DVec3, Quat, Vec3};
pub use kind::{FieldChange, Kind, KindId};
pub use models::{boat, car, character, helicopter, mover, parts, pickup, plane, projectile};
pub use setting::{Setting, SettingDef};
pub use state::{Body, Field, Input, Scales, Schema, Seat, State, Tuning};
pub use threads::Threads;
pub use world::{Condition, Conditions, Entity, EntityId, World, WorldError};

/// The settings that several sorts of vehicle share.
pub mod vehicle {
    pub use crate::chassis::{BodyDef, DamageDef, InertiaDef, Look, RampDef, SeatDef};
    pub use crate::models::components::{PropellerDef, WingDef};
    pub use crate::state::Equipment;
}

/// Rises whenever the same state and input would step to different bits. Peers must agree on it.
pub const PHYSICS_VERSION: u16 = 4;

/// Downward acceleration, m/s².
pub const GRAVITY: f32 = 9.81;
