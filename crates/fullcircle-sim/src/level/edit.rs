//! Changes to a level while it is being played.

use serde::{Deserialize, Serialize};

use super::PieceId;
use super::def::check_place;
use crate::check::{Checked, in_range};
use crate::float::Limit;

/// One change to a level. Places are in the level's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LevelEdit {
    /// Reshapes every heightfield within a circle. Meshes stay as they are.
    Terrain {
        /// X and Z.
        centre_m: [f64; 2],
        /// Up to 120 of the heightfield's cells.
        radius_m: f32,
        /// What becomes of the ground.
        change: TerrainChange,
    },
    /// Destroys a piece.
    RemovePiece(PieceId),
    /// Destroys a mesh, by its place in the level's list.
    RemoveMesh(u32),
}

/// What becomes of a patch of ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TerrainChange {
    /// A smooth mound, this many metres high in the middle.
    Raise(f32),
    /// A smooth hollow, this many metres deep in the middle.
    Lower(f32),
    /// A pit with steep sides: all ground above this height is cut down to it.
    DigTo(f32),
}

impl TerrainChange {
    pub(super) fn check(self, centre: [f64; 2], radius: f32) -> Checked {
        check_place("centre_m", &centre)?;
        in_range("radius_m", radius, 0.1..=10_000.0)?;
        match self {
            Self::Raise(metres) | Self::Lower(metres) => in_range("change", metres, 0.0..=1000.0),
            Self::DigTo(height) => in_range("change", height, -16_000.0..=16_000.0),
        }
    }

    /// The new height of ground whose squared distance from the centre is `reach` of the radius's.
    pub(super) fn apply(self, height: f64, reach: f64) -> f64 {
        let bell = (1.0 - reach) * (1.0 - reach);
        match self {
            Self::Raise(metres) => height + f64::from(metres) * bell,
            Self::Lower(metres) => height - f64::from(metres) * bell,
            Self::DigTo(floor) => height.at_most(floor.into()),
        }
    }
}
