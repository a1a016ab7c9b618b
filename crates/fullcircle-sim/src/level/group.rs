//! The triangles and convex solids of one tile, in trees of their own.

use std::sync::OnceLock;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::shape::SharedShape;

use super::def::{check_place, check_vertices};
use super::tile::{GroupHeader, MeshPart};
use super::triangle::{Source, Triangle, normal_of};
use super::{InstancesDef, PieceDef, PieceId, Placement, SurfaceId, padded};
use crate::check::{self, Checked, Under, in_range, require};
use crate::collision::shape::{Collider, rotation_from_degrees};
use crate::{DVec3, DefError, PlacedShape, Quat, Vec3};

pub(super) const MAX_MESHES: usize = 1_000_000;
pub(super) const MAX_TRIANGLES: usize = 4_000_000;
pub(super) const MAX_SOLIDS: usize = 8_000_000;
const SCALE_STEPS: f32 = 16.0;
const MAX_SCALE: f32 = 15.0;

/// One convex solid of the level.
#[derive(Clone)]
pub(crate) struct Piece {
    pub shape: SharedShape,
    pub place: DVec3,
    pub rotation: Quat,
    pub surface: SurfaceId,
    pub id: PieceId,
    /// Around it, from its place.
    pub extent: Aabb,
}

impl Piece {
    fn new(id: u32, shape: SharedShape, place: DVec3, rotation: Quat, surface: SurfaceId) -> Self {
        let extent = shape.compute_aabb(&Pose::from_parts(Vec3::ZERO, rotation));
        Self { shape, place, rotation, surface, id: PieceId(id), extent }
    }

    pub(super) fn bounds(&self) -> Aabb {
        padded(self.place, &self.extent)
    }
}

impl PieceDef {
    pub(super) fn build(&self, id: u32, surface_count: usize) -> Checked<Piece> {
        check_place("at_m", &self.at_m)?;
        self.surface.check("surface", surface_count)?;
        let (shape, rotation) =
            (self.shape.build().under("shape")?, rotation_from_degrees(self.rotation_deg)?);
        Ok(Piece::new(id, shape, self.at_m.into(), rotation, self.surface))
    }
}

/// The solids of a set of instances, at each scale that is in use.
pub(super) struct Prefab {
    shapes: Vec<PlacedShape>,
    surface: SurfaceId,
    scaled: Vec<OnceLock<Checked<Vec<Collider>>>>,
}

impl Prefab {
    pub fn new(def: &InstancesDef, surface_count: usize) -> Checked<Self> {
        check::name("name", &def.name)?;
        def.surface.check("surface", surface_count)?;
        Collider::build_all(&def.shapes)?;
        Ok(Self {
            shapes: def.shapes.clone(),
            surface: def.surface,
            scaled: (0..=(MAX_SCALE * SCALE_STEPS) as usize).map(|_| OnceLock::new()).collect(),
        })
    }

    pub fn place(&self, placement: &Placement, id: u32) -> Checked<impl Iterator<Item = Piece>> {
        check_place("at_m", &placement.at_m)?;
        in_range("scale", placement.scale, 1.0 / SCALE_STEPS..=MAX_SCALE)?;
        let turn = rotation_from_degrees(placement.rotation_deg)?;
        let steps = (placement.scale * SCALE_STEPS + 0.5) as u8;
        let build = || {
            let scale = f32::from(steps) / SCALE_STEPS;
            Collider::build_all(&self.shapes.iter().map(|shape| shape.scaled(scale)).collect::<Vec<_>>())
        };
        let parts = self.scaled[usize::from(steps)].get_or_init(build).as_ref();
        let parts = parts.map_err(|error| DefError::new("scale", format_args!("it makes {error}")))?;
        let foot = DVec3::from(placement.at_m);
        Ok(parts.iter().map(move |part| {
            let place = foot + (turn * part.pose.translation).as_dvec3();
            Piece::new(id, part.shape.clone(), place, turn * part.pose.rotation, self.surface)
        }))
    }
}

struct Face {
    corners: [Vec3; 3],
    normal: Vec3,
    /// Its place among the group's meshes, and in that mesh.
    part: u32,
    index: u32,
    sharp: u8,
}

pub(super) struct Group {
    /// The number, place and surface of each mesh.
    parts: Vec<(u32, DVec3, SurfaceId)>,
    faces: Vec<Face>,
    pub face_tree: Bvh,
    /// In the order of their ids.
    pub pieces: Vec<Piece>,
    pub piece_tree: Bvh,
}

impl Group {
    pub fn new(
        header: &GroupHeader,
        meshes: &[MeshPart],
        pieces: &[(u32, PieceDef)],
        instances: &[(u32, u16, Placement)],
        prefabs: &[Prefab],
        surface_count: usize,
    ) -> Checked<Self> {
        let prefab = |set: u16| {
            prefabs.get(usize::from(set)).ok_or_else(|| DefError::new("instances", "there is no such set"))
        };
        let placed =
            instances.iter().map(|&(_, set, _)| Ok(prefab(set)?.shapes.len())).sum::<Checked<usize>>()?;
        let counts = [meshes.iter().map(|part| part.triangles.len()).sum(), pieces.len() + placed];
        require(
            counts == [header.triangles, header.solids].map(|count| count as usize),
            "tile",
            "it does not hold what the manifest says",
        )?;

        let mut faces = Vec::with_capacity(counts[0]);
        for (part, def) in (0..).zip(meshes) {
            check_place("at_m", &def.at_m).and(def.surface.check("surface", surface_count))?;
            check_vertices(&def.vertices_m)?;
            for &(index, corners, sharp) in &def.triangles {
                require(
                    corners.iter().all(|&corner| usize::from(corner) < def.vertices_m.len()),
                    "triangles",
                    "a corner is missing",
                )?;
                let corners = corners.map(|corner| Vec3::from(def.vertices_m[usize::from(corner)]));
                faces.extend(normal_of(corners).map(|normal| Face { corners, normal, part, index, sharp }));
            }
        }
        let mut solids = Vec::with_capacity(counts[1]);
        for (id, piece) in pieces {
            solids.push(piece.build(*id, surface_count)?);
        }
        for (id, set, placement) in instances {
            solids.extend(prefab(*set)?.place(placement, *id)?);
        }
        let parts = meshes.iter().map(|part| (part.mesh, part.at_m.into(), part.surface)).collect();
        let mut group = Self {
            parts,
            faces,
            face_tree: Bvh::new(),
            piece_tree: tree(solids.iter().map(Piece::bounds)),
            pieces: solids,
        };
        group.face_tree = tree(group.faces.iter().map(|face| group.face_bounds(face)));
        Ok(group)
    }

    fn face_bounds(&self, face: &Face) -> Aabb {
        padded(self.parts[face.part as usize].1, &Aabb::from_points(face.corners))
    }

    pub fn face_count(&self) -> u32 {
        self.faces.len() as u32
    }

    /// A triangle's mesh and its place in that mesh, which order it within the whole level.
    pub fn name_of(&self, face: u32) -> (u32, u32) {
        let face = &self.faces[face as usize];
        (self.parts[face.part as usize].0, face.index)
    }

    pub fn triangle(&self, face: u32, anchor: DVec3) -> Triangle {
        let face = &self.faces[face as usize];
        let (_, place, surface) = self.parts[face.part as usize];
        let corners = face.corners.map(|corner| (place - anchor + corner.as_dvec3()).as_vec3());
        let sharp = [0, 3].map(|side| [0, 1, 2].map(|edge| face.sharp >> (side + edge) & 1 == 1));
        Triangle { corners, normal: face.normal, surface, source: Source::Mesh { sharp } }
    }

    /// Around its part of a mesh.
    pub fn mesh_bounds(&self, mesh: u32) -> Option<Aabb> {
        let part = self.parts.binary_search_by_key(&mesh, |part| part.0).ok()? as u32;
        self.faces
            .iter()
            .filter(|face| face.part == part)
            .map(|face| self.face_bounds(face))
            .reduce(|a, b| a.merged(&b))
    }

    /// Around a piece, or all the solids of an instance.
    pub fn piece_bounds(&self, id: PieceId) -> Option<Aabb> {
        let from = &self.pieces[self.pieces.partition_point(|piece| piece.id < id)..];
        from.iter().take_while(|piece| piece.id == id).map(Piece::bounds).reduce(|a, b| a.merged(&b))
    }
}

pub(super) fn tree(bounds: impl Iterator<Item = Aabb>) -> Bvh {
    Bvh::from_iter(BvhBuildStrategy::Binned, bounds.enumerate())
}
