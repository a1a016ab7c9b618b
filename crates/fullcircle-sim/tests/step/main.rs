//! The step, seen from outside.

#![allow(clippy::disallowed_methods, reason = "expected values need not be the same in every bit")]

mod bodies;
mod car;
mod damage;
mod level_contact;
mod memory;
mod refusals;
mod sleep;
mod track;
mod yard;
