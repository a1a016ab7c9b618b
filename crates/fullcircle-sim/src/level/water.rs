//! Water, whose surface is a function of place and time.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::def::check_place;
use crate::check::{Checked, Under, all_in_range, count_in_range, in_range, require};
use crate::numeric::float::Limit;
use crate::{DVec3, GRAVITY, Vec3};

/// Of fresh water, in kilograms a cubic metre.
pub const WATER_DENSITY: f32 = 1000.0;
const MAX_WAVES: usize = 8;

/// A block of water. Ground that rises through it makes the shore.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WaterDef {
    /// Its lowest corner, which should lie below its bed.
    pub min_m: [f64; 3],
    /// Its highest corner, at the height of the still surface.
    pub max_m: [f64; 3],
    /// How it flows, along X and Z.
    pub current_m_s: [f32; 2],
    /// Up to 8, which add up. With none it is calm, and what floats in it can sleep.
    pub waves: Vec<WaveDef>,
}

/// A train of waves, which travels as fast as waves of its length do in deep water.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WaveDef {
    /// From trough to crest: at most a seventh of the length, where real waves break.
    pub height_m: f32,
    /// From crest to crest.
    pub length_m: f32,
    /// Where it is going, as a turn to the left from -Z.
    pub heading_deg: f32,
}

/// The surface of the water at one place and time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterPoint {
    /// In world coordinates.
    pub height: f64,
    /// Of the water there.
    pub velocity: Vec3,
}

struct Wave {
    amplitude: f32,
    direction: Vec3,
    /// Cycles in a metre and in a second.
    spatial: f64,
    temporal: f64,
}

pub(super) struct Water {
    min: DVec3,
    max: DVec3,
    current: Vec3,
    waves: Vec<Wave>,
    /// The highest that a crest can be.
    crest: f32,
}

impl Water {
    pub fn new(def: &WaterDef) -> Checked<Self> {
        check_place("min_m", &def.min_m).and(check_place("max_m", &def.max_m))?;
        let (min, max) = (DVec3::from(def.min_m), DVec3::from(def.max_m));
        require(min.cmplt(max).all(), "max_m", "each number must be above that of min_m")?;
        all_in_range("current_m_s", &def.current_m_s, -20.0..=20.0)?;
        count_in_range("waves", def.waves.len(), 0..=MAX_WAVES)?;
        let wave = |wave: &WaveDef| {
            in_range("length_m", wave.length_m, 1.0..=1000.0)?;
            in_range("height_m", wave.height_m, 0.001..=wave.length_m / 7.0)?;
            in_range("heading_deg", wave.heading_deg, -360.0..=360.0)?;
            let (sine, cosine) = libm::sincosf(wave.heading_deg.to_radians());
            let spatial = 1.0 / f64::from(wave.length_m);
            let temporal = (f64::from(GRAVITY) * spatial / TAU).sqrt();
            Ok(Wave {
                amplitude: wave.height_m / 2.0,
                direction: Vec3::new(-sine, 0.0, -cosine),
                spatial,
                temporal,
            })
        };
        let waves = def.waves.iter().enumerate().map(|(index, def)| wave(def).under_item("waves", index));
        let waves: Vec<Wave> = waves.collect::<Checked<_>>()?;
        let (current, crest) = (
            Vec3::new(def.current_m_s[0], 0.0, def.current_m_s[1]),
            waves.iter().map(|wave| wave.amplitude).sum(),
        );
        Ok(Self { min, max, current, waves, crest })
    }

    /// Whether something that reaches so far down from a place could be wet.
    pub fn reaches(&self, place: DVec3, down: f32) -> bool {
        let top = self.max.with_y(self.max.y + f64::from(self.crest + down));
        place.cmpge(self.min).all() && place.cmple(top).all()
    }

    pub fn around(&self, place: DVec3, seconds: f64) -> Sea {
        let mut waves = [Ripple::default(); MAX_WAVES];
        for (ripple, wave) in waves.iter_mut().zip(&self.waves) {
            // Whole cycles are dropped in double precision, so that far places and late ticks stay smooth.
            let cycles = place.dot(wave.direction.as_dvec3()) * wave.spatial - seconds * wave.temporal;
            *ripple = Ripple {
                amplitude: wave.amplitude,
                direction: wave.direction,
                number: (TAU * wave.spatial) as f32,
                frequency: (TAU * wave.temporal) as f32,
                phase: (TAU * (cycles - libm::floor(cycles))) as f32,
            };
        }
        Sea { surface: (self.max.y - place.y) as f32, current: self.current, waves, count: self.waves.len() }
    }
}

#[derive(Clone, Copy, Default)]
struct Ripple {
    amplitude: f32,
    direction: Vec3,
    number: f32,
    frequency: f32,
    phase: f32,
}

/// The water around one place at one moment. Its points are measured from that place.
#[derive(Clone, Copy)]
pub(crate) struct Sea {
    /// The height of the still surface.
    pub surface: f32,
    current: Vec3,
    waves: [Ripple; MAX_WAVES],
    count: usize,
}

impl Sea {
    pub fn is_calm(&self) -> bool {
        self.count == 0
    }

    /// The depth of a point, as the pressure there would tell it, and the water's velocity.
    pub fn at(&self, point: Vec3) -> (f32, Vec3) {
        let still_depth = self.surface - point.y;
        self.waves[..self.count].iter().fold((still_depth, self.current), |(depth, velocity), wave| {
            let (sine, cosine) = libm::sincosf(wave.phase + wave.number * wave.direction.dot(point));
            // Close to the exponential by which waves fade, counted from their troughs.
            let fading = 1.0 + 0.5 * wave.number * (still_depth - wave.amplitude).at_least(0.0);
            let size = wave.amplitude / (fading * fading * fading);
            (
                depth + size * cosine,
                velocity + (wave.direction * cosine + Vec3::Y * sine) * (size * wave.frequency),
            )
        })
    }
}
