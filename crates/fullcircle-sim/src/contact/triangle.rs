//! Contact between a convex shape and one triangle of a surface.
//!
//! A triangle taken alone has edges that catch whatever slides across a seam. So its face pushes
//! only along its own normal, and an edge pushes only where the surface really bends away.

use parry3d::math::Pose;
use parry3d::shape::{self, PolygonalFeature};
use smallvec::SmallVec;

use super::convex::{self, Approach, Manifold, Solid};
use super::{Contact, TOUCH};
use crate::Vec3;
use crate::float::Limit;
use crate::level::{Edges, Level, Source, Triangle};

/// A contact normal this close to the face's is the face's.
const SAME_DIRECTION: f32 = 0.9998;
/// A face contact deeper than this is checked against the true overlap: the shape may be beside the triangle.
const DOUBTFUL_DEPTH: f32 = 0.03;

/// A shape whose centre is further than this under hollow terrain, in metres, is in a tunnel.
const CRUST: f32 = 1.5;

type Polygon = SmallVec<[Vec3; 8]>;

pub(super) fn collide(
    solid: Solid,
    triangle: &Triangle,
    level: &Level,
    approach: Approach,
    manifold: &mut Manifold,
    out: &mut Vec<Contact>,
) {
    let Some(support) = solid.shape.as_support_map() else { return };
    let height = (solid.pose.translation - triangle.corners[0]).dot(triangle.normal);
    if matches!(triangle.source, Source::Terrain { is_hollow: true, .. }) && height < -CRUST {
        return;
    }
    let in_front = height >= 0.0;
    let is_terrain = matches!(triangle.source, Source::Terrain { .. });
    let normal = if in_front || is_terrain { triangle.normal } else { -triangle.normal };
    let reach = approach.margin + (-approach.travel.dot(normal)).at_least(0.0);
    if (support.support_point(&solid.pose, -normal) - triangle.corners[0]).dot(normal) > reach {
        return;
    }

    let start = out.len();
    let buried = is_terrain && !in_front && normal.y > 0.7;
    face_contacts(solid, triangle, normal, reach, out);
    let face_count = out.len() - start;
    let sharp = level.sharp_edges(triangle, in_front || is_terrain);
    let is_round = solid.shape.as_ball().is_some() || solid.shape.as_capsule().is_some();
    if buried || !(sharp.contains(&true) || is_round || least_gap(&out[start..]) < -DOUBTFUL_DEPTH) {
        return;
    }

    let [a, b, c] = triangle.corners;
    let sheet = Solid { shape: &shape::Triangle::new(a, b, c), pose: Pose::IDENTITY };
    convex::collide(solid, sheet, approach, manifold, out);
    let whole = &out[start + face_count..];
    let gap = least_gap(whole);
    let nearest = whole.iter().find(|contact| contact.gap == gap);
    let is_off_face = |contact: &&Contact| (-0.1..SAME_DIRECTION).contains(&contact.normal.dot(normal));
    // The free edge of a sheet has no neighbour on either side, so it can push towards both.
    let behind = if is_terrain { [false; 3] } else { level.sharp_edges(triangle, !in_front) };
    let free = [0, 1, 2].map(|edge| sharp[edge] && behind[edge]);
    let on_edge = nearest.is_some_and(|contact| {
        let is_behind = (-SAME_DIRECTION..0.0).contains(&contact.normal.dot(normal));
        (is_off_face(&contact) && leans_over(contact, triangle, sharp))
            || (is_behind && leans_over(contact, triangle, free))
    });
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
        let deepest_true = 2.0 * gap.at_most(0.0) - DOUBTFUL_DEPTH;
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

fn least_gap(contacts: &[Contact]) -> f32 {
    contacts.iter().fold(f32::INFINITY, |least, contact| least.at_most(contact.gap))
}

/// Each edge's start, and its unit normal in the triangle's plane, pointing out.
fn borders(triangle: &Triangle) -> [(Vec3, Vec3); 3] {
    let [a, b, c] = triangle.corners;
    let border = |from: Vec3, to: Vec3| (from, (to - from).cross(triangle.normal).normalize_or_zero());
    [border(a, b), border(b, c), border(c, a)]
}

fn leans_over(contact: &Contact, triangle: &Triangle, sharp: Edges) -> bool {
    borders(triangle).into_iter().zip(sharp).any(|((start, outward), is_sharp)| {
        is_sharp && contact.normal.dot(outward) > 0.0 && (contact.arm_b - start).dot(outward) > -TOUCH
    })
}

/// The shape's nearest face, edge or point, cut down to the part that lies over the triangle.
fn face_contacts(solid: Solid, triangle: &Triangle, normal: Vec3, reach: f32, out: &mut Vec<Contact>) {
    let (mut polygon, radius) = nearest_feature(solid, -normal);
    for (start, outward) in borders(triangle) {
        clip(&mut polygon, start, outward);
    }
    for &core in &polygon {
        let point = core - normal * radius;
        let gap = (point - triangle.corners[0]).dot(normal);
        if gap < reach {
            out.push(Contact::new(normal, point, point - normal * gap, gap));
        }
    }
}

/// The corners of the shape's core that face `direction`, and how far its skin lies beyond them.
fn nearest_feature(solid: Solid, direction: Vec3) -> (Polygon, f32) {
    let Some((core, radius)) = solid.shape.as_polygonal_feature_map() else {
        let radius = solid.shape.as_ball().map_or(0.0, |ball| ball.radius);
        return (Polygon::from_slice(&[solid.pose.translation]), radius);
    };
    let mut feature = PolygonalFeature::default();
    core.local_support_feature(solid.pose.rotation.inverse() * direction, &mut feature);
    (feature.vertices[..feature.num_vertices].iter().map(|&corner| solid.pose * corner).collect(), radius)
}

/// Keeps the part of a polygon, segment or point that is behind a plane.
fn clip(polygon: &mut Polygon, on_plane: Vec3, outward: Vec3) {
    // A hair of overlap, so that a point exactly over a seam belongs to both sides.
    let beyond = |point: Vec3| (point - on_plane).dot(outward) - 1e-4;
    let count = polygon.len();
    match polygon.iter().filter(|&&point| beyond(point) <= 0.0).count() {
        0 => return polygon.clear(),
        behind if behind == count => return,
        _ => {}
    }
    let mut kept = Polygon::new();
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[if index + 1 < count { index + 1 } else { 0 }];
        let (here, there) = (beyond(from), beyond(to));
        if here <= 0.0 {
            kept.push(from);
        }
        let walks_segment_back = count == 2 && index == 1;
        if (here <= 0.0) != (there <= 0.0) && !walks_segment_back {
            kept.push(from.lerp(to, here / (here - there)));
        }
    }
    *polygon = kept;
}
