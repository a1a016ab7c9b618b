//! Tracked vehicles: road wheels that a track joins, and steering by the tracks' speeds.

use serde::{Deserialize, Serialize};

use super::power::PowerDef;
use super::{AxleDef, ClutchDef, EngineDef, GearboxDef, Layout, MAX_AXLES, SuspensionDef, TyreDef};
use crate::check::{Checked, count_in_range, in_range, require};
use crate::numeric::float::Limit;
use crate::numeric::lanes::Lanes;
use crate::vehicle::{BodyDef, DamageDef};
use crate::{DefError, GRAVITY};

/// A tracked vehicle's settings. It takes [`CarControls`](super::CarControls), and steering with no
/// throttle turns it on the spot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TrackedDef {
    /// Mass, shape, drag and fittings.
    pub body: BodyDef,
    /// What drives it.
    pub engine: EngineDef,
    /// Between the engine and the gearbox.
    pub clutch: ClutchDef,
    /// Its final drive counts turns of the road wheels.
    pub gearbox: GearboxDef,
    /// How the stick sets the tracks' speeds apart.
    pub steering: SkidDef,
    /// How easily it is damaged. Without this it never is.
    #[serde(default)]
    pub damage: Option<DamageDef>,
    /// Both alike.
    pub tracks: TracksDef,
}

/// A pair of tracks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TracksDef {
    /// Between their middles.
    pub gauge_m: f32,
    /// From front to back, 2 to 16 a side: how far each wheel is ahead of the centre of mass, and how
    /// far it is off the ground. Raised wheels at the ends take the track up a step.
    pub wheels_m: Vec<[f32; 2]>,
    /// On each track, at the radius of a road wheel.
    pub brake_nm: f32,
    /// Of each wheel.
    pub suspension: SuspensionDef,
    /// Of each wheel, with its share of the track.
    pub tread: TyreDef,
}

/// A steering gear that drives one track faster than the other, with the engine's power.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SkidDef {
    /// The turn that full stick would give if the tracks did not slip.
    pub turn_deg_s: f32,
    /// At speed, full stick asks for no more cornering than this.
    pub full_input_g: f32,
    /// The most torque that it adds to one track and takes from the other.
    pub torque_nm: f32,
}

impl SkidDef {
    pub(super) fn check(&self) -> Checked {
        in_range("turn_deg_s", self.turn_deg_s, 1.0..=360.0)?;
        in_range("full_input_g", self.full_input_g, 0.1..=10.0)?;
        in_range("torque_nm", self.torque_nm, 0.001..=1e7)
    }

    /// The turn that full steering input asks for at a speed, in radians a second.
    pub fn turn_rate(&self, speed: f32) -> f32 {
        self.turn_deg_s.to_radians().at_most(self.full_input_g * GRAVITY / speed.abs().at_least(0.1))
    }
}

impl TrackedDef {
    pub(crate) fn axles(&self) -> Vec<AxleDef> {
        let tracks = &self.tracks;
        let brake_nm = tracks.brake_nm / tracks.wheels_m.len() as f32;
        let axle = |&[ahead_m, lift_m]: &[f32; 2]| AxleDef {
            ahead_m,
            lift_m,
            track_m: tracks.gauge_m,
            drive: 1.0,
            brake_nm,
            handbrake_nm: brake_nm,
            suspension: tracks.suspension.clone(),
            tyre: tracks.tread.clone(),
            ..AxleDef::default()
        };
        tracks.wheels_m.iter().map(axle).collect()
    }

    pub(crate) fn layout(&self) -> Checked<Layout> {
        count_in_range("tracks.wheels_m", self.tracks.wheels_m.len(), 2..=MAX_AXLES)?;
        in_range("tracks.brake_nm", self.tracks.brake_nm, 0.0..=1e6)?;
        let problem = "tracks are steered by a turning engine, so they cannot have a motor; use 100 to 10000";
        require(!self.engine.is_electric(), "engine.idle_rpm", problem)?;
        let (engine, clutch, gearbox) = (self.engine.clone(), self.clutch.clone(), self.gearbox.clone());
        Ok(Layout {
            power: Some(PowerDef { engine, clutch, gearbox }),
            skid: Some(self.steering),
            ..Layout::unpowered(&self.body, self.damage, self.axles())
        })
    }

    /// The wheels are checked as axles. This puts a fault in them in the file's own words.
    pub(crate) fn reword(error: DefError) -> DefError {
        let Some(rest) = error.field.strip_prefix("axles") else { return error };
        let key = rest.trim_start_matches(|letter: char| letter == '.' || letter.is_ascii_digit());
        let key = match key {
            "" | "ahead_m" | "lift_m" => "wheels_m",
            "track_m" => "gauge_m",
            _ => key,
        };
        DefError::new(format_args!("tracks.{}", key.replace("tyre", "tread")), error.problem)
    }
}

/// Gives every wheel of a side the mean of that side. `present` is 1 in each lane that has a wheel.
#[inline]
pub(super) fn even_out<const GROUPS: usize>(
    values: [Lanes; GROUPS],
    present: &[Lanes; GROUPS],
) -> [Lanes; GROUPS] {
    let sum = |values: &[Lanes; GROUPS]| {
        let [a, b, c, d] = values.iter().fold(Lanes::ZERO, |sum, &group| sum + group).to_array();
        Lanes::from([a + c, b + d, a + c, b + d])
    };
    let mean = sum(&values) / sum(present);
    present.map(|present| mean * present)
}
