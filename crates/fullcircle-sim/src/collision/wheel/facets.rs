//! The level and other bodies near a wheel, as triangles and rods.

use std::f32::consts::TAU;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::{Mat3, Pose};
use parry3d::shape::{Cylinder, TypedShape};

use super::PosedWheel;
use crate::Vec3;
use crate::collision::convex::PosedShape;
use crate::collision::{corners_of, has_flat_faces};
use crate::level::{Floor, Level, Nearby, PieceId, Source, SurfaceId, cast_at_solid};
use crate::numeric::float::Limit;

/// A cylinder is taken for a prism that is within this many metres of it, if 256 sides are enough for that.
const PRISM_ERROR: f32 = 0.0005;

/// A triangle, or with a radius a rod between its first two corners.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    pub corners: [Vec3; 3],
    /// On the side from which the corners run anticlockwise. A rod has none.
    pub normal: Vec3,
    pub radius: f32,
    /// It can be met from behind.
    pub is_sheet: bool,
    /// For each edge, whether the wheel's side meets it, and so not its tread.
    pub is_wall: [bool; 3],
    pub surface: SurfaceId,
    pub piece: Option<PieceId>,
}

impl Facet {
    const EMPTY: Self = Self {
        corners: [Vec3::ZERO; 3],
        normal: Vec3::ZERO,
        radius: 0.0,
        is_sheet: false,
        is_wall: [false; 3],
        surface: SurfaceId(0),
        piece: None,
    };

    /// The normal of the side that can be met from a direction.
    pub fn facing(&self, direction: Vec3) -> Vec3 {
        if self.is_sheet && self.normal.dot(direction) < 0.0 { -self.normal } else { self.normal }
    }

    /// Whether a point is straight over it, or under it.
    pub fn covers(&self, point: Vec3) -> bool {
        let is_inside = |[from, to]: [Vec3; 2]| (to - from).cross(point - from).dot(self.normal) >= 0.0;
        self.radius == 0.0 && self.edges().all(is_inside)
    }

    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> + use<> {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]].into_iter().take(if self.radius > 0.0 { 1 } else { 3 })
    }
}

/// A box around all that a wheel can touch in a tick, in the wheel's own axes.
pub(super) struct Envelope {
    pub wheel: PosedWheel,
    pub travel: Vec3,
    axes: Mat3,
    centre: Vec3,
    half: Vec3,
}

impl Envelope {
    /// `room` is around the hub: to its right, up and back. `path` is where the hub has just been, and where it will be.
    pub fn new(wheel: PosedWheel, room: Aabb, path: [Vec3; 2]) -> Self {
        let axes = Mat3::from_cols(wheel.axis, wheel.up, wheel.axis.cross(wheel.up));
        let [from, to] = path.map(|place| room.translated(axes.mul_transpose_vec3(place)));
        let all = from.merged(&to);
        Self {
            wheel,
            travel: path[1],
            axes,
            centre: wheel.hub + axes * all.center(),
            half: all.half_extents(),
        }
    }

    fn bounds(&self) -> Aabb {
        Aabb::from_half_extents(self.centre, self.axes.abs() * self.half)
    }

    /// It may also say so of a facet that passes close by.
    fn meets(&self, facet: &Facet) -> bool {
        let [a, b, c] = facet.corners.map(|corner| self.axes.mul_transpose_vec3(corner - self.centre));
        let (half, normal) = (self.half + facet.radius, self.axes.mul_transpose_vec3(facet.normal));
        a.min(b).min(c).cmple(half).all()
            && a.max(b).max(c).cmpge(-half).all()
            && a.dot(normal).abs() <= half.dot(normal.abs())
    }

    fn keep(&self, facet: Facet, out: &mut Vec<Facet>) {
        if self.meets(&facet) {
            out.push(facet);
        }
    }

    pub fn gather_level(&self, level: &Level, nearby: &Nearby, out: &mut Vec<Facet>) {
        let Some(region) = self.bounds().intersection(&nearby.region()) else { return };
        let floor = Floor { up: self.wheel.up, height: self.centre.dot(self.wheel.up) - self.half.y };
        nearby.visit_triangles(level, &region, floor, |triangle| {
            let (corners, normal, surface) = (triangle.corners, triangle.normal, triangle.surface);
            let is_sheet = matches!(triangle.source, Source::Mesh { .. });
            self.keep(Facet { corners, normal, is_sheet, surface, ..Facet::EMPTY }, out);
        });
        for (piece, pose) in nearby.pieces(level, &region) {
            let first = out.len();
            self.gather_solid(PosedShape { shape: &*piece.shape.0, pose }, out);
            out[first..]
                .iter_mut()
                .for_each(|facet| (facet.surface, facet.piece) = (piece.surface, Some(piece.id)));
        }
    }

    pub fn gather_rod(&self, [from, to]: [Vec3; 2], radius: f32, out: &mut Vec<Facet>) {
        self.keep(Facet { corners: [from, to, to], radius, ..Facet::EMPTY }, out);
    }

    pub fn gather_solid(&self, solid: PosedShape, out: &mut Vec<Facet>) {
        let pose = &solid.pose;
        if !solid.shape.compute_aabb(pose).intersects(&self.bounds()) {
            return;
        }
        match solid.shape.as_typed_shape() {
            TypedShape::Ball(ball) => self.gather_rod([pose.translation; 2], ball.radius, out),
            TypedShape::Capsule(rod) => {
                self.gather_rod([pose * rod.segment.a, pose * rod.segment.b], rod.radius, out)
            }
            TypedShape::Cylinder(cylinder) => self.gather_prism(cylinder, pose, out),
            TypedShape::Cuboid(block) => {
                let half = Vec3::AXES.map(|axis| pose.rotation * (axis * block.half_extents));
                for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
                    let middle = pose.translation + half[axis] * side;
                    let (x, y) = (half[(axis + 1) % 3] * side, half[(axis + 2) % 3]);
                    self.gather_polygon([x + y, y - x, -x - y, x - y].map(|corner| middle + corner), out);
                }
            }
            TypedShape::ConvexPolyhedron(hull) => {
                for face in 0..hull.faces().len() {
                    self.gather_polygon(corners_of(hull, face).map(|corner| pose * corner), out);
                }
                if !has_flat_faces(solid.shape) {
                    self.gather_crown(solid, out);
                }
            }
            _ => {}
        }
    }

    fn gather_polygon(&self, corners: impl IntoIterator<Item = Vec3>, out: &mut Vec<Facet>) {
        let mut corners = corners.into_iter();
        let (Some(first), Some(mut last)) = (corners.next(), corners.next()) else { return };
        for next in corners {
            if let Some(normal) = (last - first).cross(next - first).try_normalize() {
                self.keep(Facet { corners: [first, last, next], normal, ..Facet::EMPTY }, out);
            }
            last = next;
        }
    }

    fn gather_prism(&self, cylinder: &Cylinder, pose: &Pose, out: &mut Vec<Facet>) {
        let sides = (2.2 * (cylinder.radius / PRISM_ERROR).sqrt()).within(12.0, 256.0) as u32;
        let (middle, up) = (pose.translation, pose.rotation * (Vec3::Y * cylinder.half_height));
        let rim = |side: u32| {
            let (sine, cosine) = libm::sincosf(TAU * (side % sides) as f32 / sides as f32);
            pose * (Vec3::new(sine, 0.0, cosine) * cylinder.radius)
        };
        let mut last = rim(0);
        for next in (1..=sides).map(rim) {
            self.gather_polygon([last - up, next - up, next + up, last + up], out);
            self.gather_polygon([middle + up, last + up, next + up], out);
            self.gather_polygon([middle - up, next - up, last - up], out);
            last = next;
        }
    }

    /// parry makes one face of a hull's gently curved side, and keeps only its outline. Rays find the rest, and each
    /// adds a triangle that covers its share of the path.
    fn gather_crown(&self, solid: PosedShape, out: &mut Vec<Facet>) {
        let (wheel, size) = (&self.wheel, 0.5 * self.travel.length() + 0.3 * self.wheel.radius());
        for share in [-0.5, 0.0, 0.5, 1.0] {
            let origin = wheel.hub + self.travel * share;
            let met = cast_at_solid(solid.shape, &solid.pose, origin, -wheel.up, 2.0 * self.half.y);
            if let Some((distance, normal)) = met {
                let (point, (x, y)) = (origin - wheel.up * distance, normal.any_orthonormal_pair());
                let corners = [x, y * 0.87 - x * 0.5, y * -0.87 - x * 0.5];
                self.gather_polygon(corners.map(|corner| point + corner * size), out);
            }
        }
    }
}
