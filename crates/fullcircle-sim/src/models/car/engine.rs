//! The engine: torque curve, idle, rev limit and starter.

use serde::{Deserialize, Serialize};

use super::turbo::BOOST;
use super::{CarControls, RPM, TurboDef};
use crate::check::{Checked, Under, all_in_range, count_in_range, in_range, require};
use crate::model::{Field, Fields};
use crate::models::components::Aspiration;
use crate::numeric::float::{Limit, mix, ramp};
use crate::numeric::random::unit;

const MAX_RPM: f32 = 30_000.0;
const MAX_SPEED: f64 = 4096.0;
/// A running engine stalls below this share of its idle speed.
const STALL: f32 = 0.4;
/// The starter turns the engine at this share of its idle speed.
const CRANKING: f32 = 0.3;
/// The idle control closes the gap to idle speed over about this many seconds.
const IDLE_RESPONSE: f32 = 0.05;
/// A turbo makes up for thin air to this height, in metres.
const TURBO_ALTITUDE: f32 = 2000.0;

/// The settings of an engine, or of an electric motor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EngineDef {
    /// Pairs of speed and full-throttle torque, by rising speed. The ends carry on flat.
    pub torque_curve_rpm_nm: Vec<[f32; 2]>,
    /// The speed that it holds with the throttle shut. 0 makes it an electric motor, which never stalls and is
    /// geared to the wheels with no clutch.
    pub idle_rpm: f32,
    /// It makes no torque above this speed.
    pub limit_rpm: f32,
    /// Of the crankshaft and flywheel.
    pub inertia_kg_m2: f32,
    /// Its drag at the rev limit, with the throttle shut. A motor's is its regeneration, at any speed.
    pub braking_nm: f32,
    /// The least and the most time that it takes to start. Each start draws a time between them.
    pub start_s: [f32; 2],
    /// Whether the throttle also works the starter.
    pub starts_on_throttle: bool,
    /// With this, its torque builds up after the throttle opens.
    #[serde(default)]
    pub turbo: Option<TurboDef>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct EngineState {
    /// Radians a second.
    pub speed: f32,
    pub is_running: bool,
    /// Seconds until it catches, while the starter turns.
    cranking: f32,
    /// A turbo's, in bar.
    boost: f32,
}

/// What the engine can do in one tick, in newton-metres.
#[derive(Clone, Copy, Default)]
pub(super) struct EngineOutput {
    pub most: f32,
    pub asked: f32,
}

impl EngineOutput {
    /// With only this share of the torque that the throttle asks for, whether that drives or brakes.
    #[inline]
    pub fn eased(self, share: f32) -> Self {
        Self { asked: self.asked * share, ..self }
    }
}

impl EngineState {
    #[inline]
    pub fn fields(&mut self, def: &EngineDef, fields: &mut impl Fields) {
        fields.real(
            const { Field::real("engine_speed", "rad/s", 6, 0.0, MAX_SPEED).watched(8) },
            &mut self.speed,
        );
        fields.flag("engine_running", &mut self.is_running);
        fields.real(const { Field::real("engine_cranking", "s", 10, 0.0, 16.0) }, &mut self.cranking);
        if def.turbo.is_some() {
            fields.real(BOOST, &mut self.boost);
        }
    }
}

impl EngineDef {
    pub(super) fn check(&self) -> Checked {
        let (field, curve) = ("torque_curve_rpm_nm", &self.torque_curve_rpm_nm);
        count_in_range(field, curve.len(), 1..=64)?;
        for &[rpm, torque] in curve {
            in_range(field, rpm, 0.0..=MAX_RPM).and(in_range(field, torque, 0.0..=50_000.0))?;
        }
        require(
            curve.is_sorted_by(|a, b| a[0] < b[0]),
            field,
            "each speed must be higher than the one before",
        )?;
        if !self.is_electric() {
            in_range("idle_rpm", self.idle_rpm, 100.0..=10_000.0)?;
        }
        in_range("limit_rpm", self.limit_rpm, (self.idle_rpm * 2.0).at_least(100.0)..=MAX_RPM)?;
        in_range("inertia_kg_m2", self.inertia_kg_m2, self.least_inertia()..=100.0)?;
        in_range("braking_nm", self.braking_nm, 0.0..=10_000.0)?;
        all_in_range("start_s", &self.start_s, 0.0..=10.0)?;
        require(self.start_s[0] <= self.start_s[1], "start_s", "give the shorter time first")?;
        let Some(turbo) = &self.turbo else { return Ok(()) };
        require(!self.is_electric(), "turbo", "an electric motor has none")?;
        turbo.check(self).under("turbo")
    }

    /// A lighter engine would reach its limit within a few substeps, and lose torque to the limiter.
    fn least_inertia(&self) -> f32 {
        let peak = self.torque_curve_rpm_nm.iter().fold(0.0, |peak, point| point[1].at_least(peak));
        (peak / (60.0 * self.limit_rpm * RPM)).within(1e-9, 0.005)
    }

    pub(super) fn full_torque(&self, speed: f32) -> f32 {
        let (curve, rpm) = (&self.torque_curve_rpm_nm, speed / RPM);
        let above = curve.partition_point(|point| point[0] <= rpm);
        match (curve[above.saturating_sub(1)], curve.get(above)) {
            (low, Some(high)) if above > 0 => mix(low[1], high[1], ramp(rpm, low[0], high[0])),
            (end, _) => end[1],
        }
    }

    /// How thin air weakens it. A motor does not breathe.
    pub(super) fn aspiration(&self) -> Option<Aspiration> {
        let boosted = self.turbo.map(|_| Aspiration::up_to(TURBO_ALTITUDE));
        (!self.is_electric()).then(|| boosted.unwrap_or(Aspiration::NATURAL))
    }

    fn drag(&self, speed: f32) -> f32 {
        if self.is_electric() {
            return self.regeneration(speed);
        }
        self.braking_nm * mix(0.3, 1.0, speed / (self.limit_rpm * RPM))
    }

    /// What it gives while it runs steadily at a speed. `power` is the share of its torque that it still makes.
    pub(super) fn torque(&self, speed: f32, throttle: f32, power: f32) -> f32 {
        let throttle = if speed > self.limit_rpm * RPM { 0.0 } else { throttle };
        let boosted = |turbo: TurboDef| turbo.share(self, speed, turbo.steady(self, speed, throttle));
        mix(-self.drag(speed), self.full_torque(speed) * power * self.turbo.map_or(1.0, boosted), throttle)
    }

    /// The throttle at which it gives a share of its torque, after its own drag.
    pub(super) fn throttle_for(&self, share: f32, speed: f32) -> f32 {
        let (most, drag) = (self.full_torque(speed), self.drag(speed));
        (share * most + drag) / (most + drag).at_least(1e-3)
    }

    pub(super) fn ignite(&self, state: &mut EngineState, controls: &CarControls, seed: u64, seconds: f32) {
        let wants_start = controls.start_engine || (self.starts_on_throttle && controls.throttle > 0.0);
        let is_stalling = state.is_running && state.speed < STALL * self.idle_rpm * RPM;
        if controls.stop_engine || (is_stalling && !self.is_electric()) {
            (state.is_running, state.cranking) = (false, 0.0);
        } else if state.cranking > 0.0 {
            state.cranking -= seconds;
            state.speed = state.speed.at_least(CRANKING * self.idle_rpm * RPM);
            // Half a tick early, so that rounding cannot leave it at zero and still stopped.
            if state.cranking < seconds / 2.0 {
                *state = EngineState {
                    speed: state.speed.at_least(self.idle_rpm * RPM),
                    is_running: true,
                    ..EngineState::default()
                };
            }
        } else if wants_start && !state.is_running {
            state.cranking = mix(self.start_s[0], self.start_s[1], unit(seed)).at_least(seconds);
        }
    }

    /// Spools its turbo for a tick, and returns the share of its torque that the boost allows.
    #[inline]
    pub(super) fn spool(&self, state: &mut EngineState, throttle: f32, seconds: f32) -> f32 {
        let Some(turbo) = &self.turbo else { return 1.0 };
        let steady = turbo.steady(self, state.speed, throttle * f32::from(state.is_running));
        state.boost = turbo.spool(state.boost, steady, seconds);
        turbo.share(self, state.speed, state.boost)
    }

    pub(super) fn output(&self, state: &EngineState, throttle: f32, power: f32) -> EngineOutput {
        let drag = self.drag(state.speed);
        if !state.is_running {
            return EngineOutput { most: -drag, asked: -drag };
        }
        let most = self.full_torque(state.speed) * power;
        EngineOutput { most, asked: mix(-drag, most, throttle) }
    }

    /// Speeds the engine up or down for one substep.
    #[inline(always)]
    pub(super) fn turn(&self, state: &mut EngineState, output: EngineOutput, seconds: f32) {
        if self.is_electric() {
            state.speed = self.turn_motor(state.speed, output.asked, seconds);
            return;
        }
        let to_idle = (self.idle_rpm * RPM - state.speed) * self.inertia_kg_m2 / IDLE_RESPONSE;
        let to_limit = (self.limit_rpm * RPM - state.speed) * self.inertia_kg_m2 / seconds;
        let torque =
            output.asked.at_least(to_idle).at_most(output.most).at_most(to_limit.at_least(-self.braking_nm));
        state.speed = (state.speed + torque * seconds / self.inertia_kg_m2).within(0.0, MAX_SPEED as f32);
    }

    pub(super) fn is_settled(&self, state: &EngineState) -> bool {
        let steady = if state.is_running { self.idle_rpm * RPM } else { 0.0 };
        let is_steady = self.is_electric() || (state.speed - steady).abs() < 0.1 * self.idle_rpm * RPM;
        is_steady && state.cranking <= 0.0 && state.boost < 0.01
    }
}
