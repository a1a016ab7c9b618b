//! Entities that go by themselves: they fall below the level's floor, or their model ends them.

use fullcircle_sim::{Body, Entity, EntityId};

use crate::{Server, ServerEvent};

impl Server {
    /// This comes before a step, so to clients and to a recording it is one more of the game's own edits. The game has
    /// seen each of them below the floor for a tick by then, and may have put it somewhere else.
    pub(in crate::server) fn clear_fallen(&mut self) {
        let fallen = self.current.world.fallen();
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
        let riders = self.current.seats.all_stowed().filter(|stowed| has_fallen(stowed.seat.entity));
        let riders = riders.map(|stowed| (&stowed.entity, stowed.seat.entity));
        let others = fallen.iter().filter_map(|&id| Some((self.current.world.get(id)?, id)));
        let last_seen = |(entity, carrier): (&Entity, EntityId)| {
            Some((entity.id, entity.kind, self.current.world.get(carrier)?.state.body()))
        };
        let gone: Vec<(EntityId, _, Body)> = riders.chain(others).filter_map(last_seen).collect();

        self.events.forget_entities(&gone.iter().map(|&(id, ..)| id).collect());
        for (entity, kind, body) in gone {
            if self.remove(entity).is_ok() {
                self.events.push(ServerEvent::Fell { entity, kind, body });
            }
        }
        self.events.extend(unseated);
    }

    /// Clears up after whatever removed itself in the step.
    pub(in crate::server) fn clear_ended(&mut self) {
        for ended in self.current.world.ended().to_vec() {
            // It has to be there for a moment, for its passengers to get out of.
            if self.current.seats.all_stowed().any(|stowed| stowed.seat.entity == ended.id) {
                let before = self.current.changes.changed().len();
                _ = self.current.world.restore(ended.clone());
                _ = self.remove(ended.id);
                let edited = &self.current.changes.changed()[before..];
                self.current.recorder.iter_mut().for_each(|recorder| recorder.note_edited(edited));
            }
            self.current.clear_up_after(ended.id);
        }
    }
}
