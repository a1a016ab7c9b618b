//! A wheeled vehicle: its definition, its controls, and how its parts are stepped together.

mod axle;
mod body;
mod clutch;
mod controls;
mod damage;
mod differential;
mod driveline;
mod engine;
mod gearbox;
mod signals;
mod steering;
mod suspension;
mod tyre;
mod wheels;

use serde::{Deserialize, Serialize};

pub use axle::AxleDef;
pub use body::{BodyDef, InertiaDef};
pub use clutch::ClutchDef;
use clutch::ClutchState;
pub use controls::CarControls;
use damage::Damage;
pub use damage::DamageDef;
pub use differential::Differential;
use driveline::{Driveline, Engagement};
pub use engine::EngineDef;
use engine::{EngineOutput, EngineState};
use gearbox::GearboxState;
pub use gearbox::{AutomaticDef, GearboxDef};
pub use signals::{CarSignals, WheelSignals};
pub use steering::SteeringDef;
pub use suspension::SuspensionDef;
pub use tyre::TyreDef;
use wheels::{Frame, Wheels, WheelsState, WheelsTick};

use crate::check::{Checked, Under, count_in_range};
use crate::lanes::{Lanes, WIDTH};
use crate::model::{Chassis, Model, Strike, TickContext};
use crate::state::{Field, Fields};
use crate::step::Motion;
use crate::{Input, Vec3};

const MAX_AXLES: usize = 6;
const MAX_GROUPS: usize = 2 * MAX_AXLES / WIDTH;
/// One revolution a minute, in radians a second.
const RPM: f32 = std::f32::consts::TAU / 60.0;

/// A wheeled vehicle's settings. A vehicle file holds one of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CarDef {
    /// Mass, shape and drag.
    pub body: BodyDef,
    /// What drives it.
    pub engine: EngineDef,
    /// Between the engine and the gearbox.
    pub clutch: ClutchDef,
    /// Between the clutch and the driven axles.
    pub gearbox: GearboxDef,
    /// Between each driven axle and the next.
    #[serde(default)]
    pub centre_differential: Differential,
    /// How the stick turns the wheels.
    pub steering: SteeringDef,
    /// How easily it is damaged. Without this it never is.
    #[serde(default)]
    pub damage: Option<DamageDef>,
    /// From front to back: 2 to 6. Wheels are numbered in that order, left before right.
    pub axles: Vec<AxleDef>,
}

impl CarDef {
    /// From the first axle to the last, in metres.
    pub fn wheelbase(&self) -> f32 {
        self.axles.first().zip(self.axles.last()).map_or(0.0, |(front, back)| front.ahead_m - back.ahead_m)
    }

    /// The road wheel angle that full steering input asks for at a speed, in radians.
    pub fn steering_lock(&self, speed: f32) -> f32 {
        self.steering.lock_at(speed, self.wheelbase())
    }

    fn check(&self) -> Checked {
        self.body.check().under("body")?;
        self.engine.check().under("engine")?;
        self.clutch.check(&self.engine).under("clutch")?;
        self.gearbox.check(&self.engine).under("gearbox")?;
        self.centre_differential.check().under("centre_differential")?;
        self.steering.check().under("steering")?;
        self.damage.as_ref().map_or(Ok(()), DamageDef::check).under("damage")?;
        count_in_range("axles", self.axles.len(), 2..=MAX_AXLES)?;
        let mass_per_wheel = self.body.mass_kg / (2 * self.axles.len()) as f32;
        let mut axles = self.axles.iter().enumerate();
        axles.try_for_each(|(index, axle)| axle.check(mass_per_wheel).under_item("axles", index))
    }
}

pub(crate) struct Car {
    def: CarDef,
    wheels: Vec<Wheels>,
    driveline: Driveline,
}

#[derive(Clone, Default)]
pub(crate) struct CarState {
    /// Of the road wheels, in radians to the right.
    steering: f32,
    engine: EngineState,
    clutch: ClutchState,
    gearbox: GearboxState,
    wheels: [WheelsState; MAX_GROUPS],
    damage: Damage,
}

pub(crate) struct CarTick {
    own: usize,
    seconds: f32,
    output: EngineOutput,
    engagement: Engagement,
    is_driver_idle: bool,
    wheels: [WheelsTick; MAX_GROUPS],
}

impl Car {
    pub(crate) fn new(def: &CarDef) -> Checked<(Self, Chassis)> {
        def.check()?;
        let shares = axle::weight_shares(&def.axles)?;
        let count = 2 * def.axles.len();
        let mut wheels = vec![Wheels::empty(); count.div_ceil(WIDTH)];
        let probes = (0..count).map(|wheel| {
            let carried_mass = def.body.mass_kg * shares[wheel / 2] / 2.0;
            wheels[wheel / WIDTH].fit(wheel % WIDTH, def, &def.axles[wheel / 2], carried_mass)
        });
        let chassis = def.body.chassis(probes.collect()).under("body")?;
        let body = Motion {
            inverse_mass: Vec3::splat(1.0 / chassis.mass),
            inverse_inertia: chassis.inverse_inertia(),
            ..Motion::FIXED
        };
        wheels.iter_mut().for_each(|wheels| wheels.weigh(&body, count));
        Ok((Self { def: def.clone(), driveline: Driveline::new(def, &wheels), wheels }, chassis))
    }

    fn point_wheels(&self, state: &CarState, wheels: &mut [WheelsTick]) {
        let wheelbase = self.def.wheelbase();
        for (index, axle) in self.def.axles.iter().enumerate() {
            let tangent = if axle.steer == 0.0 { 0.0 } else { libm::tanf(state.steering * axle.steer) };
            for wheel in [2 * index, 2 * index + 1] {
                let (offset, wear) = (axle.wheel_offset(wheel), state.damage.wear(wheel));
                let (sine, cosine) = self
                    .def
                    .steering
                    .wheel_direction(tangent + wear.toe.copysign(offset), offset / wheelbase);
                self.wheels[wheel / WIDTH].wear(&mut wheels[wheel / WIDTH], wheel % WIDTH, wear);
                wheels[wheel / WIDTH].heading.set(wheel % WIDTH, Vec3::new(sine, 0.0, -cosine));
            }
        }
    }
}

impl Model for Car {
    type State = CarState;
    type Tick = CarTick;

    const CONTROLS: &'static [Field] = controls::FIELDS;

    fn safe_input(&self) -> Input {
        // Gentle enough not to lock a wheel at speed. The handbrake would, and spin the car.
        CarControls { brake: 0.5, clutch: 1.0, ..CarControls::default() }.into()
    }

    fn initial(&self) -> CarState {
        CarState { gearbox: self.def.gearbox.initial(), ..CarState::default() }
    }

    #[inline]
    fn fields(&self, state: &mut CarState, fields: &mut impl Fields) {
        fields
            .real(const { Field::real("steering", "rad", 16, -1.25, 1.25).watched(10) }, &mut state.steering);
        state.engine.fields(fields);
        state.clutch.fields(fields);
        state.gearbox.fields(fields);
        for wheel in 0..2 * self.def.axles.len() {
            state.wheels[wheel / WIDTH].fields(wheel % WIDTH, wheel, fields);
        }
        state.damage.fields(2 * self.def.axles.len(), fields);
    }

    fn begin(&self, state: &mut CarState, context: &TickContext) -> CarTick {
        let (def, seconds) = (&self.def, context.seconds);
        let (mut controls, last) = (CarControls::from(context.input), CarControls::from(context.last_input));
        let body = &context.motions[context.own];
        let speed = wheels::ground_velocity(context).dot(body.rotation * Vec3::NEG_Z);

        let target = controls.steer * def.steering_lock(speed);
        state.steering = def.steering.follow(state.steering, target, seconds);
        let power = state.damage.engine_power();
        controls.stop_engine |= power.is_none();
        def.engine.ignite(&mut state.engine, &controls, context.seed, seconds);
        let rolling = speed / self.driveline.radius;
        def.gearbox.select(&mut state.gearbox, [&controls, &last], &def.engine, rolling, seconds);
        let (ratio, is_shifting) = (def.gearbox.ratio(&state.gearbox), state.gearbox.is_shifting());
        state.clutch.follow(ratio != 0.0 && !is_shifting, seconds);

        let shaft_speed = ratio * self.driveline.speed(&state.wheels);
        let engine = (&def.engine, &state.engine);
        let mut tick = CarTick {
            own: context.own,
            seconds: context.substep_seconds,
            output: def.engine.output(
                &state.engine,
                if is_shifting { 0.0 } else { controls.throttle },
                power.unwrap_or(0.0),
            ),
            engagement: Engagement {
                ratio,
                clutch_torque: def.clutch.capacity(&state.clutch, controls.clutch, engine, shaft_speed),
                brake_torque: self.driveline.brake_torque(&controls),
            },
            is_driver_idle: controls.throttle == 0.0 && (state.steering - target).abs() < 1e-3,
            wheels: Default::default(),
        };
        for ((wheels, tick), hits) in self.wheels.iter().zip(&mut tick.wheels).zip(context.hits.chunks(WIDTH))
        {
            wheels.begin(tick, hits, context);
        }
        self.point_wheels(state, &mut tick.wheels);
        tick
    }

    fn substep(&self, state: &mut CarState, tick: &mut CarTick, motions: &mut [Motion]) {
        let body = &mut motions[tick.own];
        let frame = Frame::of(body);
        body.apply(self.def.body.drag(body.velocity) * (state.damage.drag() * tick.seconds), Vec3::ZERO);
        let mut resistance = [Lanes::ZERO; MAX_GROUPS];
        for (group, wheels) in self.wheels.iter().enumerate() {
            let (state, on_ground) = (&mut state.wheels[group], &mut tick.wheels[group]);
            resistance[group] = wheels.substep(state, on_ground, motions, (tick.own, &frame), tick.seconds);
        }
        self.def.engine.turn(&mut state.engine, tick.output, tick.seconds);
        let wheels = &mut state.wheels[..self.wheels.len()];
        self.driveline.substep(&mut state.engine, wheels, &tick.engagement, &resistance, tick.seconds);
    }

    fn strike(&self, state: &mut CarState, strike: Strike) {
        state.damage.take(&self.def, strike);
    }

    fn is_settled(&self, state: &CarState, tick: &CarTick) -> bool {
        let wheels_are_still =
            state.wheels.iter().all(|wheels| wheels.spin.abs().simd_lt(Lanes::splat(0.1)).all());
        tick.is_driver_idle
            && wheels_are_still
            && state.gearbox.is_settled()
            && self.def.engine.is_settled(&state.engine)
    }
}
