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
    /// Whether a tile that this level has could look otherwise in another revision of it, or is missing there.
    pub fn tile_may_differ(&self, other: &Self, number: usize) -> bool {
        if !(self.has_tile(number) && other.has_tile(number)) {
            return self.has_tile(number);
        }
        let Some(group) = self.slots.group(number) else {
            let [own, others] = [self, other].map(|level| {
                let slot = level.slots.get(number).filter(|slot| slot.revision > 0)?;
                slot.heights.as_ref().map(Arc::as_ptr)
            });
            return own != others;
        };
        [(self, other), (other, self)].into_iter().any(|(a, b)| {
            let mut meshes = a.removed_meshes.difference(&b.removed_meshes);
            let mut pieces = a.removed_pieces.difference(&b.removed_pieces);
            meshes.any(|mesh| group.mesh_bounds(mesh).is_some())
                || pieces.any(|id| group.piece_bounds(PieceId(id)).is_some())
        })
    }

    /// What a tile holds, if it is there.
    pub fn scenery(&self, number: usize) -> Option<Scenery> {
        if let Some(terrain) = self.layout.terrain_of(number) {
            let (corner, patch) = terrain.patch(&self.slots, number - terrain.first_tile)?;
            return Some(Scenery {
                anchor: self.origin() + corner,
                ground: Some(patch),
                ..Scenery::default()
            });
        }
        let (group, anchor) = (self.slots.group(number)?, self.layout.footprints[number].center());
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
            faces: faces.filter(|face| !self.removed_meshes.contains(face.mesh)).collect(),
            solids: solids.collect(),
        })
    }
}
