//! Who balances a two-wheeler, so that a stick or keys can ride it.
//!
//! `steer` asks for a lean. The rider gets there by turning the bars, with no other help, and so countersteers. At a
//! walking pace, where steering cannot balance it, they put their feet down.

use serde::{Deserialize, Serialize};

use super::fork::LANES;
use super::power::PowerDef;
use super::wheels::{Rolling, WheelsTick};
use super::{CarControls, Layout, SteeringDef, axle};
use crate::check::{Checked, Under, in_range};
use crate::model::{Field, Fields, Frame, Setup, TickContext};
use crate::numeric::float::{Limit, mix, ramp};
use crate::{GRAVITY, Vec3};

// The gains have no units, so that they suit any size. They were fitted to a sports bike, a cruiser and a scooter.
/// The roll rate that is wanted for each radian of lean that is missing, in rates of falling.
const EAGERNESS: f32 = 1.0;
/// How fast cornering is added for an error in the roll rate, and for the roll's acceleration.
const ROLL_GAINS: [f32; 2] = [12.0, 3.0];
/// How many times the front tyre's slip is allowed for.
const SLIP_GAIN: f32 = 1.5;
/// The bars oppose the frame's yaw, which damps weave.
const YAW_GAIN: f32 = 0.4;

/// The shares that are used of the tyres' grip, of the steering lock, and of the pull that would lift a wheel.
const GRIP_SHARE: f32 = 0.8;
const LOCK_SHARE: f32 = 0.7;
const LIFT_SHARE: f32 = 0.78;
/// In a full lean, the throttle gets only this share of the grip that is left, since a rear slide is hard to catch.
const DRIVING_SHARE: f32 = 0.6;
/// How fast a pedal moves for each g of pull that is to spare, per second, and the most that counts.
const SQUEEZE: f32 = 7.0;
const MOST_SPARE: f32 = 0.35;
/// A pedal is eased when its tyre's tread is stretched further than this, where it has 78% of its grip. Each unit of
/// stretch counts as the second in g.
const EASY_STRETCH: f32 = 1.0;
const STRETCH_GAIN: f32 = 0.8;
/// The clutch is held at this many times the engine's torque.
const CLUTCH_MARGIN: f32 = 1.15;
/// The rider has fallen off past this lean, in radians. Feet give way past the second.
const FALLEN: f32 = 1.25;
const FEET_REACH: f32 = 0.6;
/// The most torque of the feet, and of picking it up, as shares of the weight times its height.
const FEET_STRENGTH: f32 = 0.6;
const LIFTING_STRENGTH: f32 = 1.5;

/// A rider's settings. Their mass is part of the body's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RiderDef {
    /// The lean that full steering asks for, where the grip allows it. Left out, it is 45.
    pub lean_deg: f32,
    /// The fastest that they change their lean. Left out, it is 80.
    pub lean_rate_deg_s: f32,
    /// Below this speed their feet hold it up, and by twice this they are off the ground. Left out, it is 2.
    pub feet_m_s: f32,
    /// Whether they ease the throttle and the brake so that no wheel lifts or slides. Left out, they do.
    pub eases_pedals: bool,
}

impl Default for RiderDef {
    fn default() -> Self {
        Self { lean_deg: 45.0, lean_rate_deg_s: 80.0, feet_m_s: 2.0, eases_pedals: true }
    }
}

impl RiderDef {
    /// The angle on the ground of a front wheel that follows the tightest arc which they ask for at a speed.
    pub(super) fn lock_at(&self, steering: &SteeringDef, speed: f32, wheelbase: f32) -> f32 {
        let cornering = GRAVITY * libm::tanf(self.lean_deg.to_radians());
        let lock = LOCK_SHARE * steering.lock_deg.to_radians();
        libm::atan2f(cornering * wheelbase, speed * speed).at_most(lock)
    }

    fn check(&self) -> Checked {
        in_range("lean_deg", self.lean_deg, 5.0..=60.0)?;
        in_range("lean_rate_deg_s", self.lean_rate_deg_s, 10.0..=720.0)?;
        in_range("feet_m_s", self.feet_m_s, 0.2..=20.0)
    }
}

pub(super) struct Rider {
    def: RiderDef,
    /// The wheel's angle on the ground, for each radian of the bars.
    gearing: f32,
    steering: SteeringDef,
    mass: f32,
    height: f32,
    wheelbase: f32,
    /// Of the weight, on the rear wheel at rest.
    rear_share: f32,
    /// About the centre of mass, and about the ground.
    roll_inertia: [f32; 2],
    /// How fast it starts to fall over, per second.
    falling: f32,
    /// The front tyre's slip angle for each m/s² of cornering.
    compliance: f32,
    /// Of the clutch's torque: what the engine's braking needs, and what full throttle adds.
    clutch_shares: [f32; 2],
}

#[derive(Clone, Copy, Default)]
pub(super) struct RiderState {
    /// As far as the throttle and the brake may go.
    pedals: [f32; 2],
}

#[derive(Clone, Copy, Default)]
pub(super) struct RiderTick {
    speed: f32,
    /// The lean that is wanted, and the angle of the bars if feet hold it up. Both are to the right.
    lean: f32,
    bars: f32,
    /// From 0 to 1: how much the feet do, and their most torque.
    feet: f32,
    feet_torque: f32,
    /// The player's throttle and brake, and the most pull that each may give, in g.
    pedals: [f32; 2],
    pulls: [f32; 2],
}

/// What a rider feels in one substep, in the body's axes.
pub(super) struct Feel<'a> {
    pub frame: &'a Frame,
    pub seconds: f32,
    /// The velocity and the spin that it has gained, gravity apart.
    pub pushed: Vec3,
    pub twisted: Vec3,
    /// Of the fork.
    pub angle: f32,
    pub rolling: &'a Rolling,
    /// Of the front tread and the rear.
    pub stretch: [[f32; 2]; 2],
}

/// From upright, in radians to the right.
fn lean(frame: &Frame) -> f32 {
    let [right, up, _] = frame.axes();
    libm::atan2f(-right.y, up.y)
}

impl Rider {
    pub fn new(
        def: RiderDef,
        (axis, steering): (Vec3, &SteeringDef),
        layout: &Layout,
        setup: &Setup,
    ) -> Checked<Self> {
        def.check().under("rider")?;
        let (mass, height, front) = (setup.mass(), layout.body.centre_of_mass_height_m, &layout.axles[0]);
        let (roll, wheelbase) = (setup.inertia().z, axle::wheelbase(&layout.axles));
        let roll_inertia = [roll, roll + mass * height * height];
        let clutched = layout.power.as_ref().filter(|power| !power.engine.is_electric());
        let clutch_shares = clutched.map_or([1.0; 2], |PowerDef { engine, clutch, .. }| {
            let peak = engine.torque_curve_rpm_nm.iter().fold(0.0, |peak, point| point[1].at_least(peak));
            [engine.braking_nm.at_least(0.1 * peak), peak]
                .map(|torque| CLUTCH_MARGIN * torque / clutch.torque_nm)
        });
        Ok(Self {
            clutch_shares,
            def,
            gearing: -axis.y,
            steering: steering.clone(),
            mass,
            height,
            wheelbase,
            rear_share: front.ahead_m / wheelbase,
            roll_inertia,
            falling: (mass * GRAVITY * height / roll_inertia[1]).sqrt(),
            compliance: 1.0 / (GRAVITY * front.tyre.stiffness[1].at_least(5.0)),
        })
    }

    pub fn fields(&self, state: &mut RiderState, fields: &mut impl Fields) {
        if self.def.eases_pedals {
            fields.real(const { Field::real("rider_throttle", "", 10, 0.0, 1.0) }, &mut state.pedals[0]);
            fields.real(const { Field::real("rider_brake", "", 10, 0.0, 1.0) }, &mut state.pedals[1]);
        }
    }

    pub fn eased(
        &self,
        state: &RiderState,
        mut controls: CarControls,
        speed: f32,
        context: &TickContext,
    ) -> CarControls {
        if lean(&context.frame()).abs() > FALLEN {
            controls.throttle = 0.0;
        }
        // Backwards it is only paddled, since the fork would flip round.
        controls.throttle *= ramp(-speed, 2.0 * self.def.feet_m_s, self.def.feet_m_s);
        if self.def.eases_pedals {
            controls.throttle = controls.throttle.at_most(state.pedals[0]);
            controls.brake = controls.brake.at_most(state.pedals[1]);
            // The clutch slips rather than pass on the kick of a change of gear.
            let [shut, open] = self.clutch_shares;
            controls.clutch = controls.clutch.at_least(1.0 - shut - open * controls.throttle);
        }
        controls
    }

    /// `velocity` is over the ground.
    pub fn begin(
        &self,
        controls: CarControls,
        velocity: Vec3,
        wheels: &WheelsTick,
        context: &TickContext,
    ) -> RiderTick {
        let forward = -context.frame().axes()[2];
        let speed = velocity.dot(forward);
        let (now, grip) =
            (lean(&context.frame()).abs(), wheels.grip(LANES[0]).at_most(wheels.grip(LANES[1])));
        let angle = controls.steering() * self.def.lock_at(&self.steering, speed, self.wheelbase);
        let cornering = speed * speed * libm::tanf(angle) / (self.wheelbase * GRAVITY);
        let cornering = cornering.within(-GRIP_SHARE * grip, GRIP_SHARE * grip);

        let is_down = context.is_touching() || context.probes().iter().any(Option::is_some);
        let strength = match is_down {
            true if now < FEET_REACH => FEET_STRENGTH,
            true if controls.throttle > 0.0 => LIFTING_STRENGTH,
            _ => 0.0,
        };
        let sliding = (velocity - forward * speed).with_y(0.0).length();
        let feet = ramp(speed.at_least(sliding), 2.0 * self.def.feet_m_s, self.def.feet_m_s);

        let used = cornering.abs().at_least(libm::tanf(now.at_most(FALLEN)));
        let spare = GRIP_SHARE * (grip * grip - used * used).at_least(0.04 * grip * grip).sqrt();
        let shift = self.height / self.wheelbase;
        let traction = mix(1.0, DRIVING_SHARE, ramp(used, 0.0, 0.5 * grip)) * spare * self.rear_share
            / (1.0 - spare * shift).at_least(0.1);
        let lifting = [1.0 - self.rear_share, self.rear_share].map(|share| LIFT_SHARE * share / shift);
        // Nobody opens the throttle while they pick it up.
        let pulling = if feet == 1.0 && now > FEET_REACH { -1.0 } else { traction.at_most(lifting[0]) };
        RiderTick {
            speed,
            lean: libm::atanf(cornering),
            bars: angle / self.gearing,
            feet,
            feet_torque: feet * strength * self.mass * GRAVITY * self.height,
            pedals: [controls.throttle, controls.brake],
            pulls: [pulling, spare.at_most(lifting[1])],
        }
    }

    /// The rate at which they would turn the bars, unless they have let go, and the angular impulse of their feet.
    pub fn substep(&self, state: &mut RiderState, tick: &RiderTick, feel: &Feel) -> (Option<f32>, Vec3) {
        let loads = LANES.map(|lane| feel.rolling.load.as_array()[lane] / (self.mass * GRAVITY));
        self.ease_pedals(state, tick, feel, loads);
        let (now, most) = (lean(feel.frame), self.def.lean_rate_deg_s.to_radians());
        let wanted = |eagerness: f32| (eagerness * self.falling * (tick.lean - now)).within(-most, most);

        let rolling = -feel.frame.spin.z;
        let damper =
            (4.0 * self.falling * self.roll_inertia[1]).at_most(0.5 * self.roll_inertia[0] / feel.seconds);
        let toppling = self.mass * GRAVITY * self.height * (now - tick.lean).within(-0.5, 0.5);
        let feet = (tick.feet * (damper * (wanted(1.5) - rolling) - toppling))
            .within(-tick.feet_torque, tick.feet_torque);

        let point = |angle: f32| 4.0 * self.falling * (angle - feel.angle);
        // Off the ground, the wheel is held ready to land.
        let riding =
            mix(point(0.0), self.balance(tick, feel, rolling - wanted(EAGERNESS)), ramp(loads[0], 0.0, 0.05));
        let fastest = self.steering.rate_deg_s.to_radians();
        let rate = mix(riding, point(tick.bars), tick.feet).within(-fastest, fastest);
        ((now.abs() < FALLEN).then_some(rate), Vec3::NEG_Z * (feet * feel.seconds))
    }

    /// The rate of the bars that takes out an `excess` of roll rate. The bars' angle adds these up, so it finds
    /// whatever a steady bend needs.
    fn balance(&self, tick: &RiderTick, feel: &Feel, excess: f32) -> f32 {
        let (frame, speed) = (feel.frame, tick.speed.at_least(self.def.feet_m_s));
        let up = frame.to_body(Vec3::Y);
        let right = Vec3::NEG_Z.cross(up).normalize_or_zero();
        let (rolling, yawing) = (-frame.spin.z, -frame.spin.dot(up));
        let [roll_change, yaw_change, sideways] =
            [-feel.twisted.z, -feel.twisted.dot(up), feel.pushed.dot(right)].map(|gain| gain / feel.seconds);

        // The angle for each m/s² of cornering is that of the arc, and the tyre's slip.
        let arc = self.wheelbase / (speed * speed);
        let cornering = GRAVITY * (ROLL_GAINS[0] * excess + ROLL_GAINS[1] * roll_change / self.falling);
        // The bars also follow the frame's sideslip, as a castor would.
        let settled = speed * speed / (speed * speed + GRAVITY * self.wheelbase);
        let weave = settled * (sideways / speed - yawing)
            - YAW_GAIN * self.falling * self.wheelbase * self.compliance * yaw_change;
        // Leaned over, a tyre has less to give for more slip.
        let slip = SLIP_GAIN * self.compliance / (up.y * up.y).at_least(0.3);
        (arc * GRAVITY * rolling + (arc + slip) * cornering + weave) / self.gearing
    }

    /// Each pedal goes down while its tyre has grip to spare and both wheels have weight on them.
    fn ease_pedals(&self, state: &mut RiderState, tick: &RiderTick, feel: &Feel, [front, rear]: [f32; 2]) {
        let pull = -feel.pushed.z / (GRAVITY * feel.seconds);
        let is_lifted = [front == 0.0 && rear > 0.0, rear == 0.0 && front > 0.0];
        for (pedal, pull) in [pull, -pull].into_iter().enumerate() {
            let [along, across] = feel.stretch[1 - pedal];
            let grip = STRETCH_GAIN * (EASY_STRETCH - (along * along + across * across).sqrt());
            let spare = if is_lifted[pedal] { -1.0 } else { (tick.pulls[pedal] - pull).at_most(grip) };
            let moved = state.pedals[pedal] + SQUEEZE * spare.within(-2.0, MOST_SPARE) * feel.seconds;
            state.pedals[pedal] = moved.within(0.0, tick.pedals[pedal]);
        }
    }
}
