//! Getting an overturned car back on its wheels, with a hop and a turn.

use serde::{Deserialize, Serialize};

use super::{CarControls, Turning, to_upright};
use crate::check::{Checked, in_range};
use crate::model::{Field, Fields, TickContext};
use crate::numeric::float::Limit;
use crate::{GRAVITY, Vec3};

/// It is overturned past the tilt with this cosine, once it is slower than so many metres a second.
const OVERTURNED: f32 = 0.6;
const SLOW: f32 = 3.0;
/// It hops by this share of its width or its height, whichever is more.
const HOP: f32 = 0.7;
/// In units of the hop's time: the fastest that it turns, and how quickly it closes on upright and on that spin.
const TOP_SPIN: f32 = 6.5;
const CLOSING: f32 = 8.0;
const RESPONSE: f32 = 30.0;
/// A car that is pinned gives up after so many hops, so that it can sleep. The throttle makes it try again.
const TRIES: i32 = 3;

/// A car that has stopped on its side or its roof hops and turns upright. A wreck does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SelfRightingDef {
    /// How long it lies there first.
    pub after_s: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RightingState {
    /// Seconds that it has lain overturned, and seconds that are left of a hop.
    lain: f32,
    hop: f32,
    tries: i32,
}

impl RightingState {
    pub fn fields(&mut self, fields: &mut impl Fields) {
        fields.real(const { Field::real("overturned", "s", 12, 0.0, 32.0) }, &mut self.lain);
        fields.real(const { Field::real("righting", "s", 12, 0.0, 32.0) }, &mut self.hop);
        fields.whole(const { Field::whole("righting_tries", "", 0, TRIES) }, &mut self.tries);
    }

    pub fn is_settled(&self) -> bool {
        self.lain == 0.0 && self.hop == 0.0
    }
}

impl SelfRightingDef {
    pub(super) fn check(&self) -> Checked {
        in_range("after_s", self.after_s, 0.0..=30.0)
    }

    /// The change of velocity in this tick, and the turn. `is_held` says that it is on a wall by its wheels.
    pub(super) fn begin(
        &self,
        state: &mut RightingState,
        size: Vec3,
        (controls, is_held): (&CarControls, bool),
        context: &TickContext,
    ) -> (Vec3, Option<Turning>) {
        let body = context.body();
        let sky = body.rotation.inverse() * Vec3::Y;
        let speed = (2.0 * GRAVITY * HOP * size.x.at_least(size.y)).sqrt();
        let duration = 2.0 * speed / GRAVITY;
        if state.hop > 0.0 {
            state.hop = (state.hop - context.seconds()).at_least(0.0);
            let spin = (to_upright(sky) * CLOSING).clamp_length_max(TOP_SPIN) / duration;
            return (Vec3::ZERO, Some(Turning { spin, rate: RESPONSE / duration }));
        }
        let is_upright = sky.y > OVERTURNED || is_held;
        if is_upright || controls.throttle > 0.0 {
            state.tries = 0;
        }
        if is_upright || state.tries == TRIES || context.is_wreck() {
            state.lain = 0.0;
        } else if context.is_touching() && body.velocity.length() < SLOW {
            state.lain += context.seconds();
        }
        if state.lain <= self.after_s {
            return (Vec3::ZERO, None);
        }
        *state = RightingState { lain: 0.0, hop: duration, tries: state.tries + 1 };
        (Vec3::Y * speed, None)
    }
}
