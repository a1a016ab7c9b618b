//! Triggers in a save. A game may rely on that, or may add its triggers at every start, and gets each once either way.

use std::collections::BTreeSet;

use fullcircle_sim::{Quat, Volume, World};

use super::{MOST, TriggerId, Triggers};
use crate::save::format::{SavedTriggers, SavedVolume};
use crate::wire::message::encode;

/// The triggers that came from a save, and that the game has not added again.
#[derive(Default)]
pub(super) struct Restored {
    by_volume: BTreeSet<(Vec<u8>, TriggerId)>,
    is_before_first_tick: bool,
    is_any_added_again: bool,
}

impl Restored {
    pub fn forget(&mut self, id: TriggerId, volume: &Volume) {
        self.by_volume.remove(&(encode(&describe(volume)), id));
    }
}

fn describe(volume: &Volume) -> SavedVolume {
    let (position, rotation) = (volume.position().into(), volume.rotation().into());
    SavedVolume { shape: volume.shape().clone(), position, rotation }
}

impl Triggers {
    pub fn save(&self) -> SavedTriggers {
        SavedTriggers {
            last_id: self.last_id,
            volumes: self.volumes.iter().map(|(&id, volume)| (id, describe(volume))).collect(),
            inside: self.inside.iter().copied().collect(),
        }
    }

    /// `None` if no server could have saved these.
    pub fn restore(saved: &SavedTriggers, world: &World) -> Option<Self> {
        let mut triggers = Self { last_id: saved.last_id, ..Self::default() };
        for (id, volume) in &saved.volumes {
            if saved.volumes.len() > MOST || id.0 > saved.last_id || triggers.volumes.contains_key(id) {
                return None;
            }
            let rotation = Quat::from_array(volume.rotation);
            triggers.insert(*id, Volume::new(&volume.shape, volume.position.into(), rotation).ok()?);
            triggers.restored.by_volume.insert((encode(volume), *id));
        }
        triggers.inside =
            saved.inside.iter().copied().filter(|(_, id)| triggers.volumes.contains_key(id)).collect();
        // Anything may have come or gone since the last check: just before the save, or as it was reconciled.
        if !triggers.volumes.is_empty() {
            let were_inside = triggers.inside.iter().map(|&(entity, _)| entity);
            triggers.waiting = were_inside.chain(world.entities().map(|entity| entity.id)).collect();
        }
        triggers.restored.is_before_first_tick = true;
        Some(triggers)
    }

    /// The id of a restored trigger with just this volume. It is then as new, so what is in it enters it.
    pub(super) fn take_restored(&mut self, volume: &Volume) -> Option<TriggerId> {
        let key = encode(&describe(volume));
        let first = self.restored.by_volume.range((key.clone(), TriggerId(0))..).next();
        let id = first.filter(|(found, _)| *found == key)?.1;
        self.restored.by_volume.remove(&(key, id));
        self.restored.is_any_added_again = true;
        self.inside.retain(|(_, trigger)| *trigger != id);
        Some(id)
    }

    /// A game that adds its triggers again as it starts does not know the ids of the rest, and could never remove them.
    pub(super) fn finish_restoring(&mut self) {
        if std::mem::take(&mut self.restored.is_before_first_tick) && self.restored.is_any_added_again {
            std::mem::take(&mut self.restored.by_volume).into_iter().for_each(|(_, id)| _ = self.remove(id));
        }
    }
}
