//! Looking up what an entity is.

use fullcircle_sim::{Entity, EntityId, Kind, KindId, Schema, Setting, World};

/// How an entity's states change: from one schema, to a kind and its schema.
pub type Conversion<'a> = (&'a Schema, KindId, &'a Schema);

pub fn with_kind(world: &World, id: EntityId) -> Option<(&Entity, &Kind)> {
    let entity = world.get(id)?;
    Some((entity, world.setting().kind(entity.kind)?))
}

pub fn kind_of(world: &World, id: EntityId) -> Option<&Kind> {
    with_kind(world, id).map(|(_, kind)| kind)
}

/// For kinds that were checked when their entity was made or read.
pub fn schema_of(setting: &Setting, kind: KindId) -> &Schema {
    setting.kinds()[usize::from(kind.0)].schema()
}
