//! The main rotor, by blade element and momentum theory, and the tail rotor.

use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use crate::Vec3;
use crate::check::{Checked, all_in_range, in_range, require};
use crate::level::AIR_DENSITY;
use crate::model::{Frame, Setup};
use crate::models::components::RPM;
use crate::numeric::float::{Limit, mix, ramp};

/// A blade's lift coefficient for each radian.
const LIFT_SLOPE: f32 = 5.7;
/// A blade's drag coefficient: at no lift, and for each squared radian.
const BLADE_DRAG: [f32; 2] = [0.008, 0.25];
/// The drag that the retreating blade's stall adds, for each unit of advance ratio past the first of these.
const RETREATING_STALL: [f32; 2] = [0.18, 0.05];
/// The blades stall at this thrust coefficient over solidity.
const MOST_LOADING: f32 = 0.15;
/// Real induced power over the ideal.
const INDUCED_LOSS: f32 = 1.15;
/// How far the disc leans back from the wind, in radians for each unit of advance ratio.
const FLAP_BACK: f32 = 0.12;
/// The disc follows the shaft this many radians of its own turning late.
const FLAP_LAG: f32 = 3.0;

/// A main rotor's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RotorDef {
    /// Where its hub is, above the centre of mass.
    pub at_m: [f32; 3],
    /// To a blade's tip.
    pub radius_m: f32,
    /// How many.
    pub blades: u32,
    /// The width of a blade.
    pub chord_m: f32,
    /// What the governor holds it at.
    pub rpm: f32,
    /// About its shaft.
    pub inertia_kg_m2: f32,
    /// The blades' pitch with the lever down, and up.
    pub collective_deg: [f32; 2],
    /// How far full stick tilts the disc.
    pub cyclic_deg: f32,
    /// Seen from above.
    #[serde(default)]
    pub clockwise: bool,
}

/// A tail rotor's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TailRotorDef {
    /// Where its hub is, at least 0.5 m behind the centre of mass.
    pub at_m: [f32; 3],
    /// To a blade's tip.
    pub radius_m: f32,
    /// At full pedal, either way, at sea level.
    pub thrust_n: f32,
}

pub(super) struct Rotor {
    pub arm: Vec3,
    pub radius: f32,
    /// What the governor holds, in radians a second.
    pub speed: f32,
    pub inertia: f32,
    pub pitches: [f32; 2],
    pub cyclic: f32,
    /// 1 if it turns about +Y.
    pub sense: f32,
    /// The disc's area times the air's density at sea level.
    bulk: f32,
    solidity: f32,
}

/// What a rotor does in one tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Lift {
    pub thrust: f32,
    /// What it takes to turn it. The air drives it when this is negative.
    pub torque: f32,
}

impl Rotor {
    pub fn new(def: &RotorDef, setup: &Setup) -> Checked<Self> {
        let arm = setup.arm("at_m", def.at_m)?;
        require(arm.y >= 0.02, "at_m", "the hub must be 0.02 m or more above the centre of mass")?;
        in_range("radius_m", def.radius_m, 0.15..=30.0)?;
        in_range("blades", def.blades, 2..=12)?;
        in_range("chord_m", def.chord_m, 0.005..=def.radius_m / def.blades as f32)?;
        // Tips from 50 to 300 m/s.
        in_range("rpm", def.rpm, (50.0 / def.radius_m / RPM).round()..=(300.0 / def.radius_m / RPM).round())?;
        let bulk = AIR_DENSITY * PI * def.radius_m * def.radius_m;
        let squared = def.radius_m * def.radius_m;
        in_range("inertia_kg_m2", def.inertia_kg_m2, 0.002 * bulk * squared * def.radius_m..=1e7)?;
        all_in_range("collective_deg", &def.collective_deg, -15.0..=25.0)?;
        require(
            def.collective_deg[0] + 1.0 <= def.collective_deg[1],
            "collective_deg",
            "give the lower pitch first, by 1 or more",
        )?;
        in_range("cyclic_deg", def.cyclic_deg, 1.0..=30.0)?;
        Ok(Self {
            arm,
            radius: def.radius_m,
            speed: def.rpm * RPM,
            inertia: def.inertia_kg_m2,
            pitches: def.collective_deg.map(f32::to_radians),
            cyclic: def.cyclic_deg.to_radians(),
            sense: if def.clockwise { -1.0 } else { 1.0 },
            bulk,
            solidity: def.blades as f32 * def.chord_m / (PI * def.radius_m),
        })
    }

    /// Newtons for each radian of pitch, about, in a hover.
    pub fn thrust_slope(&self) -> f32 {
        let tip = self.speed * self.radius;
        0.7 * self.bulk * tip * tip * self.solidity * LIFT_SLOPE / 6.0
    }

    /// How the wind and the shaft's turning lean the disc, as a change to its upward axis.
    pub fn flapping(&self, frame: &Frame, speed: f32) -> Vec3 {
        let speed = speed.at_least(0.3 * self.speed);
        let wind = frame.velocity_at(self.arm).with_y(0.0) * (-FLAP_BACK / (speed * self.radius));
        (wind - frame.spin.cross(Vec3::Y) * (FLAP_LAG / speed)).clamp_length_max(0.3)
    }

    /// `velocity` is the hub's, `axis` the disc's, and `height` the hub's over the ground. `density` is the air's
    /// over that at sea level.
    pub fn lift(
        &self,
        pitch: f32,
        speed: f32,
        (velocity, axis): (Vec3, Vec3),
        height: Option<f32>,
        density: f32,
    ) -> Lift {
        let tip = speed * self.radius;
        if tip < 1.0 {
            return Lift::default();
        }
        let climb = velocity.dot(axis);
        let edgewise = (velocity - axis * climb).length_squared();
        let advance = (edgewise.sqrt() / tip).at_most(1.0);
        let bulk = self.bulk * density;
        let blades = bulk * tip * tip * self.solidity;
        let thrust_at = |inflow: f32| {
            let attack = pitch * (1.0 / 3.0 + advance * advance / 2.0) - (climb + inflow) / (2.0 * tip);
            blades * (LIFT_SLOPE / 2.0 * attack).within(-MOST_LOADING, MOST_LOADING)
        };
        // Cheeseman and Bennett's ground effect, which is lost with speed.
        let nearness = height.map_or(0.0, |height| {
            let ratio = self.radius / (4.0 * height.at_least(self.radius / 2.0));
            ratio * ratio * ramp(height, 2.0 * self.radius, 1.5 * self.radius)
        });
        let cushion = 1.0 - nearness / (1.0 + edgewise / (0.002 * tip * tip));

        let (mut low, mut high) = (-tip / 4.0, tip / 4.0);
        for _ in 0..20 {
            let inflow = (low + high) / 2.0;
            let (free, through) = (inflow / cushion, climb + inflow / cushion);
            // The last term bridges the descent into its own wake, where momentum theory has no one answer.
            let stream = (edgewise + through * through + 0.5 * (-climb * free).at_least(0.0)).sqrt();
            *if 2.0 * bulk * free * stream < thrust_at(inflow) { &mut low } else { &mut high } = inflow;
        }
        let thrust = thrust_at(low);
        let attack = 6.0 * thrust / (blades * LIFT_SLOPE);
        let drag = BLADE_DRAG[0]
            + BLADE_DRAG[1] * attack * attack
            + RETREATING_STALL[1] * (advance - RETREATING_STALL[0]).at_least(0.0);
        let profile = blades * tip * drag / 8.0 * (1.0 + 4.65 * advance * advance);
        let most = 0.05 * blades * self.radius;
        Lift {
            thrust,
            torque: ((thrust * (INDUCED_LOSS * low + climb) + profile) / speed).within(-most, most),
        }
    }

    pub fn pitch_at(&self, lever: f32) -> f32 {
        mix(self.pitches[0], self.pitches[1], (lever + 1.0) / 2.0)
    }
}

pub(super) struct TailRotor {
    pub arm: Vec3,
    pub thrust: f32,
    bulk: f32,
}

impl TailRotor {
    /// It resists moving along its shaft as a stream of this many metres a second would.
    const STREAM: f32 = 15.0;
    /// Its ideal power over its real power.
    const MERIT: f32 = 0.6;

    pub fn new(def: &TailRotorDef, setup: &Setup) -> Checked<Self> {
        let arm = setup.arm("at_m", def.at_m)?;
        require(arm.z >= 0.5, "at_m", "the hub must be 0.5 m or more behind the centre of mass")?;
        in_range("radius_m", def.radius_m, 0.01..=(setup.mass() / 100.0).sqrt())?;
        in_range("thrust_n", def.thrust_n, 0.1..=10.0 * setup.mass())?;
        Ok(Self { arm, thrust: def.thrust_n, bulk: AIR_DENSITY * PI * def.radius_m * def.radius_m })
    }

    /// The force to the right with the pedals centred, at sea level. `share` is the rotor's speed over its governed one.
    pub fn damping(&self, frame: &Frame, share: f32) -> f32 {
        -self.bulk * Self::STREAM * share * frame.velocity_at(self.arm).x
    }

    /// In watts.
    pub fn power(&self, thrust: f32, airspeed: f32, density: f32) -> f32 {
        let hover = thrust.abs() / (2.0 * self.bulk * density);
        thrust.abs() * hover / (hover + airspeed * airspeed).sqrt().at_least(0.1) / Self::MERIT
    }
}
