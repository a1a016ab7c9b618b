//! Stability control: it brakes single wheels and eases the drive when one end of the car slides, or it starts to tip.

use super::wheels::Rolling;
use super::{AxleDef, Layout};
use crate::check::{Checked, require};
use crate::model::{Field, Fields, SolverBody};
use crate::numeric::float::{Limit, ramp};
use crate::numeric::lanes::{Lanes, WIDTH};
use crate::{GRAVITY, Vec3};

/// It acts more and more between these slip angles of the tail, and of the front. Both are multiples of the slip that
/// the aids allow a tyre, so they shrink on ice.
const OVERSTEER_BAND: [f32; 2] = [0.7, 1.4];
const UNDERSTEER_BAND: [f32; 2] = [2.0, 3.5];
/// How far ahead it looks, and the speeds between which it comes in. The unit of time is the root of the wheelbase
/// over gravity, about 0.5 s for a car, and the unit of length is the wheelbase, so that they suit a model too.
const LEAD: f32 = 0.5;
const SPEED_BAND: [f32; 2] = [0.6, 1.2];
/// It acts against tipping between these shares of the cornering that would tip a rigid car, and as these shares of the
/// inner wheels' load move to the outer.
const CORNERING_BAND: [f32; 2] = [0.5, 0.7];
const SHIFT_BAND: [f32; 2] = [0.65, 0.85];
/// Its pump gives the outer front brake this many times what the pedal can, since that wheel carries most of the axle.
const FRONT_BRAKE: f32 = 2.5;
/// The share of the inner rear brake that it uses against understeer. More would bring the tail round.
const REAR_BRAKE: f32 = 0.15;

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
    ground: Vec3,
    /// The tail's slip angle as the tick began.
    slide: f32,
    /// The slip that the aids allow the front wheels.
    best_slip: f32,
    /// The loads on the left wheels and on the right, summed over the substeps.
    loads: [f32; 2],
}

impl Sensors {
    pub fn new(ground: Vec3, slide: f32) -> Self {
        Self { ground, slide, ..Self::default() }
    }
}

pub(super) struct StabilityControl {
    /// The first and the last axle, on the ground.
    ends: [Vec3; 2],
    front_steer: f32,
    /// The slot of the last axle's left wheel, if it has two.
    rear_slot: Option<usize>,
    lead: f32,
    unit_speed: f32,
    /// The cornering that would tip it if it had no springs, in metres a second squared.
    most_cornering: f32,
    /// 1 for each wheel of a pair.
    paired: Vec<Lanes>,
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
        let paired = |axles: &[AxleDef]| {
            Lanes::from([0, 0, 1, 1].map(|axle| f32::from(axles.get(axle).is_some_and(|axle| !axle.single))))
        };
        Ok(Some(Self {
            ends: ends(layout),
            front_steer: front.steer,
            rear_slot: (!rear.single).then_some(2 * layout.axles.len() - 2),
            lead: LEAD * (wheelbase / GRAVITY).sqrt(),
            unit_speed: (wheelbase * GRAVITY).sqrt(),
            most_cornering: GRAVITY * 0.25 * (front.track_m + rear.track_m)
                / layout.body.centre_of_mass_height_m.at_least(1e-3),
            paired: layout.axles.chunks(2).map(paired).collect(),
        }))
    }

    /// Changes each wheel's share of its brake: the outer front one against oversteer, and the inner rear one against
    /// understeer.
    pub fn brake(&self, state: &StabilityState, pedals: &mut [Lanes]) {
        let outer = usize::from(state.oversteer < 0.0);
        let front = pedals[0].as_mut_array();
        front[outer] = front[outer].at_least(FRONT_BRAKE * state.oversteer.abs());
        // With the pedal down, the outer wheel has no more to give.
        front[1 - outer] *= 1.0 - state.oversteer.abs();
        if let Some(slot) = self.rear_slot.map(|left| left + usize::from(state.understeer > 0.0)) {
            let pedal = &mut pedals[slot / WIDTH].as_mut_array()[slot % WIDTH];
            *pedal = pedal.at_least(REAR_BRAKE * state.understeer.abs());
        }
    }

    /// Takes in one substep.
    #[inline(always)]
    pub fn read(&self, sensors: &mut Sensors, rolling: &[Rolling]) {
        let [left, right, ..] = rolling[0].best_slip.to_array();
        sensors.best_slip = left.at_most(right);
        for (rolling, &paired) in rolling.iter().zip(&self.paired) {
            let [a, b, c, d] = (rolling.load * paired).to_array();
            sensors.loads = [sensors.loads[0] + a + c, sensors.loads[1] + b + d];
        }
    }

    /// From 0 to 1. A bump shifts the load too, so the car must also be cornering hard.
    fn tipping(&self, cornering: f32, [left, right]: [f32; 2]) -> f32 {
        let shifted = (left - right) / (left + right).at_least(1e-3) * 1.0_f32.copysign(cornering);
        ramp(cornering.abs() / self.most_cornering, CORNERING_BAND[0], CORNERING_BAND[1])
            * ramp(shifted, SHIFT_BAND[0], SHIFT_BAND[1])
    }

    /// What it will do in the next tick, from how the body ends this one.
    pub fn judge(&self, body: &SolverBody, sensors: &Sensors, steering: f32, seconds: f32) -> StabilityState {
        let [nose, slide] = self.ends.map(|arm| slip_angle(body, sensors.ground, arm));
        let speed = (body.velocity - sensors.ground).dot(body.rotation * Vec3::NEG_Z);
        let limit = sensors.best_slip.at_least(0.02);
        let share = |angle: f32, [from, to]: [f32; 2]| ramp(angle.abs() / limit, from, to).copysign(angle);
        let is_on = ramp(speed / self.unit_speed, SPEED_BAND[0], SPEED_BAND[1]);
        let sliding = -share(slide + (slide - sensors.slide) * self.lead / seconds, OVERSTEER_BAND);
        let cornering = -body.spin.dot(body.rotation * Vec3::Y) * speed;
        let (tipping, side) = (self.tipping(cornering, sensors.loads), 1.0_f32.copysign(cornering));
        // The same brake widens the bend of a car that tips.
        let oversteer = if tipping > 0.0 { side * tipping.at_least(side * sliding) } else { sliding };
        let understeer = share(steering * self.front_steer - libm::atanf(nose), UNDERSTEER_BAND);
        StabilityState {
            oversteer: is_on * oversteer,
            understeer: is_on * understeer * (1.0 - oversteer.abs()),
        }
    }
}
