//! Watched entities: the states that the server has sent of them, and the curves between those.

mod buffer;
mod curve;

pub(super) use buffer::{InterpolationBuffer, ReceivedState};
pub(super) use curve::{Segment, extrapolate};
