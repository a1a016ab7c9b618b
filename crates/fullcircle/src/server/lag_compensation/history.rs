//! Where everything that moves has lately been.

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle_sim::{Body, Entity, EntityId, World};

use super::postures::PostureHistory;
use crate::server::config::LONGEST_REWIND;

pub struct PoseHistory {
    /// The newest tick first. Each holds what it stepped, in the order of their ids.
    ticks: VecDeque<Vec<(EntityId, Body)>>,
    postures: PostureHistory,
    rewind_ticks: u8,
}

impl PoseHistory {
    pub fn new(longest_rewind: Duration, tick_rate: u32) -> Self {
        let seconds = longest_rewind.min(LONGEST_REWIND).as_secs_f64();
        let rewind_ticks = (seconds * f64::from(tick_rate)) as u8;
        Self { ticks: VecDeque::new(), postures: PostureHistory::default(), rewind_ticks }
    }

    /// The furthest back that anything is rewound.
    pub fn rewind_ticks(&self) -> u8 {
        self.rewind_ticks
    }

    /// Call after each step.
    pub fn record(&mut self, world: &World) {
        // As much again, for the trend that a client saw in the oldest update.
        let is_full = self.ticks.len() > 2 * usize::from(self.rewind_ticks) + 2;
        let oldest = is_full.then(|| self.ticks.pop_back()).flatten();
        let mut poses = oldest.unwrap_or_default();
        poses.clear();
        poses.extend(world.stepped().filter_map(|id| Some((id, world.get(id)?.state.body()))));
        poses.sort_unstable_by_key(|(id, _)| *id);
        self.ticks.push_front(poses);
        if self.rewind_ticks > 0 {
            self.postures.record(world, self.ticks.len());
        }
    }

    /// The posture that an entity had so many ticks ago.
    pub fn posture(&self, world: &World, entity: &Entity, ticks_back: f64) -> u8 {
        self.postures.at(world, entity, ticks_back.ceil() as usize)
    }

    /// Where an entity was so many ticks ago, if it was stepped then.
    pub fn stepped(&self, id: EntityId, ticks_back: usize) -> Option<Body> {
        let poses = self.ticks.get(ticks_back)?;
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
