//! The step, seen from outside.

#![allow(clippy::disallowed_methods, reason = "expected values need not be the same in every bit")]

mod aids;
mod bodies;
mod car;
mod cargo;
mod damage;
mod extremes;
mod fleet;
mod flight;
mod joints;
mod level_contact;
mod memory;
mod refusals;
mod sleep;
mod tiles;
mod track;
mod water;
mod yard;
