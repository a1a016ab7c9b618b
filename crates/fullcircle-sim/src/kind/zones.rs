//! What a state says of the level's zones, and of what its events are about.

use super::Kind;
use crate::level::ZoneId;
use crate::state::zones::{EVENTS_AT, ZoneState};
use crate::state::{Role, subject};
use crate::{Emitted, EntityId, State};

impl Kind {
    /// The zones that it was in during its last tick. Watchers are sent them only for what is driven.
    pub fn zones(&self, state: &State) -> impl Iterator<Item = ZoneId> + use<> {
        self.zone_state(state).into_iter().flat_map(ZoneState::zones)
    }

    /// The zone whose boost [lasts](crate::level::ZoneBoost::lasts_s) into its next tick.
    pub fn boosted_by(&self, state: &State) -> Option<ZoneId> {
        Some(self.zone_state(state)?.boost?.0)
    }

    /// The latest occurrence of one of its [`events`](Self::events), by the place of its count in the state.
    pub fn emitted(&self, entity: EntityId, state: &State, at: usize) -> Option<Emitted> {
        let fields = self.schema.fields();
        let field = fields.get(at).filter(|field| field.role == Role::Event)?;
        let has_subject = fields.get(at + 1).is_some_and(|next| next.role == Role::Subject);
        let halves = state.values().get(at + 1..).and_then(<[i64]>::first_chunk).filter(|_| has_subject);
        let slot = self.zones_at.and_then(|first| at.checked_sub(first + EVENTS_AT));
        Some(Emitted {
            entity,
            part: field.owner.map(usize::from),
            name: field.name(),
            other: halves.copied().and_then(subject),
            zone: slot.and_then(|slot| *self.zone_state(state)?.slots.get(slot)?),
        })
    }

    /// For one that is put somewhere else: it is in no zone, and no boost goes on.
    pub(crate) fn leave_zones(&self, state: &mut State) {
        if let Some((at, memory)) = self.zones_at.zip(self.zone_state(state)) {
            ZoneState { inside: 0, boost: None, ..memory }.store(&mut state.values_mut()[at..]);
        }
    }

    pub(crate) fn zone_state(&self, state: &State) -> Option<ZoneState> {
        state.values().get(self.zones_at?..)?.first_chunk().map(ZoneState::load)
    }
}
