//! Where everything that moves has lately been.

use std::collections::VecDeque;

use fullcircle_sim::{Body, Entity, EntityId, World};

/// The newest tick first. Each holds what it stepped, in the order of their ids.
#[derive(Default)]
pub(super) struct Past(VecDeque<Vec<(EntityId, Body)>>);

impl Past {
    /// Call after each step.
    pub fn record(&mut self, world: &World, ticks_kept: usize) {
        let oldest = (self.0.len() > ticks_kept).then(|| self.0.pop_back()).flatten();
        let mut poses = oldest.unwrap_or_default();
        poses.clear();
        poses.extend(world.stepped().filter_map(|id| Some((id, world.get(id)?.state.body()))));
        poses.sort_unstable_by_key(|(id, _)| *id);
        self.0.push_front(poses);
    }

    /// Where an entity was so many ticks ago, if it was stepped then.
    pub fn stepped(&self, id: EntityId, ticks_back: usize) -> Option<Body> {
        let poses = self.0.get(ticks_back)?;
        poses.binary_search_by_key(&id, |(id, _)| *id).ok().map(|index| poses[index].1)
    }

    /// One that was asleep then, or not yet there, is where it first moved to.
    pub fn body(&self, entity: &Entity, ticks_back: f64) -> Body {
        let at = |back: usize| {
            (1..=back)
                .rev()
                .find_map(|back| self.stepped(entity.id, back))
                .unwrap_or_else(|| entity.state.body())
        };
        let (later, earlier, share) =
            (at(ticks_back as usize), at(ticks_back as usize + 1), ticks_back.fract());
        let rotation = later.rotation.lerp(earlier.rotation, share as f32);
        Body { position: later.position.lerp(earlier.position, share), rotation, ..later }
    }
}
