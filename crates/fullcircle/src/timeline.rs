//! How often entities are sent, and for what moment they are drawn. The client draws by these, and the server sends and
//! rewinds by them.

use std::time::Duration;

use fullcircle_sim::{Body, Kind, Setting};

/// The most that an entity's time runs fast or slow while it moves to another timeline.
pub(crate) const WARP: f64 = 0.24;
/// A watched entity is drawn this many of its updates back, so that one can be lost.
pub(crate) const UPDATES_BEHIND: f64 = 2.0;
/// A predicted entity is drawn this many ticks before the newest that has been predicted, on average.
pub(crate) const PREDICTED_BEHIND: f64 = 0.5;

/// A watched vehicle is drawn at the player's own moment within the first of these many metres, and in the past beyond
/// the second. Between them its time runs within `WARP`, unless the two close at over about 90 m/s.
const RIVAL_RANGE: [f64; 2] = [105.0, 225.0];
/// But it is drawn at most this many seconds past the newest tick that the server has spoken of.
pub(crate) const LONGEST_LEAD: f64 = 0.6;

/// Whether one of a kind is brought forward as it nears the player. People and loose objects turn too suddenly for a
/// guess to be worth drawing, so they are only while they are part of a `group`: carried, towed or slung.
pub(crate) fn is_rival(kind: &Kind, is_grouped: bool) -> bool {
    (kind.is_driven() && !kind.is_walker() || is_grouped) && !kind.is_projectile()
}

/// How far a rival at a distance is brought forward, from 0 in the past to 1 at the player's own moment.
pub(crate) fn presence(distance: f64) -> f64 {
    let [near, far] = RIVAL_RANGE;
    ((far - distance) / (far - near)).clamp(0.0, 1.0)
}

/// The furthest that a client may draw behind its own inputs.
pub(crate) const MAX_INPUT_DELAY: Duration = Duration::from_millis(200);

/// An input delay as both sides count it, whatever a client asks for.
pub(crate) fn input_delay_ticks(setting: &Setting, delay: Duration) -> u64 {
    setting.ticks_in(delay.min(MAX_INPUT_DELAY).as_secs_f64())
}

/// Seconds between the quickest updates, between relays of inputs, and between choices of what to predict.
pub(crate) const SEND_INTERVAL: f64 = 0.05;

/// A range of distances, within which everything that moves is sent equally often.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Band(pub u8);

impl Band {
    pub const FARTHEST: Self = Self(3);

    /// Metres to which the nearest band reaches: usually, for a loose object, and at the least in a throng.
    pub const NEAR: f64 = 200.0;
    pub const NEAR_IF_LOOSE: f64 = 60.0;
    pub const NEAR_IN_THRONG: f64 = 80.0;

    pub fn at(distance: f64, near: f64) -> Self {
        Self([near, 450.0, 800.0].into_iter().filter(|&edge| distance >= edge).count() as u8)
    }

    /// From one update to the next.
    pub fn send_intervals(self) -> u64 {
        [1, 2, 5, 10][usize::from(self.0)]
    }
}

/// A loose object that drifts by less than this many metres is not sent to watchers, nor drawn as moving.
pub const UNNOTICED: f64 = 0.01;

/// The furthest that any point within `radius` of a body's centre can have moved between two poses, in metres.
pub fn drift(from: &Body, to: &Body, radius: f32) -> f64 {
    let swing = 2.0 * (to.rotation * from.rotation.inverse()).xyz().length() * radius;
    to.position.distance(from.position) + f64::from(swing)
}
