//! A motorcycle's fork: a front wheel that is free to turn about a raked axis.
//!
//! The step moves the whole machine as one rigid body. This adds what that leaves out: the fork's own swing, its pull
//! on the frame, and the angular momentum of the wheels. Those make a two-wheeler steer into its fall.

use parry3d::math::Mat3;
use serde::{Deserialize, Serialize};

use super::rider::{Feel, Rider, RiderState, RiderTick};
use super::wheels::{Rolling, WheelsState, WheelsTick};
use super::{CarControls, Layout};
use crate::check::{Checked, Under, in_range, require};
use crate::model::{Field, Fields, Forces, Frame, Setup, TickContext};
use crate::numeric::angle::turn;
use crate::numeric::float::Limit;
use crate::{DefError, Vec3};

/// The lanes of the front wheel and the rear.
pub(super) const LANES: [usize; 2] = [0, 2];
/// In radians a second.
const MAX_RATE: f32 = 64.0;

/// The steering head of a two-wheeler, and all that turns with it: the fork, the bars and the front wheel. Its rake and
/// trail are the front axle's `alignment.caster_deg` and `alignment.trail_m`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ForkDef {
    /// Of all that turns, about the steering axis.
    pub inertia_kg_m2: f32,
    /// Of all that turns. It is part of the body's mass, and matters only if it is off the axis.
    #[serde(default)]
    pub mass_kg: f32,
    /// Where the centre of that mass is.
    #[serde(default)]
    pub at_m: [f32; 3],
    /// The steering damper's torque for each radian a second.
    #[serde(default)]
    pub damper_nm_s: f32,
    /// The most that hands put on the bars. With no rider, `steer` applies its share of this directly.
    pub torque_nm: f32,
}

impl ForkDef {
    fn check(&self, layout: &Layout, setup: &Setup) -> Checked {
        let (mass, radius) = (setup.mass(), layout.axles[0].tyre.radius_m);
        let trail = layout.axles[0].steering_axis(0)[0].z;
        // Any lighter, and the tyre would swing it too fast for a substep.
        let least = 0.04 * mass * (trail * trail).at_least(0.01 * radius * radius);
        in_range("inertia_kg_m2", self.inertia_kg_m2, least..=0.2 * setup.inertia().min_element())?;
        require(self.at_m[0] == 0.0, "at_m", "put it on the centre line")?;
        in_range("damper_nm_s", self.damper_nm_s, 0.0..=mass)?;
        in_range("torque_nm", self.torque_nm, 0.0..=10.0 * mass)
    }
}

/// All is in the body's axes, with the fork straight.
pub(super) struct Fork {
    def: ForkDef,
    lock: f32,
    /// It points down, so that a turn about it is to the right.
    axis: Vec3,
    /// To the hub, from where the axis meets the ground.
    hub: Vec3,
    /// Of the front tyre: from the hub to the middle of its profile, and the radius of that profile.
    rim: f32,
    crown: f32,
    /// From the centre of mass to the axis, and on to the fork's own centre.
    foot: Vec3,
    offset: Vec3,
    wheel_inertia: [f32; 2],
    mass: f32,
    inertia: Mat3,
    inverse_inertia: Mat3,
    rider: Option<Rider>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ForkState {
    /// Radians a second, to the right.
    rate: f32,
    rider: RiderState,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ForkTick {
    steer: f32,
    rider: RiderTick,
    /// The rest is as the substep began. How far steering has moved the hub, and the fork's centre.
    hub_shift: Vec3,
    offset: Vec3,
    /// From the axis to the front tyre's contact.
    lever: Vec3,
    normal: Vec3,
    axes: [Vec3; 2],
    spins: [f32; 2],
}

impl ForkState {
    pub fn is_turning(&self) -> bool {
        self.rate.abs() > 0.02
    }
}

impl Fork {
    /// `None` for a vehicle that has no fork, and stands without one.
    pub fn new(layout: &Layout, setup: &Setup) -> Checked<Option<Box<Self>>> {
        let (Some(def), Some(steering)) = (layout.fork, &layout.steering) else {
            return require(layout.rider.is_none(), "rider", "only a vehicle with a fork can have one")
                .map(|()| None);
        };
        let [front, rear] = match &layout.axles[..] {
            [front, rear] if [front, rear].iter().all(|axle| axle.single && axle.right_m == 0.0) => {
                [front, rear]
            }
            _ => {
                return Err(DefError::new(
                    "fork",
                    "it needs two single wheels on the centre line, and no more",
                ));
            }
        };
        require(front.steer == 1.0, "axles.0.steer", "the wheel in a fork has a steer of 1")?;
        require(rear.steer == 0.0, "axles.1.steer", "only the wheel in the fork can steer")?;
        require(steering.full_input_g.is_none(), "steering.full_input_g", "with a fork, use rider.lean_deg")?;
        def.check(layout, setup).under("fork")?;

        let ([ahead, up], radius) = (front.steering_axis(0), front.tyre.radius_m);
        let pivot = setup.arm("axles.0.ahead_m", [0.0, 0.0, ahead.z - front.ahead_m])?;
        let axis = -up;
        let centre = setup.arm("fork.at_m", def.at_m)?;
        let offset = (centre - pivot).reject_from_normalized(axis);
        let most =
            (0.25 * setup.mass()).at_most(0.5 * def.inertia_kg_m2 / offset.length_squared().at_least(1e-12));
        let problem = format_args!(
            "{} is out of range, with at_m {:.3} m from the steering axis; use 0 to {most}",
            def.mass_kg,
            offset.length()
        );
        require((0.0..=most).contains(&def.mass_kg), "fork.mass_kg", problem)?;
        let mut inertia = Mat3::from_diagonal(setup.inertia());
        (inertia.y_axis.z, inertia.z_axis.y) =
            (layout.body.product_of_inertia_kg_m2, layout.body.product_of_inertia_kg_m2);
        let crown = 0.5 * front.tyre.width();
        let fork = Self {
            def,
            lock: steering.lock_deg.to_radians(),
            axis,
            hub: Vec3::Y * radius - ahead,
            rim: radius - crown,
            crown,
            foot: centre - offset,
            offset,
            wheel_inertia: [front, rear].map(|axle| axle.tyre.inertia_kg_m2),
            mass: setup.mass(),
            inertia,
            inverse_inertia: inertia.inverse(),
            rider: layout
                .rider
                .map(|rider| Rider::new(rider, (axis, steering), layout, setup))
                .transpose()?,
        };
        let is_light = fork.free_inertia(fork.momenta(offset)) >= 0.5 * def.inertia_kg_m2;
        require(is_light, "fork", "it would have more inertia than the whole body leaves for it")?;
        Ok(Some(Box::new(fork)))
    }

    pub fn fields(&self, state: &mut ForkState, fields: &mut impl Fields) {
        const MOST: f64 = MAX_RATE as f64;
        fields.real(const { Field::real("steering_rate", "rad/s", 14, -MOST, MOST) }, &mut state.rate);
        self.rider.iter().for_each(|rider| rider.fields(&mut state.rider, fields));
    }

    /// The controls, with the pedals as the rider really works them.
    pub fn eased(
        &self,
        state: &ForkState,
        controls: CarControls,
        speed: f32,
        context: &TickContext,
    ) -> CarControls {
        self.rider.as_ref().map_or(controls, |rider| rider.eased(&state.rider, controls, speed, context))
    }

    /// `velocity` is over the ground, and `controls` are the player's own.
    pub fn begin(
        &self,
        controls: CarControls,
        velocity: Vec3,
        wheels: &WheelsTick,
        context: &TickContext,
    ) -> ForkTick {
        let rider = self.rider.as_ref().map(|rider| rider.begin(controls, velocity, wheels, context));
        ForkTick { steer: controls.steering(), rider: rider.unwrap_or_default(), ..ForkTick::default() }
    }

    /// Points the front wheel, before the tyres push.
    #[inline(never)]
    pub fn point(
        &self,
        (angle, state): (f32, &ForkState),
        tick: &mut ForkTick,
        (spinning, wheels): (&WheelsState, &mut WheelsTick),
        frame: &Frame,
    ) {
        let turned = turn(self.axis, angle);
        let (spindle, hub, normal) = (turned * Vec3::X, turned * self.hub, wheels.normal(LANES[0], frame));
        let up_the_wheel = normal.reject_from_normalized(spindle).normalize_or_zero();
        tick.lever = hub - up_the_wheel * self.rim - normal * self.crown;
        (tick.hub_shift, tick.offset, tick.normal) = (hub - self.hub, turned * self.offset, normal);
        wheels.swing(LANES[0], spindle, self.axis.cross(tick.lever) * state.rate);
        tick.axes = [spindle, Vec3::X];
        tick.spins = LANES.map(|lane| spinning.spin.as_array()[lane]);
    }

    /// Turns the fork by what the tyres and the driveline have just done, and pushes the frame back.
    #[inline(never)]
    pub fn substep(
        &self,
        (angle, state): (&mut f32, &mut ForkState),
        tick: &ForkTick,
        (spinning, rolling): (&WheelsState, &Rolling),
        forces: &mut Forces,
    ) {
        let (frame, seconds, body) = (forces.frame(), forces.seconds(), forces.solver_body(forces.own()));
        // Gravity comes later in the substep, so this is what an accelerometer would feel.
        let pushed = frame.to_body(body.velocity - body.start_velocity);
        let mut twisted = frame.to_body(body.spin - body.start_spin);
        let road = rolling.impulse.get(LANES[0]);

        // A wheel that rolls forwards spins about its left.
        let momentum = |wheel: usize, spin: f32| tick.axes[wheel] * (-self.wheel_inertia[wheel] * spin);
        let [front, rear] = [0, 1].map(|wheel| momentum(wheel, spinning.spin.as_array()[LANES[wheel]]));
        let spun_up = front + rear - momentum(0, tick.spins[0]) - momentum(1, tick.spins[1]);
        let mut twist = tick.hub_shift.cross(road)
            - spun_up
            - (tick.offset - self.offset).cross(pushed) * self.def.mass_kg;
        twist += self.precession(
            front + rear,
            frame.spin + (twisted + self.inverse_inertia * twist) * 0.5,
            seconds,
        );
        twisted += self.inverse_inertia * twist;

        let [linear, angular] = self.momenta(tick.offset);
        let inertia = self.free_inertia([linear, angular]);
        let aligning = tick.normal * rolling.aligning.as_array()[LANES[0]];
        let about_axis = tick.lever.cross(road) + (aligning + front.cross(frame.spin + twisted)) * seconds;
        let impulse = self.axis.dot(about_axis) - linear.dot(pushed) - angular.dot(twisted);
        let free = (state.rate * inertia + impulse) / (inertia + self.def.damper_nm_s * seconds);
        let strength = self.def.torque_nm * seconds / inertia;
        let hands = match &self.rider {
            None => tick.steer * strength,
            Some(rider) => {
                let feel = Feel {
                    frame: &frame,
                    seconds,
                    pushed,
                    twisted,
                    angle: *angle,
                    rolling,
                    stretch: LANES.map(|lane| spinning.tread.stretch(lane)),
                };
                let (rate, feet) = rider.substep(&mut state.rider, &tick.rider, &feel);
                twist += feet;
                rate.map_or(0.0, |rate| (rate - free).within(-strength, strength))
            }
        };
        let stops =
            [-self.lock, self.lock].map(|stop| ((stop - *angle) / seconds).within(-MAX_RATE, MAX_RATE));
        let rate = (free + hands).within(stops[0], stops[1]);

        let gained = rate - std::mem::replace(&mut state.rate, rate);
        *angle += rate * seconds;
        twist -= angular * gained + self.axis.cross(front) * (rate * seconds);
        forces.apply_impulse(forces.own(), frame.to_world(linear * -gained), frame.to_world(twist));
    }

    /// The linear and angular momentum that the fork has for each radian a second of steering.
    fn momenta(&self, offset: Vec3) -> [Vec3; 2] {
        let linear = self.axis.cross(offset) * self.def.mass_kg;
        [linear, self.axis * self.def.inertia_kg_m2 + self.foot.cross(linear)]
    }

    /// About the axis, when the frame is free to recoil.
    fn free_inertia(&self, [linear, angular]: [Vec3; 2]) -> f32 {
        let recoil = linear.length_squared() / self.mass + angular.dot(self.inverse_inertia * angular);
        (self.def.inertia_kg_m2 - recoil).at_least(0.25 * self.def.inertia_kg_m2)
    }

    /// The angular impulse of spinning wheels on a frame that turns. By the midpoint rule, it does no work.
    fn precession(&self, momentum: Vec3, spin: Vec3, seconds: f32) -> Vec3 {
        let [x, y, z] = Vec3::AXES.map(|axis| momentum.cross(axis) * (0.5 * seconds));
        let response = (Mat3::IDENTITY - self.inverse_inertia * Mat3::from_cols(x, y, z)).inverse();
        self.inertia * (response * (self.inverse_inertia * (momentum.cross(spin) * seconds)))
    }
}
