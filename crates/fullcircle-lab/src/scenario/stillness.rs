//! Whether things that are at rest on the server look it, and are really held up.

use std::collections::BTreeMap;

use fullcircle::sim::{Body, EntityId, World};

use crate::baseline::apart;
use crate::{LabError, Rig};

/// How far sleepers are drawn moving.
#[derive(Default)]
pub(super) struct Stillness {
    /// The last tick in which the server stepped each entity.
    stirred: BTreeMap<EntityId, u64>,
    /// By player, each entity's pose when it was last drawn.
    drawn: Vec<BTreeMap<EntityId, Body>>,
    /// The most that any point of a sleeper moved between two looks, in metres, once one has been seen twice.
    pub motion: Option<f64>,
}

impl Stillness {
    /// Call after each tick. It counts an entity once the server has left it alone for `grace` seconds,
    /// which is the time for the news to arrive. `may_stir` names what a client is right to see moving.
    pub fn observe(&mut self, rig: &Rig, grace: f64, may_stir: impl Fn(EntityId) -> bool) {
        let (world, setting) = (rig.server.world(), rig.setting());
        self.stirred.extend(world.stepped().map(|id| (id, world.tick())));
        self.drawn.resize_with(rig.players.len(), BTreeMap::new);
        for (player, drawn) in rig.players.iter().zip(&mut self.drawn) {
            for entity in player.screen().view().entities() {
                let Some(last) = drawn.insert(entity.id, entity.body) else { continue };
                let has_moved = last != entity.body;
                if !has_moved && self.motion.is_some() {
                    continue;
                }
                let is_resting = self
                    .stirred
                    .get(&entity.id)
                    .is_none_or(|tick| world.tick() - tick > setting.ticks_in(grace));
                if is_resting && !may_stir(entity.id) {
                    let radius = setting.kind(entity.kind).map_or(0.0, |kind| kind.radius());
                    let moved = if has_moved { apart(&last, &entity.body, radius) } else { 0.0 };
                    self.motion = Some(self.motion.unwrap_or(0.0).max(moved));
                }
            }
        }
    }
}

/// How many sleepers would drop by over 3 cm if they were woken.
pub(super) fn floating(world: &World) -> Result<usize, LabError> {
    let mut woken = World::at_tick(world.setting().clone(), world.tick());
    woken.restore_level(world.level().clone());
    for entity in world.entities() {
        woken.restore(entity.clone())?;
        woken.set_state(entity.id, entity.state.clone())?;
    }
    (0..world.setting().ticks_in(0.25)).for_each(|_| woken.step(&[]));
    let pairs = world.entities().zip(woken.entities());
    Ok(pairs
        .filter(|(was, is)| was.state.is_asleep() && was.state.position().y - is.state.position().y > 0.03)
        .count())
}
