//! The height below which things have fallen out of a level.

use super::def::check_place;
use super::tile::GroupHeader;
use super::{Level, LevelDef, TerrainDef};
use crate::check::{Checked, require};
use crate::numeric::float::Limit;

/// How far the default floor lies below the lowest point of a level, in metres.
pub const FLOOR_DEPTH: f64 = 50.0;

/// In the level's own coordinates.
#[derive(Clone, Copy)]
pub(super) enum KillPlane {
    Given(f64),
    /// [`FLOOR_DEPTH`] under the level's lowest point, which is this.
    Under(f64),
    None,
}

impl KillPlane {
    pub fn new(def: &LevelDef, lowest: Option<f64>) -> Checked<Self> {
        match (def.floor_m, lowest) {
            (Some(f64::NEG_INFINITY), _) | (None, None) => Ok(Self::None),
            (Some(height), _) => {
                check_place("floor_m", &[height])?;
                let is_under = def.spawns.first().is_none_or(|spawn| height < spawn.at_m[1]);
                require(
                    is_under,
                    "floor_m",
                    "the first spawn is not above it, so players would fall out at once",
                )?;
                Ok(Self::Given(height))
            }
            (None, Some(lowest)) => Ok(Self::Under(lowest)),
        }
    }

    pub fn lowest(self) -> Option<f64> {
        if let Self::Under(lowest) = self { Some(lowest) } else { None }
    }

    /// Keeps the default floor under ground that has been dug to this height.
    pub fn keep_under(&mut self, height: f64) {
        if let Self::Under(lowest) = self {
            *lowest = lowest.at_most(height);
        }
    }
}

/// Of the ground, the solids and the water, and of all that starts on them. `None` if there is none of the three.
pub(super) fn lowest_point(def: &LevelDef, groups: &[GroupHeader]) -> Option<f64> {
    let terrains = def.terrains.iter().filter_map(|land| lowest_sample(land.corner_m[1], &land.heights));
    let solids = groups.iter().map(|group| f64::from(group.bounds[0][1]));
    let waters = def.waters.iter().map(|water| water.min_m[1]);
    let geometry = terrains.chain(solids).chain(waters).reduce(f64::at_most)?;
    let starts = [&def.spawns, &def.berths, &def.helipads, &def.runways].into_iter().flatten();
    let places = starts.map(|start| start.at_m[1]).chain(def.props.iter().map(|prop| prop.at_m[1]));
    Some(places.filter(|height| height.is_finite()).fold(geometry, f64::at_most))
}

fn lowest_sample(base: f64, heights: &[i32]) -> Option<f64> {
    heights.iter().min().map(|&height| base + f64::from(height) * TerrainDef::HEIGHT_STEP)
}

impl Level {
    /// The height in the world below which things [have fallen out of it](crate::World::fallen), if it has one.
    ///
    /// It is [`LevelDef::floor_m`], or else [`FLOOR_DEPTH`] below the level's lowest point, craters included. A client
    /// counts only the craters that it has seen, and the server alone decides what has fallen.
    pub fn floor(&self) -> Option<f64> {
        match self.kill_plane {
            KillPlane::Given(height) => Some(self.origin().y + height),
            KillPlane::Under(lowest) => Some(self.origin().y + lowest - FLOOR_DEPTH),
            KillPlane::None => None,
        }
    }

    pub(crate) fn has_default_floor(&self) -> bool {
        matches!(self.kill_plane, KillPlane::Under(_))
    }
}
