//! A level's air and wind: setting them, and asking about them.

use fullcircle::sim::def;
use fullcircle::sim::level::{Air, AirDef, Level, LevelDef, WindDef};

use crate::builder::FcBuilder;
use crate::error::{FcResult, guard};
use crate::maths::{FcPoint, FcVec3};
use crate::memory::{Out, Tagged, read_tagged};
use crate::numbers::{time, unless_zero};
use crate::setting::FcSetting;

/// A level's air and wind. All zeros is still air, with the level's origin at sea level.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcAtmosphere {
    pub size: u32,
    /// How far the level's origin is above sea level.
    pub altitude: f32,
    /// The wind's mean speed.
    pub wind_speed: f32,
    /// Where the wind is going, in radians left of -Z.
    pub wind_heading: f32,
    /// The most that a gust adds to the wind's speed, or takes away.
    pub gust_speed: f32,
    /// The size of a gust, or 0 for 60 m.
    pub gust_length: f32,
    /// Not 0 for air that is as dense at every height as at the origin.
    pub is_uniform: u32,
}

impl Tagged for FcAtmosphere {}

/// How the air moves.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcWind {
    /// Its mean.
    pub speed: f32,
    /// Where it is going, in radians left of -Z.
    pub heading: f32,
    /// The most that a gust adds to its speed, or takes away.
    pub gust_speed: f32,
    /// The size of a gust, or 0 for 60 m.
    pub gust_length: f32,
}

impl From<FcWind> for WindDef {
    fn from(given: FcWind) -> Self {
        let heading_deg = given.heading.to_degrees() % 360.0;
        let mut wind = def!(WindDef { speed_m_s: given.speed, heading_deg, gust_m_s: given.gust_speed });
        unless_zero(&mut wind.gust_length_m, given.gust_length);
        wind
    }
}

impl From<WindDef> for FcWind {
    fn from(wind: WindDef) -> Self {
        let heading = wind.heading_deg.to_radians();
        Self { speed: wind.speed_m_s, heading, gust_speed: wind.gust_m_s, gust_length: wind.gust_length_m }
    }
}

/// The air at one place and time.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcAir {
    pub size: u32,
    /// In kilograms a cubic metre.
    pub density: f32,
    /// Its velocity.
    pub wind: FcVec3,
}

impl Tagged for FcAir {}

impl From<Air> for FcAir {
    fn from(air: Air) -> Self {
        Self { size: 0, density: air.density, wind: air.wind.into() }
    }
}

/// Sets the level's air and wind. Call it after loading a level, which brings its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_builder_set_atmosphere(
    builder: FcBuilder,
    atmosphere: *const FcAtmosphere,
) -> FcResult {
    builder.change_level(|level| {
        let given = read_tagged(atmosphere, "atmosphere")?;
        let air = def!(AirDef { altitude_m: given.altitude, uniform: given.is_uniform != 0 });
        let FcAtmosphere { wind_speed: speed, wind_heading: heading, gust_speed, gust_length, .. } = given;
        let wind = FcWind { speed, heading, gust_speed, gust_length }.into();
        Level::new(&def!(LevelDef { name: "alone".into(), surfaces: level.surfaces.clone(), air, wind }))?;
        (level.air, level.wind) = (air, wind);
        Ok(())
    })
}

/// The air at a point, for a windsock or an airspeed dial. `seconds` is a tick over the tick rate.
/// It has the level's own wind. For one that was scheduled, use `fc_client_air` or `fc_server_air`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setting_air(
    setting: FcSetting,
    point: FcPoint,
    seconds: f64,
    air: *mut FcAir,
) -> FcResult {
    guard(|| {
        let (air, _) = (Out::tagged(air, "air")?, time(seconds, "seconds")?);
        air.put(setting.get()?.air_at(point.checked()?, seconds).into())
    })
}
