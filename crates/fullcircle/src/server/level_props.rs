//! Which entity is which of the level's props. A save keeps this, so that it can follow a level that has changed.

use std::collections::BTreeMap;

use fullcircle_sim::{EntityId, World};

/// The default is for a game that does not place its level's props.
#[derive(Default)]
pub struct LevelProps {
    /// In the order of the level's list. An entity may have gone.
    entities: Option<Vec<Option<EntityId>>>,
    indices: BTreeMap<EntityId, usize>,
}

impl LevelProps {
    /// For a new match, in a world that may or may not have had [`World::place_props`] called on it.
    pub fn new(world: &World) -> Self {
        let props = Self::by_ids(world);
        let is_placed = props.indices.keys().any(|&id| props.is_at_start(world, id));
        if is_placed || world.setting().def().level.props.is_empty() { props } else { Self::default() }
    }

    /// Takes ids to count from 1 in the level's order, as far as their kinds agree.
    pub fn by_ids(world: &World) -> Self {
        let (setting, places) = (world.setting(), &world.setting().def().level.props);
        let entities = (1..).map(EntityId).zip(places).map(|(id, place)| {
            let kind = world.get(id).and_then(|entity| setting.kind(entity.kind));
            kind.map_or(id < world.next_id(), |kind| kind.name() == place.kind).then_some(id)
        });
        let props = Self::of(entities.collect());
        let is_any_there = props.indices.keys().any(|&id| world.get(id).is_some());
        if is_any_there || places.is_empty() { props } else { Self::default() }
    }

    pub fn of(entities: Vec<Option<EntityId>>) -> Self {
        let indices = entities.iter().enumerate().filter_map(|(index, &id)| Some((id?, index))).collect();
        Self { entities: Some(entities), indices }
    }

    pub fn entities(&self) -> Option<&[Option<EntityId>]> {
        self.entities.as_deref()
    }

    pub fn index_of(&self, id: EntityId) -> Option<usize> {
        self.indices.get(&id).copied()
    }

    /// Says whether there is such a prop.
    pub fn replace(&mut self, index: usize, id: EntityId) -> bool {
        let Some(entities) = self.entities.as_mut().filter(|entities| index < entities.len()) else {
            return false;
        };
        entities[index].take().inspect(|old| _ = self.indices.remove(old));
        self.indices.insert(id, index).inspect(|&other| entities[other] = None);
        entities[index] = Some(id);
        true
    }

    /// Whether an entity is a prop that sleeps where the level puts it, as it would in a new match.
    pub fn is_as_placed(&self, world: &World, id: EntityId) -> bool {
        world.get(id).is_some_and(|entity| entity.state.is_asleep()) && self.is_at_start(world, id)
    }

    fn is_at_start(&self, world: &World, id: EntityId) -> bool {
        let start = self.index_of(id).and_then(|index| world.prop_start(index));
        start
            .zip(world.get(id))
            .is_some_and(|((_, start), entity)| start.position.distance(entity.state.position()) < 1e-3)
    }
}
