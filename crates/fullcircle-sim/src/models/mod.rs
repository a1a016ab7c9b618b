//! The models that are built in.
//!
//! They use only the public API, as a game's own must. `tests/layers.rs` holds them to that, by compiling this folder
//! as part of another crate. So name the rest of this crate by its public paths, and only `check` and `numeric` otherwise.

pub mod boat;
pub mod car;
pub mod character;
pub(crate) mod components;
pub mod helicopter;
pub mod mover;
pub mod parts;
pub mod pickup;
pub mod plane;
pub mod projectile;
pub(crate) mod prop;
