//! Finding the edges of meshes where the surface carries on, so that nothing catches on them.

use super::MeshDef;
use super::triangle::{falls_away, normal_of};
use crate::numeric::float::nearest;
use crate::numeric::random::fold;
use crate::{DVec3, Vec3};

/// Corners that round to the same point of this grid are one, in whichever meshes they are.
const STEPS_A_METRE: f64 = 1024.0;

/// For each triangle of each mesh: bits 0 to 2 for the edges that are sharp as seen from the front,
/// and 3 to 5 from the back.
pub(super) fn sharp_edges(meshes: &[MeshDef]) -> Vec<Vec<u8>> {
    let local = |mesh: u32, triangle: u32| {
        let mesh = &meshes[mesh as usize];
        mesh.triangles[triangle as usize].map(|corner| Vec3::from(mesh.vertices_m[corner as usize]))
    };
    let placed = |mesh: u32, triangle: u32| {
        local(mesh, triangle).map(|corner| DVec3::from(meshes[mesh as usize].at_m) + corner.as_dvec3())
    };
    let name = |point: DVec3| {
        point.to_array().into_iter().fold(0, |hash, part| fold(hash, nearest(part * STEPS_A_METRE) as u64))
    };

    let mut edges: Vec<(u64, u32, u32)> =
        Vec::with_capacity(3 * meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>());
    for (mesh, def) in (0..).zip(meshes) {
        for triangle in
            (0..def.triangles.len() as u32).filter(|&triangle| normal_of(local(mesh, triangle)).is_some())
        {
            let names = placed(mesh, triangle).map(name);
            edges.extend((0..3).map(|edge| {
                let (from, to) = (names[edge], names[(edge + 1) % 3]);
                (fold(fold(0, from.min(to)), from.max(to)), mesh, 4 * triangle + edge as u32)
            }));
        }
    }
    edges.sort_unstable();

    let mut sharp: Vec<Vec<u8>> = meshes.iter().map(|mesh| vec![0b11_1111; mesh.triangles.len()]).collect();
    for sharers in edges.chunk_by(|a, b| a.0 == b.0) {
        let &[a, b] = sharers else { continue };
        for [(_, mesh, side), (_, other_mesh, other_side)] in [[a, b], [b, a]] {
            let (triangle, edge) = (side / 4, side as usize % 4);
            let (corners, far) = (
                placed(mesh, triangle),
                placed(other_mesh, other_side / 4)[(other_side as usize % 4 + 2) % 3],
            );
            let [from, to, far] =
                [corners[edge], corners[(edge + 1) % 3], far].map(|point| (point - corners[edge]).as_vec3());
            let normal = normal_of(local(mesh, triangle)).unwrap_or_default();
            for (bit, normal) in [(edge, normal), (edge + 3, -normal)] {
                sharp[mesh as usize][triangle as usize] &=
                    !(u8::from(!falls_away(normal, [from, to], far)) << bit);
            }
        }
    }
    sharp
}
