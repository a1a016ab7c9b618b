//! Taking out of the world whatever has fallen below the level's floor.

use std::collections::BTreeSet;

use fullcircle_sim::{Body, Entity, EntityId};

use super::{Server, ServerEvent};

impl Server {
    /// This comes before a step, so to clients and to a recording it is one more of the game's own edits. The game has
    /// seen each of them below the floor for a tick by then, and may have put it somewhere else.
    #[doc(hidden)]
    pub fn remove_fallen(&mut self) {
        let fallen = self.world.fallen();
        if fallen.is_empty() {
            return;
        }
        let has_fallen = |id: EntityId| fallen.binary_search(&id).is_ok();
        let unseated: Vec<ServerEvent> = self
            .seated()
            .filter(|(_, seat)| has_fallen(seat.entity))
            .map(|(client, seat)| ServerEvent::Unseated { client, seat, walker: self.walker_of(client) })
            .collect();

        // Walkers go with their vehicles, and first, since there is nothing for them to get out onto.
        let riders = self.stowed.values().filter(|stowed| has_fallen(stowed.seat.entity));
        let riders = riders.map(|stowed| (&stowed.entity, stowed.seat.entity));
        let others = fallen.iter().filter_map(|&id| Some((self.world.get(id)?, id)));
        let last_seen = |(entity, carrier): (&Entity, EntityId)| {
            Some((entity.id, entity.kind, self.world.get(carrier)?.state.body()))
        };
        let gone: Vec<(EntityId, _, Body)> = riders.chain(others).filter_map(last_seen).collect();

        self.forget_in_events(&gone.iter().map(|&(id, ..)| id).collect());
        for (entity, kind, body) in gone {
            if self.remove(entity).is_ok() {
                self.events.push_back(ServerEvent::Fell { entity, kind, body });
            }
        }
        self.events.extend(unseated);
    }

    /// A game may remove what a player has left behind without asking whether it is there.
    fn forget_in_events(&mut self, gone: &BTreeSet<EntityId>) {
        for event in &mut self.events {
            if let ServerEvent::Left { entity, .. } = event {
                entity.take_if(|id| gone.contains(id));
            }
        }
    }
}
