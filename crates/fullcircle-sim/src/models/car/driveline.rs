//! The clutch, differentials, steering gear and brakes, solved together as friction between turning parts.

use super::automatic::DrivenMass;
use super::engine::EngineState;
use super::power::Drive;
use super::tracks::even_out;
use super::wheels::{Rolling, Wheels, WheelsState};
use super::{Aids, AxleDef, CarControls, Differential, EngineDef, Layout, RPM};
use crate::numeric::float::{Limit, ramp};
use crate::numeric::lanes::{Lanes, WIDTH, larger, smaller, splat, total};

/// Enough for the brakes to hold a wheel against the clutch.
const PASSES: usize = 2;
/// ABS lets a wheel stop below this speed of its own, in radians a second.
const ABS_FROM: f32 = 3.0;
/// Traction control starts to ease off when a wheel turns the first of these too fast, and has cut all
/// of the drive at the second. In radians a second.
const SPIN_BAND: [f32; 2] = [1.0, 6.0];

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
    aids: Aids,
    /// 1 for each wheel that there is.
    present: [Lanes; GROUPS],
    brakes: [Lanes; GROUPS],
    handbrakes: [Lanes; GROUPS],
    inverse_inertia: [Lanes; GROUPS],
    pub driven_mass: DrivenMass,
}

/// What holds for one tick.
#[derive(Clone, Copy)]
pub(super) struct Engagement {
    drive: Drive,
    /// The difference between the tracks' speeds for each radian a second of the engine's, and the most
    /// torque that goes into it.
    skid: (f32, f32),
    brake: f32,
    handbrake: f32,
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
        Self {
            drive: Shaft::new(wheels, |wheel| share(wheel / 2) * of_axle(wheel)),
            couplings: across
                .chain(between)
                .filter(|coupling| coupling.differential != Differential::Open)
                .collect(),
            tracks_apart: layout.skid.map(|_| Shaft::new(wheels, |wheel| share(wheel / 2) * leftward(wheel))),
            aids: layout.aids,
            present: per_wheel(|_| 1.0),
            brakes: per_wheel(|axle| axle.brake_nm),
            handbrakes: per_wheel(|axle| axle.handbrake_nm),
            inverse_inertia: per_wheel(|axle| 1.0 / axle.tyre.inertia_kg_m2),
            driven_mass: DrivenMass::new(layout, radii.sum::<f32>().at_least(0.05)),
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
    ) -> Engagement {
        let skid = layout.skid.zip(layout.power.as_ref()).map_or((0.0, 0.0), |(skid, power)| {
            let apart =
                controls.steer * skid.turn_rate(speed) * layout.axles[0].track_m / self.driven_mass.radius;
            // It turns less rather than stall the engine. In reverse it steers as a car does.
            let idle = power.engine.idle_rpm * RPM;
            let apart = apart * ramp(engine.speed, 0.6 * idle, 0.95 * idle) * 1.0_f32.copysign(drive.ratio);
            (apart / engine.speed.at_least(1.0), skid.torque_nm)
        });
        Engagement { drive, skid, brake: controls.brake, handbrake: controls.handbrake }
    }

    /// The share of the drive that traction control leaves.
    #[inline]
    fn traction(&self, wheels: &[WheelsState; GROUPS], rolling: &[Rolling; GROUPS], ratio: f32) -> f32 {
        let excess = (0..GROUPS).fold(Lanes::ZERO, |most, group| {
            let Rolling { free_spin, best_slip, .. } = rolling[group];
            let excess = (wheels[group].spin - free_spin) * splat(1.0_f32.copysign(ratio))
                - free_spin.abs() * best_slip;
            self.drive.weights[group].simd_gt(Lanes::ZERO).select(larger(most, excess), most)
        });
        ramp(excess.to_array().into_iter().fold(0.0, f32::at_least), SPIN_BAND[1], SPIN_BAND[0])
    }

    /// Returns the angular impulse that the engine has spent, as it would be at the wheels.
    #[inline]
    pub fn substep(
        &self,
        engine: Option<(&EngineDef, &mut EngineState)>,
        wheels: &mut [WheelsState; GROUPS],
        engagement: &Engagement,
        rolling: &[Rolling; GROUPS],
        seconds: f32,
    ) -> f32 {
        let mut resistance = rolling.map(|rolling| rolling.resistance);
        if self.tracks_apart.is_some() {
            let spins = even_out(wheels.map(|wheels| wheels.spin), &self.present);
            wheels.iter_mut().zip(spins).for_each(|(wheels, spin)| wheels.spin = spin);
            resistance = even_out(resistance, &self.present);
        }
        let Drive { output, ratio, gain, clutch_torque } = engagement.drive;
        let traction = if self.aids.traction_control { self.traction(wheels, rolling, ratio) } else { 1.0 };
        let mut engine = engine.map(|(def, state)| {
            def.turn(state, output.eased(traction), seconds);
            Flywheel { speed: &mut state.speed, inverse_inertia: 1.0 / def.inertia_kg_m2 }
        });

        let (mut clutch, mut steering) = (0.0, 0.0);
        let mut couplings = [[0.0; WIDTH]; GROUPS];
        let mut brakes = [Lanes::ZERO; GROUPS];
        for _ in 0..PASSES {
            if let Some(engine) = &mut engine {
                let mass = 1.0 / (engine.inverse_inertia + ratio * gain * self.drive.inverse_inertia);
                let slip = *engine.speed - ratio * self.drive.speed(wheels);
                let impulse = add_friction(&mut clutch, slip * mass, clutch_torque * traction * seconds);
                *engine.speed -= impulse * engine.inverse_inertia;
                self.drive.turn(wheels, impulse * gain);
                if let Some(apart) = &self.tracks_apart {
                    let (gearing, torque) = engagement.skid;
                    let mass = 1.0 / (apart.inverse_inertia + gearing * gearing * engine.inverse_inertia);
                    let lag = gearing * *engine.speed - apart.speed(wheels);
                    let impulse = add_friction(&mut steering, lag * mass, torque * seconds);
                    *engine.speed -= impulse * gearing * engine.inverse_inertia;
                    apart.turn(wheels, impulse);
                }
            }
            for (coupling, held) in self.couplings.iter().zip(couplings.as_flattened_mut()) {
                let (shaft, torque) = (&coupling.difference, clutch / seconds * gain * coupling.torque_share);
                let locking = *held - shaft.speed(wheels) / shaft.inverse_inertia;
                let impulse = coupling.differential.impulse(locking, shaft.inverse_inertia, torque, seconds);
                shaft.turn(wheels, impulse - std::mem::replace(held, impulse));
            }
            // Brakes come last, so that a wheel that they can hold ends exactly still.
            for (group, wheels) in wheels.iter_mut().enumerate() {
                let (unbraked, step) =
                    (wheels.spin + brakes[group], self.inverse_inertia[group] * splat(seconds));
                let mut pedal = self.brakes[group] * splat(engagement.brake) * step;
                if self.aids.abs && engagement.brake > 0.0 {
                    let Rolling { free_spin, best_slip, .. } = rolling[group];
                    let spare =
                        larger(unbraked.abs() - free_spin.abs() * (Lanes::ONE - best_slip), Lanes::ZERO);
                    pedal = free_spin.abs().simd_gt(splat(ABS_FROM)).select(smaller(pedal, spare), pedal);
                }
                let most =
                    pedal + (self.handbrakes[group] * splat(engagement.handbrake) + resistance[group]) * step;
                brakes[group] = smaller(larger(unbraked, -most), most);
                wheels.spin = unbraked - brakes[group];
            }
        }
        (clutch + steering * engagement.skid.0) * gain
    }
}

/// Adds to an impulse that friction limits, and returns how much was really added.
#[inline]
fn add_friction(held: &mut f32, wanted: f32, most: f32) -> f32 {
    let before = *held;
    *held = (before + wanted).within(-most, most);
    *held - before
}
