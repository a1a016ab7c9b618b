//! What the game has done to entities since the last tick. Clients cannot predict it, so replication must know.

use fullcircle_sim::EntityId;

#[derive(Default)]
pub struct Changes {
    changed: Vec<EntityId>,
    urgent: Vec<EntityId>,
    revealed: Vec<EntityId>,
    placed: Vec<EntityId>,
    spawned: Vec<EntityId>,
}

impl Changes {
    /// Its state has been set, and whoever predicts it is corrected at once.
    pub fn note_edit(&mut self, id: EntityId) {
        self.changed.push(id);
        self.urgent.push(id);
    }

    /// It has come back, gone or been moved.
    pub fn note_placed(&mut self, id: EntityId) {
        self.note_edit(id);
        self.placed.push(id);
    }

    pub fn note_spawn(&mut self, id: EntityId) {
        self.placed.push(id);
        self.changed.push(id);
        self.spawned.push(id);
    }

    /// A model has made it, in the step.
    pub fn note_made(&mut self, id: EntityId) {
        self.spawned.push(id);
    }

    /// A proxy changes in every tick, so it goes to clients at the usual pace and not as a correction.
    pub fn note_mirrored(&mut self, id: EntityId) {
        self.changed.push(id);
    }

    pub fn note_new_audience(&mut self, id: EntityId) {
        self.revealed.push(id);
    }

    /// All whose state the game has changed.
    pub fn changed(&self) -> &[EntityId] {
        &self.changed
    }

    /// Those of them that cannot wait for the next send interval.
    pub fn urgent(&self) -> &[EntityId] {
        &self.urgent
    }

    /// Those that have another audience.
    pub fn revealed(&self) -> &[EntityId] {
        &self.revealed
    }

    pub fn spawned(&self) -> &[EntityId] {
        &self.spawned
    }

    /// Those that have been put somewhere since the last call, and so came by no path.
    pub fn take_placed(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.placed)
    }

    /// Puts [`changed`](Self::changed) and [`urgent`](Self::urgent) in order, for searching.
    pub fn sort(&mut self) {
        for ids in [&mut self.changed, &mut self.urgent] {
            ids.sort_unstable();
            ids.dedup();
        }
    }

    /// Call once clients have been told.
    pub fn end_tick(&mut self) {
        [&mut self.changed, &mut self.urgent, &mut self.revealed, &mut self.spawned]
            .into_iter()
            .for_each(Vec::clear);
    }
}
