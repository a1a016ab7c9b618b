//! Timing how long a client goes without news of something nearby that it needs.

use std::collections::BTreeMap;

use fullcircle::Client;
use fullcircle::sim::{Entity, EntityId, World};

use super::degrees_between;
use super::truth::Truth;

/// The range of `longest_wait_s`, in metres.
const RANGE: f64 = 200.0;
/// A move of this many metres is one that the server tells of, even from an update that was itself 1 cm off.
const MOVED: f64 = 0.02;

#[derive(Default)]
pub(super) struct Starvation {
    /// For each entity that is awaited: the tick of the client's news of it, and the tick since which it has waited.
    waits: BTreeMap<EntityId, (Option<u64>, u64)>,
    /// In ticks, once anything has been in range.
    pub longest: Option<u64>,
}

impl Starvation {
    /// An entity is awaited if the client lacks it, or if it has moved since the client's last news of it.
    pub fn observe(&mut self, client: &Client, own: &Entity, world: &World, truth: &Truth) {
        let (setting, tick, place) = (world.setting(), world.tick(), own.state.position());
        let all = world.awake().chain(world.asleep_within(own.bounds(setting).grown(RANGE as f32)));
        let before = std::mem::take(&mut self.waits);
        for entity in all.filter(|it| it.id != own.id && it.state.position().distance(place) <= RANGE) {
            let (known, radius) =
                (client.known_tick(entity.id), setting.kinds()[usize::from(entity.kind.0)].radius());
            let is_current = known.is_some_and(|known| {
                truth.nearest(entity.id, known).is_none_or(|then| {
                    let swing = degrees_between(then.body.rotation, entity.state.body().rotation)
                        .to_radians()
                        * radius;
                    then.body.position.distance(entity.state.position()) + f64::from(swing) <= MOVED
                })
            });
            let since = before.get(&entity.id).filter(|wait| wait.0 == known).map_or(tick, |wait| wait.1);
            self.longest = self.longest.max(Some(if is_current { 0 } else { tick - since }));
            self.waits.extend((!is_current).then_some((entity.id, (known, since))));
        }
    }
}
