//! Jumping, from the ground and again in the air.

use serde::{Deserialize, Serialize};

use super::Footing;
use crate::check::{Checked, in_range};
use crate::model::{Event, Field, Fields, TickContext};
use crate::numeric::float::Limit;
use crate::{GRAVITY, Vec3};

/// For so many seconds after a jump the wheels may still reach the ground, which is not a landing.
const LEAVING: f32 = 0.15;
const MAX_AIR_JUMPS: u8 = 8;

/// Each press of `jump` throws the car straight off what it stands on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct JumpDef {
    /// How far it rises from level ground.
    pub height_m: f32,
    /// How many more times it can jump before it lands. Each takes it as much higher.
    #[serde(default)]
    pub air_jumps: u8,
}

#[derive(Clone, Copy, Default)]
pub(super) struct JumpState {
    leaving: f32,
    air_jumps: i32,
    jumped: Event,
}

impl JumpState {
    pub fn fields(&mut self, fields: &mut impl Fields) {
        fields.real(const { Field::real("jump_timer", "s", 10, 0.0, 1.0) }, &mut self.leaving);
        fields.whole(const { Field::whole("air_jumps", "", 0, MAX_AIR_JUMPS as i32) }, &mut self.air_jumps);
        fields.event("jumped", &mut self.jumped);
    }

    pub fn is_leaving(&self) -> bool {
        self.leaving > 0.0
    }
}

impl JumpDef {
    pub(super) fn check(&self) -> Checked {
        in_range("height_m", self.height_m, 0.05..=50.0)?;
        in_range("air_jumps", self.air_jumps, 0..=MAX_AIR_JUMPS)
    }

    /// The change of velocity in this tick.
    pub(super) fn begin(
        &self,
        state: &mut JumpState,
        is_pressed: bool,
        footing: Option<Footing>,
        context: &TickContext,
    ) -> Vec3 {
        state.leaving = (state.leaving - context.seconds()).at_least(0.0);
        if state.is_leaving() {
            return Vec3::ZERO;
        }
        if footing.is_some() {
            state.air_jumps = 0;
        }
        let (way, velocity) = match footing {
            Some(footing) if is_pressed => (footing.normal, footing.velocity),
            None if is_pressed && state.air_jumps < self.air_jumps.into() => {
                state.air_jumps += 1;
                (Vec3::Y, context.body().velocity)
            }
            _ => return Vec3::ZERO,
        };
        state.leaving = LEAVING;
        state.jumped.emit();
        // A rise that it already has is kept as height, and a fall is stopped.
        let rising = velocity.dot(way);
        let kept = rising.at_least(0.0);
        way * ((2.0 * GRAVITY * self.height_m + kept * kept).sqrt() - rising)
    }
}
