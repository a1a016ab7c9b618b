//! The clutch, differentials, steering gear and brakes, solved together as friction between turning parts.

use super::automatic::DrivenMass;
use super::engine::EngineState;
use super::power::Drive;
use super::tracks::even_out;
use super::traction::TractionControl;
use super::wheels::{Rolling, Wheels, WheelsState};
use super::{AxleDef, CarControls, Differential, EngineDef, Layout, RPM};
use crate::numeric::float::{Limit, ramp};
use crate::numeric::lanes::{Lanes, WIDTH, larger, smaller, splat, total};

/// ABS lets a wheel stop below this speed of its own, in radians a second.
const ABS_FROM: f32 = 3.0;
/// A brake that stability control forces past the pedal's full travel may slip so much more for each share that it is
/// past, up to a limit. The slip takes away the tyre's side force.
const DEEPER: f32 = 3.0;
const MOST_SLIP: f32 = 0.6;

/// A shaft whose speed is a weighted sum of the wheels' speeds.
#[derive(Clone, Copy)]
struct Shaft<const GROUPS: usize> {
    weights: [Lanes; GROUPS],
    /// The speed that a unit impulse on the shaft gives each wheel, and the shaft itself.
    response: [Lanes; GROUPS],
    inverse_inertia: f32,
}

impl<const GROUPS: usize> Shaft<GROUPS> {
    fn new(wheels: &[Wheels], weight_of: impl Fn(usize) -> f32) -> Self {
        let mut shaft =
            Self { weights: [Lanes::ZERO; GROUPS], response: [Lanes::ZERO; GROUPS], inverse_inertia: 0.0 };
        for (group, wheels) in wheels.iter().enumerate() {
            shaft.weights[group] = Lanes::from([0, 1, 2, 3].map(|lane| weight_of(group * WIDTH + lane)));
            shaft.response[group] = shaft.weights[group] * wheels.inverse_inertia;
            shaft.inverse_inertia += total(shaft.weights[group] * shaft.response[group]);
        }
        shaft
    }

    #[inline]
    fn speed(&self, wheels: &[WheelsState; GROUPS]) -> f32 {
        wheels
            .iter()
            .zip(self.weights)
            .fold(0.0, |speed, (wheels, weights)| speed + total(wheels.spin * weights))
    }

    #[inline]
    fn turn(&self, wheels: &mut [WheelsState; GROUPS], impulse: f32) {
        wheels
            .iter_mut()
            .zip(self.response)
            .for_each(|(wheels, response)| wheels.spin += response * splat(impulse));
    }
}

struct Flywheel<'a> {
    speed: &'a mut f32,
    inverse_inertia: f32,
    /// What its own torque has added to its speed in this substep.
    gained: f32,
    /// The speed that it pulls away at, if it has reached that, or `None` for a motor.
    launch: Option<f32>,
    /// The most impulse that the clutch can pass.
    most: f32,
}

impl<'a> Flywheel<'a> {
    /// An engine that its own torque has just turned for a substep.
    #[inline(always)]
    fn turned(def: &EngineDef, state: &'a mut EngineState, drive: &Drive, seconds: f32) -> Self {
        let (before, inverse_inertia) = (state.speed, 1.0 / def.inertia_kg_m2);
        def.turn(state, drive.output, seconds);
        Self {
            inverse_inertia,
            gained: state.speed - before,
            launch: (!def.is_electric()).then_some(drive.capacity.launch.at_most(before)),
            most: drive.capacity.torque(state.speed, inverse_inertia * seconds) * seconds,
            speed: &mut state.speed,
        }
    }

    /// Takes back as much of its own torque as has parted it from the gearbox, as a throttle that is eased would.
    #[inline]
    fn ease(&mut self, shaft_speed: f32) {
        let surplus = *self.speed - self.launch.map_or(shaft_speed, |launch| shaft_speed.at_least(launch));
        *self.speed -= surplus.within(self.gained.at_most(0.0), self.gained.at_least(0.0));
    }
}

/// What each kind of friction has passed so far in a substep.
struct Held<const GROUPS: usize> {
    clutch: f32,
    steering: f32,
    couplings: [[f32; WIDTH]; GROUPS],
    /// As the speed that they have taken from each wheel.
    brakes: [Lanes; GROUPS],
}

/// A differential that is not open: it resists the difference between its outputs.
struct Coupling<const GROUPS: usize> {
    difference: Shaft<GROUPS>,
    differential: Differential,
    /// The share of the gearbox's torque that goes through it.
    torque_share: f32,
}

pub(super) struct Driveline<const GROUPS: usize> {
    drive: Shaft<GROUPS>,
    couplings: Vec<Coupling<GROUPS>>,
    /// The left track's speed less the right's.
    tracks_apart: Option<Shaft<GROUPS>>,
    has_abs: bool,
    traction: Option<TractionControl<GROUPS>>,
    /// 1 for each wheel that there is.
    present: [Lanes; GROUPS],
    brakes: [Lanes; GROUPS],
    handbrakes: [Lanes; GROUPS],
    inverse_inertia: [Lanes; GROUPS],
    pub driven_mass: DrivenMass,
}

/// What holds for one tick.
#[derive(Clone, Copy)]
pub(super) struct Engagement<const GROUPS: usize> {
    pub drive: Drive,
    /// The difference between the tracks' speeds for each radian a second of the engine's, and the most
    /// torque that goes into it.
    skid: (f32, f32),
    /// The share of each wheel's brake that is on. Only stability control and scales take it past 1.
    pub pedals: [Lanes; GROUPS],
    handbrake: f32,
    /// The size of the tail's slip angle, where traction control is to heed it.
    pub slide: f32,
}

impl<const GROUPS: usize> Driveline<GROUPS> {
    pub fn new(layout: &Layout, wheels: &[Wheels]) -> Self {
        let axles = &layout.axles;
        let all_drive = axles.iter().map(|axle| axle.drive).sum::<f32>().at_least(1e-6);
        let share = |axle: usize| axles.get(axle).map_or(0.0, |axle| axle.drive / all_drive);
        let axle_of = |slot: usize| axles.get(slot / 2).filter(|axle| slot % 2 < axle.wheel_count());
        let per_wheel =
            |value: fn(&AxleDef) -> f32| Shaft::new(wheels, |slot| axle_of(slot).map_or(0.0, value)).weights;
        let of_axle = |slot: usize| axle_of(slot).map_or(0.0, |axle| 1.0 / axle.wheel_count() as f32);
        let leftward = |wheel: usize| [1.0, -1.0][wheel % 2];
        let across = axles.iter().enumerate().map(|(index, axle)| Coupling {
            difference: Shaft::new(wheels, |wheel| if wheel / 2 == index { leftward(wheel) } else { 0.0 }),
            differential: axle.differential,
            torque_share: share(index),
        });
        let driven: Vec<usize> = (0..axles.len()).filter(|&axle| share(axle) > 0.0).collect();
        let between = driven.windows(2).map(|pair| Coupling {
            difference: Shaft::new(wheels, |wheel| {
                of_axle(wheel) * (f32::from(wheel / 2 == pair[0]) - f32::from(wheel / 2 == pair[1]))
            }),
            differential: layout.centre_differential,
            torque_share: share(pair[0]) + share(pair[1]),
        });
        let radii = axles.iter().enumerate().map(|(index, axle)| share(index) * axle.tyre.radius_m);
        let (drive, aids) = (Shaft::new(wheels, |wheel| share(wheel / 2) * of_axle(wheel)), layout.aids);
        Self {
            drive,
            couplings: across
                .chain(between)
                .filter(|coupling| coupling.differential != Differential::Open)
                .collect(),
            tracks_apart: layout.skid.map(|_| Shaft::new(wheels, |wheel| share(wheel / 2) * leftward(wheel))),
            has_abs: aids.abs || aids.stability_control,
            traction: (aids.traction_control || aids.stability_control)
                .then(|| TractionControl::new(drive.response, per_wheel(|axle| 1.0 / axle.tyre.radius_m))),
            present: per_wheel(|_| 1.0),
            brakes: per_wheel(|axle| axle.brake_nm),
            handbrakes: per_wheel(|axle| axle.handbrake_nm),
            inverse_inertia: per_wheel(|axle| 1.0 / axle.tyre.inertia_kg_m2),
            driven_mass: DrivenMass::new(layout, radii.sum::<f32>().at_least(0.01)),
        }
    }

    /// The speed of the gearbox's output, after the final drive.
    pub fn speed(&self, wheels: &[WheelsState; GROUPS]) -> f32 {
        self.drive.speed(wheels)
    }

    /// Gives every wheel the speed of the first on its side.
    pub fn spread_along_tracks(&self, wheels: &mut [WheelsState; GROUPS]) {
        let [left, right, ..] = wheels[0].spin.to_array();
        for (wheels, present) in wheels.iter_mut().zip(self.present) {
            wheels.spin = Lanes::from([left, right, left, right]) * present;
        }
    }

    #[inline]
    pub fn engage(
        &self,
        layout: &Layout,
        drive: Drive,
        controls: &CarControls,
        engine: &EngineState,
        speed: f32,
    ) -> Engagement<GROUPS> {
        let skid = layout.skid.zip(layout.power.as_ref()).map_or((0.0, 0.0), |(skid, power)| {
            let apart =
                controls.steer * skid.turn_rate(speed) * layout.axles[0].track_m / self.driven_mass.radius;
            // It turns less rather than stall the engine. In reverse it steers as a car does.
            let idle = power.engine.idle_rpm * RPM;
            let apart = apart * ramp(engine.speed, 0.6 * idle, 0.95 * idle) * 1.0_f32.copysign(drive.ratio);
            (apart / engine.speed.at_least(1.0), skid.torque_nm)
        });
        let pedals = [splat(controls.brake); GROUPS];
        Engagement { drive, skid, pedals, handbrake: controls.handbrake, slide: 0.0 }
    }

    /// Returns the angular impulse that the engine has spent, as it would be at the wheels.
    #[inline(always)]
    pub fn substep(
        &self,
        power: Option<(&EngineDef, &mut EngineState)>,
        wheels: &mut [WheelsState; GROUPS],
        engagement: &Engagement<GROUPS>,
        rolling: &[Rolling; GROUPS],
        seconds: f32,
    ) -> f32 {
        let mut resistance = rolling.map(|rolling| rolling.resistance);
        if self.tracks_apart.is_some() {
            let spins = even_out(wheels.map(|wheels| wheels.spin), &self.present);
            wheels.iter_mut().zip(spins).for_each(|(wheels, spin)| wheels.spin = spin);
            resistance = even_out(resistance, &self.present);
        }
        let mut engine = None;
        if let Some((def, state)) = power {
            engine = Some(Flywheel::turned(def, state, &engagement.drive, seconds));
        }

        let mut held = Held {
            clutch: 0.0,
            steering: 0.0,
            couplings: [[0.0; WIDTH]; GROUPS],
            brakes: [Lanes::ZERO; GROUPS],
        };
        // Two passes are enough for the brakes to hold a wheel against the clutch. As a loop, every car would pay to
        // prepare for the parts that only some have.
        let road = (rolling, &resistance);
        self.pass((engine.as_mut(), wheels, &mut held), engagement, road, seconds, false);
        self.pass((engine.as_mut(), wheels, &mut held), engagement, road, seconds, true);
        (held.clutch + held.steering * engagement.skid.0) * engagement.drive.gain
    }

    #[inline(always)]
    fn pass(
        &self,
        (engine, wheels, held): (Option<&mut Flywheel>, &mut [WheelsState; GROUPS], &mut Held<GROUPS>),
        engagement: &Engagement<GROUPS>,
        (rolling, resistance): (&[Rolling; GROUPS], &[Lanes; GROUPS]),
        seconds: f32,
        is_last: bool,
    ) {
        let (Held { clutch, steering, couplings, brakes }, Drive { ratio, gain, .. }) =
            (held, engagement.drive);
        if let Some(engine) = engine {
            let mass = 1.0 / (engine.inverse_inertia + ratio * gain * self.drive.inverse_inertia);
            let slip = *engine.speed - ratio * self.drive.speed(wheels);
            let held = *clutch;
            let mut impulse = add_friction(clutch, slip * mass, engine.most);
            // Last, so that the differentials have moved what they can to the wheels that grip.
            let traction = self.traction.as_ref().filter(|_| is_last);
            let bounds =
                traction.map(|control| control.bounds(wheels, rolling, [held, gain], engagement.slide));
            let eased =
                bounds.map(|[least, most]| clutch.within(least, most)).filter(|&eased| eased != *clutch);
            if let Some(eased) = eased {
                (*clutch, impulse) = (eased, eased - held);
            }
            *engine.speed -= impulse * engine.inverse_inertia;
            self.drive.turn(wheels, impulse * gain);
            if eased.is_some() {
                engine.ease(ratio * self.drive.speed(wheels));
            }
            if let Some(apart) = &self.tracks_apart {
                let (gearing, torque) = engagement.skid;
                let mass = 1.0 / (apart.inverse_inertia + gearing * gearing * engine.inverse_inertia);
                let lag = gearing * *engine.speed - apart.speed(wheels);
                let impulse = add_friction(steering, lag * mass, torque * seconds);
                *engine.speed -= impulse * gearing * engine.inverse_inertia;
                apart.turn(wheels, impulse);
            }
        }
        for (coupling, held) in self.couplings.iter().zip(couplings.as_flattened_mut()) {
            let (shaft, torque) = (&coupling.difference, *clutch / seconds * gain * coupling.torque_share);
            let locking = *held - shaft.speed(wheels) / shaft.inverse_inertia;
            let impulse = coupling.differential.impulse(locking, shaft.inverse_inertia, torque, seconds);
            shaft.turn(wheels, impulse - std::mem::replace(held, impulse));
        }
        // Brakes come last, so that a wheel that they can hold ends exactly still.
        for (group, wheels) in wheels.iter_mut().enumerate() {
            let (unbraked, step) =
                (wheels.spin + brakes[group], self.inverse_inertia[group] * splat(seconds));
            let mut pedal = self.brakes[group] * engagement.pedals[group] * step;
            if self.has_abs && pedal.simd_gt(Lanes::ZERO).any() {
                let Rolling { free_spin, best_slip, .. } = rolling[group];
                let forced = larger(engagement.pedals[group] - Lanes::ONE, Lanes::ZERO);
                let best_slip = smaller(best_slip * (Lanes::ONE + forced * splat(DEEPER)), splat(MOST_SLIP));
                let spare = larger(unbraked.abs() - free_spin.abs() * (Lanes::ONE - best_slip), Lanes::ZERO);
                pedal = free_spin.abs().simd_gt(splat(ABS_FROM)).select(smaller(pedal, spare), pedal);
            }
            let most =
                pedal + (self.handbrakes[group] * splat(engagement.handbrake) + resistance[group]) * step;
            brakes[group] = smaller(larger(unbraked, -most), most);
            wheels.spin = unbraked - brakes[group];
        }
    }
}

/// Adds to an impulse that friction limits, and returns how much was really added.
#[inline]
fn add_friction(held: &mut f32, wanted: f32, most: f32) -> f32 {
    let before = *held;
    *held = (before + wanted).within(-most, most);
    *held - before
}
