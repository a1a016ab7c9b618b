//! Four wheels at a time, each in its own SIMD lane: where they meet the ground, and what they push with.

mod ground;

use ground::Uneven;

use super::AxleDef;
use super::suspension::{Ground, Suspension, SuspensionState, SuspensionTick};
use super::telemetry::{Gauge, Sample};
use super::tyre::{Patch, STABLE_SHARE, Traction, TyreState, Tyres, TyresTick};
use super::wheel_contact::Profiles;
use crate::check::{Checked, Under};
use crate::model::{BodyId, Field, Fields, Forces, Frame, Setup, TickContext, Wheel};
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH, larger, smaller, splat};
use crate::vehicle::BodyDef;
use crate::{GRAVITY, Vec3};

/// Stops a wheel that spins in the air. As rolling resistance at the standing load.
const BEARING_DRAG: f32 = 0.002;
/// The aids hold a tyre at this stretch, where it has nearly all of its grip and can still steer.
const AIDED_STRETCH: f32 = 2.0;
/// A tread is kept stable for the first guess at its load, and would shake under more than this many times that. Only a
/// wheel that has all but fallen over gets there.
const MOST_OVER_GUESS: f32 = 3.0;

/// On tilted ground a tyre pushes with up to this many times its standing load, besides what stops it slipping.
const STEADY_GRIP: f32 = 3.0;

const MAX_SPIN: f64 = 2048.0;

#[derive(Clone, Copy, Default)]
pub(super) struct WheelsState {
    /// Radians a second, positive rolling forward.
    pub spin: Lanes,
    pub tread: TyreState,
    pub suspension: SuspensionState,
    /// From 0, as new, to 1.
    pub damage: Lanes,
}

impl WheelsState {
    /// How far damage has turned a wheel outwards, in radians.
    pub fn toe(&self) -> Lanes {
        splat(0.05) * self.damage
    }
}

/// What never changes about four wheels. A lane with no wheel never touches the ground.
#[derive(Clone)]
pub(super) struct Wheels {
    /// Where each tread stands at rest, from the centre of mass in the body's axes.
    stance: Vec3Lanes,
    /// How far each probe starts above that.
    headroom: Lanes,
    probes: [Option<Wheel>; WIDTH],
    radius: Lanes,
    profiles: Profiles,
    pub inverse_inertia: Lanes,
    pub suspension: Suspension,
    tyres: Tyres,
    rolling_resistance: Lanes,
}

/// Four wheels through one tick. Each has a plane for its ground, which on uneven ground changes in every substep.
#[derive(Clone, Copy, Default)]
pub(super) struct WheelsTick {
    /// In world axes.
    normal: Vec3Lanes,
    /// What each wheel spins about, to its right and in the body's axes.
    pub axis: Vec3Lanes,
    /// How fast a fork swings each tread, in the body's axes.
    swing: Option<Vec3Lanes>,
    /// Upward from where the wheel stands at rest.
    pub travel: Lanes,
    pub suspension: SuspensionTick,
    /// How fast bumps raise the ground under each wheel.
    bump_rate: Lanes,
    damper_limit: Lanes,
    tyres: TyresTick,
    /// Torque for each newton of load.
    rolling_resistance: Lanes,
    /// For a wheel that stands on another body: that body, and the arm from its centre to the car's
    /// at the start of the tick.
    supports: [Option<(BodyId, Vec3)>; WIDTH],
    has_supports: bool,
    uneven: Option<Uneven>,
    has_moved: bool,
    /// Both are as in [`Rolling`], and the first is what an unloaded wheel has.
    bearings: Lanes,
    best_slip: Lanes,
}

/// What the road leaves for the driveline to work with.
#[derive(Clone, Copy, Default)]
pub(super) struct Rolling {
    /// A torque that acts as a light brake.
    pub resistance: Lanes,
    /// How fast each wheel would turn if it did not slip.
    pub free_spin: Lanes,
    /// The slip that the aids allow, as a share of that.
    pub best_slip: Lanes,
    /// For a fork: the road's impulse in the body's axes, the load, and the tyre's torque to the left.
    pub impulse: Vec3Lanes,
    pub load: Lanes,
    pub aligning: Lanes,
}

impl Wheels {
    pub fn empty() -> Self {
        let (zero, one) = (Lanes::ZERO, Lanes::ONE);
        Self {
            stance: Vec3Lanes::default(),
            headroom: zero,
            probes: [None; WIDTH],
            radius: one,
            profiles: Profiles { core: one, crown: zero },
            inverse_inertia: zero,
            suspension: Suspension::default(),
            tyres: Tyres::empty(),
            rolling_resistance: zero,
        }
    }

    /// Fits a wheel to its suspension.
    pub fn fit(&mut self, lane: usize, body: &BodyDef, axle: &AxleDef, setup: &mut Setup) -> Checked {
        let set = |lanes: &mut Lanes, value: f32| lanes.as_mut_array()[lane] = value;
        let tyre = &axle.tyre;
        let stance =
            Vec3::new(axle.wheel_offset(lane), axle.lift_m - body.centre_of_mass_height_m, -axle.ahead_m);
        let headroom = tyre.radius_m + axle.suspension.bump_m;
        self.stance.set(lane, stance);
        set(&mut self.headroom, headroom);
        set(&mut self.radius, tyre.radius_m);
        set(&mut self.profiles.core, tyre.radius_m - tyre.width() / 2.0);
        set(&mut self.profiles.crown, tyre.width() / 2.0);
        set(&mut self.inverse_inertia, 1.0 / tyre.inertia_kg_m2);
        set(&mut self.rolling_resistance, tyre.rolling_resistance);
        let curve = tyre.curve(|name, settings| setup.tyre(name, settings)).under("tyre")?;
        self.tyres.fit(lane, tyre, self.suspension.carried_mass.as_array()[lane] * GRAVITY, curve);
        Ok(())
    }

    /// Declares the state of the wheel with this number, which is in this lane.
    #[inline(always)]
    pub fn fields(
        &self,
        state: &mut WheelsState,
        (wheel, lane): (usize, usize),
        is_track: bool,
        fields: &mut impl Fields,
    ) {
        const SPIN: Field = Field::real("wheel_spin", "rad/s", 10, -MAX_SPIN, MAX_SPIN).watched(10);
        if !is_track {
            fields.real(const { SPIN.paired() }.of_part(wheel), &mut state.spin.as_mut_array()[lane]);
        } else if wheel < 2 {
            // A track has one speed, which its first wheel holds.
            fields.real(SPIN.of_part(wheel), &mut state.spin.as_mut_array()[lane]);
        }
        self.tyres.fields(&mut state.tread, (wheel, lane), fields);
        self.suspension.fields(&mut state.suspension, (wheel, lane), fields);
    }

    /// Works out how easily each tread moves, when all of the car's wheels push at once.
    pub fn weigh(&mut self, setup: &Setup, wheel_count: usize) {
        let of_body = |direction: Vec3| {
            Lanes::from([0, 1, 2, 3].map(|lane| {
                setup.inverse_effective_mass(self.stance.get(lane), direction) * wheel_count as f32
            }))
        };
        self.tyres.inverse_mass =
            [of_body(Vec3::Z) + self.radius * self.radius * self.inverse_inertia, of_body(Vec3::X)];
    }

    pub fn begin(&self, state: &mut WheelsState, tick: &mut WheelsTick, context: &TickContext) {
        tick.damper_limit = splat(f32::MAX);
        tick.tyres = self.tyres.begin(&state.tread, state.damage);
        let of_ground =
            self.meet_smooth_ground(tick, context).unwrap_or_else(|| self.meet_each(state, tick, context));
        tick.rolling_resistance =
            (self.rolling_resistance + splat(0.15) * state.damage + of_ground) * self.radius;
        tick.bearings = splat(BEARING_DRAG * GRAVITY) * self.suspension.carried_mass * self.radius;
        let best_slip =
            splat(AIDED_STRETCH) * tick.tyres.grip[0] / larger(self.tyres.stiffness[0], Lanes::ONE);
        tick.best_slip = smaller(best_slip, splat(0.5));
    }

    /// Whether they have no optional part, and stand on even ground of the level or on nothing.
    #[inline]
    pub fn are_plain(&self, tick: &WheelsTick) -> bool {
        self.suspension.is_plain() && self.tyres.are_plain() && tick.uneven.is_none() && !tick.has_supports
    }

    /// Pushes the body and whatever the wheels stand on, and turns the wheels by the road's torque.
    /// `PLAIN` says that they [are plain](Self::are_plain), and that no fork swings them.
    #[inline(always)]
    pub fn substep<const PLAIN: bool>(
        &self,
        state: &mut WheelsState,
        tick: &mut WheelsTick,
        forces: &mut Forces,
        before: &Frame,
        gauge: Option<&mut Gauge>,
    ) -> Rolling {
        let (own, seconds) = (forces.own(), forces.seconds());
        if !PLAIN && tick.uneven.is_some() {
            self.follow_uneven_ground(tick, forces, before);
        }
        // 1 for each wheel whose travel follows from one plane.
        let on_plane =
            tick.uneven.as_ref().filter(|_| !PLAIN).map_or(Lanes::ONE, |uneven| Lanes::ONE - uneven.which);
        // All of this is in the body's axes, where the wheels stay put and the ground turns.
        let normal = tick.normal.along(before.axes());
        let contacts = self.profiles.touch(tick.axis, normal);
        if !tick.has_moved {
            tick.travel += self.profiles.rise(&contacts) * on_plane;
        }
        let mut arm = self.stance + contacts.reach;
        arm.y += self.radius + larger(tick.travel, -self.suspension.reach);
        if !PLAIN && let Some(uneven) = &tick.uneven {
            arm = uneven.arms(arm);
        }
        let mut velocity = Vec3Lanes::splat(before.velocity) + Vec3Lanes::splat(before.spin).cross(arm);
        if !PLAIN && let Some(swing) = tick.swing {
            velocity = velocity + swing;
        }
        let mut arms_below = [Vec3::ZERO; WIDTH];
        for (lane, (support, offset)) in tick.each_support::<PLAIN>() {
            let (rider, below) = (forces.solver_body(own), forces.solver_body(support));
            // The velocities are those of the last substep, so the arm is taken halfway back through that, or
            // cargo would creep outwards in every bend.
            let drift = (below.start_velocity - rider.start_velocity) * (seconds / 2.0);
            arms_below[lane] =
                offset + rider.displacement - below.displacement + drift + before.to_world(arm.get(lane));
            let ground = below.start_velocity + below.start_spin.cross(arms_below[lane]);
            velocity.set(lane, velocity.get(lane) - before.to_body(ground));
        }
        let rate = tick.bump_rate - velocity.dot(normal) * contacts.leverage;
        // The last substep moved the body at the velocity that it still has.
        if std::mem::replace(&mut tick.has_moved, true) {
            tick.travel += rate * (on_plane * splat(seconds));
        }
        let mut damper_limit = tick.damper_limit;
        if let Some(tilt) = contacts.tilt {
            // The tread moves up the strut with its wheel, and the ground has the leverage to shake the body.
            velocity.y += rate * tilt;
            let stable = self.suspension.carried_mass * splat(STABLE_SHARE / seconds);
            damper_limit = smaller(damper_limit, stable) * normal.y * normal.y;
        }
        let ground = Ground { travel: tick.travel, rate, damper_limit };
        let strut = self.suspension.load::<PLAIN>(
            &mut state.suspension,
            &mut tick.suspension,
            ground,
            forces,
            before,
        );
        let velocity = if PLAIN { velocity } else { self.suspension.scrub(&tick.suspension, velocity) };
        // On tilted ground this is a first guess, which is right for a motorcycle in a steady bend.
        let mut load =
            contacts.tilt.map_or(strut, |_| strut * contacts.upright * contacts.upright) * contacts.leverage;

        let (along, across, radius) =
            (contacts.along, contacts.across, self.profiles.rolling_radius(&contacts));
        let (hub, tread) = (velocity.dot(along), state.spin * radius);
        let slip_velocity = [tread - hub, -velocity.dot(across)];
        let camber = -tick.axis.dot(normal);
        let patch = Patch { load, slip_velocity, tread_speed: tread.abs(), hub_velocity: hub, camber };
        let Traction { mut drive, mut corner, torque, aligning } =
            self.tyres.force::<PLAIN>(&tick.tyres, &mut state.tread, &patch, seconds);
        if let Some(tilt) = contacts.tilt {
            let grip = [drive, corner].map(|force| force / larger(load, splat(1e-9)));
            load = smaller(strut * contacts.load_ratio(tilt, grip), load * splat(MOST_OVER_GUESS));
            // An edge that is hit at speed loads a tyre so suddenly that its grip would fling the wheel past its rolling speed.
            let steady = self.suspension.carried_mass * splat(STEADY_GRIP * GRAVITY);
            let stopping =
                [0, 1].map(|way| slip_velocity[way] / (tick.tyres.inverse_mass[way] * splat(seconds)));
            (load, [drive, corner]) = contacts.without_overshoot(tilt, (load, grip), stopping, steady);
        }
        state.spin -= drive * (radius * self.inverse_inertia * splat(seconds));

        let traction = along * drive + across * corner;
        if !PLAIN {
            self.suspension.jack(&mut state.suspension, &tick.suspension, traction);
        }
        let impulse = (normal * load + traction) * splat(seconds);
        let twist = torque.map(|torque| normal * (torque * splat(seconds)));
        let turn = twist.map_or(arm.cross(impulse), |twist| arm.cross(impulse) + twist);
        forces.apply_impulse(own, before.to_world(impulse.total()), before.to_world(turn.total()));
        for (lane, (support, _)) in tick.each_support::<PLAIN>() {
            let reaction = before.to_world(-impulse.get(lane));
            let twist = twist.map_or(Vec3::ZERO, |twist| before.to_world(twist.get(lane)));
            forces.apply_impulse(support, reaction, arms_below[lane].cross(reaction) - twist);
        }
        if let Some(gauge) = gauge {
            let (axis, force, traction) = (tick.axis, impulse * splat(1.0 / seconds), [drive, corner]);
            gauge.add(Sample { axis, arm, force, load, traction, slip_velocity, hub, aligning }, before);
        }
        let resistance = load * tick.rolling_resistance + tick.bearings;
        let aligning = torque.unwrap_or_default();
        Rolling { resistance, free_spin: hub / radius, best_slip: tick.best_slip, impulse, load, aligning }
    }
}

impl WheelsTick {
    /// Of the ground under a wheel, in the body's axes.
    pub fn normal(&self, lane: usize, frame: &Frame) -> Vec3 {
        frame.to_body(self.normal.get(lane))
    }

    /// A tyre's sideways grip on that ground.
    pub fn grip(&self, lane: usize) -> f32 {
        self.tyres.grip[1].as_array()[lane]
    }

    /// Points a wheel anew in mid-tick, and gives its tread a velocity against the body.
    pub fn swing(&mut self, lane: usize, axis: Vec3, velocity: Vec3) {
        self.axis.set(lane, axis);
        // The contact follows the new axis by itself.
        self.suspension.drop.as_mut_array()[lane] = 0.0;
        self.swing.get_or_insert_default().set(lane, velocity);
    }

    #[inline]
    fn each_support<const PLAIN: bool>(&self) -> impl Iterator<Item = (usize, (BodyId, Vec3))> {
        let supports =
            self.supports[..if !PLAIN && self.has_supports { WIDTH } else { 0 }].iter().enumerate();
        supports.filter_map(|(lane, support)| Some((lane, (*support)?)))
    }
}

/// The velocity of whatever the car's first grounded wheel stands on.
pub(super) fn ground_velocity(context: &TickContext) -> Vec3 {
    let first = context.probes().iter().flatten().next().filter(|hit| hit.body() != BodyId::LEVEL);
    first.map_or(Vec3::ZERO, |hit| context.solver_body(hit.body()).velocity_at(hit.offset()))
}
