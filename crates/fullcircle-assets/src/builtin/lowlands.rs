//! The south of the built-in level: a lake with a slipway, a river with a ford, a runway and a helipad.

use std::f64::consts::TAU;

use fullcircle_sim::level::{LevelDef, Route, Spawn, SurfaceId, WaterDef, WaveDef};
use fullcircle_sim::{DVec3, def};
use libm::{cos, hypot, sin};

use super::smooth_step;
use crate::surfaces;

const WATER_LEVEL: f64 = -1.0;
/// The lake's centre, and its half-widths along X and Z.
const LAKE: [f64; 4] = [170.0, 660.0, 200.0, 125.0];
const LAKE_DEPTH: f64 = 6.0;
/// The river runs west from the lake along this Z, as far as this X.
const RIVER: [f64; 2] = [660.0, -330.0];
/// The track from the circuit runs south along this X, and through the ford.
pub(crate) const TRACK_X: f64 = -90.0;
const FORD_DEPTH: f64 = 0.35;
/// The slipway runs south into the lake along this X, from this Z.
const SLIPWAY: [f64; 2] = [170.0, 520.0];
/// The runway's middle is at this Z. Then its half-length and half-width.
const RUNWAY: [f64; 3] = [850.0, 380.0, 18.0];
const HELIPAD: [f64; 2] = [-150.0, 780.0];

/// Where the hills have given way to level ground.
pub(crate) fn share(z: f64) -> f64 {
    smooth_step(z, 380.0, 500.0)
}

/// The height of the ground, and its surface where that is not grass.
pub(crate) fn ground(x: f64, z: f64) -> (f64, Option<SurfaceId>) {
    let from_shore = hypot((x - LAKE[0]) / LAKE[2], (z - LAKE[1]) / LAKE[3]);
    let lake = (WATER_LEVEL - LAKE_DEPTH) * (1.0 - smooth_step(from_shore, 0.7, 1.08));
    let depth = FORD_DEPTH + 1.6 * smooth_step((x - TRACK_X).abs(), 8.0, 24.0);
    let channel =
        (1.0 - smooth_step((z - RIVER[0]).abs(), 5.0, 20.0)) * smooth_step(x, RIVER[1], RIVER[1] + 30.0);
    let river = if x < LAKE[0] { (WATER_LEVEL - depth) * channel } else { 0.0 };
    let on_slipway = (1.0 - smooth_step((x - SLIPWAY[0]).abs(), 8.0, 16.0)) * f64::from(z < LAKE[1]);
    let slope = (-(z - SLIPWAY[1]) / 10.0).clamp(WATER_LEVEL - LAKE_DEPTH, 0.0);
    let height = lake.min(river) + (slope - lake) * on_slipway;

    let is_paved = (x.abs() < RUNWAY[1] && (z - RUNWAY[0]).abs() < RUNWAY[2])
        || hypot(x - HELIPAD[0], z - HELIPAD[1]) < 14.0;
    let surface = match () {
        () if is_paved => Some(surfaces::ASPHALT),
        () if on_slipway == 1.0 && z > SLIPWAY[1] - 20.0 => Some(surfaces::HARD),
        () if height < WATER_LEVEL + 0.4 || ((x - TRACK_X).abs() < 5.0 && z < RUNWAY[0]) => {
            Some(surfaces::GRAVEL)
        }
        () => None,
    };
    (height, surface)
}

/// Adds the water, the places where boats and aircraft start, and a route round the lake.
pub(crate) fn add_features(level: &mut LevelDef) {
    let (bed, shore) = (WATER_LEVEL - LAKE_DEPTH - 20.0, LAKE[0] - 1.1 * LAKE[2]);
    let wave = |height_m, length_m, heading_deg| def!(WaveDef { height_m, length_m, heading_deg });
    level.waters = vec![
        def!(WaterDef {
            min_m: [shore, bed, SLIPWAY[1]],
            max_m: [LAKE[0] + 1.1 * LAKE[2], WATER_LEVEL, LAKE[1] + 1.1 * LAKE[3]],
            current_m_s: [0.0; 2],
            waves: vec![wave(0.2, 14.0, 70.0), wave(0.08, 5.5, 115.0)],
        }),
        def!(WaterDef {
            min_m: [RIVER[1], bed, RIVER[0] - 20.0],
            max_m: [shore, WATER_LEVEL, RIVER[0] + 20.0],
            current_m_s: [0.4, 0.0],
            waves: Vec::new(),
        }),
    ];
    let afloat = |turns: f64| {
        DVec3::new(
            LAKE[0] + 0.62 * LAKE[2] * cos(TAU * turns),
            WATER_LEVEL,
            LAKE[1] + 0.62 * LAKE[3] * sin(TAU * turns),
        )
    };
    level.routes.push(def!(Route {
        points_m: (0..96).map(|index| afloat(f64::from(index) / 96.0).into()).collect(),
        closed: true,
    }));
    // Each halves one of the gaps so far.
    let turns = (0..16_u8).map(|index| 0.75 + f64::from(index.reverse_bits()) / 256.0);
    level.berths =
        turns.map(|turns| Spawn::facing(afloat(turns), afloat(turns + 0.001) - afloat(turns))).collect();
    level.helipads = vec![Spawn::facing(DVec3::new(HELIPAD[0], 0.0, HELIPAD[1]), DVec3::NEG_Z)];
    // The foremost first, so that no plane has another in its way.
    level.runways = [100.0, 60.0, 20.0]
        .map(|along| Spawn::facing(DVec3::new(along - RUNWAY[1], 0.0, RUNWAY[0]), DVec3::X))
        .into();
}
