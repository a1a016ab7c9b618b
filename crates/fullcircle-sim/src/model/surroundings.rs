//! What a model may ask about the level and the bodies around it.

use super::{BodyId, Ground, Hit, PathHit, Setup, Shock, TickContext};
use crate::collision::{Collisions, Contact, SweptCollider, TOUCH, path_hit, ray_hit};
use crate::dynamics::{LEVEL, Member};
use crate::level::{Nearby, Surface};
use crate::numeric::angle::{angles, turn};
use crate::numeric::float::Limit;
use crate::state::between;
use crate::{BlastDef, Body, EntityId, Impact, Kind, Vec3};

/// A path is cast this many metres past its end, so that rounding leaves no gap before the next tick's.
const OVERLAP: f32 = 0.001;

/// An entity that is stepped with a model's own, as the tick began.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Neighbour {
    /// Which one it is.
    pub id: EntityId,
    /// Kilograms.
    pub mass: f32,
    /// Its pose and velocity.
    pub body: Body,
    /// From the model's centre of mass to its, in world axes. It is as exact far from the origin as near.
    pub offset: Vec3,
}

impl TickContext<'_> {
    /// The first thing along a ray from an arm, in a direction in world axes. It passes through the entity
    /// itself, and it ends at the [`reach`](super::Setup::reach) that was declared.
    pub fn cast_ray(&self, arm: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let (origin, direction) = (self.body().rotation * arm, direction.try_normalize()?);
        let (sensor_radius, along) = (self.kind(self.own).chassis.sensor_radius, origin.dot(direction));
        let room = Some(sensor_radius * sensor_radius - origin.length_squared())
            .filter(|&room| room > 0.0 && length > 0.0)?;
        self.first_along(origin, direction, length.at_most((along * along + room).sqrt() - along))
    }

    /// As [`cast_ray`](Self::cast_ray), but it needs no reach, and so wakes nothing. It sees the level, and only those
    /// bodies that are stepped with this one anyway, such as what it touches. It starts at an offset from the centre
    /// of mass in world axes. Both that and its length are at most 50 m.
    pub fn cast_ray_in_island(&self, offset: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let is_sound = offset.length() <= Setup::FARTHEST_REACH && length > 0.0;
        let direction = direction.try_normalize().filter(|_| is_sound)?;
        self.first_along(offset, direction, length.at_most(Setup::FARTHEST_REACH))
    }

    /// Whether it would be clear of the level, and of the bodies that are stepped with it, if it were upright in a
    /// [posture](super::Posture) with its centre of mass moved by up to 50 m in world axes. Touching is clear.
    pub fn has_room(&self, posture: i32, offset: Vec3) -> bool {
        let (own, is_near) = (self.member(self.own), offset.length() <= Setup::FARTHEST_REACH);
        let Some(posture) = u8::try_from(posture).ok().filter(|_| is_near) else { return false };
        let kind = self.setting.known(own.kind).centred(posture).1;
        let swept = SweptCollider::still(kind, turn(Vec3::Y, angles(own.body.forward()).0));
        let (mut nearby, mut collisions) = (Nearby::default(), Collisions::default());
        let is_clear = |contacts: &[Contact]| contacts.iter().all(|contact| contact.gap > -TOUCH / 2.0);
        nearby.gather(self.level, self.place + offset.as_dvec3(), &swept.reach());
        is_clear(collisions.with_level(&swept, self.level, &nearby))
            && self.others().all(|index| {
                let other = self.member(index).swept_collider(self.setting);
                let other = SweptCollider { travel: Vec3::ZERO, deviation: 0.0, ..other };
                is_clear(collisions.between(&swept, &other, self.offset(index) - offset))
            })
    }

    /// Whether a body is an upright [character](super::BodyType::Character), on which nothing can stand.
    pub fn is_character(&self, body: BodyId) -> bool {
        (1..self.bodies.len()).contains(&body.index()) && self.kind(body.index()).is_character()
    }

    /// All that the level can be made of.
    pub fn surfaces(&self) -> &[Surface] {
        self.level.surfaces()
    }

    fn first_along(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let mut nearest = self.level.cast_far(self.place + origin.as_dvec3(), direction, length);
        for index in self.others() {
            let (other, offset) = (self.member(index).swept_collider(self.setting), self.offset(index));
            let Some((distance, normal)) = ray_hit(&other, offset, origin, direction, length) else {
                continue;
            };
            if self.meets(index) && nearest.is_none_or(|nearest| distance < nearest.distance) {
                let arm = origin + direction * distance - offset;
                nearest = Some(Hit { distance, normal, ground: Ground::Body { index, arm }, piece: None });
            }
        }
        nearest
    }

    /// The first thing that the centre of mass would meet if it moved so far in this tick, while other bodies move too.
    /// It passes through the entity's maker. A tie goes to the level, and then to the lowest id.
    ///
    /// It sees the bodies on the path that [`Model::travel`](super::Model::travel) declared. A path at over twice
    /// [`Body::MAX_SPEED`] meets nothing.
    pub fn cast_path(&self, travel: Vec3) -> Option<PathHit> {
        let (own, (way, length)) = (self.member(self.own), travel.normalize_and_length());
        if !travel.is_finite() || travel.length() > 2.0 * Body::MAX_SPEED * self.seconds {
            return None;
        }
        let ground = self.level.cast_far(self.place, way, length + OVERLAP);
        let ground = ground.map(|hit| (hit.distance / (length + OVERLAP), hit.normal, LEVEL, hit.piece));
        let is_target = |&index: &usize| self.meets(index) && own.id.maker() != Some(self.member(index).id);
        let others = self.others().filter(is_target).filter_map(|index| {
            let swept = self.member(index).swept_collider(self.setting);
            path_hit(&swept, self.offset(index), travel).map(|(share, normal)| (share, normal, index, None))
        });
        let (share, normal, index, piece) =
            ground.into_iter().chain(others).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (entity, other, towards_entity) = match (index != LEVEL).then(|| self.member(index).id) {
            Some(other) if other < own.id => (other, Some(own.id), -normal),
            other => (own.id, other, normal),
        };
        let point = own.body.position + (travel * share).as_dvec3();
        let impact = Impact { entity, other, piece, point, normal: towards_entity, ..Impact::default() };
        Some(PathHit { body: BodyId::at(index), share, normal, impact })
    }

    /// What a blast at the centre of mass would do to each other body, in the order of their ids. Hand each to
    /// [`Effects::shock`](super::Effects::shock). A blast that fails its [check](BlastDef::check) reaches nothing.
    ///
    /// It sees the bodies within the [`reach`](super::Setup::reach) or the
    /// [`blast_radius`](super::Model::blast_radius) that was declared.
    pub fn blast(&self, blast: &BlastDef) -> impl Iterator<Item = (BodyId, Shock)> {
        let is_sound = blast.check().is_ok();
        self.others().filter(move |&index| is_sound && self.meets(index)).filter_map(|index| {
            let (kind, rotation) = (self.kind(index), self.member(index).body.rotation);
            Some((
                BodyId::at(index),
                blast.shock(self.level, self.place, kind, rotation, self.offset(index))?,
            ))
        })
    }

    /// The entity that a body is, or `None` for the level.
    pub fn neighbour(&self, body: BodyId) -> Option<Neighbour> {
        let index = Some(body.index()).filter(|index| (1..self.bodies.len()).contains(index))?;
        let Member { id, body, .. } = *self.member(index);
        Some(Neighbour { id, mass: self.kind(index).mass(), body, offset: self.offset(index) })
    }

    /// The entity that was hit, or `None` for the level.
    pub fn entity_at(&self, hit: &Hit) -> Option<EntityId> {
        self.neighbour(hit.body()).map(|entity| entity.id)
    }

    /// What the level is made of where it was hit, or `None` for an entity.
    pub fn surface_at(&self, hit: &Hit) -> Option<&Surface> {
        let Ground::Level(surface) = hit.ground else { return None };
        self.level.surfaces().get(usize::from(surface.0))
    }

    /// How wet it is where something was hit, from 0 to 1. An entity is as wet as the level.
    #[inline]
    pub fn wetness_at(&self, hit: &Hit) -> f32 {
        self.level.own_wetness(hit.surface()).unwrap_or(self.conditions.wetness)
    }

    pub(super) fn member(&self, index: usize) -> &Member {
        &self.island.0[self.island.1[index - 1]]
    }

    fn kind(&self, index: usize) -> &Kind {
        self.member(index).shape(self.setting)
    }

    /// The solver bodies of the rest of the island, in the order of their ids.
    pub(super) fn others(&self) -> impl Iterator<Item = usize> {
        (1..self.bodies.len()).filter(|&index| index != self.own)
    }

    /// From this entity's centre of mass to another's.
    pub(super) fn offset(&self, index: usize) -> Vec3 {
        between(self.member(self.own).position, self.member(index).position).as_vec3()
    }

    fn meets(&self, index: usize) -> bool {
        self.kind(self.own).meets(self.kind(index))
    }
}
