//! One triangle of the level, placed relative to the body that asks about it.

use super::SurfaceId;
use super::terrain::Half;
use crate::Vec3;

/// Rays may pass this far outside a triangle, as a share of its size, so that none slips through a seam.
pub(super) const SEAM: f32 = 1e-4;
/// The sine of the least bend that makes an edge a corner of its own, rather than a seam: 10 degrees.
const SHARP_BEND: f32 = 0.174;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub corners: [Vec3; 3],
    /// Of unit length, on the side from which the corners run anticlockwise.
    pub normal: Vec3,
    pub surface: SurfaceId,
    pub source: Source,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// Solid behind, all the way down unless it is hollow. Its sharp edges are worked out only when
    /// something touches it.
    Terrain { terrain: usize, half: Half, is_hollow: bool },
    /// A sheet, with the edges that are sharp as seen from the front and from the back.
    Mesh { sharp: [Edges; 2] },
}

/// A plane that a shape stays above for a whole tick.
#[derive(Clone, Copy)]
pub(crate) struct Floor {
    pub up: Vec3,
    /// Along `up`.
    pub height: f32,
}

impl Floor {
    #[inline]
    pub(super) fn is_above(&self, corners: &[Vec3; 3]) -> bool {
        corners.iter().all(|corner| corner.dot(self.up) < self.height)
    }
}

/// For each corner, whether the edge that starts there is meant.
pub(crate) type Edges = [bool; 3];

pub(super) fn normal_of([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    (b - a).cross(c - a).try_normalize()
}

/// Whether the ground falls away sharply, from a face with `normal` towards its neighbour's far corner.
pub(super) fn falls_away(normal: Vec3, [from, to]: [Vec3; 2], far_corner: Vec3) -> bool {
    let across = (far_corner - from).reject_from_normalized((to - from).normalize_or_zero());
    across.dot(normal) < -SHARP_BEND * across.length()
}

impl Triangle {
    /// The distance along a unit ray to either face, and the normal of the face that it meets.
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let [a, b, c] = self.corners;
        let closing = direction.dot(self.normal);
        let distance = (a - origin).dot(self.normal) / closing;
        if !(0.0..f32::INFINITY).contains(&distance) {
            return None;
        }
        let point = origin + direction * distance;
        let area = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(self.normal);
        let areas = [area(a, b), area(b, c), area(c, a)];
        let slack = -SEAM * (areas[0] + areas[1] + areas[2]);
        let facing = if closing < 0.0 { self.normal } else { -self.normal };
        areas.iter().all(|&area| area >= slack).then_some((distance, facing))
    }
}
