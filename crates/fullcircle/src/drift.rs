//! How far a loose object may stray before that counts as moving. The server tells, and the client draws, by this.

use fullcircle_sim::Body;

/// In metres. Watchers are not told of less.
pub const UNNOTICED: f64 = 0.01;

/// The furthest that any point within `radius` of a body's centre can have moved between two poses, in metres.
pub fn drift(from: &Body, to: &Body, radius: f32) -> f64 {
    let swing = 2.0 * (to.rotation * from.rotation.inverse()).xyz().length() * radius;
    to.position.distance(from.position) + f64::from(swing)
}
