//! A hitch or a lashing as a constraint: two points held together, and for a lashing the two rotations too.

use parry3d::math::Mat3;

use super::JointState;
use super::constraint::pull;
use crate::Vec3;
use crate::dynamics::SolverBody;
use crate::numeric::float::Limit;

/// It closes this share of its error in a substep, no faster than `DRAWING` m/s.
const CLOSING: f32 = 0.2;
const DRAWING: f32 = 0.8;
/// It slows by this many m/s² as it closes, so that a heavy load does not arrive with an impact.
const SLOWING: f32 = 1.5;
/// A hitch that is drawing in is a damper. It pulls with half its strength when it lags by this many m/s, and it
/// never asks for more. A hard limit would do as well for one, but a row of those cannot be solved together.
const LAG: f32 = 0.08;
/// A hitch latches within this many metres, and below this many metres a second.
const LATCH: [f32; 2] = [0.005, 0.02];
/// Past this many metres, a latched hitch or a lashing has let go.
const TORN: f32 = 0.3;

#[derive(Default)]
pub(super) struct PointConstraint {
    /// In each body's axes.
    ends: [Vec3; 2],
    /// The rest is as of this substep.
    pub arms: [Vec3; 2],
    gap: Vec3,
    /// How fast the two points were parting as it began.
    speed: f32,
    /// The velocity at which it would close the gap.
    closing: Vec3,
    /// The speed that it allows for each unit of impulse. It is zero once it has latched.
    give: f32,
    pub inverse_mass: Mat3,
    mass: Mat3,
    impulse: Vec3,
    most_impulse: f32,
    weld: Option<Weld>,
    /// Over the whole tick.
    load: f32,
}

#[derive(Default)]
struct Weld {
    inertia: Mat3,
    /// The spin at which it would close the error.
    closing: Vec3,
    impulse: Vec3,
    /// The arm at which a torque counts as a load.
    leverage: f32,
}

impl PointConstraint {
    pub fn hitch(ends: [Vec3; 2]) -> Self {
        Self { ends, ..Self::default() }
    }

    pub fn lashing(place: Vec3, leverage: f32) -> Self {
        Self {
            ends: [place, Vec3::ZERO],
            weld: Some(Weld { leverage, ..Weld::default() }),
            ..Self::default()
        }
    }

    /// Measures it, and applies the last substep's impulses as this one's first guess.
    pub fn prepare(
        &mut self,
        [a, b]: [&mut SolverBody; 2],
        apart: Vec3,
        hold: &JointState,
        strength: f32,
        seconds: f32,
    ) {
        self.arms = [a.rotation * self.ends[0], b.rotation * self.ends[1]];
        self.gap = apart + self.arms[1] - self.arms[0];
        let began = |side: &SolverBody, arm: Vec3| side.start_velocity + side.start_spin.cross(arm);
        let parting = began(b, self.arms[1]) - began(a, self.arms[0]);
        let mut fastest = (2.0 * SLOWING * self.gap.length()).sqrt().at_most(DRAWING);
        if hold.length > 0.0 {
            fastest = fastest.at_most(LAG - parting.dot(self.gap.normalize_or_zero()).at_most(0.0));
            self.give = LAG / (0.5 * strength * seconds);
        }
        (self.speed, self.most_impulse) = (parting.length(), 2.0 * strength * seconds);
        self.closing = (self.gap * (CLOSING / seconds)).clamp_length_max(fastest);
        self.inverse_mass = response(a, self.arms[0], self.arms[0])
            + response(b, self.arms[1], self.arms[1])
            + Mat3::IDENTITY * self.give;
        self.mass = inverted(self.inverse_mass);
        pull([a, b], self.arms, self.impulse);
        if let Some(weld) = &mut self.weld {
            let error = b.rotation * (a.rotation * hold.turn).inverse();
            weld.closing =
                (error.xyz() * (2.0_f32.copysign(error.w) * CLOSING / seconds)).clamp_length_max(DRAWING);
            weld.inertia = inverted(a.inverse_inertia.unpacked() + b.inverse_inertia.unpacked());
            twist([a, b], weld.impulse);
        }
    }

    /// One pass. Only one that is `closing` works on errors of position.
    pub fn solve(&mut self, [a, b]: [&mut SolverBody; 2], closing: bool) {
        if let Some(weld) = &mut self.weld {
            let turning = b.spin - a.spin + weld.closing * f32::from(closing);
            let impulse =
                (weld.impulse + weld.inertia * turning).clamp_length_max(self.most_impulse * weld.leverage);
            twist([a, b], impulse - std::mem::replace(&mut weld.impulse, impulse));
        }
        let impulse = self.mass * self.parting([a, b], closing);
        self.add_impulse([a, b], impulse);
    }

    /// The velocity that it has to take out. Drawing in is real movement, so no pass takes that back.
    pub fn parting(&self, [a, b]: [&SolverBody; 2], closing: bool) -> Vec3 {
        let wanted = self.closing * f32::from(closing || self.give > 0.0) - self.impulse * self.give;
        b.velocity_at(self.arms[1]) - a.velocity_at(self.arms[0]) + wanted
    }

    pub fn add_impulse(&mut self, sides: [&mut SolverBody; 2], added: Vec3) {
        let impulse = (self.impulse + added).clamp_length_max(self.most_impulse);
        pull(sides, self.arms, impulse - std::mem::replace(&mut self.impulse, impulse));
    }

    pub fn end_substep(&mut self) {
        self.load += self.impulse.length()
            + self.weld.as_ref().map_or(0.0, |weld| weld.impulse.length() / weld.leverage);
    }

    /// The hold as the tick leaves it. It goes by the whole tick's load, since one substep's says little of a rigid
    /// joint.
    pub fn state_after_tick(&self, hold: JointState, most_load: f32) -> Option<JointState> {
        let gap = self.gap.length();
        if hold.length == 0.0 {
            return (self.load <= most_load && gap <= TORN).then_some(hold);
        }
        let latches = gap < LATCH[0] && self.speed < LATCH[1];
        Some(JointState {
            length: if latches { 0.0 } else { gap.at_least(LATCH[0]).at_most(hold.length) },
            ..hold
        })
    }
}

/// The velocity of the point at arm `felt`, for an impulse at arm `pushed`.
pub(super) fn response(body: &SolverBody, pushed: Vec3, felt: Vec3) -> Mat3 {
    let [x, y, z] = Vec3::AXES.map(|axis| {
        axis * body.inverse_mass + (body.inverse_inertia.unpacked() * pushed.cross(axis)).cross(felt)
    });
    Mat3::from_cols(x, y, z)
}

#[inline]
fn twist([a, b]: [&mut SolverBody; 2], impulse: Vec3) {
    a.apply(Vec3::ZERO, impulse);
    b.apply(Vec3::ZERO, -impulse);
}

/// Scaled first so that no determinant underflows, and padded so that a locked axis cannot make it singular.
pub(super) fn inverted(inverse_mass: Mat3) -> Mat3 {
    let size = inverse_mass.x_axis.x + inverse_mass.y_axis.y + inverse_mass.z_axis.z;
    if size > 1e-20 {
        (inverse_mass * (1.0 / size) + Mat3::IDENTITY * 1e-4).inverse() * (1.0 / size)
    } else {
        Mat3::ZERO
    }
}
