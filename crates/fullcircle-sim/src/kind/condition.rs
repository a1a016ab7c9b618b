//! Damage, wrecks and the counters in a state, for any kind.

use super::Kind;
use crate::numeric::float::Limit;
use crate::state::Role;
use crate::{Input, State};

impl Kind {
    /// How damaged its body is, from 0 to 1, or `None` if it cannot be.
    pub fn damage(&self, state: &State) -> Option<f32> {
        let (at, _) = self.health?;
        Some(self.schema.fields()[at].value(*state.values().get(at)?) as f32)
    }

    /// Whether its body has been destroyed. A wreck stays in the world and answers no controls, until a repair.
    pub fn is_wreck(&self, state: &State) -> bool {
        self.damage(state) == Some(1.0)
    }

    /// Takes hit points from its body. Any number over zero does some damage.
    pub(crate) fn harm(&self, state: &mut State, points: f32) {
        if let Some((at, hit_points)) = self.health.filter(|_| points > 0.0) {
            let (field, value) = (&self.schema.fields()[at], &mut state.values_mut()[at]);
            let steps = field.round((points / hit_points).at_most(1.0).into()).max(1);
            *value = (*value + steps).min(*field.range().end());
        }
    }

    pub(crate) fn repair(&self, state: &mut State) {
        let fields = self.schema.fields().iter().zip(state.values_mut());
        fields
            .filter(|(field, _)| field.role == Role::Damage)
            .for_each(|(field, value)| *value = field.steps(0.0));
    }

    /// Each of its events: the place in the state of its count, which wraps at 256, the place in the definition of its
    /// part if it has one, and its name.
    pub fn events(&self) -> impl Iterator<Item = (usize, Option<usize>, &'static str)> {
        let fields = self.counters.iter().map(|&at| (at, &self.schema.fields()[at]));
        fields
            .filter(|(_, field)| field.role == Role::Event)
            .map(|(at, field)| (at, field.owner.map(usize::from), field.name()))
    }

    /// Counts never start again. If they did, events would repeat, and so would the ids of what it makes. Nor does a
    /// new state change who is aboard.
    pub(crate) fn keep_counts(&self, from: &State, state: &mut State) {
        for at in self.counters.iter().copied().chain(self.occupants_at()) {
            state.values_mut()[at] = from.values()[at];
        }
    }

    /// Its input as it acts: a wreck has the safe one, whatever its driver asks.
    pub(crate) fn effective_input(&self, state: &State, input: Input) -> Input {
        if self.is_wreck(state) { self.safe_input() } else { input }
    }

    fn serial_at(&self) -> Option<usize> {
        self.counters.last().copied().filter(|&at| self.schema.fields()[at].role == Role::Serial)
    }

    /// A state of the kind that this one replaces. If that made nothing, one before it may have, so the
    /// count of makings starts from the tick.
    pub(crate) fn inherit(&self, old: &Self, state: &State, tick: u64) -> State {
        let mut state = self.schema.adopt(&old.schema, state);
        if let Some(at) = self.serial_at().filter(|_| old.serial_at().is_none()) {
            state.values_mut()[at] = tick as i64 & self.schema.fields()[at].range().end();
        }
        state
    }

    /// Counts one more entity made, and returns the count.
    pub(crate) fn next_serial(&self, state: &mut State) -> Option<u64> {
        let at = self.serial_at()?;
        let serial = &mut state.values_mut()[at];
        *serial = (*serial + 1) & self.schema.fields()[at].range().end();
        Some(*serial as u64)
    }
}
