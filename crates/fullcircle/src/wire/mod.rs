//! The bytes between peers. Every decoder takes any bytes, and does work in proportion to their length.

pub mod bits;
pub mod blob;
pub mod coarse;
mod id;
pub mod impact;
pub mod inputs;
pub mod message;
pub mod sequence;
pub mod sighting;
pub mod snapshot;
pub mod state;
#[cfg(test)]
mod tests;
pub mod update;

/// Bytes that no honest peer sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

pub type Decoded<T> = Result<T, Malformed>;
