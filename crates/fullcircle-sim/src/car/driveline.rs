//! The clutch, differentials and brakes, solved together as friction between turning parts.

use super::engine::EngineState;
use super::wheels::{Wheels, WheelsState};
use super::{CarControls, CarDef, Differential, MAX_AXLES, MAX_GROUPS};
use crate::float::Limit;
use crate::lanes::{Lanes, WIDTH, larger, smaller, splat, total};

/// Enough for the brakes to hold a wheel against the clutch.
const PASSES: usize = 2;

type PerWheel = [Lanes; MAX_GROUPS];

/// A shaft whose speed is a weighted sum of the wheels' speeds.
#[derive(Clone, Copy, Default)]
struct Shaft {
    weights: PerWheel,
    /// The speed that a unit impulse on the shaft gives each wheel, and the shaft itself.
    response: PerWheel,
    mobility: f32,
}

impl Shaft {
    fn new(wheels: &[Wheels], weight_of: impl Fn(usize) -> f32) -> Self {
        let mut shaft = Self::default();
        for (group, wheels) in wheels.iter().enumerate() {
            shaft.weights[group] = Lanes::from([0, 1, 2, 3].map(|lane| weight_of(group * WIDTH + lane)));
            shaft.response[group] = shaft.weights[group] * wheels.inverse_inertia;
            shaft.mobility += total(shaft.weights[group] * shaft.response[group]);
        }
        shaft
    }

    #[inline]
    fn speed(&self, wheels: &[WheelsState]) -> f32 {
        wheels
            .iter()
            .zip(self.weights)
            .fold(0.0, |speed, (wheels, weights)| speed + total(wheels.spin * weights))
    }

    #[inline]
    fn turn(&self, wheels: &mut [WheelsState], impulse: f32) {
        wheels
            .iter_mut()
            .zip(self.response)
            .for_each(|(wheels, response)| wheels.spin += response * splat(impulse));
    }
}

/// A limited-slip differential: friction on the difference between its outputs.
struct Coupling {
    difference: Shaft,
    differential: Differential,
    /// The share of the gearbox's torque that goes through it.
    torque_share: f32,
}

pub(super) struct Driveline {
    drive: Shaft,
    couplings: Vec<Coupling>,
    brakes: PerWheel,
    handbrakes: PerWheel,
    inverse_inertia: PerWheel,
    engine_mobility: f32,
    efficiency: f32,
    /// Of the driven wheels, on average.
    pub radius: f32,
}

/// What holds for one tick.
#[derive(Clone, Copy)]
pub(super) struct Engagement {
    pub ratio: f32,
    pub clutch_torque: f32,
    pub brake_torque: PerWheel,
}

impl Driveline {
    pub fn new(def: &CarDef, wheels: &[Wheels]) -> Self {
        let all_drive = def.axles.iter().map(|axle| axle.drive).sum::<f32>().at_least(1e-6);
        let share = |axle: usize| def.axles.get(axle).map_or(0.0, |axle| axle.drive / all_drive);
        let per_wheel = |value: fn(&super::AxleDef) -> f32| {
            Shaft::new(wheels, |wheel| def.axles.get(wheel / 2).map_or(0.0, value)).weights
        };
        let across = def.axles.iter().enumerate().map(|(index, axle)| Coupling {
            difference: Shaft::new(
                wheels,
                |wheel| if wheel / 2 == index { [1.0, -1.0][wheel % 2] } else { 0.0 },
            ),
            differential: axle.differential,
            torque_share: share(index),
        });
        let driven: Vec<usize> = (0..def.axles.len()).filter(|&axle| share(axle) > 0.0).collect();
        let between = driven.windows(2).map(|pair| Coupling {
            difference: Shaft::new(wheels, |wheel| {
                0.5 * (f32::from(wheel / 2 == pair[0]) - f32::from(wheel / 2 == pair[1]))
            }),
            differential: def.centre_differential,
            torque_share: share(pair[0]) + share(pair[1]),
        });
        let radii = def.axles.iter().enumerate().map(|(index, axle)| share(index) * axle.tyre.radius_m);
        Self {
            drive: Shaft::new(wheels, |wheel| share(wheel / 2) / 2.0),
            couplings: across
                .chain(between)
                .filter(|coupling| coupling.differential != Differential::Open)
                .collect(),
            brakes: per_wheel(|axle| axle.brake_nm),
            handbrakes: per_wheel(|axle| axle.handbrake_nm),
            inverse_inertia: per_wheel(|axle| 1.0 / axle.tyre.inertia_kg_m2),
            engine_mobility: 1.0 / def.engine.inertia_kg_m2,
            efficiency: def.gearbox.efficiency,
            radius: radii.sum::<f32>().at_least(0.05),
        }
    }

    /// The speed of the gearbox's output, before the final drive.
    pub fn speed(&self, wheels: &[WheelsState]) -> f32 {
        self.drive.speed(wheels)
    }

    pub fn brake_torque(&self, controls: &CarControls) -> PerWheel {
        let (brake, handbrake) = (splat(controls.brake), splat(controls.handbrake));
        std::array::from_fn(|group| self.brakes[group] * brake + self.handbrakes[group] * handbrake)
    }

    /// `resistance` is each wheel's rolling resistance, which acts as a light brake.
    #[inline]
    pub fn substep(
        &self,
        engine: &mut EngineState,
        wheels: &mut [WheelsState],
        engagement: &Engagement,
        resistance: &PerWheel,
        seconds: f32,
    ) {
        let ratio = engagement.ratio;
        let gain = ratio * self.efficiency;
        let clutch_mass = 1.0 / (self.engine_mobility + ratio * gain * self.drive.mobility);
        let mut clutch = 0.0;
        let mut couplings = [0.0; 2 * MAX_AXLES];
        let mut brakes = PerWheel::default();
        for _ in 0..PASSES {
            let slip = engine.speed - ratio * self.drive.speed(wheels);
            let impulse = rub(&mut clutch, slip * clutch_mass, engagement.clutch_torque * seconds);
            engine.speed -= impulse * self.engine_mobility;
            self.drive.turn(wheels, impulse * gain);

            for (coupling, held) in self.couplings.iter().zip(&mut couplings) {
                let most = coupling.differential.capacity(clutch / seconds * gain * coupling.torque_share);
                let shaft = &coupling.difference;
                shaft.turn(wheels, rub(held, -shaft.speed(wheels) / shaft.mobility, most * seconds));
            }

            // Brakes come last, so that a wheel that they can hold ends exactly still.
            for (group, wheels) in wheels.iter_mut().enumerate() {
                let torque = engagement.brake_torque[group] + resistance[group];
                let most = torque * self.inverse_inertia[group] * splat(seconds);
                let unbraked = wheels.spin + brakes[group];
                brakes[group] = smaller(larger(unbraked, -most), most);
                wheels.spin = unbraked - brakes[group];
            }
        }
    }
}

/// Adds to an impulse that friction limits, and returns how much was really added.
#[inline]
fn rub(held: &mut f32, wanted: f32, most: f32) -> f32 {
    let before = *held;
    *held = (before + wanted).within(-most, most);
    *held - before
}
