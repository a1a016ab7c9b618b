//! Which gear an automatic takes.
//!
//! Engine speed alone would make it hunt: uphill, it would change up into a gear that cannot pull, slow down, and change
//! back. So it also measures the road load, which is whatever keeps its drive from becoming speed.

use serde::{Deserialize, Serialize};

use super::clutch::CLOSING_TIME;
use super::gearbox::GearboxState;
use super::power::PowerDef;
use super::{CarControls, Layout, RPM};
use crate::Vec3;
use crate::model::{Field, Fields};
use crate::models::components::air_drag;
use crate::numeric::float::{Limit, mix};

/// It changes direction only while the driven wheels roll slower than this, in radians a second.
const CRAWL: f32 = 5.0;
/// It changes down only into a gear that is then under this share of the speed for changing up.
const HYSTERESIS: f32 = 0.85;
/// A higher gear must beat the load by this share, to win back the speed that the change costs.
const RESERVE: f32 = 0.08;
/// A driver who asks for less than this share of the load means to slow down.
const LIFTED: f32 = 0.7;
/// The load is averaged over about this many seconds, to see through bumps.
const SMOOTHING: f32 = 0.3;
/// More than any slope or trailer: only a crash reaches it. In metres a second squared.
const MAX_LOAD: f32 = 32.0;

/// When an automatic changes gear at full throttle. With less throttle both speeds are lower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AutomaticDef {
    /// It changes up above this engine speed, if the next gear can pull the load.
    pub up_rpm: f32,
    /// It changes down below this engine speed, if it would not have to change straight back.
    pub down_rpm: f32,
}

/// What an automatic knows of the vehicle that it drives.
#[derive(Clone, Copy, Default)]
pub(super) struct DrivenMass {
    /// Of the driven wheels.
    pub radius: f32,
    /// The acceleration from each newton-metre at those wheels.
    per_torque: f32,
    /// The air's deceleration, over the square of the speed.
    air: f32,
}

impl DrivenMass {
    pub fn new(layout: &Layout, radius: f32) -> Self {
        let tyres = layout.axles.iter().flat_map(|axle| std::iter::repeat_n(&axle.tyre, axle.wheel_count()));
        let wheels: f32 = tyres.map(|tyre| tyre.inertia_kg_m2 / (tyre.radius_m * tyre.radius_m)).sum();
        let mass = layout.body.mass_kg + wheels;
        Self {
            radius,
            per_torque: 1.0 / (mass * radius),
            air: air_drag(layout.body.drag_area_m2, Vec3::X).length() / mass,
        }
    }
}

/// Slope, drag, soft ground, cargo and trailers together, as a deceleration of the vehicle's own mass.
#[derive(Clone, Copy, Default)]
pub(super) struct RoadLoad(f32);

impl RoadLoad {
    #[inline]
    pub fn fields(&mut self, fields: &mut impl Fields) {
        const MOST: f64 = MAX_LOAD as f64;
        fields.real(const { Field::real("road_load", "m/s^2", 12, -MOST, MOST) }, &mut self.0);
    }

    /// Takes in a tick: the angular impulse that the wheels were given, and the speed that the vehicle gained.
    #[inline]
    pub fn measure(&mut self, driven_mass: &DrivenMass, impulse: f32, gained: f32, seconds: f32) {
        let load = ((impulse * driven_mass.per_torque - gained) / seconds).within(-MAX_LOAD, MAX_LOAD);
        self.0 = mix(self.0, load, seconds / SMOOTHING);
    }
}

/// All that one choice of gear rests on. Speeds are the vehicle's, in metres a second.
pub(super) struct ShiftContext<'a> {
    pub power: &'a PowerDef,
    pub driven_mass: &'a DrivenMass,
    pub controls: &'a CarControls,
    /// The share of its torque that the engine makes.
    pub health: f32,
    pub speed: f32,
    /// Of the driven wheels, in radians a second.
    pub turning: f32,
    pub load: RoadLoad,
}

impl ShiftContext<'_> {
    /// The gear that `reverse` calls for, or `None` for a forward gear that is to stay one.
    #[inline]
    pub fn direction(&self, state: &GearboxState) -> Option<i32> {
        let rolling = self.speed / self.driven_mass.radius;
        // Neutral waits out a request for the direction that the car is not going in.
        match (self.controls.reverse, state.gear) {
            (true, -1) => Some(-1),
            (true, _) => Some(-i32::from(rolling < CRAWL)),
            (false, ..=0) => Some(i32::from(rolling > -CRAWL)),
            (false, _) => None,
        }
    }

    #[inline]
    pub fn gear(&self, automatic: &AutomaticDef, state: &GearboxState) -> i32 {
        if let Some(gear) = self.direction(state).or((!state.is_settled()).then_some(state.gear)) {
            return gear;
        }
        let eagerness = mix(0.5, 1.0, self.controls.throttle.at_least(self.controls.brake));
        let [up, down] = [automatic.up_rpm, automatic.down_rpm]
            .map(|rpm| mix(self.power.engine.idle_rpm, rpm, eagerness) * RPM);
        // A change of definition can leave it in a gear that is no longer there.
        let top = self.power.gearbox.ratios.len() as i32;
        let mut gear = state.gear.min(top);
        if gear < top && self.speed * self.gearing(gear) > up {
            return gear + i32::from(self.gains_by_changing_up(gear) && !self.would_hunt(gear, [up, down]));
        }
        while gear > 1 && self.should_change_down(gear, [up, down]) {
            gear -= 1;
        }
        gear
    }

    /// The engine's speed for each metre a second.
    fn gearing(&self, gear: i32) -> f32 {
        self.power.gearbox.ratio_of(gear) / self.driven_mass.radius
    }

    /// The acceleration that the engine would give, with no load.
    fn pull(&self, gear: i32, speed: f32, throttle: f32) -> f32 {
        let PowerDef { engine, gearbox, .. } = self.power;
        let engine_speed = (speed * self.gearing(gear)).at_least(engine.idle_rpm * RPM);
        let torque = engine.torque(engine_speed, self.power.opening(throttle, engine_speed), self.health);
        torque * gearbox.ratio_of(gear) * gearbox.efficiency * self.driven_mass.per_torque
    }

    fn load_at(&self, speed: f32) -> f32 {
        self.load.0 + self.driven_mass.air * (speed * speed - self.speed * self.speed)
    }

    fn can_pull(&self, gear: i32, speed: f32, throttle: f32) -> bool {
        let load = self.load_at(speed);
        self.pull(gear, speed, throttle) >= load + RESERVE * load.abs()
    }

    /// The speed that goes while a change leaves the wheels undriven.
    fn cost_of_a_change(&self) -> f32 {
        self.load.0.at_least(0.0) * (self.power.gearbox.shift_s + CLOSING_TIME / 2.0)
    }

    fn speed_after_a_change(&self) -> f32 {
        (self.speed - self.cost_of_a_change()).at_least(0.0)
    }

    /// Whether the next gear could, at full throttle, get back to this speed and pass it.
    fn gains_by_changing_up(&self, gear: i32) -> bool {
        [self.speed_after_a_change(), self.speed].into_iter().all(|speed| self.can_pull(gear + 1, speed, 1.0))
    }

    /// Whether, at this throttle, the next gear would slow until it changed back, and this one speed up again.
    fn would_hunt(&self, gear: i32, [up, down]: [f32; 2]) -> bool {
        let (throttle, after) = (self.controls.throttle, self.speed_after_a_change());
        let changing_up = up / self.gearing(gear);
        let changing_back = (down / self.gearing(gear + 1)).at_most(HYSTERESIS * changing_up).at_most(after);
        self.pull(gear, changing_up, throttle) > LIFTED * self.load_at(changing_up)
            && !self.can_pull(gear + 1, after, throttle)
            && !self.can_pull(gear + 1, changing_back, throttle)
    }

    fn should_change_down(&self, gear: i32, [up, down]: [f32; 2]) -> bool {
        if self.speed * self.gearing(gear) >= down {
            return false;
        }
        // A gear that is pulling is not given up for the speed that changing into it has cost.
        let is_pulling = self.pull(gear, self.speed, self.controls.throttle) > self.load.0;
        let speed = self.speed + if is_pulling { self.cost_of_a_change() } else { 0.0 };
        speed * self.gearing(gear - 1) < HYSTERESIS * up
    }
}
