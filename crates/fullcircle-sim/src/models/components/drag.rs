//! The air's push on a vehicle's body.

use crate::Vec3;
use crate::level::AIR_DENSITY;
use crate::model::{Frame, Setup};
use crate::numeric::float::Limit;
use crate::vehicle::BodyDef;

/// The drag coefficient of a body seen from its side.
const BROADSIDE: f32 = 0.9;
/// At a small angle to the flow, the side force acts this share of the body's length ahead of the middle of its side.
const LEAD: f32 = 0.2;

/// The force on a body that moves through air at sea level. `area` is its frontal area times its drag coefficient.
#[inline]
pub(crate) fn air_drag(area: f32, velocity: Vec3) -> Vec3 {
    velocity * (-0.5 * AIR_DENSITY * area * velocity.length())
}

pub(crate) struct Drag {
    area: f32,
    side_area: f32,
    /// The middle of its side.
    side_arm: Vec3,
    /// In metres.
    lead: f32,
}

impl Drag {
    /// For a vehicle whose model has its own fins or side force: its body has one only if its file says so.
    pub fn as_given(body: &BodyDef, setup: &Setup) -> Self {
        Self {
            area: body.drag_area_m2,
            side_area: body.side_area_m2.unwrap_or(0.0),
            side_arm: setup.side_view(f32::MIN).1,
            lead: LEAD * setup.size().z,
        }
    }

    /// Unless its file says otherwise, its side is that of its shapes. A body with no drag has no side either.
    pub fn with_side(body: &BodyDef, setup: &Setup) -> Self {
        Self::seen_above(f32::MIN, body, setup)
    }

    /// The same for a boat, whose side is taken to be dry above its centre of mass. The water decides how it turns.
    pub fn afloat(body: &BodyDef, setup: &Setup) -> Self {
        Self { lead: 0.0, ..Self::seen_above(0.0, body, setup) }
    }

    fn seen_above(height: f32, body: &BodyDef, setup: &Setup) -> Self {
        let (area, side_arm) = setup.side_view(height);
        let seen = if body.drag_area_m2 > 0.0 { BROADSIDE * area } else { 0.0 };
        let side_area = body.side_area_m2.unwrap_or(seen.at_most(body.mass_kg / 10.0));
        Self { side_area, side_arm, ..Self::as_given(body, setup) }
    }

    /// At most, the share of its motion that it loses in each metre through air at sea level.
    pub fn damping_per_m(&self, setup: &Setup) -> f32 {
        let [ahead, behind] = [-self.lead, self.lead]
            .map(|lead| setup.inverse_effective_mass(self.side_arm + Vec3::Z * lead, Vec3::X));
        AIR_DENSITY * (self.area / setup.mass() + self.side_area * ahead.at_least(behind) / 2.0)
    }

    /// Force and torque in the body's axes, at sea level. `flow` has its velocity through the air. Its drag acts so
    /// far `below` the centre of mass, and is `times` what it was when new.
    #[inline]
    pub fn load(&self, flow: &Frame, below: f32, times: f32) -> [Vec3; 2] {
        let speed = flow.velocity.length();
        let pressure = -0.5 * AIR_DENSITY * speed;
        let drag = flow.velocity * (pressure * self.area * times);
        let arm = self.side_arm + Vec3::Z * (self.lead * flow.velocity.z / speed.at_least(1e-3));
        let side = Vec3::X * (pressure * self.side_area * flow.velocity_at(arm).x);
        [drag + side, drag.cross(Vec3::Y * below) + arm.cross(side)]
    }
}
