//! Hitches, ropes, slings and lashings.
//!
//! A joint is part of the state of the entity that holds it, in one of that entity's couplings. So it
//! is sent, hashed, predicted and replayed as any other field is, and nothing else needs to know of it.

mod attach;
mod def;
mod fittings;
mod hold;

pub use attach::{Anchor, JointError};
pub(crate) use attach::{Target, attach, detach};
pub use def::{CouplingDef, JointDef, LineDef, WinchDef};
pub(crate) use fittings::{Coupling, Fittings};
pub(crate) use hold::{Hold, sling_legs};
pub use hold::{Joint, JointEnd};
