//! The level as something to draw, a tile at a time.

use std::sync::Arc;

use super::{Level, PieceId, SurfaceId};
use crate::{DVec3, Solid, Vec3};

/// What one tile of a level holds, with every edit so far. All of it is measured from `anchor`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scenery {
    /// In world coordinates.
    pub anchor: DVec3,
    /// Its square of a heightfield.
    pub ground: Option<GroundPatch>,
    /// Its share of the level's meshes.
    pub faces: Vec<SceneryFace>,
    /// Its pieces, and each solid of its instances.
    pub solids: Vec<(PieceId, SurfaceId, Solid)>,
}

/// A grid of heights that starts at the anchor. Columns run along +X and rows along +Z. Each cell is cut from
/// its +X corner to its +Z corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundPatch {
    /// The distance between samples.
    pub cell_m: f32,
    /// Samples in each row.
    pub columns: usize,
    /// Row by row.
    pub heights_m: Vec<f32>,
    /// For each sample, the surface of the cell that it begins, which may be [`SurfaceId::HOLE`].
    pub surfaces: Vec<SurfaceId>,
}

/// One triangle of a mesh. It is solid from both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneryFace {
    /// Its mesh's place in [`LevelDef::meshes`](super::LevelDef::meshes).
    pub mesh: u32,
    /// What it is made of.
    pub surface: SurfaceId,
    /// As they were authored.
    pub corners: [Vec3; 3],
}

impl Level {
    /// Whether a tile could look otherwise in another revision of this level.
    pub fn tile_may_differ(&self, other: &Self, number: usize) -> bool {
        if self.tiles.terrain_of(number).is_some() {
            let [own, others] = [self, other].map(|level| level.reshaped.get(&number).map(Arc::as_ptr));
            return own != others;
        }
        let Some(group) = self.tiles.filled_group(number) else { return false };
        let mut meshes = self.removed_meshes.symmetric_difference(&other.removed_meshes);
        let mut pieces = self.removed_pieces.symmetric_difference(&other.removed_pieces);
        meshes.any(|&mesh| group.mesh_bounds(mesh).is_some())
            || pieces.any(|&id| group.piece_bounds(id).is_some())
    }

    /// What a tile holds, if it is there.
    pub fn scenery(&self, number: usize) -> Option<Scenery> {
        if let Some(terrain) = self.tiles.terrain_of(number) {
            let (corner, patch) = terrain.patch(&self.reshaped, number - terrain.first_tile)?;
            return Some(Scenery {
                anchor: self.origin() + corner,
                ground: Some(patch),
                ..Scenery::default()
            });
        }
        let (group, anchor) = (self.tiles.filled_group(number)?, self.tiles.footprints[number].center());
        let anchor = anchor.with_y(0.0).as_dvec3().round();
        let faces = (0..group.face_count()).map(|face| {
            let triangle = group.triangle(face, anchor);
            SceneryFace { mesh: group.name_of(face).0, surface: triangle.surface, corners: triangle.corners }
        });
        let solids = group.pieces.iter().filter(|piece| self.has_piece(piece.id)).filter_map(|piece| {
            let solid = Solid::of(&piece.shape, (piece.place - anchor).as_vec3(), piece.rotation)?;
            Some((piece.id, piece.surface, solid))
        });
        Some(Scenery {
            anchor: self.origin() + anchor,
            ground: None,
            faces: faces.filter(|face| !self.removed_meshes.contains(&face.mesh)).collect(),
            solids: solids.collect(),
        })
    }
}
