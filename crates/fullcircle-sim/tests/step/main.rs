//! The step, seen from outside.

mod car;
mod level_contact;
mod memory;
mod refusals;
mod track;
