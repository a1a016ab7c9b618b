//! Finding what has fallen out of the level. It follows from the level and the states alone.

use std::collections::{BTreeMap, BTreeSet};

use super::World;
use crate::chassis::BodyType;
use crate::joint::JointEnd;
use crate::level::FLOOR_DEPTH;
use crate::{Body, Bounds, Entity, EntityId, Vec3};

/// No mover sinks faster, in metres a second. A proxy that does has itself fallen, and is no ground for anything.
const FASTEST_LIFT: f32 = 50.0;

impl World {
    /// The entities that are awake with their centres of mass below the level's [floor](crate::level::Level::floor), in
    /// order. A server removes them before each tick. A game that steps a world itself can do the same.
    ///
    /// Movers and proxies never fall, and nor does what hangs by joints from the level or from something that stays.
    /// The default floor also gives way around movers and proxies, as it would if they were part of the level.
    pub fn fallen(&self) -> Vec<EntityId> {
        let Some(floor) = self.level.floor() else { return Vec::new() };
        let is_below = |entity: &&Entity| entity.state.position().y < floor && !self.never_falls(entity);
        let mut below: Vec<&Entity> = self.awake().filter(is_below).collect();
        if below.is_empty() {
            return Vec::new();
        }
        if self.level.has_default_floor() {
            let moving = self.awake().filter(|entity| self.is_platform(entity));
            let moving: Vec<Bounds> = moving.map(|platform| platform.bounds(&self.setting)).collect();
            below.retain(|entity| !self.is_over_a_platform(entity, &moving));
        }
        self.not_held(below.into_iter().map(|entity| entity.id).collect())
    }

    fn never_falls(&self, entity: &Entity) -> bool {
        matches!(
            self.setting.known(entity.kind).chassis.body_type,
            BodyType::Kinematic { .. } | BodyType::Proxy
        )
    }

    fn is_platform(&self, entity: &Entity) -> bool {
        self.never_falls(entity) && entity.state.body().velocity.y > -1.01 * FASTEST_LIFT
    }

    /// Whether one is within the floor's depth of it, or of anywhere below it.
    fn is_over_a_platform(&self, entity: &Entity, moving: &[Bounds]) -> bool {
        let at = entity.state.grid_position();
        let shaft = Bounds { min: at, max: at }
            .grown(FLOOR_DEPTH as f32)
            .swept(Vec3::NEG_Y * Body::MAX_POSITION as f32);
        moving.iter().any(|platform| platform.overlaps(&shaft))
            || self.asleep_within(shaft).any(|other| self.is_platform(other))
    }

    /// Those that no chain of joints leads out of.
    fn not_held(&self, mut below: BTreeSet<EntityId>) -> Vec<EntityId> {
        let (mut joined, mut held) = (BTreeMap::<EntityId, Vec<EntityId>>::new(), Vec::new());
        for holder in self.awake() {
            for joint in self.setting.known(holder.kind).joints(&holder.state) {
                match joint.to {
                    JointEnd::Level(_) => held.push(holder.id),
                    JointEnd::Entity(other, _) if self.get(other).is_some() => {
                        for (end, far_end) in [(holder.id, other), (other, holder.id)] {
                            joined.entry(end).or_default().push(far_end);
                            held.extend((!below.contains(&far_end)).then_some(end));
                        }
                    }
                    JointEnd::Entity(..) => {}
                }
            }
        }
        while let Some(id) = held.pop() {
            below.remove(&id);
            held.extend(joined.remove(&id).into_iter().flatten());
        }
        below.into_iter().collect()
    }
}
