//! Contact between a convex shape and a flat face, which pushes only along its own normal.

use std::f32::consts::FRAC_1_SQRT_2;

use parry3d::shape::{PolygonalFeature, Shape, ShapeType, TypedShape};
use smallvec::SmallVec;

use super::convex::{Approach, PosedShape};
use super::planes::{FLAT, corners_of};
use super::{Contact, SAME_DIRECTION, TOUCH, least_gap};
use crate::Vec3;
use crate::numeric::float::Limit;

pub(super) type Polygon = SmallVec<[Vec3; 8]>;

/// A convex polygon of the level, as seen from one side.
pub(super) struct Face<'a> {
    /// In order, either way round.
    pub corners: &'a [Vec3],
    pub normal: Vec3,
}

impl Face<'_> {
    /// Each edge's start, and its unit normal in the face's plane, pointing out.
    pub fn borders(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let (corners, count) = (self.corners, self.corners.len());
        let winding = (corners[count / 3] - corners[0]).cross(corners[2 * count / 3] - corners[0]);
        let front = if winding.dot(self.normal) < 0.0 { -self.normal } else { self.normal };
        let ends = corners.iter().zip(corners.iter().cycle().skip(1));
        ends.map(move |(&from, &to)| (from, (to - from).cross(front).normalize_or_zero()))
    }

    pub fn height_of(&self, point: Vec3) -> f32 {
        (point - self.corners[0]).dot(self.normal)
    }

    /// Appends the points of the shape that come down on the face within the tick. Says whether any part of it
    /// comes as low as the face's plane.
    pub fn collide(&self, solid: PosedShape, approach: Approach, out: &mut Vec<Contact>) -> bool {
        let Some(support) = solid.shape.as_support_map() else { return false };
        let closing = (-approach.travel.dot(self.normal)).at_least(0.0);
        let reach = approach.margin + closing;
        let lowest = support.support_point(&solid.pose, -self.normal);
        let least = self.height_of(lowest);
        if least > reach {
            return false;
        }
        // What counts is where it lands, which at speed is far from what it is over now.
        let advance = approach.travel * ((least - TOUCH) / closing.at_least(1e-6)).within(0.0, 1.0);
        let sliding = advance.reject_from_normalized(self.normal);
        let borders: SmallVec<[_; 4]> = self.borders().map(|(start, way)| (start - sliding, way)).collect();
        let (mut polygon, radius) = support_face(solid, -self.normal);
        let is_over = |&point: &Vec3| borders.iter().all(|&(start, way)| beyond(point, start, way) <= 0.0);
        let others = other_corners(solid, &polygon, lowest, self.normal)
            .filter(|corner| self.height_of(*corner) < reach && is_over(corner));
        let others: Polygon = others.filter(|corner| !polygon.contains(corner)).collect();
        borders.iter().for_each(|&(start, outward)| clip(&mut polygon, start, outward));
        for (index, &core) in polygon.iter().chain(&others).enumerate() {
            let point = core - self.normal * radius;
            let gap = self.height_of(point);
            if gap < reach {
                let contact = Contact::new(self.normal, point, point + sliding - self.normal * gap, gap);
                out.push(Contact { on_face: index < polygon.len(), ..contact });
            }
        }
        true
    }

    /// Puts its own contacts in the place of those from `start` on, unless it misses their nearest.
    pub fn replace(&self, start: usize, solid: PosedShape, approach: Approach, out: &mut Vec<Contact>) {
        let own = out.len();
        self.collide(solid, approach, out);
        match least_gap(&out[own..]) < least_gap(&out[start..own]) + 1e-3 {
            true => drop(out.drain(start..own)),
            false => out.truncate(own),
        }
    }
}

/// Where a cylinder or a hull lies flat against another shape, its contacts from `start` on are found again from
/// their faces. parry's shift from tick to tick there, and a stack on them never rests.
pub(super) fn stabilise(
    a: PosedShape,
    b: PosedShape,
    approach: Approach,
    start: usize,
    out: &mut Vec<Contact>,
) {
    let is_unsteady = |solid: PosedShape| {
        matches!(solid.shape.shape_type(), ShapeType::Cylinder | ShapeType::ConvexPolyhedron)
    };
    let Some(&Contact { normal, .. }) = out.get(start).filter(|_| is_unsteady(a) || is_unsteady(b)) else {
        return;
    };
    if approach.travel.length() > TOUCH {
        return;
    }
    let side = |solid, way: Vec3| flat_side(solid, way).filter(|side| side.1.dot(way) > SAME_DIRECTION);
    if let Some((corners, normal)) = side(b, normal) {
        Face { corners: &corners, normal }.replace(start, a, approach, out);
    } else if let Some((corners, normal)) = side(a, -normal) {
        let turn_round = |contacts: &mut [Contact]| {
            contacts
                .iter_mut()
                .for_each(|at| *at = Contact { normal: -at.normal, arm_a: at.arm_b, arm_b: at.arm_a, ..*at });
        };
        turn_round(&mut out[start..]);
        Face { corners: &corners, normal }.replace(
            start,
            b,
            Approach { travel: -approach.travel, ..approach },
            out,
        );
        turn_round(&mut out[start..]);
    }
}

/// A hull's nearest face may be a small one, which it soon rolls off. A leaning cylinder's lowest point may lie
/// between the corners of its cap.
fn other_corners<'a>(
    solid: PosedShape<'a>,
    face: &Polygon,
    lowest: Vec3,
    up: Vec3,
) -> impl Iterator<Item = Vec3> + use<'a> {
    let corners = solid.shape.as_convex_polyhedron().map_or(&[][..], |hull| hull.points());
    let is_missed = || face.iter().all(|&corner| (corner - lowest).dot(up) > 1e-4);
    let rim = (solid.shape.as_cylinder().is_some() && is_missed()).then_some(lowest);
    corners.iter().map(move |&corner| solid.pose * corner).chain(rim)
}

/// The flat face that is turned most nearly to a direction, if the shape has one there, and its normal.
pub(super) fn flat_side(solid: PosedShape, direction: Vec3) -> Option<(Polygon, Vec3)> {
    let (corners, _) = support_face(solid, direction);
    let spans = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
    let normal = spans.sum::<Vec3>().try_normalize()?;
    let normal = if normal.dot(direction) < 0.0 { -normal } else { normal };
    let top = solid.shape.as_support_map()?.support_point(&solid.pose, normal);
    corners.iter().all(|&corner| (top - corner).dot(normal) < FLAT).then_some((corners, normal))
}

/// The corners of the shape's core that face `direction`, and how far its skin lies beyond them.
pub(super) fn support_face(solid: PosedShape, direction: Vec3) -> (Polygon, f32) {
    let (corners, radius) = local_support_face(solid.shape, solid.pose.rotation.inverse() * direction);
    (corners.into_iter().map(|corner| solid.pose * corner).collect(), radius)
}

fn local_support_face(shape: &dyn Shape, direction: Vec3) -> (Polygon, f32) {
    match (shape.as_typed_shape(), shape.as_polygonal_feature_map()) {
        (TypedShape::Ball(ball), _) => (Polygon::from_slice(&[Vec3::ZERO]), ball.radius),
        // parry's square turns with the least tilt, so a barrel would stand on other points in each tick.
        (TypedShape::Cylinder(rod), _) if direction.y.abs() > 0.5 => {
            let (end, side) = (rod.half_height.copysign(direction.y), FRAC_1_SQRT_2);
            let half = [[1.0, 0.0], [side, side], [0.0, 1.0], [-side, side]];
            let ring = [rod.radius, -rod.radius]
                .into_iter()
                .flat_map(|by| half.map(|[x, z]| Vec3::new(x * by, end, z * by)));
            (ring.collect(), 0.0)
        }
        // parry gives only a face's first four corners.
        (TypedShape::ConvexPolyhedron(hull), _) => {
            let faces = hull.faces().iter().map(|face| face.normal.dot(direction)).enumerate();
            let best = faces.max_by(|a, b| a.1.total_cmp(&b.1));
            (best.map_or_else(Polygon::new, |(face, _)| corners_of(hull, face).collect()), 0.0)
        }
        (_, Some((core, radius))) => {
            let mut feature = PolygonalFeature::default();
            core.local_support_feature(direction, &mut feature);
            (Polygon::from_slice(&feature.vertices[..feature.num_vertices]), radius)
        }
        (_, None) => (Polygon::new(), 0.0),
    }
}

/// With a hair of overlap, so that a point exactly over a seam belongs to both sides.
fn beyond(point: Vec3, on_plane: Vec3, outward: Vec3) -> f32 {
    (point - on_plane).dot(outward) - 1e-4
}

/// Keeps the part of a polygon, segment or point that is behind a plane.
fn clip(polygon: &mut Polygon, on_plane: Vec3, outward: Vec3) {
    let beyond = |point: Vec3| beyond(point, on_plane, outward);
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
