//! Working a manual gearbox and clutch.

use fullcircle::sim::car::{CarControls, CarSignals};
use fullcircle::sim::{Kind, ModelDef, State};

/// How long a button is held, and the wait before the next press, in seconds.
const PRESS: f64 = 0.1;
const PAUSE: f64 = 0.35;

/// Lets a driver with two pedals drive any car.
#[derive(Default)]
pub struct Gears {
    /// The way that the lever was last pushed, and how long ago.
    push: (i32, f64),
}

impl Gears {
    /// Adds the starter, the lever and the clutch to `controls`, whose `reverse` says which way to go.
    pub fn work(&mut self, controls: &mut CarControls, kind: &Kind, state: &State, seconds: f64) {
        let (engine, clutch, gearbox, radius) = match &kind.definition().model {
            ModelDef::Car(car) => (&car.engine, &car.clutch, &car.gearbox, car.axles[0].tyre.radius_m),
            ModelDef::Tracked(def) => (&def.engine, &def.clutch, &def.gearbox, def.tracks.tread.radius_m),
            _ => return,
        };
        let Some(dials) = CarSignals::new(kind, state, &[]) else { return };
        let speed = state.body().velocity.dot(state.body().forward());
        controls.start_engine = !dials.engine_running;
        if clutch.launch_rpm.is_none() && !engine.is_electric() && speed.abs() < 5.0 {
            controls.clutch = 1.0 - (dials.engine_rpm / engine.idle_rpm - 1.5) / 2.0;
        }
        if !gearbox.is_manual(engine) {
            return;
        }
        self.push.1 += seconds;
        if self.push.1 > PRESS + PAUSE {
            let wheel_rpm = speed / radius * 60.0 / std::f32::consts::TAU;
            let share_of_limit = |gear: i32| {
                let ratio = usize::try_from(gear - 1).ok().and_then(|index| gearbox.ratios.get(index));
                ratio.map(|ratio| wheel_rpm * ratio * gearbox.final_drive / engine.limit_rpm)
            };
            let way = match dials.gear {
                gear if controls.reverse => -i32::from(gear > -1),
                ..=0 => 1,
                gear if share_of_limit(gear) > Some(0.92) && share_of_limit(gear + 1).is_some() => 1,
                gear => -i32::from(share_of_limit(gear - 1).is_some_and(|share| share < 0.65)),
            };
            if way != 0 {
                self.push = (way, 0.0);
            }
        }
        let held = if self.push.1 < PRESS { self.push.0 } else { 0 };
        (controls.shift_up, controls.shift_down) = (held > 0, held < 0);
    }
}
