//! The air over a level: its density by height, and its wind.

use serde::{Deserialize, Serialize};

use crate::check::{Checked, Under, in_range};
use crate::numeric::float::Limit;
use crate::numeric::random::{fold, noise};
use crate::{DVec3, Vec3};

/// Of the standard atmosphere at sea level, in kilograms a cubic metre.
pub const AIR_DENSITY: f32 = 1.225;

/// Beyond these altitudes, in metres, the density changes no further.
const ALTITUDES: [f32; 2] = [-2000.0, 50_000.0];
/// The air cools by this share of its temperature at sea level in each metre, up to the tropopause.
const LAPSE: f32 = 0.0065 / 288.15;
const TROPOPAUSE: f32 = 11_000.0;
/// Above that, its density falls by a factor of e in this many metres.
const SCALE_HEIGHT: f32 = 6341.6;

/// The gusts' strength along the wind, across it and upwards.
const GUST_SHARES: [f32; 3] = [1.0, 0.75, 0.5];
/// Large eddies and small: how many of each span one gust, and their share of its strength.
const EDDIES: [(f64, f32); 2] = [(1.0, 0.7), (3.3, 0.3)];

/// How thick a level's air is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AirDef {
    /// How far the level's origin is above sea level. Left out, it is 0.
    pub altitude_m: f32,
    /// Whether the air at every height is as it is at the origin. Left out, it thins with height.
    pub uniform: bool,
}

/// A level's wind. Left out, the air is still.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WindDef {
    /// Its mean speed.
    pub speed_m_s: f32,
    /// Where it is going, as a turn to the left from -Z.
    pub heading_deg: f32,
    /// The most that a gust adds to its speed, or takes away. Gusts also blow across it, and up and down.
    pub gust_m_s: f32,
    /// The size of a gust. Left out, it is 60.
    pub gust_length_m: f32,
}

impl Default for WindDef {
    fn default() -> Self {
        Self { speed_m_s: 0.0, heading_deg: 0.0, gust_m_s: 0.0, gust_length_m: 60.0 }
    }
}

impl WindDef {
    pub(crate) fn check(&self) -> Checked {
        in_range("speed_m_s", self.speed_m_s, 0.0..=100.0)?;
        in_range("heading_deg", self.heading_deg, -360.0..=360.0)?;
        in_range("gust_m_s", self.gust_m_s, 0.0..=50.0)?;
        in_range("gust_length_m", self.gust_length_m, 5.0..=5000.0)
    }
}

/// The air at one place and time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Air {
    /// In kilograms a cubic metre.
    pub density: f32,
    /// Its velocity, in world axes.
    pub wind: Vec3,
}

impl Air {
    /// Still air at sea level.
    pub const SEA_LEVEL: Self = Self { density: AIR_DENSITY, wind: Vec3::ZERO };

    /// Still air of the standard atmosphere, so many metres above sea level.
    #[inline]
    pub fn standard(altitude: f32) -> Self {
        let altitude = altitude.within(ALTITUDES[0], ALTITUDES[1]);
        let cooling = LAPSE * altitude.at_most(TROPOPAUSE);
        // The temperature to the power of 4.256, to 1 part in 4,000. Every vehicle asks in every tick, and `powf` is slow.
        let (temperature, squared) = (1.0 - cooling, (1.0 - cooling) * (1.0 - cooling));
        let share = squared * squared * temperature.sqrt().sqrt() * (1.0 - 0.0062 * cooling);
        let above =
            if altitude > TROPOPAUSE { libm::expf((TROPOPAUSE - altitude) / SCALE_HEIGHT) } else { 1.0 };
        Self { density: AIR_DENSITY * share * above, wind: Vec3::ZERO }
    }

    /// Its density over that at sea level.
    #[inline]
    pub fn density_ratio(&self) -> f32 {
        self.density * (1.0 / AIR_DENSITY)
    }
}

/// A level's checked air and wind.
#[derive(Clone, Copy)]
pub(crate) struct Atmosphere {
    air: AirDef,
    wind: WindDef,
    downwind: Vec3,
}

impl Atmosphere {
    pub fn new(air: AirDef, wind: WindDef) -> Checked<Self> {
        in_range("air.altitude_m", air.altitude_m, ALTITUDES[0]..=ALTITUDES[1])?;
        wind.check().under("wind")?;
        let (sine, cosine) = libm::sincosf(wind.heading_deg.to_radians());
        Ok(Self { air, wind, downwind: Vec3::new(-sine, 0.0, -cosine) })
    }

    pub fn wind(&self) -> WindDef {
        self.wind
    }

    pub fn with_wind(&self, wind: WindDef) -> Checked<Self> {
        Self::new(self.air, wind)
    }

    /// `place` is in the level's own coordinates, and `seed` is the setting's.
    #[inline]
    pub fn at(&self, place: DVec3, seconds: f64, seed: u64) -> Air {
        let height = if self.air.uniform { 0.0 } else { place.y as f32 };
        let gust = if self.wind.gust_m_s > 0.0 { self.gust(place, seconds, seed) } else { Vec3::ZERO };
        Air {
            wind: self.downwind * self.wind.speed_m_s + gust,
            ..Air::standard(self.air.altitude_m + height)
        }
    }

    /// Frozen turbulence: a fixed pattern of eddies that the wind carries along.
    fn gust(&self, place: DVec3, seconds: f64, seed: u64) -> Vec3 {
        let WindDef { speed_m_s, gust_m_s, gust_length_m, .. } = self.wind;
        let axes = [self.downwind, self.downwind.cross(Vec3::Y), Vec3::Y];
        // Gusts must come and go even with no mean wind to carry them.
        let carried = f64::from(speed_m_s.at_least(gust_m_s)) * seconds;
        // The pattern leans, so that it also changes with height. The bounds keep its cells' numbers in range.
        let [along, across] = [(axes[0], carried), (axes[1], 0.0)].map(|(axis, carried)| {
            ((place.dot(axis.as_dvec3()) - carried + 0.5 * place.y) / f64::from(gust_length_m))
                .within(-1e15, 1e15)
        });
        let mut gust = Vec3::ZERO;
        for (way, (axis, share)) in axes.into_iter().zip(GUST_SHARES).enumerate() {
            for (size, (count, strength)) in EDDIES.into_iter().enumerate() {
                let seed = fold(!seed, (way * EDDIES.len() + size) as u64);
                gust += axis * (share * strength * noise(seed, along * count, across * count));
            }
        }
        gust * gust_m_s
    }
}
