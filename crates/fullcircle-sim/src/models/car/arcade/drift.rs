//! Drifting at a set angle.
//!
//! The tyres are turned to roll the way that the car travels, so they drive and brake as ever. The drift itself holds
//! the body's angle and bends its path.

use serde::{Deserialize, Serialize};

use super::{CarControls, Footing};
use crate::check::{Checked, in_range};
use crate::model::{Field, Fields, SolverBody, TickContext};
use crate::numeric::float::{Limit, mix, ramp};
use crate::numeric::lanes::{Vec3Lanes, splat};
use crate::{GRAVITY, Vec3};

/// It takes this much steering to choose a side.
const LEAST_STEER: f32 = 0.2;
/// A drift ends below this share of the speed that it needs to begin.
const KEEPS_TO: f32 = 0.7;
/// The shares of the angle and of the cornering that are left when steering fully against the drift.
const LEAST_ANGLE: f32 = 0.5;
const LEAST_CORNERING: f32 = 0.2;
/// The tyres hand over to the drift between these angles, in radians, and take over again as it ends.
const HANDOVER: [f32; 2] = [0.01, 0.06];
/// The body closes on the angle in about this many seconds.
const RESPONSE: f32 = 0.05;
/// In radians a second squared. A hard blow still knocks it round.
const MOST_YAW: f32 = 60.0;

/// While `drift` is held, the car slides through a bend with its nose turned in, and loses no speed by it. The steering
/// chooses the side, and then tightens or widens the bend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DriftDef {
    /// Between its nose and its path, steering fully into the drift. Steering against it halves this.
    pub angle_deg: f32,
    /// How hard it then corners on asphalt. Steering against it leaves a fifth of this.
    pub cornering_g: f32,
    /// The least speed at which a drift begins.
    pub from_m_s: f32,
    /// The time that it takes to swing out, or back. Left out, it is 0.4.
    #[serde(default)]
    pub swing_s: Option<f32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct DriftState {
    /// 1 in a drift to the right, -1 in one to the left, or 0.
    side: i32,
    /// What the nose is held at, in radians to the right of the path.
    angle: f32,
}

impl DriftState {
    pub fn fields(&mut self, fields: &mut impl Fields) {
        fields.whole(const { Field::whole("drift_side", "", -1, 1) }, &mut self.side);
        fields
            .real(const { Field::real("drift_angle", "rad", 14, -1.25, 1.25).watched(11) }, &mut self.angle);
    }

    pub fn is_settled(&self) -> bool {
        self.angle == 0.0
    }
}

/// One tick of a drift on the ground. Angles and accelerations are to the right.
#[derive(Clone, Copy)]
pub(in super::super) struct Drifting {
    footing: Footing,
    angle: f32,
    cornering: f32,
    /// How far it has taken over from the tyres, from 0 to 1.
    share: f32,
    /// The way that the car travels, from its nose.
    path: f32,
}

/// The angle from a heading to a velocity, to the right about a normal.
fn bearing(forward: Vec3, velocity: Vec3, normal: Vec3) -> f32 {
    libm::atan2f(velocity.dot(forward.cross(normal)), velocity.dot(forward))
}

impl DriftDef {
    pub(super) fn check(&self) -> Checked {
        in_range("angle_deg", self.angle_deg, 8.0..=70.0)?;
        in_range("cornering_g", self.cornering_g, 0.1..=10.0)?;
        in_range("from_m_s", self.from_m_s, 1.0..=100.0)?;
        self.swing_s.map_or(Ok(()), |seconds| in_range("swing_s", seconds, 0.1..=2.0))
    }

    pub(super) fn begin(
        &self,
        state: &mut DriftState,
        controls: &CarControls,
        footing: Option<Footing>,
        context: &TickContext,
    ) -> Option<Drifting> {
        let forward = context.body().forward();
        let velocity = footing.map_or(context.body().velocity, |footing| footing.velocity);
        let (speed, ahead) = (velocity.length(), velocity.dot(forward));
        let is_fast = speed >= KEEPS_TO * self.from_m_s && ahead > 0.0;
        if !(controls.drift && is_fast) {
            state.side = 0;
        } else if state.side == 0 && ahead >= self.from_m_s && controls.steer.abs() >= LEAST_STEER {
            state.side = if controls.steer > 0.0 { 1 } else { -1 };
        }
        let side = state.side as f32;
        let into = 0.5 + 0.5 * side * controls.steer;
        let target = side * self.angle_deg.to_radians() * mix(LEAST_ANGLE, 1.0, into);
        state.angle =
            mix(target, state.angle, libm::expf(-3.0 * context.seconds() / self.swing_s.unwrap_or(0.4)));
        if state.side == 0 && (state.angle.abs() < HANDOVER[0] || ahead <= 0.0) {
            state.angle = 0.0;
        }
        let footing = footing.filter(|_| state.angle != 0.0)?;
        let turn = if state.side == 0 { controls.steer } else { side * mix(LEAST_CORNERING, 1.0, into) };
        // At the speed where a drift ends, the bend is as tight as it gets.
        let slowing = (speed / self.from_m_s).at_most(1.0);
        Some(Drifting {
            footing,
            angle: state.angle,
            cornering: turn * self.cornering_g * GRAVITY * footing.grip * slowing * slowing,
            share: ramp(state.angle.abs(), HANDOVER[0], HANDOVER[1]),
            path: bearing(forward, velocity, footing.normal),
        })
    }
}

impl Drifting {
    /// The way that the wheels roll, in the body's axes. It is what the gearbox takes as forwards.
    pub fn way(&self) -> Vec3 {
        let (sine, cosine) = libm::sincosf(self.path);
        Vec3::new(sine, 0.0, -cosine)
    }

    /// The road wheels' angle, which shows opposite lock.
    pub fn steering(&self, asked: f32, lock: f32) -> f32 {
        mix(asked, self.path.within(-lock, lock), self.share)
    }

    /// Turns wheels' axes, which are in the body's, so that they roll along the path.
    pub fn point(&self, axes: &mut Vec3Lanes) {
        let mixed =
            *axes * splat(1.0 - self.share) + Vec3Lanes::splat(self.way().cross(Vec3::Y) * self.share);
        *axes = mixed * (splat(1.0) / (mixed.dot(mixed) + splat(1e-9)).sqrt());
    }

    /// The changes of velocity and spin that put the drift in the place of what the tyres did in this substep.
    pub(super) fn hold(&self, body: &SolverBody, seconds: f32) -> (Vec3, Vec3) {
        let Footing { normal, ground, .. } = self.footing;
        let velocity = body.start_velocity - ground;
        let (right, speed) = velocity.cross(normal).normalize_and_length();
        if speed < 0.1 {
            return Default::default();
        }
        let sideways = self.cornering * seconds - (body.velocity - body.start_velocity).dot(right);
        let missing = self.angle + bearing(body.rotation * Vec3::NEG_Z, velocity, normal);
        let yaw = -(self.cornering / speed + missing / RESPONSE) - body.spin.dot(normal);
        let most = MOST_YAW * seconds;
        (right * (sideways * self.share), normal * (yaw.within(-most, most) * self.share))
    }
}
