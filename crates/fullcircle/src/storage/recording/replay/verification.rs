//! Comparing a replay with the hashes and the keyframes that were recorded.

use std::fmt;

use fullcircle_sim::{Entity, EntityId, World};

use super::Replay;
use crate::Difference;
use crate::recording::format::KeyframeEntity;

/// Where a replay first parted from the match that was recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The first tick whose hash differs.
    pub tick: u64,
    /// The tick of the hash before that one.
    pub last_right: u64,
    /// At the next keyframe, once the replay has reached it: the first entity that differs, and the field.
    pub culprit: Option<(EntityId, String)>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the replay parts from the recording between ticks {} and {}", self.last_right, self.tick)?;
        let culprit = self.culprit.as_ref();
        culprit.map_or(Ok(()), |(entity, field)| {
            write!(f, "; at the next keyframe, {field} of entity {entity} differs")
        })
    }
}

impl<R> Replay<R> {
    pub(super) fn check(&mut self, hash: u64) {
        let tick = self.state.world.tick();
        (self.last_checked, self.is_on_course) = (tick, self.state.world.hash() == hash);
        if self.is_on_course {
            (self.hashes_verified, self.last_right) = (self.hashes_verified + 1, tick);
        } else {
            self.mismatch.get_or_insert(Mismatch { tick, last_right: self.last_right, culprit: None });
        }
    }

    pub(super) fn take_keyframe(&mut self, keyframe: Vec<KeyframeEntity>) -> Option<()> {
        self.state.keyframes.read(keyframe)?;
        let entities = self.state.keyframe_entities()?;
        if self.state.world.entities().eq(&entities) {
            return Some(());
        }
        // The first is what the world starts from. A later one must agree with it, even where the hashes do.
        if self.hashes_verified > 0 || self.mismatch.is_some() {
            let (tick, culprit) = (self.state.world.tick(), culprit(&self.state.world, &entities));
            let mismatch =
                self.mismatch.get_or_insert(Mismatch { tick, last_right: self.last_right, culprit: None });
            mismatch.culprit = mismatch.culprit.take().or(culprit);
        }
        self.state.edited.extend(self.state.world.entities().chain(&entities).map(|entity| entity.id));
        self.state.replace_entities(entities)
    }
}

fn culprit(world: &World, recorded: &[Entity]) -> Option<(EntityId, String)> {
    let Some(wanted) = recorded.iter().find(|wanted| world.get(wanted.id) != Some(wanted)) else {
        let is_extra =
            |entity: &&Entity| recorded.binary_search_by_key(&entity.id, |other| other.id).is_err();
        return world.entities().find(is_extra).map(|extra| (extra.id, "the existence".into()));
    };
    let (kind, found) =
        (world.setting().kind(wanted.kind)?, world.get(wanted.id).filter(|found| found.kind == wanted.kind));
    let field = found
        .and_then(|found| Difference::between(kind.schema(), &found.state, &wanted.state).into_iter().next());
    Some((wanted.id, field.map_or("the existence".into(), |difference| kind.path_of(&difference.field))))
}
