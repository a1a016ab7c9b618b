//! All of a level's triangle meshes, in one tree.

use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::def::{MAX_EXTENT, check_place};
use super::triangle::{Edges, Source, Triangle, falls_away, normal_of};
use super::{MeshDef, SurfaceId, padded};
use crate::check::{Checked, Under, all_in_range, require};
use crate::{DVec3, Vec3};

const MAX_TRIANGLES: usize = 4_000_000;

struct Face {
    corners: [Vec3; 3],
    normal: Vec3,
    mesh: u32,
    sharp: [Edges; 2],
}

pub(super) struct Meshes {
    places: Vec<(DVec3, SurfaceId)>,
    faces: Vec<Face>,
    pub tree: Bvh,
}

impl Meshes {
    pub fn new(defs: &[MeshDef], surface_count: usize) -> Checked<Self> {
        let triangles: usize = defs.iter().map(|def| def.triangles.len()).sum();
        let too_many = format_args!("they hold {triangles} triangles; the limit is {MAX_TRIANGLES}");
        require(triangles <= MAX_TRIANGLES, "meshes", too_many)?;
        let mut faces = Vec::with_capacity(triangles);
        for (index, def) in defs.iter().enumerate() {
            check(def, surface_count).under_item("meshes", index)?;
            let first = faces.len();
            faces.extend(def.triangles.iter().filter_map(|triangle| {
                let corners = triangle.map(|corner| Vec3::from(def.vertices_m[corner as usize]));
                Some(Face { corners, normal: normal_of(corners)?, mesh: index as u32, sharp: [[true; 3]; 2] })
            }));
            smooth_seams(&mut faces[first..]);
        }
        let places: Vec<_> = defs.iter().map(|def| (DVec3::from(def.at_m), def.surface)).collect();
        let bounds =
            faces.iter().map(|face| padded(places[face.mesh as usize].0, &Aabb::from_points(face.corners)));
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, bounds.enumerate());
        Ok(Self { places, faces, tree })
    }

    /// The mesh that a triangle belongs to.
    pub fn owner(&self, index: u32) -> u32 {
        self.faces[index as usize].mesh
    }

    /// Around a whole mesh, if there is such a mesh and it has a triangle.
    pub fn bounds(&self, mesh: u32) -> Option<Aabb> {
        let faces = &self.faces[self.faces.partition_point(|face| face.mesh < mesh)..];
        let mut corners =
            faces.iter().take_while(|face| face.mesh == mesh).flat_map(|face| face.corners).peekable();
        corners.peek()?;
        Some(padded(self.places[mesh as usize].0, &Aabb::from_points(corners)))
    }

    pub fn triangle(&self, index: u32, anchor: DVec3) -> Triangle {
        let face = &self.faces[index as usize];
        let (place, surface) = self.places[face.mesh as usize];
        let corners = face.corners.map(|corner| (place - anchor + corner.as_dvec3()).as_vec3());
        Triangle { corners, normal: face.normal, surface, source: Source::Mesh { sharp: face.sharp } }
    }
}

fn check(def: &MeshDef, surface_count: usize) -> Checked {
    check_place("at_m", &def.at_m)?;
    all_in_range("vertices_m", def.vertices_m.as_flattened(), -MAX_EXTENT as f32..=MAX_EXTENT as f32)?;
    let count = def.vertices_m.len();
    let known = def.triangles.as_flattened().iter().all(|&corner| (corner as usize) < count);
    require(known, "triangles", format_args!("a corner is not one of the {count} vertices"))?;
    def.surface.check("surface", surface_count)
}

/// Marks as smooth each edge whose neighbour carries the surface on, so that nothing catches on it.
fn smooth_seams(faces: &mut [Face]) {
    let mut edges = Vec::with_capacity(faces.len() * 3);
    for (index, face) in faces.iter().enumerate() {
        // Adding zero gives -0 and +0 the same bits.
        let keys = face.corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for edge in 0..3 {
            let (from, to) = (keys[edge], keys[(edge + 1) % 3]);
            edges.push(([from.min(to), from.max(to)], index as u32, edge as u8));
        }
    }
    edges.sort_unstable();
    for sharers in edges.chunk_by(|a, b| a.0 == b.0) {
        let &[(_, a, a_edge), (_, b, b_edge)] = sharers else { continue };
        let pair = [(a as usize, usize::from(a_edge)), (b as usize, usize::from(b_edge))];
        for [(face, edge), (other, other_edge)] in [pair, [pair[1], pair[0]]] {
            let far_corner = faces[other].corners[(other_edge + 2) % 3];
            let face = &mut faces[face];
            let ends = [face.corners[edge], face.corners[(edge + 1) % 3]];
            face.sharp[0][edge] = falls_away(face.normal, ends, far_corner);
            face.sharp[1][edge] = falls_away(-face.normal, ends, far_corner);
        }
    }
}
