//! The moment for which a client draws each entity. The client draws by these, and the server rewinds by them.

/// The most that an entity's time runs fast or slow while it moves to another timeline.
pub(crate) const WARP: f64 = 0.24;
/// A watched entity is drawn this many of its updates back, so that one can be lost.
pub(crate) const UPDATES_BEHIND: f64 = 2.0;
/// A predicted entity is drawn this many ticks before the newest that has been predicted, on average.
pub(crate) const PREDICTED_BEHIND: f64 = 0.5;

/// Seconds between updates of something that moves at this distance.
pub(crate) fn update_interval(distance: f64) -> f64 {
    match distance {
        ..200.0 => 0.05,
        ..500.0 => 0.1,
        _ => 0.2,
    }
}
