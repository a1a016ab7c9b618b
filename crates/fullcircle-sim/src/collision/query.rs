//! Rays and volumes that a game asks about. They have no limit of reach, so models cannot use them.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::query::{self, ShapeCastOptions};
use parry3d::shape::SharedShape;

use crate::collision::{SweptCollider, ray_hit};
use crate::level::{Level, PieceId};
use crate::numeric::float::Limit;
use crate::state::to_grid;
use crate::{
    Body, Bounds, DVec3, Entity, EntityId, Kind, Quat, Setting, Shape, State, Vec3, WorldError, world,
};

/// A straight line from a point.
///
/// ```
/// use fullcircle_sim::{DVec3, KindId, Ray, Setting, SettingDef, Vec3, World};
/// # use fullcircle_assets::{builtin_level, presets};
///
/// let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
/// let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
/// let mut world = World::new(setting);
/// let car = world.spawn(KindId(0), start)?;
///
/// let down = Ray::new(start.position + DVec3::Y * 3.0, Vec3::NEG_Y, 10.0)?;
/// assert_eq!(world.cast_ray(&down, |_| true).and_then(|hit| hit.entity), Some(car));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub(crate) origin: DVec3,
    pub(crate) direction: Vec3,
    pub(crate) length: f32,
}

/// The first thing along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// `None` for the level.
    pub entity: Option<EntityId>,
    /// The piece of the level, if it was one.
    pub piece: Option<PieceId>,
    /// Along the ray, in metres.
    pub distance: f32,
    /// In world coordinates.
    pub point: DVec3,
    /// Of unit length, out of what was hit.
    pub normal: Vec3,
}

impl Ray {
    /// In metres.
    pub const LONGEST: f32 = 20_000.0;

    /// The direction can have any length but zero.
    pub fn new(origin: DVec3, direction: Vec3, length: f32) -> Result<Self, WorldError> {
        world::within("origin", origin, Body::MAX_POSITION)?;
        let direction = direction.try_normalize().filter(|_| (0.0..=Self::LONGEST).contains(&length));
        Ok(Self { origin, direction: direction.ok_or(WorldError::BadRay)?, length })
    }

    /// Where it meets an entity of a kind, posed as `body`. It passes through projectiles and sensors.
    pub fn cast_at(&self, id: EntityId, kind: &Kind, body: &Body, state: &State) -> Option<RayHit> {
        let (offset, direction) = (body.position - self.origin, self.direction.as_dvec3());
        let (along, radius) = (offset.dot(direction), f64::from(kind.radius()));
        if !kind.is_solid()
            || offset.length_squared() - along * along > radius * radius + 1e-6 * along * along
        {
            return None;
        }
        // From just short of it, so that a long ray loses no precision.
        let skipped = (along - radius - 1.0).at_least(0.0);
        let (offset, left) = ((offset - direction * skipped).as_vec3(), self.length - skipped as f32);
        let (distance, normal) =
            ray_hit(&SweptCollider::posed(kind, body, state), offset, Vec3::ZERO, self.direction, left)?;
        Some(self.hit(Some(id), None, skipped as f32 + distance, normal)).filter(|_| distance <= left)
    }

    fn hit(&self, entity: Option<EntityId>, piece: Option<PieceId>, distance: f32, normal: Vec3) -> RayHit {
        RayHit {
            entity,
            piece,
            distance,
            point: self.origin + self.direction.as_dvec3() * f64::from(distance),
            normal,
        }
    }
}

impl Level {
    /// Where a ray first meets the ground, a mesh or a piece. It passes through water.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let hit = self.cast_far(ray.origin - self.origin(), ray.direction, ray.length)?;
        Some(ray.hit(None, hit.piece, hit.distance, hit.normal))
    }
}

/// A convex region of the world.
#[derive(Clone, Debug)]
pub struct Volume {
    /// Both as they were given.
    given: (Shape, Quat),
    shape: SharedShape,
    position: DVec3,
    pose: Pose,
    extent: Aabb,
}

impl Volume {
    /// A shape with its centre at a point.
    pub fn new(shape: &Shape, position: DVec3, rotation: Quat) -> Result<Self, WorldError> {
        world::check(&Body::at(position, rotation))?;
        let given = (shape.clone(), rotation);
        let (shape, pose) = (shape.build()?, Pose::from_parts(Vec3::ZERO, rotation.normalize()));
        Ok(Self { extent: shape.compute_aabb(&pose), given, shape, position, pose })
    }

    /// The shape that it was made from.
    pub fn shape(&self) -> &Shape {
        &self.given.0
    }

    /// Where its centre is.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// Its rotation as it was given, so that these three make the same volume again.
    pub fn rotation(&self) -> Quat {
        self.given.1
    }

    /// A box around it.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(to_grid(self.position), &self.extent)
    }

    /// Whether any of an entity's shapes reaches into it, when posed as `body`.
    pub fn holds(&self, kind: &Kind, body: &Body, state: &State) -> bool {
        let offset = (body.position - self.position).as_vec3();
        self.is_within(offset, kind.radius())
            && SweptCollider::posed(kind, body, state).outline(offset).any(|(shape, pose)| {
                query::intersection_test(&self.pose, &*self.shape, &pose, shape)
                    .is_ok_and(|met| met.intersecting)
            })
    }

    /// If an entity came straight to where it is from outside, the share of the way at which it first touched. It
    /// catches one that passed right through in a tick, which [`holds`](Self::holds) would miss.
    pub fn entry(&self, setting: &Setting, entity: &Entity, from: DVec3) -> Option<f32> {
        let (kind, body) = (setting.kind(entity.kind)?, entity.state.body());
        let (offset, travel) = ((from - self.position).as_vec3(), (body.position - from).as_vec3());
        if !self.is_within(offset, kind.radius() + travel.length()) {
            return None;
        }
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let swept = SweptCollider::posed(kind, &body, &entity.state);
        let shares = swept.outline(offset).filter_map(|(shape, pose)| {
            let met = query::cast_shapes(&self.pose, Vec3::ZERO, &*self.shape, &pose, travel, shape, options);
            Some(met.ok()??.time_of_impact)
        });
        shares.min_by(f32::total_cmp).filter(|&share| share > 0.0)
    }

    fn is_within(&self, offset: Vec3, distance: f32) -> bool {
        offset.distance(offset.clamp(self.extent.mins, self.extent.maxs)) <= distance
    }
}
