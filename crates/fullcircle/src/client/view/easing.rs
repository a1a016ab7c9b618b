//! The gap between where an entity was drawn and where it turned out to be, as it closes.

use fullcircle_sim::level::Level;
use fullcircle_sim::{Body, Kind, Quat, Vec3};

/// The gap shrinks by a factor of e in this many seconds.
const TIME: f32 = 0.1;
/// A restless driver's place is corrected many times a second, and gaps that closed as slowly would pile up.
const RESTLESS_TIME: f32 = 0.02;
/// But no faster than this, in metres a second, unless that would take over `LONGEST` seconds.
const SPEED: f32 = 4.5;
const LONGEST: f32 = 0.6;
/// A wider gap than this many metres is a teleport, and is not eased.
const TELEPORT: f32 = 20.0;
/// A drawn body may lie this deep in the level, in metres, as a resting one does.
const SKIN: f32 = 0.01;

/// An offset that hides a correction, and fades.
#[derive(Clone, Copy, Default)]
pub struct Easing {
    shift: Vec3,
    turn: Quat,
}

impl Easing {
    /// Whether there is no gap left.
    pub fn is_done(&self) -> bool {
        self.shift == Vec3::ZERO && self.turn == Quat::IDENTITY
    }

    /// Takes up a change in what is known about one moment, so that the picture does not move.
    pub fn absorb(&mut self, believed: &Body, known: &Body) {
        if believed.position != known.position || believed.rotation != known.rotation {
            self.shift += (believed.position - known.position).as_vec3();
            self.turn = (self.turn * believed.rotation * known.rotation.inverse()).normalize();
        }
        if self.shift.length() > TELEPORT {
            *self = Self::default();
        }
    }

    /// Closes the gap for so long.
    pub fn decay(&mut self, seconds: f32) {
        self.close(seconds, TIME);
    }

    /// The same, for the vehicle of a restless driver.
    pub(super) fn decay_quickly(&mut self, seconds: f32) {
        self.close(seconds, RESTLESS_TIME);
    }

    fn close(&mut self, seconds: f32, time: f32) {
        if self.is_done() {
            return;
        }
        let (gap, share) = (self.shift.length(), |time: f32| 1.0 - (-seconds / time).exp());
        let closed = (gap * share(time)).min(SPEED.max(gap / LONGEST) * seconds);
        self.shift = self.shift.normalize_or_zero() * (gap - closed).max(0.0);
        self.turn = self.turn.lerp(Quat::IDENTITY, share(TIME));
        if gap < 2e-4 && self.turn.xyz().length() < 5e-5 {
            *self = Self::default();
        }
    }

    /// A body as it is to be drawn.
    pub fn apply(&self, body: Body) -> Body {
        if self.is_done() {
            return body;
        }
        Body { position: body.position + self.shift.as_dvec3(), rotation: self.turn * body.rotation, ..body }
    }

    /// Gives up as much of the gap as it takes to keep the drawn body out of the level.
    pub(super) fn keep_out_of(&mut self, level: &Level, kind: &Kind, body: Body) {
        for attempt in 0..8 {
            if self.is_done() {
                return;
            }
            let drawn = self.apply(body);
            let overlap = level.deepest_overlap(kind, drawn.position, drawn.rotation);
            let Some(push) = overlap.filter(|push| push.length() > SKIN) else { return };
            // Sliding out loses least. If that fails, the true pose is known to be clear.
            if attempt < 3 && push.length() < 0.5 {
                self.shift += push;
            } else {
                *self = Self { shift: self.shift / 2.0, turn: self.turn.lerp(Quat::IDENTITY, 0.5) };
            }
        }
        *self = Self::default();
    }
}
