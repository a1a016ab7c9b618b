//! Any vehicle's engine, as the ear and the rev counter take it.

use fullcircle::sim::boat::BoatSignals;
use fullcircle::sim::car::{CarSignals, EngineDef};
use fullcircle::sim::helicopter::HelicopterSignals;
use fullcircle::sim::plane::PlaneSignals;
use fullcircle::sim::{Kind, ModelDef};
use fullcircle_bevy::{Drawn, Signal};

use super::synthesis::FIRING_HZ;

/// An electric motor's note at its top speed, which is far above any engine's firing.
const WHINE_HZ: f32 = 1500.0;

#[derive(Clone, Copy, Debug)]
pub struct Engine {
    /// The share of its top speed.
    pub revs: f32,
    /// How hard it pulls, from 0 to 1.
    pub load: f32,
    pub firing_hz: f32,
    pub damage: f32,
}

impl Signal for Engine {
    fn read(kind: &Kind, drawn: &Drawn) -> Option<Self> {
        let piston = |engine: &EngineDef| {
            let car = CarSignals::read(kind, drawn)?;
            let load = car.throttle * f32::from(car.engine_running);
            let revs = car.engine_rpm / engine.limit_rpm;
            Some(Self {
                revs,
                load,
                firing_hz: if engine.is_electric() { WHINE_HZ * revs } else { car.engine_rpm / 30.0 },
                damage: car.engine_damage,
            })
        };
        let propeller = |power: f32, damage: f32, top_hz: f32| {
            let revs = (0.25 + 0.75 * power.abs()) * f32::from(damage < 1.0 && !drawn.state.is_asleep());
            Self { revs, load: power.abs(), firing_hz: top_hz * revs, damage }
        };
        match &kind.definition().model {
            ModelDef::Car(def) => piston(&def.engine),
            ModelDef::Tracked(def) => piston(&def.engine),
            ModelDef::Boat(def) => BoatSignals::read(kind, drawn).map(|boat| {
                propeller(boat.power, boat.engine_damage, (60.0 / def.propeller.diameter_m).min(200.0))
            }),
            ModelDef::Plane(_) => {
                PlaneSignals::read(kind, drawn).map(|plane| propeller(plane.power, plane.engine_damage, 90.0))
            }
            ModelDef::Helicopter(def) => HelicopterSignals::read(kind, drawn).map(|helicopter| Self {
                revs: 0.8 * helicopter.rotor_rpm / def.rotor.rpm,
                load: (2.0 * helicopter.power_kw / def.engine.power_kw).min(1.0),
                firing_hz: helicopter.rotor_rpm / 60.0 * def.rotor.blades as f32,
                damage: helicopter.engine_damage,
            }),
            _ => None,
        }
    }
}

impl Engine {
    /// The loudness and the speed of each loop: low and then high, each off and then on the throttle.
    pub fn blend(&self) -> [(f32, f32); 4] {
        let [low, high] = FIRING_HZ;
        let height = ((self.firing_hz / low).max(1.0).ln() / (high / low).ln()).min(1.0);
        let loudness = (self.revs * 12.0).min(1.0) * (0.35 + 0.35 * self.revs.min(1.0) + 0.3 * self.load);
        std::array::from_fn(|index| {
            let (is_high, is_pulling) = (index / 2 == 1, index % 2 == 1);
            let share = |is_far: bool, along: f32| if is_far { along } else { 1.0 - along };
            // By power, so that a mix is as loud as either end.
            let gain = (share(is_high, height) * share(is_pulling, self.load)).sqrt();
            (loudness * gain, (self.firing_hz / FIRING_HZ[index / 2]).max(0.05))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn revs_and_throttle_choose_the_loop_and_all_four_agree_in_pitch() {
        for (loudest, (firing_hz, load)) in
            [(40.0, 0.0), (40.0, 1.0), (200.0, 0.0), (200.0, 1.0)].into_iter().enumerate()
        {
            let blend = Engine { revs: 0.5, load, firing_hz, damage: 0.0 }.blend();
            for (index, (gain, speed)) in blend.into_iter().enumerate() {
                assert_eq!(gain > 0.1, index == loudest);
                assert!((speed * FIRING_HZ[index / 2] - firing_hz).abs() < 1e-3);
            }
        }
        assert_eq!(
            Engine { revs: 0.0, load: 0.0, firing_hz: 0.0, damage: 0.0 }.blend().map(|part| part.0),
            [0.0; 4]
        );
    }
}
