//! Hitches, fifth wheels, ropes, slings and lashings.
//!
//! A joint is part of the state of the entity that holds it, in one of that entity's couplings. So it
//! is sent, hashed, predicted and replayed as any other field is, and nothing else needs to know of it.
//!
//! ```
//! use fullcircle_sim::joint::Anchor;
//! use fullcircle_sim::{Body, DVec3, KindId, Quat, Setting, SettingDef, World};
//! # use fullcircle_assets::{builtin_level, preset};
//!
//! let setting = Setting::new(SettingDef::new(builtin_level(), vec![preset("hatchback").unwrap()]))?;
//! let (kind, mut world) = (&setting.kinds()[0], World::new(setting.clone()));
//! let front = world.spawn(KindId(0), Body::at(DVec3::new(0.0, 1.0, 0.0), Quat::IDENTITY))?;
//! let back = world.spawn(KindId(0), Body::at(DVec3::new(0.0, 1.0, 8.0), Quat::IDENTITY))?;
//! world.attach(front, kind.coupling_named("rope").unwrap(), Anchor::Entity(back))?;
//!
//! let rope = kind.joints(&world.get(front).unwrap().state).next().unwrap();
//! assert_eq!(rope.held(), Some(back));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attach;
mod chains;
mod constraint;
mod def;
mod fifth_wheel;
mod point_constraint;
mod state;

pub use attach::{Anchor, JointError};
pub(crate) use attach::{Target, attach, detach};
pub(super) use chains::Chains;
pub(super) use constraint::JointConstraint;
pub use def::{CouplingDef, JointDef, LineDef, WinchDef};
pub use state::{Joint, JointEnd};
pub(crate) use state::{JointState, sling_legs};
