//! The electric motor: an engine with no idle speed, which is geared to the wheels with no clutch.

use super::engine::{EngineOutput, EngineState};
use super::{EngineDef, RPM};
use crate::numeric::float::{Limit, mix, move_towards, ramp};

/// Regeneration fades below this share of the rev limit, and torque fades within it of the limit.
const FADE: f32 = 0.02;
/// The share of the braking power at the motor that can be drawn again, after the inverter and the battery.
const ROUND_TRIP: f32 = 0.85;

impl EngineDef {
    /// Whether it is an electric motor, which an `idle_rpm` of 0 makes it.
    pub fn is_electric(&self) -> bool {
        self.idle_rpm == 0.0
    }

    /// A motor's drag is its regeneration, which cannot be more than its torque.
    pub(super) fn regeneration(&self, speed: f32) -> f32 {
        self.braking_nm.at_most(self.full_torque(speed)) * ramp(speed, 0.0, FADE * self.limit_rpm * RPM)
    }

    /// Its speed is negative while the vehicle rolls against the gear. A negative torque acts against either.
    pub(super) fn motor_output(&self, state: &EngineState, throttle: f32, power: f32) -> EngineOutput {
        let (limit, throttle) = (self.limit_rpm * RPM, if state.is_running { throttle } else { 0.0 });
        let most = self.full_torque(state.speed) * power * ramp(state.speed, limit, (1.0 - FADE) * limit);
        let drag = self.regeneration(if throttle > 0.0 { state.speed } else { state.speed.abs() });
        EngineOutput { most, asked: mix(-drag, most, throttle) }
    }

    #[inline]
    pub(super) fn turn_motor(&self, speed: f32, torque: f32, seconds: f32) -> f32 {
        let target = if torque > 0.0 { speed.at_least(self.limit_rpm * RPM) } else { 0.0 };
        move_towards(speed, target, torque.abs() * seconds / self.inertia_kg_m2)
    }

    /// What it draws from the battery, as a share of its peak power, for so many watts at its shaft.
    pub(super) fn motor_load(&self, watts: f32) -> f32 {
        let at = |rpm: f32| self.full_torque(rpm * RPM) * rpm * RPM;
        let speeds = self.torque_curve_rpm_nm.iter().map(|point| point[0].at_most(self.limit_rpm));
        let peak = speeds.map(at).fold(at(self.limit_rpm), f32::at_least).at_least(1e-3);
        watts.at_least(watts * ROUND_TRIP) / peak
    }
}
