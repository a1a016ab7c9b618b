//! All that a model may know about a tick.

use super::ProbeId;
use crate::contact::ray_hit;
use crate::float::Limit;
use crate::level::{Level, PieceId, Sea, Surface, SurfaceId};
use crate::random::{fold, unit};
use crate::state::between;
use crate::step::{Member, Motion};
use crate::{Body, DVec3, EntityId, Input, Kind, Setting, Vec3};

/// What a probe or a ray met. It is good for this tick only.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// Along the ray, in metres.
    pub distance: f32,
    /// Of unit length, in world axes.
    pub normal: Vec3,
    pub(crate) ground: Ground,
    pub(crate) piece: Option<PieceId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Ground {
    Level(SurfaceId),
    Body {
        /// The other body's place among the motions.
        index: usize,
        /// From the other body's centre of mass to the hit.
        arm: Vec3,
    },
}

/// All that a model may know about a tick, as it begins.
///
/// An arm is a place in the entity: right, up and back from its centre of mass, in its own axes.
#[derive(Clone, Copy)]
pub struct TickContext<'a> {
    pub(crate) setting: &'a Setting,
    pub(crate) level: &'a Level,
    /// The centre of mass, in the level's own coordinates.
    pub(crate) place: DVec3,
    /// The same for every tick and entity: for randomness that belongs to the ground.
    pub(crate) world_seed: u64,
    /// A hash of the seed, the tick and the entity.
    pub(crate) seed: u64,
    pub(crate) seconds: f32,
    pub(crate) substep_seconds: f32,
    pub(crate) input: Input,
    pub(crate) last_input: Input,
    /// For each seat that has controls, this tick's input and the last one's.
    pub(crate) stations: &'a [[Input; 2]],
    /// One for each probe.
    pub(crate) hits: &'a [Option<Hit>],
    pub(crate) motions: &'a [Motion],
    /// The tick's members, and the places there of those in this island.
    pub(crate) island: (&'a [Member], &'a [usize]),
    /// This entity's place among the motions.
    pub(crate) own: usize,
    /// The water around the centre of mass, if any is near.
    pub(crate) sea: Option<&'a Sea>,
    /// Whether the engine's intake is under water.
    pub(crate) is_drowned: bool,
    pub(crate) is_touching: bool,
    pub(crate) is_wreck: bool,
    /// What the parts leave of the engine's power.
    pub(crate) engine_share: f32,
    pub(crate) effort: f32,
    /// What the altimeter found.
    pub(crate) clearance: Option<f32>,
    /// On a hitch, how hard the vehicle that tows it is braking.
    pub(crate) towed_braking: Option<f32>,
}

impl TickContext<'_> {
    /// The length of the tick.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The entity's pose and velocity. Use the position for what belongs to a place, and arms for the rest.
    pub fn body(&self) -> &Body {
        &self.member(self.own).body
    }

    /// The controls of the tick before, to tell a press from a button that is held.
    pub fn last_controls<C: From<Input>>(&self) -> C {
        self.last_input.into()
    }

    /// A number from 0 to 1 that follows from the world's seed, the tick, the entity, the part and `index`.
    pub fn random(&self, index: u64) -> f32 {
        unit(fold(self.seed, index))
    }

    /// Whether its shapes rest on the level or on another body.
    pub fn is_touching(&self) -> bool {
        self.is_touching
    }

    /// Whether it has been destroyed. A wreck gets its safe controls, whatever players do.
    pub fn is_wreck(&self) -> bool {
        self.is_wreck
    }

    /// The share of its power that the engine has after damage, water and parts such as a fuel tank.
    pub fn engine_share(&self) -> f32 {
        if self.is_drowned || self.is_wreck { 0.0 } else { self.engine_share }
    }

    /// For a part, from 0 to 1: how hard the vehicle's engine works in this tick.
    pub fn effort(&self) -> f32 {
        self.effort
    }

    /// What one of its probes met.
    pub fn probe(&self, probe: ProbeId) -> Option<Hit> {
        self.hits.get(probe.0).copied().flatten()
    }

    /// How deep under water an arm is, or how far above it if negative, and how the water moves there.
    /// `None` if no water is within the entity's radius.
    pub fn water(&self, arm: Vec3) -> Option<(f32, Vec3)> {
        self.sea.filter(|_| arm.is_finite()).map(|sea| sea.at(self.body().rotation * arm))
    }

    /// The first thing along a ray from an arm, in a direction in world axes. It passes through the entity
    /// itself, and it ends at the [`reach`](super::Setup::reach) that was declared.
    pub fn cast_ray(&self, arm: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let (origin, direction) = (self.body().rotation * arm, direction.try_normalize()?);
        let (sight, along) = (self.kind(self.own).chassis.sight, origin.dot(direction));
        let room =
            Some(sight * sight - origin.length_squared()).filter(|&room| room > 0.0 && length > 0.0)?;
        let length = length.at_most((along * along + room).sqrt() - along);
        let mut nearest = self.level.cast_far(self.place + origin.as_dvec3(), direction, length);
        for index in self.others() {
            let (other, offset) = (self.member(index).traveller(self.setting), self.offset(index));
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

    /// The entity that was hit, or `None` for the level.
    pub fn entity_at(&self, hit: &Hit) -> Option<EntityId> {
        let Ground::Body { index, .. } = hit.ground else { return None };
        self.island.1.get(index - 1).map(|&member| self.island.0[member].id)
    }

    /// What the level is made of where it was hit, or `None` for an entity.
    pub fn surface_at(&self, hit: &Hit) -> Option<&Surface> {
        let Ground::Level(surface) = hit.ground else { return None };
        self.level.surfaces().get(usize::from(surface.0))
    }

    pub(crate) fn member(&self, motion: usize) -> &Member {
        &self.island.0[self.island.1[motion - 1]]
    }

    pub(crate) fn kind(&self, motion: usize) -> &Kind {
        self.setting.known(self.member(motion).kind)
    }

    /// The motions of the rest of the island, in the order of their ids.
    pub(crate) fn others(&self) -> impl Iterator<Item = usize> {
        (1..self.motions.len()).filter(|&motion| motion != self.own)
    }

    /// From this entity's centre of mass to another's.
    pub(crate) fn offset(&self, motion: usize) -> Vec3 {
        between(self.member(self.own).position, self.member(motion).position).as_vec3()
    }

    pub(crate) fn meets(&self, motion: usize) -> bool {
        self.kind(self.own).meets(self.kind(motion))
    }
}
