//! The level's zones as Bevy entities.

use bevy::prelude::*;
use fullcircle::sim::DVec3;
use fullcircle::sim::level::{ZoneDef, ZoneId};

use crate::source::Source;
use crate::{ToBevy, WorldPosition};

/// One of the level's zones, such as a boost pad. It derefs to its definition, and its `Transform` is that of its `shape`.
///
/// Give it a model when it is added. It changes when it is switched on or off.
#[derive(Component, Clone, Debug, Deref)]
#[non_exhaustive]
pub struct Zone {
    /// What the event `zone.entered` calls it.
    pub id: ZoneId,
    /// Its name, shape and effects.
    #[deref]
    pub def: ZoneDef,
    /// It is off while the scheduled value that its `while_value` names is zero.
    pub is_on: bool,
}

pub(crate) fn mirror(mut commands: Commands, mut source: Source, mut zones: Query<(Entity, &mut Zone)>) {
    let found = source.get().and_then(|(source, spawned)| {
        let source = &*source;
        Some((source.level()?, source.conditions()?, spawned))
    });
    if found.as_ref().is_none_or(|(.., spawned)| !spawned.has_zones) {
        zones.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
    }
    let Some((level, conditions, spawned)) = found else { return };
    let is_on = |def: &ZoneDef| {
        def.while_value.is_none_or(|index| conditions.values.get(usize::from(index)) != Some(&0.0))
    };
    for (_, mut zone) in zones.iter_mut().filter(|(_, zone)| zone.is_on != is_on(zone)) {
        zone.is_on = !zone.is_on;
    }
    if !std::mem::replace(&mut spawned.has_zones, true) {
        for (id, def) in level.zones() {
            commands.spawn((
                Zone { id, def: def.clone(), is_on: is_on(def) },
                WorldPosition(level.origin() + DVec3::from(def.at_m)),
                Transform::from_rotation(def.rotation().to_bevy()),
            ));
        }
    }
}
