//! The surfaces that every level from this crate has.

use fullcircle_sim::def;
use fullcircle_sim::level::{LevelDef, Surface, SurfaceId};

/// Smooth, with full grip.
pub const ASPHALT: SurfaceId = SurfaceId(0);
/// Slippery and a little uneven.
pub const GRASS: SurfaceId = SurfaceId(1);
/// Loose and rough.
pub const GRAVEL: SurfaceId = SurfaceId(2);
/// Stone, concrete and wood.
pub const HARD: SurfaceId = SurfaceId(3);

/// A valid level with nothing in it, to check one part of another in.
pub(crate) fn blank_level() -> LevelDef {
    def!(LevelDef { name: "blank".into(), surfaces: all() })
}

/// In the order of their ids.
pub fn all() -> Vec<Surface> {
    let surface = |name: &str, grip, rolling_resistance, roughness_m, bump_spacing_m| {
        def!(Surface { name: name.into(), grip, rolling_resistance, roughness_m, bump_spacing_m })
    };
    vec![
        Surface::asphalt(),
        surface("grass", 0.6, 0.03, 0.008, 1.5),
        surface("gravel", 0.7, 0.02, 0.018, 0.7),
        surface("hard", 0.9, 0.0, 0.0, 1.0),
    ]
}
