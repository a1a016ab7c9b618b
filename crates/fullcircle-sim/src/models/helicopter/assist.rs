//! The stability assist. It moves only what a pilot could: the collective, the cyclic and the pedals.

use serde::{Deserialize, Serialize};

use super::{Helicopter, HelicopterControls, HelicopterState, Sticks};
use crate::check::{Checked, in_range};
use crate::level::Air;
use crate::model::{Frame, TickContext};
use crate::numeric::float::{Limit, ramp};
use crate::{GRAVITY, Vec3};

/// Angular acceleration for each radian of error, and for each radian a second.
const ATTITUDE: [f32; 2] = [7.0, 4.5];
const YAW: f32 = 3.0;
/// Acceleration for each metre a second of error in the climb, and its growth in a second.
const HEAVE: [f32; 2] = [2.5, 2.0];
/// Deceleration for each metre a second of drift along a stick that is centred.
const HOLD: f32 = 0.5;
/// The collective comes down once the rotor is below this share of its speed, and fully at the second.
const DROOP: [f32; 2] = [0.995, 0.96];
/// The slowest that it comes down, in metres a second, and the height from which it starts to slow.
const TOUCHDOWN: f32 = 0.8;
const FLARE: f32 = 12.0;

/// With the assist, the sticks ask for a lean, a climb and a turn. Let go, and it stops and hovers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AssistDef {
    /// The lean at full stick.
    pub tilt_deg: f32,
    /// The climb at full lever, if the power is there. It comes down no faster than 5 m/s.
    pub climb_m_s: f32,
    /// The turn at full pedal.
    pub turn_deg_s: f32,
}

impl AssistDef {
    pub(super) fn check(&self) -> Checked {
        in_range("tilt_deg", self.tilt_deg, 1.0..=45.0)?;
        in_range("climb_m_s", self.climb_m_s, 0.5..=50.0)?;
        in_range("turn_deg_s", self.turn_deg_s, 1.0..=180.0)
    }
}

impl Helicopter {
    pub(super) fn assisted(
        &self,
        assist: &AssistDef,
        state: &mut HelicopterState,
        controls: &HelicopterControls,
        (air, context): (&Air, &TickContext),
    ) -> Sticks {
        let frame = &context.frame();
        let share = state.rotor_speed / self.rotor.speed;
        let lever = if controls.land { -1.0 } else { controls.collective };
        // On the ground, any lean would drag the skids or roll it over.
        let is_parked = context.is_touching() && (lever <= 0.0 || share < DROOP[1]);
        let collective = self.collective(assist, state, lever, is_parked, (frame, context));
        if is_parked {
            let pedals = self.pedals_for(self.rotor.sense * state.torque, share, air);
            return Sticks { collective, disc: Vec3::ZERO, pedals };
        }

        let velocity = frame.to_world(frame.velocity);
        let forward = frame.to_world(Vec3::NEG_Z).with_y(0.0).normalize_or(Vec3::NEG_Z);
        let (right, most) = (forward.cross(Vec3::Y), libm::tanf(assist.tilt_deg.to_radians()));
        let lean = |stick: f32, way: Vec3| {
            let (braking, slack) =
                ((-HOLD * velocity.dot(way) / GRAVITY).within(-most, most), 1.0 - stick.abs());
            way * (stick * most + braking * slack * slack * slack)
        };
        let lean = (lean(controls.pitch, forward) + lean(controls.roll, right)).clamp_length_max(most);

        // Once it is moving forward, it turns as it banks.
        let ahead = velocity.dot(forward);
        let banked = GRAVITY * lean.dot(right) / ahead.at_least(1.0) * ramp(ahead, 10.0, 20.0);
        let turn =
            controls.yaw * assist.turn_deg_s.to_radians().at_most(GRAVITY * most / ahead.abs().at_least(0.1));
        let spin = frame.to_body(Vec3::NEG_Y * (turn + banked));
        let (flow, [push, fins]) =
            (frame.through(air.wind), self.airframe_load(frame, air, &state.damage, 1.0));
        let damping = self.tail.damping(&flow, share) * air.density_ratio();
        let yawing =
            self.inertia.y * YAW * (spin.y - frame.spin.y) - fins.y + self.rotor.sense * state.torque;
        let pedals = self.pedals_for(yawing - self.tail.arm.z * damping, share, air);

        // The disc must cancel what the tail does, and the body must lean against what that leaves over.
        let tail = Vec3::X * (self.tail_thrust(pedals, share, air) + damping);
        let (weight, authority) = (self.mass * GRAVITY, self.authority(state.thrust, share).at_least(1.0));
        let upset = fins + self.tail.arm.cross(tail) + self.rotor.arm.cross(Vec3::Y * state.thrust);
        let trim = -upset.cross(Vec3::Y) / authority;
        // It also leans into the wind, so that a hover keeps its place.
        let mut still = *air;
        still.wind = Vec3::ZERO;
        let blown = (push - self.airframe_load(frame, &still, &state.damage, 1.0)[0]).with_y(0.0);
        let up = frame.to_body((Vec3::Y + lean).normalize())
            - trim
            - (tail + blown) / state.thrust.at_least(weight);
        let error = Vec3::Y.cross(up.normalize_or(Vec3::Y));
        let torque = self.inertia * (error * ATTITUDE[0] + (spin - frame.spin) * ATTITUDE[1]);
        let disc = trim + torque.cross(Vec3::Y) / authority - self.rotor.flapping(&flow, state.rotor_speed);
        Sticks { collective, disc: disc.clamp_length_max(self.rotor.cyclic), pedals }
    }

    fn collective(
        &self,
        assist: &AssistDef,
        state: &mut HelicopterState,
        lever: f32,
        is_parked: bool,
        (frame, context): (&Frame, &TickContext),
    ) -> f32 {
        let [low, high] = self.rotor.pitches;
        let (share, gain) = (state.rotor_speed / self.rotor.speed, self.mass / self.rotor.thrust_slope());
        let height = context.altitude().map_or(FLARE, |height| height - self.standing_height);
        let steepest = TOUCHDOWN + (5.0 - TOUCHDOWN) * ramp(height, 1.0, FLARE);
        let wanted =
            if lever < 0.0 { lever * assist.climb_m_s.at_most(steepest) } else { lever * assist.climb_m_s };
        let droop = ramp(share, DROOP[0], DROOP[1]);
        let error = (wanted - frame.to_world(frame.velocity).y).within(-2.0, 2.0);
        // Short of power it gives up height, and never the rotor's speed.
        let error = if is_parked { -3.0 } else { error.at_most(2.0 - 5.0 * droop) };
        state.trim = (state.trim + gain * HEAVE[1] * error * context.seconds()).within(low, high);
        (state.trim + gain * HEAVE[0] * error).within(low, high)
    }

    /// The pedals that give a torque about +Y.
    fn pedals_for(&self, torque: f32, share: f32, air: &Air) -> f32 {
        (torque / self.tail.arm.z / self.tail_thrust(1.0, share.at_least(0.1), air)).within(-1.0, 1.0)
    }
}
