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
mod state;
mod steering;
mod substep;
mod suspension;
mod telemetry;
mod tick;
mod tracks;
mod traction;
mod turbo;
mod tyre;
mod weight;
mod wheel_contact;
mod wheels;

use aero::Aero;
pub use aero::{AeroAreas, DownforceDef};
use alignment::Alignment;
pub use alignment::{AlignmentDef, WheelPose};
use arcade::Arcade;
pub use arcade::{AdhesionDef, AirControlDef, ArcadeDef, DriftDef, JumpDef, SelfRightingDef};
pub use automatic::AutomaticDef;
pub use axle::{AxleDef, WheelPlace};
pub use clutch::ClutchDef;
pub use controls::CarControls;
pub use cvt::CvtDef;
pub use def::{Aids, CarDef, TrailerDef};
pub use differential::Differential;
use driveline::Driveline;
pub use engine::EngineDef;
use fork::Fork;
pub use fork::ForkDef;
pub use gearbox::GearboxDef;
pub(crate) use layout::Layout;
use legs::Legs;
pub use legs::LegsDef;
pub use rider::RiderDef;
pub use signals::{CarSignals, WheelSignals};
use stability::StabilityControl;
pub(crate) use state::CarState;
pub use steering::SteeringDef;
pub use suspension::{FastDampingDef, SolidAxleDef, StopDef, SuspensionDef};
pub use telemetry::{CarForces, WheelForces};
pub(crate) use tick::CarTick;
pub use tracks::{SkidDef, TrackedDef, TracksDef};
pub use turbo::TurboDef;
pub use tyre::{CamberGripDef, MagicFormula, TyreDef, TyreRig, WearDef};
use wheels::Wheels;

use crate::check::{Checked, Under};
use crate::model::{AxisDef, Effects, Fields, Forces, Model, Setup, Strike, Telemetry, TickContext};
use crate::models::components::{Aspiration, DamageModel, RPM};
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
    alignments: Vec<Alignment>,
    driveline: Driveline<GROUPS>,
    legs: Option<Legs>,
    stability: Option<StabilityControl>,
    arcade: Option<Arcade>,
    fork: Option<Box<Fork>>,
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
        let wheelbase = axle::wheelbase(axles);
        Ok(Self {
            alignments: (0..wheels.len())
                .map(|group| Alignment::new(&layout, &places, group, wheelbase))
                .collect(),
            stability,
            arcade,
            aspiration: layout.power.as_ref().and_then(|power| power.engine.aspiration()),
            wheelbase,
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

    fn held_controls(&self, asked: CarControls) -> CarControls {
        // The driver may rev the engine, pick a gear and turn the wheels. Tracks and forks would move the vehicle.
        let steer = if self.layout.skid.is_some() || self.fork.is_some() { 0.0 } else { asked.steer };
        CarControls { steer, brake: 1.0, clutch: 1.0, jump: false, drift: false, pitch: 0.0, ..asked }
    }

    fn effort(&self, state: &Self::State, controls: CarControls) -> f32 {
        self.layout.power.as_ref().map_or(0.0, |power| power.effort(&state.power, controls.throttle))
    }

    fn braking(&self, controls: CarControls) -> f32 {
        controls.brake.at_least(controls.handbrake)
    }

    fn initial(&self) -> Self::State {
        CarState::new(&self.layout)
    }

    #[inline]
    fn fields(&self, state: &mut Self::State, fields: &mut impl Fields) {
        state.fields(self, fields);
    }

    fn begin(&self, state: &mut Self::State, controls: CarControls, context: &TickContext) -> Self::Tick {
        let mut controls = [controls, context.last_controls()];
        if self.layout.power.is_none() {
            controls[0].brake = context.towed_braking().unwrap_or(1.0);
        }
        self.begin_with(state, controls, context)
    }

    fn substep(&self, state: &mut Self::State, tick: &mut Self::Tick, forces: &mut Forces) {
        if GROUPS == 1 && tick.is_plain {
            self.step::<true>(state, tick, forces);
        } else {
            self.step::<false>(state, tick, forces);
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
