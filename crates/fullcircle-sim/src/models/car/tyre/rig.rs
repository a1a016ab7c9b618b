//! One tyre on a test rig.

use super::TyreDef;
use super::tread::{Patch, TyreState, Tyres};
use crate::check::in_range;
use crate::model::{Models, TyreForce};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, splat};
use crate::{DefError, GRAVITY};

/// The longest substep that a vehicle has.
const SUBSTEP: f32 = 1.0 / 240.0;
/// Ten of the longest relaxation lengths, in metres.
const RUN: f32 = 30.0;

/// Measures a new left tyre on dry asphalt, with the code that the step runs. Use it to plot a tyre's curves.
#[derive(Clone)]
pub struct TyreRig(Tyres);

impl TyreRig {
    /// Checks a tyre as if it carried `standing_load` newtons at rest. `models` has the game's own tyres.
    pub fn new(def: &TyreDef, standing_load: f32, models: &Models) -> Result<Self, DefError> {
        in_range("standing_load", standing_load, 0.1..=1e7)?;
        let (mass, mut tyres) = (standing_load / GRAVITY, Tyres::empty());
        def.check(mass)?;
        tyres.fit(0, def, standing_load, def.curve(|name, settings| models.tyre(name, settings))?);
        let of_wheel = def.radius_m * def.radius_m / def.inertia_kg_m2;
        tyres.inverse_mass = [1.0 / mass + of_wheel, 1.0 / mass].map(splat);
        Ok(Self(tyres))
    }

    /// The steady force at a load in newtons, a slip ratio and a slip angle, a camber, and a speed of at least 1 m/s.
    /// Angles are in radians, and signs are those of [`TyreContact`](crate::model::TyreContact).
    pub fn measure(&self, load: f32, [ratio, angle]: [f32; 2], camber: f32, speed: f32) -> TyreForce {
        let speed = speed.at_least(1.0);
        let patch = Patch {
            load: splat(load.at_least(0.0)),
            slip_velocity: [ratio, libm::tanf(angle)].map(|slip| splat(slip * speed)),
            tread_speed: splat((1.0 + ratio).abs() * speed),
            hub_velocity: splat(speed),
            camber: splat(libm::sinf(camber)),
        };
        let mut state = TyreState::default();
        let tick = self.0.begin(&state, Lanes::ZERO);
        let mut roll = || self.0.force::<false>(&tick, &mut state, &patch, SUBSTEP);
        (0..(RUN / (speed * SUBSTEP)) as u32).for_each(|_| _ = roll());
        let last = roll();
        let [along, across, aligning] =
            [last.drive, last.corner, last.aligning].map(|lanes| lanes.as_array()[0]);
        TyreForce { along, across, aligning }
    }
}
