//! [`Server`](super::Server)'s methods, by topic. They hold no state, and only pass things between its components.

mod boarding;
mod definitions;
mod entities;
mod fallen;
mod joining;
mod leaving;
mod level;
mod matches;
mod messages;
mod packets;
mod players;
mod properties;
mod props;
mod queries;
mod recording;
mod requests;
mod scheduling;
mod seats;
#[cfg(feature = "tamper")]
mod tamper;

pub use matches::PreparedWorld;
