//! Keeping planes apart by height, since they all circle the same place.

use fullcircle::ViewEntity;

/// Planes are told apart by id among so many heights, which are so many metres apart.
const LAYERS: u64 = 8;
const GAP: f64 = 20.0;
/// It gives way to one that would pass within so many metres across the map, within so many seconds.
const NEAR: f64 = 50.0;
const NOTICE: f64 = 8.0;
/// It does not give way downwards to less than this many metres above the ground.
const LOWEST: f64 = 30.0;

/// The height to make for: that of its own layer above `cruise`, unless it must pass under another.
pub(super) fn height<'a>(
    own: &ViewEntity,
    others: impl Iterator<Item = &'a ViewEntity>,
    cruise: f64,
    ground: f64,
) -> f64 {
    // Each sees the other late, so both may seem the higher. They agree on their ids, and the lower id gives way.
    let threat = others.filter(|other| other.id > own.id).find(|other| {
        let offset = other.body.position - own.body.position;
        let closing = (own.body.velocity - other.body.velocity).as_dvec3().with_y(0.0);
        let seconds = offset.dot(closing) / closing.length_squared().max(1e-6);
        (0.0..NOTICE).contains(&seconds)
            && offset.y.abs() < 0.75 * GAP
            && (offset - closing * seconds).with_y(0.0).length() < NEAR
    });
    let below = threat.map(|other| other.body.position.y - GAP).filter(|&below| below > ground + LOWEST);
    below.unwrap_or(cruise + GAP * (own.id.0.wrapping_sub(1) % LAYERS) as f64)
}
