//! Stability control: it brakes single wheels and eases the drive when one end of the car slides.

use super::Layout;
use crate::check::{Checked, require};
use crate::model::{Field, Fields, SolverBody};
use crate::numeric::float::{Limit, ramp};
use crate::numeric::lanes::{Lanes, WIDTH};
use crate::{GRAVITY, Vec3};

/// It acts more and more between these slip angles of the tail, and of the front. Both are multiples of the slip that
/// the aids allow a tyre, so they shrink on ice.
const OVERSTEER_BAND: [f32; 2] = [0.8, 1.6];
const UNDERSTEER_BAND: [f32; 2] = [2.0, 3.5];
/// How far ahead it looks, and the speeds between which it comes in. The unit of time is the root of the wheelbase
/// over gravity, about 0.5 s for a car, and the unit of length is the wheelbase, so that they suit a model too.
const LEAD: f32 = 0.5;
const SPEED_BAND: [f32; 2] = [0.6, 1.2];
/// The share of the inner rear brake that it uses against understeer. More would bring the tail round.
const REAR_BRAKE: f32 = 0.3;

/// The slip angle of a point of the body as a tangent, positive as it slides to the right. It fades at a crawl.
#[inline]
pub(super) fn slip_angle(body: &SolverBody, ground: Vec3, arm: Vec3) -> f32 {
    let velocity = body.rotation.inverse() * (body.velocity_at(body.rotation * arm) - ground);
    velocity.x / velocity.z.abs().at_least(2.0)
}

/// Where the first and the last axle meet the ground, from the centre of mass.
pub(super) fn ends(layout: &Layout) -> [Vec3; 2] {
    let height = layout.body.centre_of_mass_height_m;
    [0, layout.axles.len() - 1].map(|axle| Vec3::new(0.0, -height, -layout.axles[axle].ahead_m))
}

/// How hard it acts, from 0 to 1. Each is positive in a bend to the right.
#[derive(Clone, Copy, Default)]
pub(super) struct StabilityState {
    oversteer: f32,
    understeer: f32,
}

impl StabilityState {
    #[inline]
    pub fn fields(&mut self, fields: &mut impl Fields) {
        fields.real(const { Field::real("oversteer_control", "", 6, -1.0, 1.0) }, &mut self.oversteer);
        fields.real(const { Field::real("understeer_control", "", 6, -1.0, 1.0) }, &mut self.understeer);
    }

    /// The share of the drive that it leaves.
    pub fn drive(&self) -> f32 {
        1.0 - self.oversteer.abs().at_least(self.understeer.abs())
    }
}

/// What it reads through one tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Sensors {
    /// The velocity of what the car stands on.
    pub ground: Vec3,
    /// The tail's slip angle as the tick began.
    pub slide: f32,
    /// The slip that the aids allow the first wheels.
    pub best_slip: Lanes,
}

pub(super) struct StabilityControl {
    /// The first and the last axle, on the ground.
    ends: [Vec3; 2],
    front_steer: f32,
    /// The slot of the last axle's left wheel, if it has two.
    rear_slot: Option<usize>,
    lead: f32,
    unit_speed: f32,
}

impl StabilityControl {
    pub fn new(layout: &Layout) -> Checked<Option<Self>> {
        let key = "aids.stability_control";
        if !layout.aids.stability_control {
            return Ok(None);
        }
        require(layout.power.is_some(), key, "a trailer has none")?;
        let (front, rear) = (&layout.axles[0], &layout.axles[layout.axles.len() - 1]);
        require(!front.single && front.brake_nm > 0.0, key, "it needs two front wheels with brakes")?;
        let wheelbase = (front.ahead_m - rear.ahead_m).at_least(0.01);
        Ok(Some(Self {
            ends: ends(layout),
            front_steer: front.steer,
            rear_slot: (!rear.single).then_some(2 * layout.axles.len() - 2),
            lead: LEAD * (wheelbase / GRAVITY).sqrt(),
            unit_speed: (wheelbase * GRAVITY).sqrt(),
        }))
    }

    /// Changes each wheel's share of its brake: the outer front one against oversteer, and the inner rear one against
    /// understeer.
    pub fn brake(&self, state: &StabilityState, pedals: &mut [Lanes]) {
        let outer = usize::from(state.oversteer < 0.0);
        let front = pedals[0].as_mut_array();
        front[outer] = front[outer].at_least(state.oversteer.abs());
        // With the pedal down, the outer wheel has no more to give.
        front[1 - outer] *= 1.0 - state.oversteer.abs();
        if let Some(slot) = self.rear_slot.map(|left| left + usize::from(state.understeer > 0.0)) {
            let pedal = &mut pedals[slot / WIDTH].as_mut_array()[slot % WIDTH];
            *pedal = pedal.at_least(REAR_BRAKE * state.understeer.abs());
        }
    }

    /// What it will do in the next tick, from how the body ends this one.
    pub fn judge(&self, body: &SolverBody, sensors: &Sensors, steering: f32, seconds: f32) -> StabilityState {
        let [nose, slide] = self.ends.map(|arm| slip_angle(body, sensors.ground, arm));
        let speed = (body.velocity - sensors.ground).dot(body.rotation * Vec3::NEG_Z);
        let [left, right, ..] = sensors.best_slip.to_array();
        let limit = left.at_most(right).at_least(0.02);
        let share = |angle: f32, [from, to]: [f32; 2]| ramp(angle.abs() / limit, from, to).copysign(angle);
        let is_on = ramp(speed / self.unit_speed, SPEED_BAND[0], SPEED_BAND[1]);
        let oversteer = -share(slide + (slide - sensors.slide) * self.lead / seconds, OVERSTEER_BAND);
        let understeer = share(steering * self.front_steer - libm::atanf(nose), UNDERSTEER_BAND);
        StabilityState {
            oversteer: is_on * oversteer,
            understeer: is_on * understeer * (1.0 - oversteer.abs()),
        }
    }
}
