//! What holds for a car through one tick, worked out from its controls as the tick begins.

use super::aero::AeroTick;
use super::arcade::ArcadeTick;
use super::driveline::Engagement;
use super::fork::ForkTick;
use super::legs::LegsTick;
use super::power::{Drive, Speeds};
use super::stability::{self, Sensors};
use super::steering::MOST_LOCK_DEG;
use super::telemetry::Gauge;
use super::wheels::{self, WheelsTick};
use super::{Car, CarControls, CarState};
use crate::Vec3;
use crate::model::TickContext;
use crate::numeric::float::Limit;
use crate::numeric::lanes::splat;
use crate::numeric::packed::{packed, rotated, unpacked};

pub(crate) struct CarTick<const GROUPS: usize> {
    pub(super) aero: AeroTick,
    pub(super) engagement: Engagement<GROUPS>,
    pub(super) sensors: Sensors,
    pub(super) arcade: Option<ArcadeTick>,
    /// For the road load: the body's heading and velocity at the start, the tick's length, and the engine's impulse.
    pub(super) began: (Vec3, Vec3, f32),
    pub(super) driven: f32,
    pub(super) is_driver_idle: bool,
    /// Its wheels are plain, and it has no legs, fork, arcade handling or gauges.
    pub(super) is_plain: bool,
    pub(super) wheels: [WheelsTick; GROUPS],
    pub(super) legs: Option<LegsTick>,
    pub(super) gauges: Vec<Gauge>,
    pub(super) fork: Option<ForkTick>,
}

impl<const GROUPS: usize> Car<GROUPS> {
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
        let scales = context.scales();
        let aero = self.aero.begin(ground, state.damage.drag() * scales.drag, context);
        let arcade =
            self.arcade.as_ref().map(|arcade| arcade.begin(&mut state.arcade, [controls, last], context));
        let drifting = arcade.as_ref().and_then(|arcade| arcade.drifting.as_ref());
        let forward =
            unpacked(rotated(body.rotation, packed(drifting.map_or(Vec3::NEG_Z, |drift| drift.way()))));
        let speed = (body.velocity - ground).dot(forward);

        let mut is_steering = layout.skid.is_some() && controls.steer != 0.0;
        let mut controls = controls;
        if layout.skid.is_some() || self.fork.is_some() {
            controls.steer = (controls.steer * scales.steering).within(-1.0, 1.0);
        }
        let asked = controls;
        if let Some(fork) = &self.fork {
            (controls, is_steering) =
                (fork.eased(&state.fork, asked, speed, context), state.fork.is_turning());
        } else if let Some(steering) = &layout.steering {
            let target = controls.steering() * steering.lock_at(speed, self.wheelbase) * scales.steering;
            let target = target.within(-MOST_LOCK_DEG.to_radians(), MOST_LOCK_DEG.to_radians());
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
            is_plain: self.legs.is_none()
                && self.fork.is_none()
                && self.arcade.is_none()
                && !context.wants_telemetry(),
            wheels: [WheelsTick::default(); GROUPS],
            legs: self.legs.as_ref().map(|legs| legs.begin(context)),
            gauges: Gauge::all(&self.places, context),
            fork: None,
        };
        tick.engagement.pedals.iter_mut().for_each(|pedals| *pedals *= splat(scales.braking));
        self.begin_aids(state, &mut tick, controls.handbrake > 0.0 || drifting.is_some(), context);
        let brake = controls.brake.at_least(controls.handbrake);
        for (group, (wheels, alignment)) in (0..GROUPS).zip(self.wheels.iter().zip(&self.alignments)) {
            let (own, on_ground) = (&mut state.wheels[group], &mut tick.wheels[group]);
            wheels.begin(own, on_ground, context);
            alignment.point(layout, state.steering, (wheels, own), on_ground);
            on_ground.suspension.braking = brake / (brake + controls.throttle).at_least(1e-3);
            tick.is_plain &= wheels.are_plain(on_ground);
        }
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
