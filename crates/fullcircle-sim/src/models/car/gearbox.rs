//! The gearbox, changed by the driver or by itself.

use serde::{Deserialize, Serialize};

use super::automatic::ShiftContext;
use super::engine::EngineDef;
use super::{AutomaticDef, CarControls, CvtDef};
use crate::check::{Checked, Under, all_in_range, count_in_range, in_range, require};
use crate::model::{Field, Fields};
use crate::numeric::float::Limit;

const MAX_GEARS: i32 = 24;
/// An automatic keeps a gear for at least this many seconds after a change.
const HOLD_TIME: f32 = 0.6;
/// A CVT believes the driven wheels up to this multiple of the speed over the ground.
const MOST_SLIP: f32 = 1.15;

/// A gearbox's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GearboxDef {
    /// Engine turns for each output turn, from first gear up. A CVT has two: the ends of its range.
    pub ratios: Vec<f32>,
    /// The same for reverse, as a positive number.
    pub reverse_ratio: f32,
    /// Output turns for each turn of the wheels.
    pub final_drive: f32,
    /// The share of the engine's torque that reaches the wheels.
    pub efficiency: f32,
    /// How long a change leaves the wheels undriven.
    pub shift_s: f32,
    /// With this the gearbox is automatic. Without it, the driver changes gear.
    #[serde(default)]
    pub automatic: Option<AutomaticDef>,
    /// With this it is continuously variable.
    #[serde(default)]
    pub cvt: Option<CvtDef>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct GearboxState {
    /// -1 is reverse and 0 is neutral.
    pub gear: i32,
    /// Seconds until the change is over and the hold after it has passed.
    timer: f32,
    /// A CVT's, before the final drive.
    ratio: f32,
}

impl GearboxState {
    #[inline]
    pub fn fields(&mut self, def: &GearboxDef, fields: &mut impl Fields) {
        fields.whole(const { Field::whole("gear", "", -1, MAX_GEARS).watched(0) }, &mut self.gear);
        fields.real(const { Field::real("shift_timer", "s", 10, 0.0, 8.0) }, &mut self.timer);
        if def.cvt.is_some() {
            fields.real(const { Field::real("cvt_ratio", "", 18, 0.0, 50.0) }, &mut self.ratio);
        }
    }

    pub fn is_shifting(&self) -> bool {
        self.timer > HOLD_TIME
    }

    pub fn is_settled(&self) -> bool {
        self.timer <= 0.0
    }
}

impl GearboxDef {
    /// Whether the driver changes gear. An automatic, a CVT and a motor's one gear take `reverse` instead.
    pub fn is_manual(&self, engine: &EngineDef) -> bool {
        self.automatic.is_none() && self.cvt.is_none() && !(engine.is_electric() && self.ratios.len() == 1)
    }

    pub(super) fn check(&self, engine: &EngineDef) -> Checked {
        count_in_range("ratios", self.ratios.len(), 1..=MAX_GEARS as usize)?;
        all_in_range("ratios", &self.ratios, 0.1..=50.0)?;
        require(self.ratios.is_sorted_by(|a, b| a > b), "ratios", "each must be lower than the one before")?;
        in_range("reverse_ratio", self.reverse_ratio, 0.1..=50.0)?;
        in_range("final_drive", self.final_drive, 0.1..=50.0)?;
        in_range("efficiency", self.efficiency, 0.3..=1.0)?;
        in_range("shift_s", self.shift_s, 0.0..=5.0)?;
        if let Some(cvt) = &self.cvt {
            require(
                self.automatic.is_none(),
                "cvt",
                "it has no gears to change; leave out gearbox.automatic",
            )?;
            require(self.ratios.len() == 2, "ratios", "give a CVT two: its lowest gear and its highest")?;
            cvt.check(engine).under("cvt")?;
        }
        let Some(AutomaticDef { up_rpm, down_rpm }) = self.automatic else { return Ok(()) };
        // The limiter would hold the engine short of a later change, but a lone gear never has one.
        let latest = engine.limit_rpm * if self.ratios.len() > 1 { 0.98 } else { 1.0 };
        in_range("up_rpm", up_rpm, engine.idle_rpm..=latest)
            .and(in_range("down_rpm", down_rpm, engine.idle_rpm..=up_rpm))
            .under("automatic")
    }

    pub(super) fn initial(&self, engine: &EngineDef) -> GearboxState {
        GearboxState { gear: i32::from(!self.is_manual(engine)), timer: 0.0, ratio: self.ratios[0] }
    }

    /// Engine turns for each turn of the wheels: negative in reverse, and 0 in neutral.
    pub(super) fn ratio(&self, state: &GearboxState) -> f32 {
        if self.cvt.is_some() && state.gear > 0 {
            self.final_drive * state.ratio
        } else {
            self.ratio_of(state.gear)
        }
    }

    pub(super) fn ratio_of(&self, gear: i32) -> f32 {
        let forward = || self.ratios.get(gear as usize - 1).copied().unwrap_or(0.0);
        self.final_drive * if gear > 0 { forward() } else { self.reverse_ratio * gear as f32 }
    }

    #[inline]
    pub(super) fn select(
        &self,
        state: &mut GearboxState,
        shifting: &ShiftContext,
        last: &CarControls,
        seconds: f32,
    ) {
        state.timer = (state.timer - seconds).at_least(0.0);
        let controls = shifting.controls;
        if let (Some(cvt), &[low, high]) = (&self.cvt, &self.ratios[..]) {
            // Wheels that spin must not draw it up through its range.
            let rolling = shifting.speed / shifting.driven_mass.radius;
            let output_speed = shifting.turning.within(rolling, rolling * MOST_SLIP) * self.final_drive;
            state.ratio = cvt.follow(state.ratio, [low, high], output_speed, controls.throttle, seconds);
        }
        let wanted = match &self.automatic {
            Some(automatic) => shifting.gear(automatic, state),
            None if !self.is_manual(&shifting.power.engine) => shifting.direction(state).unwrap_or(1),
            None => {
                let up = i32::from(controls.shift_up && !last.shift_up);
                state.gear + up - i32::from(controls.shift_down && !last.shift_down)
            }
        };
        let gear = wanted.clamp(-1, self.ratios.len() as i32);
        if gear != state.gear {
            (state.gear, state.timer) = (gear, self.shift_s + HOLD_TIME);
        }
    }
}
