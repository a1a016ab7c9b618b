//! A view that is filled by hand, so that bots and meters can look at some other netcode's picture.

use fullcircle_sim::{Body, Entity, EntityId};

use super::{Tier, View, ViewEntity};

/// With the feature `tamper`: for showing some other netcode's picture.
impl View {
    /// Shows an entity at a pose, for a moment, until it is shown otherwise.
    pub fn show(&mut self, entity: Entity, tier: Tier, body: Body, tick: f64) {
        let id = entity.id;
        let slot =
            self.entities.put(ViewEntity { tier, body, sampled: body, ..ViewEntity::exact(entity, tick) });
        match (self.moving.binary_search_by_key(&id, |moving| moving.0), tier) {
            (Ok(index), Tier::Silent) => _ = self.moving.remove(index),
            (Ok(index), _) => self.moving[index].1 = Some(slot),
            (Err(_), Tier::Silent) => {}
            (Err(index), _) => self.moving.insert(index, (id, Some(slot))),
        }
    }

    /// Takes an entity out of the picture.
    pub fn hide(&mut self, id: EntityId) {
        self.entities.remove(id);
        self.moving.retain(|moving| moving.0 != id);
    }

    /// Says which entity is the player's.
    pub fn set_own(&mut self, own: Option<EntityId>) {
        self.own = own;
    }
}
