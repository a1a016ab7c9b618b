//! The bytes between peers. Every decoder takes any bytes, and does work in proportion to their length.

pub mod bits;
pub mod blob;
pub mod coarse;
pub mod diff;
pub mod entity_update;
mod id;
pub mod impact;
pub mod inputs;
pub mod message;
pub mod property;
mod relayed_run;
pub mod sequence;
pub mod server_packet;
pub mod snapshot;
pub mod state;
#[cfg(test)]
mod tests;

/// Bytes that no honest peer sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

pub type Decoded<T> = Result<T, Malformed>;
