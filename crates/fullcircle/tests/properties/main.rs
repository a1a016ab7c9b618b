//! Replicated properties.

mod audiences;
mod cost;
mod lifetime;
mod setup;
mod walkers;
