//! The entities that every client predicts, and what must be predicted with them. It is worked out once a tick.

use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::{EntityId, World};

use super::cache::{Entry, ReplicationCache};
use super::predicted::{HYSTERESIS, MOST_PREDICTED, closest, complete_islands};

/// The most entities that are always predicted at one time.
pub const MOST_ALWAYS_PREDICTED: usize = 8;
/// Something is predicted with one of them if it would come within so many metres in so many seconds. A vehicle
/// needs more of both, since its driver may turn.
const VEHICLE: (f32, f32) = (15.0, 1.5);
const LOOSE: (f32, f32) = (2.0, 1.0);
/// Nothing that moves is looked for beyond this many metres.
const SEARCH: f64 = 250.0;

/// One entity that is always predicted.
pub struct Focus {
    pub id: EntityId,
    /// The ids and slots of itself, of what could touch it soon and of the rest of their islands, in order.
    pub members: Vec<(EntityId, u32)>,
    /// Whether a limit cut through an island.
    pub is_partial: bool,
}

impl Focus {
    pub fn has(&self, id: EntityId) -> bool {
        self.members.binary_search_by_key(&id, |member| member.0).is_ok()
    }

    fn around(world: &World, cache: &ReplicationCache, centre: &Entry, last: Option<&Self>) -> Self {
        let is_wanted = |other: &Entry| {
            let (gap, seconds) = if other.is_driven && !other.is_asleep { VEHICLE } else { LOOSE };
            let scale = if last.is_some_and(|last| last.has(other.id)) { HYSTERESIS } else { 1.0 };
            other.leader == centre.leader || closest(centre, other, seconds * scale) < gap * scale
        };
        let mut awake = Vec::new();
        cache.awake().visit(Some([centre.position.x, centre.position.z]), [0.0, SEARCH], |slot| {
            awake.extend(Some(cache.at(slot)).filter(|other| other.id != centre.id));
        });
        let mut chosen: Vec<&Entry> =
            [centre].into_iter().chain(awake.extract_if(.., |other| is_wanted(other))).collect();
        let path = centre
            .bounds
            .swept(centre.velocity * (LOOSE.1 * HYSTERESIS))
            .grown(LOOSE.0 * HYSTERESIS + centre.radius);
        let sleepers = world.asleep_within(path).filter_map(|sleeper| cache.get(sleeper.id));
        chosen.extend(sleepers.filter(|other| other.id != centre.id && is_wanted(other)));
        let is_whole = complete_islands((world, cache), &mut chosen, &mut awake, MOST_PREDICTED);
        if !is_whole {
            let gap = |other: &Entry| closest(centre, other, 0.0);
            chosen[1..].sort_unstable_by(|a, b| gap(a).total_cmp(&gap(b)).then(a.id.cmp(&b.id)));
            chosen.truncate(MOST_PREDICTED);
        }
        let mut members: Vec<_> =
            chosen.iter().filter_map(|entry| Some((entry.id, cache.slot(entry.id)?))).collect();
        members.sort_unstable();
        Self { id: centre.id, members, is_partial: !is_whole }
    }
}

#[derive(Default)]
pub struct AlwaysPredicted {
    /// Those whose definitions ask for it.
    by_kind: BTreeSet<EntityId>,
    /// What the game has said of single entities.
    overrides: BTreeMap<EntityId, bool>,
    foci: Vec<Focus>,
    /// Whether the last tick added one.
    has_grown: bool,
}

impl AlwaysPredicted {
    pub fn set_by_kind(&mut self, id: EntityId, is_always: bool) {
        if is_always {
            self.by_kind.insert(id)
        } else {
            self.by_kind.remove(&id)
        };
    }

    /// Says whether there was room.
    pub fn set_override(&mut self, id: EntityId, is_always: bool) -> bool {
        let has_room =
            !is_always || self.named().filter(|&other| other != id).count() < MOST_ALWAYS_PREDICTED;
        self.overrides.extend(has_room.then_some((id, is_always)));
        has_room
    }

    pub fn clear_override(&mut self, id: EntityId) {
        self.overrides.remove(&id);
    }

    pub fn overrides(&self) -> impl Iterator<Item = (EntityId, bool)> {
        self.overrides.iter().map(|(&id, &is_always)| (id, is_always))
    }

    pub fn foci(&self) -> &[Focus] {
        &self.foci
    }

    pub fn has_grown(&self) -> bool {
        self.has_grown
    }

    /// The foci of the tick that `cache` has just taken in.
    pub fn find(&self, world: &World, cache: &ReplicationCache) -> Vec<Focus> {
        let by_kind = self.by_kind.iter().copied().filter(|id| !self.overrides.contains_key(id));
        let centres = self.named().chain(by_kind).filter_map(|id| cache.get(id)).take(MOST_ALWAYS_PREDICTED);
        centres.map(|centre| Focus::around(world, cache, centre, self.focus(centre.id))).collect()
    }

    /// Returns what has left a focus, and so may now be out of a client's view.
    pub fn replace(&mut self, foci: Vec<Focus>) -> Vec<EntityId> {
        self.has_grown = foci.iter().any(|focus| self.focus(focus.id).is_none());
        let (old, mut left) = (std::mem::replace(&mut self.foci, foci), Vec::new());
        for focus in old {
            let (now, ids) = (self.focus(focus.id), focus.members.iter().map(|member| member.0));
            left.extend(ids.filter(|&id| now.is_none_or(|now| !now.has(id))));
        }
        left
    }

    pub fn focus(&self, id: EntityId) -> Option<&Focus> {
        self.foci.iter().find(|focus| focus.id == id)
    }

    fn named(&self) -> impl Iterator<Item = EntityId> {
        self.overrides().filter_map(|(id, is_always)| is_always.then_some(id))
    }
}
