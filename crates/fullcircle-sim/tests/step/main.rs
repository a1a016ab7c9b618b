//! The step, seen from outside.

#![allow(clippy::disallowed_methods, reason = "expected values need not be the same in every bit")]

mod aids;
mod alighting;
mod automatic;
mod bodies;
mod body_types;
mod car;
mod cargo;
mod custom;
mod custom_models;
mod damage;
mod edits;
mod extremes;
mod fleet;
mod flight;
mod floor;
mod joints;
mod level_contact;
mod memory;
mod misuse;
mod mixed_scene;
mod movers;
mod parts;
mod paving;
mod projectiles;
mod proxies;
mod queries;
mod refusals;
mod resting;
mod riding;
mod scenery;
mod seams;
mod self_check;
mod sleep;
mod squeezing;
mod threads;
mod throws;
mod tiles;
mod track;
mod trains;
mod walker;
mod walking;
mod water;
mod weapons;
mod yard;
