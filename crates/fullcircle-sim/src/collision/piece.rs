//! Contact between a convex shape and one convex piece of the level.

use smallvec::SmallVec;

use super::convex::{self, Manifold, PosedShape};
use super::face::{Face, flat_side, support_face};
use super::ghosts::{FLUSH, GENTLE, Plane};
use super::level::ShapeQuery;
use super::{Contact, SAME_DIRECTION, TOUCH, planes};
use crate::Vec3;
use crate::level::cast_at_solid;

pub(super) fn collide(
    query: &ShapeQuery,
    piece: PosedShape,
    manifold: &mut Manifold,
    out: &mut Vec<Contact>,
) {
    // The shortest way out of a thin piece may be on through it.
    if query.entry.is_some_and(|entry| collide_in_plane(query, piece, entry, out)) {
        return;
    }
    let start = out.len();
    convex::collide(query.solid, piece, query.approach, manifold, out);
    let Some(&nearest) = out[start..].iter().min_by(|a, b| a.gap.total_cmp(&b.gap)) else {
        return collide_with_nearest_face(query, piece, out);
    };
    let Some((corners, normal)) = flat_side(piece, nearest.normal) else {
        return rest_on_crown(query, piece, nearest.normal, start, out);
    };
    let plane = Plane { point: corners[0], normal };
    let face = Face { corners: &corners, normal };
    if plane.buries(&nearest, query.level, query.nearby) {
        out.truncate(start);
        face.collide(query.solid, query.approach, out);
    } else if nearest.normal.dot(normal) > SAME_DIRECTION {
        face.replace(start, query.solid, query.approach, out);
    }
}

/// parry takes a hull's gently curved side for one flat face, so its points there are wrong but for the last, which is
/// the nearest. If all of the shape's face is over the hull, rays from its corners take their place.
fn rest_on_crown(query: &ShapeQuery, piece: PosedShape, normal: Vec3, start: usize, out: &mut Vec<Contact>) {
    const ABOVE: f32 = 0.25;
    if piece.shape.as_convex_polyhedron().is_none() {
        return;
    }
    let (corners, radius) = support_face(query.solid, -normal);
    let length = ABOVE + query.approach.travel.length() + query.approach.margin + ABOVE;
    let under = |&corner: &Vec3| {
        let point = corner - normal * radius;
        let (distance, slope) =
            cast_at_solid(piece.shape, &piece.pose, point + normal * ABOVE, -normal, length)?;
        let gap = (distance - ABOVE) * slope.dot(normal);
        (slope.dot(normal) > GENTLE).then(|| Contact::new(slope, point, point - slope * gap, gap))
    };
    if let Some(found) = corners.iter().map(under).collect::<Option<SmallVec<[Contact; 8]>>>() {
        out.splice(start..out.len() - 1, found);
    }
}

/// A sweep finds nothing that is just past the end of the tick, and can miss a large piece altogether. Either way
/// one corner of a body would land later than the rest.
fn collide_with_nearest_face(query: &ShapeQuery, piece: PosedShape, out: &mut Vec<Contact>) {
    let facing = planes::facing(piece.shape, piece.pose.inverse_transform_point(query.centre));
    if let Some((corners, normal)) = facing.and_then(|facing| flat_side(piece, piece.pose.rotation * facing))
    {
        let start = out.len();
        Face { corners: &corners, normal }.collide(query.solid, query.approach, out);
        // Any deeper, and the shape reaches round the piece.
        out.extract_if(start.., |contact| contact.gap < -TOUCH).for_each(drop);
    }
}

/// Meets only that face of the piece which lies in a plane. Says whether there is one.
pub(super) fn collide_in_plane(
    query: &ShapeQuery,
    piece: PosedShape,
    plane: Plane,
    out: &mut Vec<Contact>,
) -> bool {
    let Some((corners, normal)) = flat_side(piece, plane.normal) else { return false };
    let face = Face { corners: &corners, normal };
    let is_in_plane = normal.dot(plane.normal) > SAME_DIRECTION && face.height_of(plane.point).abs() < FLUSH;
    if is_in_plane {
        face.collide(query.solid, query.approach, out);
    }
    is_in_plane
}
