//! States as a recording keeps them, in a way that outlasts a change of their fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use fullcircle_sim::{Entity, EntityId, KindId, Setting, World};

use super::format::KeyframeEntity;
use crate::storage::layouts::Translation;

/// The values in the last keyframe, which the next is coded against. Clones share those that have not changed.
#[derive(Clone, Default)]
pub(super) struct Keyframes(BTreeMap<EntityId, (KindId, Arc<[i64]>)>);

impl Keyframes {
    pub fn write(&mut self, world: &World) -> Vec<KeyframeEntity> {
        let (mut before, mut last_id) = (std::mem::take(&mut self.0), 0);
        let keep = |entity: &Entity| {
            let values = entity.state.values();
            let changes = match before.remove(&entity.id).filter(|(_, old)| old.len() == values.len()) {
                Some((_, old)) if *old == *values => Vec::new(),
                Some((_, old)) => values.iter().zip(old.iter()).map(|(new, old)| new - old).collect(),
                None => values.to_vec(),
            };
            self.0.insert(entity.id, (entity.kind, values.into()));
            KeyframeEntity {
                gap: entity.id.0 - std::mem::replace(&mut last_id, entity.id.0),
                kind: entity.kind,
                changes,
            }
        };
        world.entities().map(keep).collect()
    }

    pub fn read(&mut self, keyframe: Vec<KeyframeEntity>) -> Option<()> {
        let (mut before, mut id) = (std::mem::take(&mut self.0), EntityId(0));
        for KeyframeEntity { gap, kind, changes } in keyframe {
            id.0 = id.0.checked_add(gap)?;
            let values = match before.remove(&id) {
                Some((_, old)) if changes.is_empty() => old,
                Some((_, old)) if old.len() == changes.len() => {
                    old.iter().zip(changes).map(|(old, change)| old.wrapping_add(change)).collect()
                }
                _ => changes.into(),
            };
            self.0.insert(id, (kind, values));
        }
        Some(())
    }

    pub fn entities(&self, translation: &Translation, setting: &Setting) -> Option<Vec<Entity>> {
        self.0.iter().map(|(&id, (kind, values))| translation.entity(setting, id, *kind, values)).collect()
    }
}
