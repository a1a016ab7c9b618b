//! Vehicle physics whose step has no memory.
//!
//! A [`World`] holds entities, each with a [`State`] of whole numbers on a declared grid. The next
//! state follows from the [`Setting`], the tick, the present states and the inputs, and from nothing
//! else. This crate never reads a clock, a file or a socket.
//!
//! Units are SI and axes are right-handed: Y is up, and a vehicle faces -Z with +X on its right.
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

mod angle;
mod blast;
pub mod boat;
pub mod car;
pub mod character;
mod chassis;
mod check;
mod contact;
mod def_macro;
mod definition;
mod float;
pub mod helicopter;
mod hull;
mod input;
pub mod joint;
mod kind;
mod lanes;
mod layers;
pub mod level;
pub mod model;
pub mod mover;
pub mod parts;
pub mod plane;
mod platform;
pub mod projectile;
mod prop;
mod query;
mod random;
mod self_check;
mod setting;
mod shape;
mod solid;
mod state;
mod step;
mod threads;
pub mod vehicle;
mod world;

pub use blast::BlastDef;
pub use check::DefError;
pub use definition::{Definition, ModelDef};
pub use glamx::{DVec3, Quat, Vec3};
pub use input::{Input, Seat};
pub use kind::{Kind, KindId};
pub use layers::Layers;
pub use platform::{PlatformError, check_platform};
pub use prop::{Locks, PropDef};
pub use query::{Ray, RayHit, Volume};
pub use self_check::{Divergence, self_check};
pub use setting::{Setting, SettingDef};
pub use shape::{PlacedShape, Shape};
pub use solid::Solid;
pub use state::{Body, Field, Schema, State};
pub use step::{Bounds, Emitted, Impact, Impulse};
pub use threads::Threads;
pub use world::{Entity, EntityId, World, WorldError};

/// Rises whenever the same state and input would step to different bits. Peers must agree on it.
pub const PHYSICS_VERSION: u16 = 3;

/// Downward acceleration, m/s².
pub const GRAVITY: f32 = 9.81;
