//! The step, seen from outside.

mod bodies;
mod car;
mod damage;
mod level_contact;
mod memory;
mod refusals;
mod sleep;
mod track;
mod yard;
