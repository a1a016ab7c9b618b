//! Contact between a convex shape and one convex piece of the level.

use super::convex::{self, Manifold, Solid};
use super::face::{Face, flat_side};
use super::ghosts::{FLUSH, Plane};
use super::level::Part;
use super::{Contact, SAME_DIRECTION, TOUCH, planes};

pub(super) fn collide(part: &Part, piece: Solid, manifold: &mut Manifold, out: &mut Vec<Contact>) {
    // The shortest way out of a thin piece may be on through it.
    if part.entry.is_some_and(|entry| collide_in_plane(part, piece, entry, out)) {
        return;
    }
    let start = out.len();
    convex::collide(part.solid, piece, part.approach, manifold, out);
    let Some(&nearest) = out[start..].iter().min_by(|a, b| a.gap.total_cmp(&b.gap)) else {
        return collide_with_nearest_face(part, piece, out);
    };
    let Some((corners, normal)) = flat_side(piece, nearest.normal) else { return };
    let plane = Plane { point: corners[0], normal };
    let face = Face { corners: &corners, normal };
    if plane.buries(&nearest, part.level, part.nearby) {
        out.truncate(start);
        face.collide(part.solid, part.approach, out);
    } else if nearest.normal.dot(normal) > SAME_DIRECTION {
        face.replace(start, part.solid, part.approach, out);
    }
}

/// A sweep finds nothing that is just past the end of the tick, and can miss a large piece altogether. Either way
/// one corner of a body would land later than the rest.
fn collide_with_nearest_face(part: &Part, piece: Solid, out: &mut Vec<Contact>) {
    let facing = planes::facing(piece.shape, piece.pose.inverse_transform_point(part.centre));
    if let Some((corners, normal)) = facing.and_then(|facing| flat_side(piece, piece.pose.rotation * facing))
    {
        let start = out.len();
        Face { corners: &corners, normal }.collide(part.solid, part.approach, out);
        // Any deeper, and the shape reaches round the piece.
        out.extract_if(start.., |contact| contact.gap < -TOUCH).for_each(drop);
    }
}

/// Meets only that face of the piece which lies in a plane. Says whether there is one.
pub(super) fn collide_in_plane(part: &Part, piece: Solid, plane: Plane, out: &mut Vec<Contact>) -> bool {
    let Some((corners, normal)) = flat_side(piece, plane.normal) else { return false };
    let face = Face { corners: &corners, normal };
    let is_in_plane = normal.dot(plane.normal) > SAME_DIRECTION && face.height_of(plane.point).abs() < FLUSH;
    if is_in_plane {
        face.collide(part.solid, part.approach, out);
    }
    is_in_plane
}
