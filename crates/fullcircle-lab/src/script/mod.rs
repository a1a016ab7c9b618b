//! Drivers that act out a scenario.

mod course;
mod flinch;
mod roamer;
mod routine;

pub(crate) use course::Course;
pub(crate) use flinch::Flinch;
pub(crate) use roamer::{Roamer, Shares, Station};
pub(crate) use routine::{Cue, Routine};
