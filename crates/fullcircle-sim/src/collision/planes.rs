//! Boxes and hulls as the planes of their faces. parry's iterative queries miss long, thin ones at a glancing angle.

use parry3d::shape::{ConvexPolyhedron, Shape};

use crate::Vec3;
use crate::numeric::float::Limit;

/// Rays meet a solid from this far outside it, in metres, so that none slips between two that abut.
const SKIN: f32 = 1e-4;

/// A face whose corners are within this many metres of its plane is flat.
pub(super) const FLAT: f32 = 1e-3;

/// parry makes one face of a hull's triangles that differ by a degree or so, and a crowned road is no plane.
pub(crate) fn has_flat_faces(shape: &dyn Shape) -> bool {
    let Some(hull) = shape.as_convex_polyhedron() else { return shape.as_cuboid().is_some() };
    hull.faces().iter().enumerate().all(|(index, face)| {
        let mut heights = corners_of(hull, index).map(|corner| corner.dot(face.normal));
        heights.next().is_none_or(|first| heights.all(|height| (height - first).abs() < FLAT))
    })
}

/// Each face's normal, and how far in front of that face a point is. A round shape has none.
fn heights(shape: &dyn Shape, point: Vec3, mut visit: impl FnMut(Vec3, f32)) {
    if let Some(block) = shape.as_cuboid() {
        for (axis, normal) in Vec3::AXES.into_iter().enumerate() {
            visit(normal, point[axis] - block.half_extents[axis]);
            visit(-normal, -point[axis] - block.half_extents[axis]);
        }
    } else if let Some(hull) = shape.as_convex_polyhedron() {
        for face in hull.faces() {
            let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
            visit(face.normal, (point - hull.points()[corner as usize]).dot(face.normal));
        }
    }
}

/// Where a ray from outside goes in, and the normal there. All is in the shape's axes.
pub(crate) fn cast_at_faces(
    shape: &dyn Shape,
    origin: Vec3,
    direction: Vec3,
    length: f32,
) -> Option<(f32, Vec3)> {
    let (mut entry, mut exit, mut met) = (f32::MIN, f32::MAX, (0.0, Vec3::ZERO));
    heights(shape, origin, |normal, height| {
        let closing = -direction.dot(normal);
        let at_skin = (height - SKIN) / closing;
        if closing > 0.0 && at_skin > entry {
            (entry, met) = (at_skin, (height / closing, normal));
        } else if closing < 0.0 {
            exit = exit.at_most(at_skin);
        } else if closing == 0.0 && height > SKIN {
            exit = f32::MIN;
        }
    });
    (entry <= exit && met.0 > 0.0 && met.0 <= length).then_some(met)
}

/// The normal of the face that a point is farthest in front of, in the shape's axes.
pub(super) fn facing(shape: &dyn Shape, point: Vec3) -> Option<Vec3> {
    let mut farthest: Option<(Vec3, f32)> = None;
    heights(shape, point, |normal, height| {
        if farthest.is_none_or(|farthest| height > farthest.1) {
            farthest = Some((normal, height));
        }
    });
    farthest.map(|(normal, _)| normal)
}

/// The corners of one of a hull's faces, in order.
pub(crate) fn corners_of(hull: &ConvexPolyhedron, face: usize) -> impl Iterator<Item = Vec3> {
    let face = &hull.faces()[face];
    let around = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
    around[..face.num_vertices_or_edges as usize].iter().map(|&corner| hull.points()[corner as usize])
}
