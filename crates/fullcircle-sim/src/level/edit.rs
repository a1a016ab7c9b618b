//! Changes to a level while it is being played.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use serde::{Deserialize, Serialize};

use super::def::check_place;
use super::{Level, MAX_EXTENT, PieceId, padded};
use crate::check::{Checked, in_range, require};
use crate::numeric::float::Limit;
use crate::{Bounds, DVec3, DefError, Vec3};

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
    fn check(self, centre: [f64; 2], radius: f32) -> Checked {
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

impl Level {
    /// This level after an edit, and the region in which something resting may have lost its support.
    pub fn edited(&self, edit: LevelEdit) -> Result<(Self, Bounds), DefError> {
        let mut level = self.clone();
        level.edit(edit).map(|region| (level, region))
    }

    /// As [`edited`](Self::edited), in place. On an error nothing has changed.
    ///
    /// The edit is folded into the tiles at once and is not kept, so a level can take any number of them.
    pub fn edit(&mut self, edit: LevelEdit) -> Result<Bounds, DefError> {
        let revision = self.revision.saturating_add(1);
        let region = match edit {
            LevelEdit::Terrain { centre_m, radius_m, change } => {
                Some(self.reshape(centre_m, radius_m, change, revision)?)
            }
            LevelEdit::RemovePiece(piece) => {
                self.remove_piece(piece)?;
                self.slots.groups().find_map(|group| group.piece_bounds(piece))
            }
            LevelEdit::RemoveMesh(mesh) => {
                self.remove_mesh(mesh)?;
                self.slots.groups().filter_map(|group| group.mesh_bounds(mesh)).reduce(|a, b| a.merged(&b))
            }
        };
        self.revision = revision;
        // If it lies in tiles that are missing, nothing here rests on it.
        let nowhere = Aabb::new(Vec3::splat(-2e6), Vec3::splat(-2e6));
        Ok(Bounds::around(self.origin, &region.unwrap_or(nowhere)))
    }

    fn reshape(
        &mut self,
        [x, z]: [f64; 2],
        radius: f32,
        change: TerrainChange,
        revision: usize,
    ) -> Checked<Aabb> {
        change.check([x, z], radius)?;
        let (centre, terrains) = (DVec3::new(x, 0.0, z), &self.layout.terrains);
        let reach = terrains.iter().try_fold(0.0, |reach: f32, terrain| {
            terrain.reach_of(centre, radius).map(|own| own.at_least(reach))
        })?;
        require(reach > 0.0, "centre_m", "there is no heightfield there")?;
        for terrain in terrains {
            if let Some(lowest) = terrain.reshape(&mut self.slots, (centre, radius, change), revision) {
                self.kill_plane.keep_under(lowest);
            }
        }
        let column = Vec3::new(reach, 2.0 * MAX_EXTENT as f32, reach);
        Ok(padded(centre, &Aabb::new(-column, column)))
    }

    pub(super) fn remove_piece(&mut self, piece: PieceId) -> Checked {
        require(self.has_piece(piece), "piece", format_args!("there is no piece {}", piece.0))?;
        self.removed_pieces.insert(piece.0);
        Ok(())
    }

    pub(super) fn remove_mesh(&mut self, mesh: u32) -> Checked {
        let is_there = mesh < self.layout.mesh_count && !self.removed_meshes.contains(mesh);
        require(is_there, "mesh", format_args!("there is no mesh {mesh}"))?;
        self.removed_meshes.insert(mesh);
        Ok(())
    }

    /// How many edits it has had.
    pub fn revision(&self) -> usize {
        self.revision
    }
}
