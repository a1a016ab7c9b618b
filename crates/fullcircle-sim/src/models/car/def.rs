//! Wheeled vehicles as data.

use serde::{Deserialize, Serialize};

use super::power::PowerDef;
use super::{
    ArcadeDef, AxleDef, ClutchDef, Differential, DownforceDef, EngineDef, ForkDef, GearboxDef, Layout,
    LegsDef, RiderDef, SteeringDef,
};
use crate::models::components::WingDef;
use crate::vehicle::{BodyDef, DamageDef};

/// The settings of a wheeled vehicle with an engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CarDef {
    /// Mass, shape, drag and fittings.
    pub body: BodyDef,
    /// How hard the air presses it on the road.
    #[serde(default)]
    pub downforce: Option<DownforceDef>,
    /// Up to 8 wings and fins, each of which may have a twin.
    #[serde(default)]
    pub wings: Vec<WingDef>,
    /// What drives it.
    pub engine: EngineDef,
    /// Between the engine and the gearbox.
    pub clutch: ClutchDef,
    /// Between the clutch and the driven axles.
    pub gearbox: GearboxDef,
    /// Between each driven axle and the next.
    #[serde(default)]
    pub centre_differential: Differential,
    /// How the stick turns the wheels.
    pub steering: SteeringDef,
    /// What keeps the tyres from letting go.
    #[serde(default)]
    pub aids: Aids,
    /// Handling that no real car has: drifting, jumping and so on.
    #[serde(default)]
    pub arcade: ArcadeDef,
    /// How easily it is damaged. Without this it never is.
    #[serde(default)]
    pub damage: Option<DamageDef>,
    /// From front to back: 2 to 16. Wheels are numbered in that order, left before right.
    pub axles: Vec<AxleDef>,
    /// With this it is a two-wheeler that leans, and its front wheel swings freely.
    #[serde(default)]
    pub fork: Option<ForkDef>,
    /// Who balances a two-wheeler.
    #[serde(default)]
    pub rider: Option<RiderDef>,
}

/// Driver aids. Each is off unless asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Aids {
    /// The pedal eases each wheel's brake just short of the tyre's peak. The handbrake still locks.
    pub abs: bool,
    /// The drive eases off before a driven wheel spins, and so do engine braking and regeneration before one locks.
    pub traction_control: bool,
    /// Single wheels are braked, and the drive is eased, to stop a slide. It brings both of the others with it.
    pub stability_control: bool,
}

/// The settings of a wheeled vehicle with no engine. It is braked while it stands alone, and on a
/// hitch it brakes with whatever tows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TrailerDef {
    /// Mass, shape, drag and fittings.
    pub body: BodyDef,
    /// What keeps the tyres from letting go.
    #[serde(default)]
    pub aids: Aids,
    /// How easily it is damaged. Without this it never is.
    #[serde(default)]
    pub damage: Option<DamageDef>,
    /// From front to back: 1 to 16. They may all be behind the centre of mass, and the hitch then carries the rest.
    pub axles: Vec<AxleDef>,
    /// What it stands on while it is not hitched. Without them it rests on its shapes.
    #[serde(default)]
    pub legs: Option<LegsDef>,
}

impl CarDef {
    /// From the first axle to the last, in metres.
    pub fn wheelbase(&self) -> f32 {
        super::axle::wheelbase(&self.axles)
    }

    /// The road wheel angle that full steering input asks for at a speed, in radians. With a rider, it is the angle that
    /// would give the same arc if the tyres did not slip.
    pub fn steering_lock(&self, speed: f32) -> f32 {
        match self.rider {
            Some(rider) => rider.lock_at(&self.steering, speed, self.wheelbase()),
            None => self.steering.lock_at(speed, self.wheelbase()),
        }
    }

    /// The newtons that full throttle gives at the driven wheels, at a steady speed and in the best gear. The tyres
    /// may not have the grip for it.
    pub fn drive_force(&self, speed: f32) -> f32 {
        let sum = |of: fn(&AxleDef) -> f32| self.axles.iter().map(of).sum::<f32>();
        let radius = sum(|axle| axle.drive * axle.tyre.radius_m) / sum(|axle| axle.drive);
        if radius > 0.0 { self.power().drive_force(speed, radius) } else { 0.0 }
    }

    fn power(&self) -> PowerDef {
        PowerDef { engine: self.engine.clone(), clutch: self.clutch.clone(), gearbox: self.gearbox.clone() }
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout {
            power: Some(self.power()),
            downforce: self.downforce,
            wings: self.wings.clone(),
            centre_differential: self.centre_differential,
            steering: Some(self.steering.clone()),
            aids: self.aids,
            arcade: self.arcade,
            fork: self.fork,
            rider: self.rider,
            ..Layout::unpowered(&self.body, self.damage, self.axles.clone())
        }
    }
}

impl TrailerDef {
    pub(crate) fn layout(&self) -> Layout {
        Layout {
            aids: self.aids,
            legs: self.legs,
            ..Layout::unpowered(&self.body, self.damage, self.axles.clone())
        }
    }
}
