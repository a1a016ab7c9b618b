//! States as a recording keeps them, in a way that outlasts a change of their fields.

use std::collections::BTreeMap;

use fullcircle_sim::{Entity, EntityId, Setting, World};

use super::format::KeyframeEntity;
use crate::storage::layouts::Translation;

/// The values in the last keyframe, which the next is coded against.
#[derive(Default)]
pub(super) struct Keyframes(BTreeMap<EntityId, Vec<i64>>);

impl Keyframes {
    pub fn write(&mut self, world: &World) -> Vec<KeyframeEntity> {
        let (mut before, mut last_id) = (std::mem::take(&mut self.0), 0);
        let keep = |entity: &Entity| {
            let values = entity.state.values();
            let changes = match before.remove(&entity.id).filter(|old| old.len() == values.len()) {
                Some(old) if old == values => Vec::new(),
                Some(old) => values.iter().zip(old).map(|(new, old)| new - old).collect(),
                None => values.to_vec(),
            };
            self.0.insert(entity.id, values.to_vec());
            KeyframeEntity {
                gap: entity.id.0 - std::mem::replace(&mut last_id, entity.id.0),
                kind: entity.kind,
                changes,
            }
        };
        world.entities().map(keep).collect()
    }

    pub fn read(
        &mut self,
        keyframe: Vec<KeyframeEntity>,
        translation: &Translation,
        setting: &Setting,
    ) -> Option<Vec<Entity>> {
        let (mut before, mut id) = (std::mem::take(&mut self.0), EntityId(0));
        let restore = |KeyframeEntity { gap, kind, changes }| {
            id.0 = id.0.checked_add(gap)?;
            let values = match before.remove(&id) {
                Some(old) if changes.is_empty() => old,
                Some(old) if old.len() == changes.len() => {
                    old.into_iter().zip(changes).map(|(old, change)| old.wrapping_add(change)).collect()
                }
                _ => changes,
            };
            let entity = translation.entity(setting, id, kind, &values);
            self.0.insert(id, values);
            entity
        };
        keyframe.into_iter().map(restore).collect()
    }
}
