//! Contact between a convex shape and one triangle of a surface.
//!
//! A triangle taken alone has edges that catch whatever slides across a seam. So its face pushes
//! only along its own normal, and an edge pushes only where the surface really bends away.

use parry3d::math::Pose;
use parry3d::shape;

use super::convex::{self, Manifold, PosedShape};
use super::face::Face;
use super::ghosts::{Plane, is_sheltered};
use super::level::ShapeQuery;
use super::{Contact, SAME_DIRECTION, TOUCH, least_gap};
use crate::level::{Edges, Source, Triangle};
use crate::numeric::float::Limit;

/// A face contact deeper than this is checked against the true overlap: the shape may be beside the triangle.
const DOUBTFUL_DEPTH: f32 = 0.03;
/// A shape whose centre is further than this under hollow terrain, in metres, is in a tunnel.
const CRUST: f32 = 1.5;

pub(super) fn collide(
    query: &ShapeQuery,
    triangle: &Triangle,
    manifold: &mut Manifold,
    out: &mut Vec<Contact>,
) {
    let &ShapeQuery { solid, approach, level, nearby, .. } = query;
    let front = Face { corners: &triangle.corners, normal: triangle.normal };
    let height = front.height_of(query.centre);
    if matches!(triangle.source, Source::Terrain { is_hollow: true, .. }) && height < -CRUST {
        return;
    }
    let is_terrain = matches!(triangle.source, Source::Terrain { .. });
    // A part that has gone through a sheet belongs on the side where the rest of its body is.
    let entry = query.entry.filter(|entry| entry.normal.dot(triangle.normal).abs() > 0.9);
    let rest = entry.map(|entry| entry.point + entry.normal * DOUBTFUL_DEPTH);
    let in_front = is_terrain || rest.map_or(height, |rest| front.height_of(rest)) >= 0.0;
    let face = if in_front { front } else { Face { normal: -triangle.normal, ..front } };
    let (start, normal) = (out.len(), face.normal);
    let is_through = in_front != (height >= 0.0) && (!is_terrain || normal.y > 0.7);
    if !face.collide(solid, approach, out) || is_through {
        return;
    }
    let face_count = out.len() - start;
    let sharp = level.sharp_edges(triangle, in_front);
    let is_round = solid.shape.as_ball().is_some() || solid.shape.as_capsule().is_some();
    if !(sharp.contains(&true) || is_round || least_gap(&out[start..]) < -DOUBTFUL_DEPTH) {
        return;
    }

    let [a, b, c] = triangle.corners;
    let sheet = PosedShape { shape: &shape::Triangle::new(a, b, c), pose: Pose::IDENTITY };
    convex::collide(solid, sheet, approach, manifold, out);
    let whole = &out[start + face_count..];
    let gap = least_gap(whole);
    let nearest = whole.iter().find(|contact| contact.gap == gap);
    let is_off_face = |contact: &&Contact| (-0.1..SAME_DIRECTION).contains(&contact.normal.dot(normal));
    // The free edge of a sheet has no neighbour on either side, so it can push towards both.
    let behind = if is_terrain { [false; 3] } else { level.sharp_edges(triangle, !in_front) };
    let free = [0, 1, 2].map(|edge| sharp[edge] && behind[edge]);
    let at_edge = nearest.filter(|contact| {
        let is_behind = (-SAME_DIRECTION..0.0).contains(&contact.normal.dot(normal));
        (is_off_face(contact) && leans_over(contact, &face, sharp))
            || (is_behind && leans_over(contact, &face, free))
    });
    let is_ghost = at_edge.is_some_and(|contact| Plane { point: a, normal }.buries(contact, level, nearby));
    let on_edge = !is_ghost && at_edge.is_some_and(|contact| !is_sheltered(contact, normal, level, nearby));
    // A round shape over a gentle ridge is above neither face, so there the seam must hold it.
    let on_seam = !on_edge
        && is_round
        && face_count == 0
        && nearest.is_some_and(|contact| contact.normal.dot(normal) > 0.9);
    if on_edge || on_seam {
        out.drain(start..start + face_count);
        out[start..].iter_mut().for_each(|contact| contact.on_seam = on_seam);
    } else {
        out.truncate(start + face_count);
        // At a flush joint it is not beside the triangle, however little of it is over it.
        let deepest_true = if is_ghost { f32::MIN } else { 2.0 * gap.at_most(0.0) - DOUBTFUL_DEPTH };
        out.extract_if(start.., |contact| contact.gap < deepest_true).for_each(drop);
    }
}

/// Of one shape's contacts, from `first` on, drops those on seams where a face holds the shape as well.
pub(super) fn drop_needless_seams(contacts: &mut Vec<Contact>, first: usize) {
    for index in (first..contacts.len()).rev() {
        let seam = contacts[index];
        let holds = |face: &Contact| {
            !face.on_seam && face.gap < seam.gap + 1e-4 && face.normal.dot(seam.normal) > 0.9
        };
        if seam.on_seam && contacts[first..].iter().any(holds) {
            contacts.remove(index);
        }
    }
}

fn leans_over(contact: &Contact, face: &Face, sharp: Edges) -> bool {
    face.borders().zip(sharp).any(|((start, outward), is_sharp)| {
        is_sharp && contact.normal.dot(outward) > 0.0 && (contact.arm_b - start).dot(outward) > -TOUCH
    })
}
