//! Convex solids as something to draw.

use parry3d::shape::{SharedShape, TypedShape};

use crate::{Kind, Quat, Shape, Vec3};

/// The sides of a round shape's triangles.
const SIDES: u32 = 20;

/// A shape, and where the step has it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// About its own origin.
    pub shape: Shape,
    /// Of that origin.
    pub position: Vec3,
    /// From its own axes.
    pub rotation: Quat,
}

impl Solid {
    pub(crate) fn of(shape: &SharedShape, position: Vec3, rotation: Quat) -> Option<Self> {
        let shape = match shape.as_typed_shape() {
            TypedShape::Cuboid(block) => Shape::Box { size_m: (2.0 * block.half_extents).into() },
            TypedShape::Ball(ball) => Shape::Sphere { radius_m: ball.radius },
            TypedShape::Capsule(rod) => Shape::Capsule { radius_m: rod.radius, length_m: rod.height() },
            TypedShape::Cylinder(rod) => {
                Shape::Cylinder { radius_m: rod.radius, length_m: 2.0 * rod.half_height }
            }
            TypedShape::ConvexPolyhedron(hull) => {
                Shape::Hull { points_m: hull.points().iter().map(Vec3::to_array).collect() }
            }
            _ => return None,
        };
        Some(Self { shape, position, rotation })
    }
}

impl Shape {
    /// Its surface, with corners that run anticlockwise from outside. A shape that cannot be built has none.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let Ok(built) = self.build() else { return Vec::new() };
        let (vertices, faces) = match built.as_typed_shape() {
            TypedShape::Cuboid(block) => block.to_trimesh(),
            TypedShape::Ball(ball) => ball.to_trimesh(SIDES, SIDES / 2),
            TypedShape::Capsule(rod) => rod.to_trimesh(SIDES, SIDES / 2),
            TypedShape::Cylinder(rod) => rod.to_trimesh(SIDES),
            TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
            _ => Default::default(),
        };
        faces.into_iter().map(|face| face.map(|corner| vertices[corner as usize])).collect()
    }
}

impl Kind {
    /// What collides, from the centre of mass in its own axes, in the order of its definition. A ramp is not
    /// among them.
    pub fn solids(&self) -> impl Iterator<Item = Solid> {
        let colliders = self.chassis.colliders.iter();
        colliders.filter_map(|part| Solid::of(&part.shape, part.pose.translation, part.pose.rotation))
    }
}
