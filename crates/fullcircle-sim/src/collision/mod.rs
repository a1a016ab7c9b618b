//! Shapes, rays, and finding where bodies touch, or will within the tick. Nothing found here outlives the tick.

mod bounds;
mod convex;
mod face;
mod ghosts;
mod layers;
mod level;
mod overlap;
mod piece;
mod planes;
mod probe;
mod query;
mod ray;
mod reduction;
pub(crate) mod shape;
mod skeleton;
mod solid;
mod triangle;
mod wheel;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::shape::Cuboid;

pub use bounds::Bounds;
use convex::{Approach, Manifold, PosedShape};
pub use layers::Layers;
pub(crate) use planes::{cast_at_faces, corners_of, has_flat_faces};
pub(crate) use probe::{ProbeHit, probe_hits};
pub use query::{Ray, RayHit, Volume};
pub(crate) use ray::{path_hit, ray_hit};
pub use shape::{PlacedShape, Shape};
pub(crate) use skeleton::Skeleton;
pub use solid::Solid;
pub use wheel::WheelProbe;
pub(crate) use wheel::{
    Bearing, Obstacle, Patch, PosedWheel, Rest, Side, Struts, Surroundings, WheelGround, secant_normal,
};

use crate::level::{Floor, PieceId};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, larger, smaller, splat};
use crate::numeric::packed::{Matrix, packed, rotated, unpacked};
use crate::{Body, Kind, Quat, State, Vec3};

/// Things nearer than this touch, in metres. It covers the fall of one tick at the lowest tick rate.
pub(crate) const TOUCH: f32 = 0.02;
/// Normals this close are the same: the cosine of 1.1°.
const SAME_DIRECTION: f32 = 0.9998;
/// The most contacts that one body has with the level, or with one other body.
const MAX_CONTACTS: usize = 48;

/// One point where a body meets the level or another body. Vectors are in world axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// From the second body towards the first.
    pub normal: Vec3,
    /// From each body's centre of mass to its own side of the contact.
    pub arm_a: Vec3,
    pub arm_b: Vec3,
    /// Negative when they overlap.
    pub gap: f32,
    pub friction: f32,
    pub restitution: f32,
    /// The level's piece, if that is what the second side is.
    pub piece: Option<PieceId>,
    /// It lies on an edge where the surface hardly bends.
    pub on_seam: bool,
    /// It is a point of the outline along which two faces overlap.
    pub on_face: bool,
    /// It is the ramp that meets the level.
    pub on_ramp: bool,
}

impl Contact {
    fn new(normal: Vec3, arm_a: Vec3, arm_b: Vec3, gap: f32) -> Self {
        Self {
            normal,
            arm_a,
            arm_b,
            gap,
            friction: 0.0,
            restitution: 0.0,
            piece: None,
            on_seam: false,
            on_face: false,
            on_ramp: false,
        }
    }

    /// Whether it holds the first body up, or with -1 the second.
    pub fn bears(&self, side: f32) -> bool {
        self.gap < TOUCH && self.normal.y * side > 0.5
    }

    /// Between two bodies, with a share of their friction.
    pub fn set_materials(&mut self, first: &Kind, second: &Kind, share: f32) {
        self.friction = share * (first.chassis.friction * second.chassis.friction).sqrt();
        self.restitution = first.chassis.restitution.at_least(second.chassis.restitution);
    }

    /// Neighbouring triangles report the points on their seam twice.
    fn repeats(&self, other: &Self) -> bool {
        self.arm_a.distance_squared(other.arm_a) < 1e-4 && self.normal.dot(other.normal) > 0.9999
    }
}

/// A body, with how far it can get in this tick.
#[derive(Clone, Copy)]
pub(crate) struct SweptCollider<'a> {
    pub kind: &'a Kind,
    pub rotation: Quat,
    pub travel: Vec3,
    /// How far any point of it can stray from that straight line.
    pub deviation: f32,
    /// How far open its ramp is. Without this the ramp is left out.
    pub ramp: Option<f32>,
    /// For its wheels: how it moves, for how long, and the angle that it steers by.
    pub velocity: Vec3,
    pub spin: Vec3,
    pub seconds: f32,
    pub steering: f32,
}

impl<'a> SweptCollider<'a> {
    pub fn new(kind: &'a Kind, body: &Body, ramp: Option<f32>, seconds: f32) -> Self {
        let angle = (body.angular_velocity.length() * seconds).at_most(1.0);
        Self {
            kind,
            rotation: body.rotation,
            travel: body.velocity * seconds,
            deviation: angle * kind.radius(),
            ramp,
            velocity: body.velocity,
            spin: body.angular_velocity,
            seconds,
            steering: 0.0,
        }
    }

    /// With its posture, its ramp and its steering as the state has them.
    pub fn of(kind: &'a Kind, body: &Body, state: &State, seconds: f32) -> Self {
        Self {
            steering: kind.steering(state),
            ..Self::new(kind.in_posture(state), body, kind.ramp_open(state), seconds)
        }
    }

    pub fn still(kind: &'a Kind, rotation: Quat) -> Self {
        Self::new(kind, &Body { rotation, ..Body::default() }, None, 0.0)
    }

    /// Still, with its ramp and its steering as the state has them.
    pub fn posed(kind: &'a Kind, body: &Body, state: &State) -> Self {
        Self::of(kind, &Body { rotation: body.rotation, ..Body::default() }, state, 0.0)
    }

    fn collides_with(&self, other: &SweptCollider) -> bool {
        self.kind.is_solid() && self.kind.meets(other.kind)
    }

    /// All that a region fixed in the body can touch in the tick, relative to the centre of mass.
    pub fn swept_aabb(&self, local: &Aabb) -> Aabb {
        let [Matrix(axes), _] = Matrix::of_rotation(self.rotation);
        let centre = rotated(self.rotation, packed(local.center()));
        let half = Matrix(axes.map(Lanes::abs)).times(packed(local.half_extents()));
        self.sweep_between([centre - half, centre + half])
    }

    /// All that its shapes and probes can touch in the tick, and the ground that its wheels have just left.
    pub fn reach(&self) -> Aabb {
        let ahead = self.swept_aabb(&self.kind.reach);
        let back = if self.kind.has_wheels() { self.velocity * -wheel::LOOK_BACK } else { Vec3::ZERO };
        ahead.merged(&ahead.translated(back))
    }

    fn sweep(&self, region: &Aabb) -> Aabb {
        self.sweep_between([packed(region.mins), packed(region.maxs)])
    }

    #[inline(always)]
    fn sweep_between(&self, [low, high]: [Lanes; 2]) -> Aabb {
        let (travel, margin) = (packed(self.travel), splat(self.deviation + TOUCH));
        Aabb::new(
            unpacked(smaller(low, low + travel) - margin),
            unpacked(larger(high, high + travel) + margin),
        )
    }

    /// Under a part of it that reaches down to `lowest` in its own frame. On a slope a part's bounds always
    /// reach into the ground, and a plane along its own underside does not.
    fn floor(&self, frame: Pose, lowest: f32) -> Option<Floor> {
        let up = unpacked(rotated(frame.rotation, packed(Vec3::Y)));
        let height =
            frame.translation.dot(up) + lowest + self.travel.dot(up).at_most(0.0) - self.deviation - TOUCH;
        (up.y > 0.5).then_some(Floor { up, height })
    }

    /// Its colliders, when its centre of mass is at `centre`.
    fn solids(&self, centre: Vec3) -> impl Iterator<Item = PosedShape<'a>> {
        let frame = Pose::from_parts(centre, self.rotation);
        let colliders = self.kind.chassis.colliders.iter();
        let ramp = self.kind.chassis.fittings.ramp.as_ref().zip(self.ramp);
        let ramp = ramp.map(|(ramp, open)| PosedShape { shape: &ramp.shape, pose: frame * ramp.pose(open) });
        colliders
            .map(move |collider| PosedShape { shape: &*collider.shape.0, pose: frame * collider.pose })
            .chain(ramp)
    }
}

/// Buffers for finding contacts. Each query starts them afresh.
#[derive(Default)]
pub(crate) struct Collisions {
    manifold: Manifold,
    contacts: Vec<Contact>,
}

impl Collisions {
    /// `offset` leads from the centre of `a` to the centre of `b`.
    pub fn between(&mut self, a: &SweptCollider, b: &SweptCollider, offset: Vec3) -> &[Contact] {
        self.contacts.clear();
        if !a.collides_with(b) {
            return &[];
        }
        let relative =
            SweptCollider { travel: a.travel - b.travel, deviation: a.deviation + b.deviation, ..*a };
        let approach = Approach { travel: relative.travel, margin: relative.deviation + TOUCH };
        for first in a.solids(Vec3::ZERO) {
            let region = relative.sweep(&first.shape.compute_aabb(&first.pose));
            for second in b.solids(offset) {
                if second.shape.compute_aabb(&second.pose).intersects(&region) {
                    let start = self.contacts.len();
                    convex::collide(first, second, approach, &mut self.manifold, &mut self.contacts);
                    face::stabilise(first, second, approach, start, &mut self.contacts);
                    reduction::reduce(&mut self.contacts, start);
                }
            }
        }
        // One that is far the larger may be carrying the other in its hold.
        let [first, second] = [a, b].map(|swept| swept.kind.extent.half_extents().length());
        let could_be_cargo = first.at_least(second) > 2.0 * first.at_most(second)
            && (a.kind.is_driven() || b.kind.is_driven());
        if !could_be_cargo && are_entangled(&self.contacts) {
            // Their parts would fight for ever, so they are parted as two plain boxes.
            let [first, second] = [a, b].map(|swept| Cuboid::new(swept.kind.extent.half_extents()));
            let pose = |swept: &SweptCollider, centre: Vec3| {
                Pose::from_parts(centre + swept.rotation * swept.kind.extent.center(), swept.rotation)
            };
            let (first, second) = (
                PosedShape { shape: &first, pose: pose(a, Vec3::ZERO) },
                PosedShape { shape: &second, pose: pose(b, offset) },
            );
            self.contacts.clear();
            convex::collide(first, second, approach, &mut self.manifold, &mut self.contacts);
        }
        if a.kind.is_character() && b.kind.is_character() {
            // Two who are spawned on one spot must step apart, or one would stand on the other's head for ever.
            let (apart, widths) = (offset.with_y(0.0), a.kind.extent.maxs.x + b.kind.extent.maxs.x);
            for contact in self.contacts.iter_mut().filter(|contact| contact.normal.y.abs() > 0.1) {
                (contact.normal, contact.gap) = (-apart.normalize_or(Vec3::X), apart.length() - widths);
            }
        }
        for contact in &mut self.contacts {
            contact.arm_b -= offset;
            contact.set_materials(a.kind, b.kind, 1.0);
        }
        self.deduplicated()
    }

    /// Drops repeats, and past the limit each new contact that is no nearer than the farthest kept.
    fn deduplicated(&mut self) -> &[Contact] {
        let mut kept = 0;
        for index in 0..self.contacts.len() {
            let contact = self.contacts[index];
            let is_sound = (contact.arm_a + contact.arm_b + contact.gap).is_finite();
            if !is_sound || self.contacts[..kept].iter().any(|other| other.repeats(&contact)) {
                continue;
            }
            if kept < MAX_CONTACTS {
                self.contacts[kept] = contact;
                kept += 1;
            } else if let Some(farthest) =
                self.contacts[..kept].iter_mut().max_by(|a, b| a.gap.total_cmp(&b.gap))
                && farthest.gap > contact.gap
            {
                *farthest = contact;
            }
        }
        &self.contacts[..kept]
    }
}

/// Whether two compounds overlap deeply, and are held by contacts that push against each other.
fn are_entangled(contacts: &[Contact]) -> bool {
    let deepest =
        contacts.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)).filter(|deepest| deepest.gap < -TOUCH);
    deepest.is_some_and(|deepest| {
        contacts.iter().any(|other| other.gap < TOUCH && other.normal.dot(deepest.normal) < -0.5)
    })
}

fn least_gap(contacts: &[Contact]) -> f32 {
    contacts.iter().fold(f32::INFINITY, |least, contact| least.at_most(contact.gap))
}
