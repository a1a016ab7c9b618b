//! Drivers that act out a scenario.

mod flinch;
mod routine;

pub(crate) use flinch::Flinch;
pub(crate) use routine::{Cue, Routine};
