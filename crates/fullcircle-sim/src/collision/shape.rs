//! Convex shapes, as people define them and as the step uses them.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use serde::{Deserialize, Serialize};

use crate::check::{self, Checked, Under, all_in_range, count_in_range, in_range};
use crate::numeric::angle::turn;
use crate::{DefError, Quat, Vec3};

const SIZES: std::ops::RangeInclusive<f32> = 0.01..=1000.0;

/// A convex solid, centred on its own origin. Round shapes stand along Y.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// A rectangular block.
    Box {
        /// Width, height and length.
        size_m: [f32; 3],
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius_m: f32,
    },
    /// A rod with round ends.
    Capsule {
        /// Its radius.
        radius_m: f32,
        /// The length of the straight part.
        length_m: f32,
    },
    /// A rod with flat ends.
    Cylinder {
        /// Its radius.
        radius_m: f32,
        /// Its length.
        length_m: f32,
    },
    /// The smallest convex solid around some points.
    Hull {
        /// From 4 to 256 points, not all in one plane.
        points_m: Vec<[f32; 3]>,
    },
}

/// A cube of 1 m.
impl Default for Shape {
    fn default() -> Self {
        Self::Box { size_m: [1.0; 3] }
    }
}

impl Shape {
    pub(crate) fn build(&self) -> Checked<SharedShape> {
        let rod = |radius: f32, length: f32| {
            in_range("radius_m", radius, SIZES).and(in_range("length_m", length, SIZES))
        };
        match *self {
            Self::Box { size_m: size @ [x, y, z] } => {
                all_in_range("box.size_m", &size, SIZES)?;
                Ok(SharedShape::cuboid(x / 2.0, y / 2.0, z / 2.0))
            }
            Self::Sphere { radius_m } => {
                in_range("sphere.radius_m", radius_m, SIZES)?;
                Ok(SharedShape::ball(radius_m))
            }
            Self::Capsule { radius_m, length_m } => {
                rod(radius_m, length_m).under("capsule")?;
                Ok(SharedShape::capsule_y(length_m / 2.0, radius_m))
            }
            Self::Cylinder { radius_m, length_m } => {
                rod(radius_m, length_m).under("cylinder")?;
                Ok(SharedShape::cylinder(length_m / 2.0, radius_m))
            }
            Self::Hull { ref points_m } => hull(points_m).under("hull"),
        }
    }
}

fn hull(points: &[[f32; 3]]) -> Checked<SharedShape> {
    count_in_range("points_m", points.len(), 4..=256)?;
    let points = points.iter().map(|&point| check::place("points_m", point)).collect::<Checked<Vec<_>>>()?;
    let flat =
        || DefError::new("points_m", "the points enclose no volume; spread them 1 cm or more each way");
    // parry takes a wide, thin set of points for a flat one, so it is given them stretched to an even size.
    let axes = spanning_axes(&points).ok_or_else(flat)?;
    let even =
        |point: &Vec3| Vec3::from(axes.map(|axis| (point - points[0]).dot(axis) / axis.length_squared()));
    let stretched: Vec<Vec3> = points.iter().map(even).collect();
    let (corners, faces) = parry3d::transformation::try_convex_hull(&stretched).map_err(|_| flat())?;
    let original = |corner: &Vec3| Some(points[stretched.iter().position(|point| point == corner)?]);
    let vertices = corners.iter().map(original).collect::<Option<_>>().ok_or_else(flat)?;
    SharedShape::convex_mesh(vertices, &faces).ok_or_else(flat)
}

/// Right-handed axes, each as long as the points reach along it, or `None` if they enclose no volume. It grows a
/// line, a triangle and a tetrahedron from the farthest points.
fn spanning_axes(points: &[Vec3]) -> Option<[Vec3; 3]> {
    let mut offsets: Vec<Vec3> = points.iter().map(|&point| point - points[0]).collect();
    let [x, y, z] = [(); 3].map(|()| {
        let farthest = offsets.iter().copied().max_by(|a, b| a.length().total_cmp(&b.length()));
        let farthest = farthest.unwrap_or_default();
        let direction = farthest.normalize_or_zero();
        offsets.iter_mut().for_each(|offset| *offset -= direction * offset.dot(direction));
        farthest
    });
    (z.length() >= *SIZES.start()).then(|| [x, y, z * 1.0_f32.copysign(x.cross(y).dot(z))])
}

/// A shape at a place in a body. A [`Shape`] turns into one that is at the origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PlacedShape {
    /// The solid.
    pub shape: Shape,
    /// Where its centre is: right, up and back.
    #[serde(default)]
    pub at_m: [f32; 3],
    /// How it is turned: about Z first, then X, then Y.
    #[serde(default)]
    pub rotation_deg: [f32; 3],
}

impl PlacedShape {
    /// Larger or smaller, and as much further from the origin or nearer.
    pub(crate) fn scaled(&self, by: f32) -> Self {
        let all = |sizes: [f32; 3]| sizes.map(|size| size * by);
        let shape = match self.shape {
            Shape::Box { size_m } => Shape::Box { size_m: all(size_m) },
            Shape::Sphere { radius_m } => Shape::Sphere { radius_m: radius_m * by },
            Shape::Capsule { radius_m, length_m } => {
                Shape::Capsule { radius_m: radius_m * by, length_m: length_m * by }
            }
            Shape::Cylinder { radius_m, length_m } => {
                Shape::Cylinder { radius_m: radius_m * by, length_m: length_m * by }
            }
            Shape::Hull { ref points_m } => {
                Shape::Hull { points_m: points_m.iter().copied().map(all).collect() }
            }
        };
        Self { shape, at_m: all(self.at_m), rotation_deg: self.rotation_deg }
    }
}

impl From<Shape> for PlacedShape {
    fn from(shape: Shape) -> Self {
        Self { shape, at_m: [0.0; 3], rotation_deg: [0.0; 3] }
    }
}

pub(crate) fn rotation_from_degrees(degrees: [f32; 3]) -> Checked<Quat> {
    all_in_range("rotation_deg", &degrees, -360.0..=360.0)?;
    let about = |axis: Vec3, degrees: f32| turn(axis, degrees.to_radians());
    Ok(about(Vec3::Y, degrees[1]) * about(Vec3::X, degrees[0]) * about(Vec3::Z, degrees[2]))
}

/// One convex part of a body, placed relative to the centre of mass.
pub(crate) struct Collider {
    pub shape: SharedShape,
    pub pose: Pose,
    /// From its origin, which for a hull may lie outside it.
    centroid: Vec3,
}

impl Collider {
    pub fn new(shape: SharedShape, pose: Pose) -> Self {
        Self { centroid: shape.mass_properties(1.0).local_com, shape, pose }
    }

    /// The centre of its volume.
    pub fn centre(&self) -> Vec3 {
        self.pose * self.centroid
    }

    pub fn build_all(shapes: &[PlacedShape]) -> Checked<Vec<Self>> {
        count_in_range("shapes", shapes.len(), 1..=32)?;
        let build = |placed: &PlacedShape| {
            let position = check::place("at_m", placed.at_m)?;
            let pose = Pose::from_parts(position, rotation_from_degrees(placed.rotation_deg)?);
            Ok(Self::new(placed.shape.build().under("shape")?, pose))
        };
        shapes.iter().enumerate().map(|(index, placed)| build(placed).under_item("shapes", index)).collect()
    }

    pub fn extent(colliders: &[Self]) -> Aabb {
        let parts = colliders.iter().map(|collider| collider.shape.compute_aabb(&collider.pose));
        parts.fold(Aabb::new_invalid(), |all, part| all.merged(&part))
    }
}
