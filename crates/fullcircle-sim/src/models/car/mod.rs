//! Whatever rolls: cars, trucks, trailers and tracked vehicles, and a plane's landing gear.

mod aero;
mod alignment;
mod arcade;
mod automatic;
mod axle;
mod clutch;
mod controls;
mod cvt;
mod def;
mod differential;
mod driveline;
mod engine;
mod fork;
mod gearbox;
mod layout;
mod legs;
mod motor;
mod power;
mod rider;
mod signals;
mod stability;
mod steering;
mod suspension;
mod telemetry;
mod tracks;
mod traction;
mod turbo;
mod tyre;
mod weight;
mod wheel_contact;
mod wheels;

use aero::{Aero, AeroTick};
pub use aero::{AeroAreas, DownforceDef};
pub use alignment::{AlignmentDef, WheelPose};
pub use arcade::{AdhesionDef, AirControlDef, ArcadeDef, DriftDef, JumpDef, SelfRightingDef};
use arcade::{Arcade, ArcadeState, ArcadeTick};
pub use automatic::AutomaticDef;
pub use axle::{AxleDef, WheelPlace};
pub use clutch::ClutchDef;
pub use controls::CarControls;
pub use cvt::CvtDef;
pub use def::{Aids, CarDef, TrailerDef};
pub use differential::Differential;
use driveline::{Driveline, Engagement};
pub use engine::EngineDef;
pub use fork::ForkDef;
use fork::{Fork, ForkState, ForkTick};
pub use gearbox::GearboxDef;
pub(crate) use layout::Layout;
pub use legs::LegsDef;
use legs::{Legs, LegsTick};
use power::{Drive, PowerState, Speeds};
pub use rider::RiderDef;
pub use signals::{CarSignals, WheelSignals};
use stability::{Sensors, StabilityControl, StabilityState};
pub use steering::SteeringDef;
pub use suspension::{FastDampingDef, SolidAxleDef, StopDef, SuspensionDef};
use telemetry::Gauge;
pub use telemetry::{CarForces, WheelForces};
pub use tracks::{SkidDef, TrackedDef, TracksDef};
pub use turbo::TurboDef;
pub use tyre::{CamberGripDef, MagicFormula, TyreDef, TyreRig, WearDef};
use wheels::{Wheels, WheelsState, WheelsTick};

use crate::Vec3;
use crate::check::{Checked, Under};
use crate::model::{AxisDef, Effects, Field, Fields, Forces, Model, Setup, Strike, Telemetry, TickContext};
use crate::models::components::{Aspiration, Damage, DamageModel, RPM};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, WIDTH, splat};

pub(crate) const MAX_AXLES: usize = 16;

/// A wheel takes the whole of an impact within the first of these distances, and none past the second.
/// In widths of the track, measured on the level.
const WHEEL_REACH: [f32; 2] = [0.4, 1.1];

/// Steps up to `GROUPS` times four wheels, so that a small car pays for no more than it has.
pub(crate) struct Car<const GROUPS: usize> {
    layout: Layout,
    places: Vec<WheelPlace>,
    wheelbase: f32,
    damage_model: DamageModel,
    aero: Aero,
    aspiration: Option<Aspiration>,
    wheels: Vec<Wheels>,
    driveline: Driveline<GROUPS>,
    legs: Option<Legs>,
    stability: Option<StabilityControl>,
    arcade: Option<Arcade>,
    fork: Option<Box<Fork>>,
}

#[derive(Clone)]
pub(crate) struct CarState<const GROUPS: usize> {
    /// Of the road wheels, in radians to the right.
    steering: f32,
    fork: ForkState,
    power: PowerState,
    stability: StabilityState,
    arcade: ArcadeState,
    wheels: [WheelsState; GROUPS],
    pub damage: Damage,
}

pub(crate) struct CarTick<const GROUPS: usize> {
    aero: AeroTick,
    engagement: Engagement<GROUPS>,
    sensors: Sensors,
    arcade: Option<ArcadeTick>,
    /// For the road load: the body's heading and velocity at the start, the tick's length, and the engine's impulse.
    began: (Vec3, Vec3, f32),
    driven: f32,
    is_driver_idle: bool,
    wheels: [WheelsTick; GROUPS],
    legs: Option<LegsTick>,
    gauges: Vec<Gauge>,
    fork: Option<ForkTick>,
}

impl<const GROUPS: usize> Car<GROUPS> {
    pub(crate) fn new(layout: Layout, setup: &mut Setup) -> Checked<Self> {
        layout.check(GROUPS * WIDTH / 2)?;
        let (body, axles) = (&layout.body, &layout.axles);
        let places = WheelPlace::all(axles);
        let mut wheels = vec![Wheels::empty(); (2 * axles.len()).div_ceil(WIDTH)];
        for (place, share) in places.iter().zip(weight::shares(&layout, &places)?) {
            let (axle, carried_mass) = (&axles[place.axle], body.mass_kg * share);
            let (wheels, lane) = (&mut wheels[place.slot / WIDTH], place.slot % WIDTH);
            wheels
                .suspension
                .fit(lane, &layout, axle, carried_mass, setup)
                .and_then(|()| wheels.fit(lane, body, axle, setup))
                .and_then(|()| wheels.add_probe(lane, &layout, place.axle, setup))
                .under_item("axles", place.axle)?;
        }
        wheels.iter_mut().for_each(|wheels| wheels.weigh(setup, places.len()));
        let legs = layout.legs.map(|legs| Legs::new(legs, &layout, setup)).transpose().under("legs")?;
        let fork = Fork::new(&layout, setup)?;
        let widest = axles.iter().fold(0.0, |width, axle| axle.track_m.at_least(width));
        let width = if widest > 0.0 { widest } else { setup.size().x };
        let (damage_model, driveline) =
            (DamageModel::new(layout.damage, body.mass_kg, width)?, Driveline::new(&layout, &wheels));
        let aero = Aero::new(&layout, setup)?;
        let (stability, arcade) = (StabilityControl::new(&layout)?, Arcade::new(&layout, setup)?);
        Ok(Self {
            stability,
            arcade,
            aspiration: layout.power.as_ref().and_then(|power| power.engine.aspiration()),
            wheelbase: axle::wheelbase(axles),
            layout,
            aero,
            places,
            damage_model,
            wheels,
            driveline,
            legs,
            fork,
        })
    }

    pub(crate) fn damage_model(&self) -> &DamageModel {
        &self.damage_model
    }

    #[inline]
    fn begin_aids(
        &self,
        state: &CarState<GROUPS>,
        tick: &mut CarTick<GROUPS>,
        wants_slide: bool,
        context: &TickContext,
    ) {
        let (layout, engagement) = (&self.layout, &mut tick.engagement);
        if !(layout.aids.traction_control || layout.aids.stability_control) {
            return;
        }
        let ground = wheels::ground_velocity(context);
        let slide =
            stability::slip_angle(context.solver_body(context.own()), ground, stability::ends(layout)[1]);
        tick.sensors = Sensors::new(ground, slide);
        if wants_slide {
            return;
        }
        if layout.axles.last().is_some_and(|rear| rear.drive > 0.0 && rear.steer == 0.0) {
            engagement.slide = slide.abs();
        }
        if let Some(stability) = &self.stability {
            stability.brake(&state.stability, &mut engagement.pedals);
            engagement.drive.output = engagement.drive.output.eased(state.stability.drive());
        }
    }

    /// Starts a tick with these controls and the last tick's, wherever they came from.
    #[inline]
    pub(crate) fn begin_with(
        &self,
        state: &mut CarState<GROUPS>,
        [controls, last]: [CarControls; 2],
        context: &TickContext,
    ) -> CarTick<GROUPS> {
        let (layout, body) = (&self.layout, context.solver_body(context.own()));
        let ground = wheels::ground_velocity(context);
        let aero = self.aero.begin(ground, state.damage.drag(), context);
        let arcade =
            self.arcade.as_ref().map(|arcade| arcade.begin(&mut state.arcade, [controls, last], context));
        let drifting = arcade.as_ref().and_then(|arcade| arcade.drifting.as_ref());
        let forward = body.rotation * drifting.map_or(Vec3::NEG_Z, |drift| drift.way());
        let speed = (body.velocity - ground).dot(forward);

        let mut is_steering = layout.skid.is_some() && controls.steer != 0.0;
        let (asked, mut controls) = (controls, controls);
        if let Some(fork) = &self.fork {
            (controls, is_steering) =
                (fork.eased(&state.fork, asked, speed, context), state.fork.is_turning());
        } else if let Some(steering) = &layout.steering {
            let target = controls.steering() * steering.lock_at(speed, self.wheelbase);
            let target =
                drifting.map_or(target, |drift| drift.steering(target, steering.lock_deg.to_radians()));
            state.steering = steering.follow(state.steering, target, context.seconds());
            is_steering = (state.steering - target).abs() >= 1e-3;
        }
        if layout.skid.is_some() {
            self.driveline.spread_along_tracks(&mut state.wheels);
        }

        let drive = layout.power.as_ref().map_or(Drive::default(), |power| {
            let health =
                state.damage.engine_power(&self.damage_model, state.power.engine.is_running, context);
            let health =
                health.map(|health| health * self.aspiration.map_or(1.0, |it| it.share(aero.density())));
            let speeds = Speeds { turning: self.driveline.speed(&state.wheels), forward: speed };
            power.begin(
                &mut state.power,
                [controls, last],
                health,
                (&self.driveline.driven_mass, speeds),
                context,
            )
        });
        let mut tick = CarTick {
            aero,
            engagement: self.driveline.engage(layout, drive, &controls, &state.power.engine, speed),
            began: (forward, body.velocity, context.seconds()),
            driven: 0.0,
            sensors: Sensors::default(),
            arcade,
            is_driver_idle: asked.throttle == 0.0 && !is_steering,
            wheels: [WheelsTick::default(); GROUPS],
            legs: self.legs.as_ref().map(|legs| legs.begin(context)),
            gauges: Gauge::all(&self.places, context),
            fork: None,
        };
        self.begin_aids(state, &mut tick, controls.handbrake > 0.0 || drifting.is_some(), context);
        for (group, wheels) in self.wheels.iter().enumerate() {
            wheels.begin(&mut state.wheels[group], &mut tick.wheels[group], context);
        }
        alignment::align(
            (layout, &self.places),
            self.wheelbase,
            (state.steering, &controls),
            (&self.wheels, &state.wheels),
            &mut tick.wheels,
        );
        if let Some(drifting) = drifting {
            tick.wheels.iter_mut().for_each(|wheels| drifting.point(&mut wheels.axis));
        }
        tick.fork = self
            .fork
            .as_ref()
            .map(|fork| fork.begin(asked, body.velocity - ground, &tick.wheels[0], context));
        tick
    }
}

impl<const GROUPS: usize> Model for Car<GROUPS> {
    type State = CarState<GROUPS>;
    type Tick = CarTick<GROUPS>;
    type Controls = CarControls;

    fn controls(&self) -> (&[AxisDef], &[&'static str]) {
        controls::declared(&self.layout)
    }

    fn safe_controls(&self) -> CarControls {
        // Gentle enough not to lock a wheel at speed. The handbrake would, and spin the car.
        CarControls { brake: 0.5, clutch: 1.0, ..CarControls::default() }
    }

    fn effort(&self, state: &Self::State, controls: CarControls) -> f32 {
        self.layout.power.as_ref().map_or(0.0, |power| power.effort(&state.power, controls.throttle))
    }

    fn braking(&self, controls: CarControls) -> f32 {
        controls.brake.at_least(controls.handbrake)
    }

    fn initial(&self) -> Self::State {
        CarState {
            steering: 0.0,
            fork: ForkState::default(),
            power: self.layout.power.as_ref().map_or(PowerState::default(), |power| power.initial()),
            wheels: [WheelsState::default(); GROUPS],
            stability: StabilityState::default(),
            arcade: ArcadeState::default(),
            damage: Damage::default(),
        }
    }

    #[inline]
    fn fields(&self, state: &mut Self::State, fields: &mut impl Fields) {
        let layout = &self.layout;
        if layout.steering.is_some() {
            fields.real(
                const { Field::real("steering", "rad", 16, -1.25, 1.25).watched(10) },
                &mut state.steering,
            );
        }
        if let Some(fork) = &self.fork {
            fork.fields(&mut state.fork, fields);
        }
        if let Some(power) = &layout.power {
            state.power.fields(power, fields);
        }
        if self.stability.is_some() {
            state.stability.fields(fields);
        }
        if let Some(arcade) = &self.arcade {
            arcade.fields(&mut state.arcade, fields);
        }
        for (wheel, place) in self.places.iter().enumerate() {
            let (group, lane) = (place.slot / WIDTH, place.slot % WIDTH);
            self.wheels[group].fields(&mut state.wheels[group], (wheel, lane), layout.skid.is_some(), fields);
        }
        state.damage.fields(fields);
        for (wheel, place) in self.places.iter().enumerate() {
            let damage = &mut state.wheels[place.slot / WIDTH].damage.as_mut_array()[place.slot % WIDTH];
            fields.real(const { Field::damage("wheel_damage") }.of_part(wheel), damage);
        }
    }

    fn begin(&self, state: &mut Self::State, controls: CarControls, context: &TickContext) -> Self::Tick {
        let mut controls = [controls, context.last_controls()];
        if self.layout.power.is_none() {
            controls[0].brake = context.towed_braking().unwrap_or(1.0);
        }
        self.begin_with(state, controls, context)
    }

    fn substep(&self, state: &mut Self::State, tick: &mut Self::Tick, forces: &mut Forces) {
        let (frame, seconds) = (forces.frame(), forces.seconds());
        self.aero.push(&tick.aero, forces, &frame);

        if let Some((legs, feet)) = self.legs.as_ref().zip(tick.legs.as_ref()) {
            legs.substep(feet, forces);
        }
        if let Some((fork, pointed)) = self.fork.as_ref().zip(tick.fork.as_mut()) {
            fork.point(
                (state.steering, &state.fork),
                pointed,
                (&state.wheels[0], &mut tick.wheels[0]),
                &frame,
            );
        }
        let mut rolling = [wheels::Rolling::default(); GROUPS];
        for (group, wheels) in self.wheels.iter().enumerate() {
            let (state, on_ground) = (&mut state.wheels[group], &mut tick.wheels[group]);
            rolling[group] = wheels.substep(state, on_ground, forces, &frame, tick.gauges.get_mut(group));
        }
        if let Some((arcade, tick)) = self.arcade.as_ref().zip(tick.arcade.as_mut()) {
            arcade.substep(tick, forces, &frame);
        }
        if let Some(stability) = &self.stability {
            stability.read(&mut tick.sensors, &rolling);
        }
        let engine = self.layout.power.as_ref().map(|power| (&power.engine, &mut state.power.engine));
        tick.driven += self.driveline.substep(engine, &mut state.wheels, &tick.engagement, &rolling, seconds);
        if let Some((fork, pointed)) = self.fork.as_ref().zip(tick.fork.as_ref()) {
            fork.substep(
                (&mut state.steering, &mut state.fork),
                pointed,
                (&state.wheels[0], &rolling[0]),
                forces,
            );
        }
    }

    fn end(&self, state: &mut Self::State, tick: &mut Self::Tick, effects: &mut Effects) {
        for ((wheels, state), tick) in self.wheels.iter().zip(&mut state.wheels).zip(&tick.wheels) {
            wheels.suspension.end(&mut state.suspension, &tick.suspension, effects);
        }
        let (forward, velocity, seconds) = tick.began;
        let gained = (effects.solver_body().velocity - velocity).dot(forward);
        state.power.load.measure(&self.driveline.driven_mass, tick.driven, gained, seconds);
        if let Some(power) = &self.layout.power {
            power.end(
                &mut state.power,
                &tick.engagement.drive,
                tick.driven / seconds,
                self.driveline.speed(&state.wheels),
            );
        }
        if let Some(stability) = &self.stability {
            state.stability = stability.judge(effects.solver_body(), &tick.sensors, state.steering, seconds);
        }
    }

    fn strike(&self, state: &mut Self::State, strike: Strike) {
        state.damage.take(&self.damage_model, strike);
        for place in &self.places {
            let ahead = self.layout.axles[place.axle].ahead_m;
            let damage = &mut state.wheels[place.slot / WIDTH].damage.as_mut_array()[place.slot % WIDTH];
            self.damage_model.hurt(damage, strike, [place.right_m, -ahead], WHEEL_REACH);
        }
    }

    fn telemetry(&self, _: &Self::State, tick: &Self::Tick, telemetry: &mut Telemetry) {
        telemetry.publish(CarForces::new(&self.layout, &self.places, &tick.gauges));
    }

    fn is_settled(&self, state: &Self::State, tick: &Self::Tick) -> bool {
        let is_still = |spin: Lanes| spin.abs().simd_lt(splat(0.1)).all();
        tick.is_driver_idle
            && self.arcade.as_ref().is_none_or(|arcade| arcade.is_settled(&state.arcade))
            && state.wheels.iter().all(|wheels| is_still(wheels.spin))
            && self.layout.power.as_ref().is_none_or(|power| power.is_settled(&state.power))
    }
}
