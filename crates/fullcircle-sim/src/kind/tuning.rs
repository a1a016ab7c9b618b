//! The fields of a kind that a game may set, and among them its tuning.

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::state::tuning::{FIELDS, NEUTRAL, OCCUPANTS, Tuned, Values};
use crate::{State, Tuning, WorldError};

/// A new value for one field of one kind's state, for [`World::feed`](crate::World::feed).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldChange {
    /// The field's place in the state.
    pub field: u16,
    /// Its value, in grid steps.
    pub steps: i64,
}

impl Kind {
    /// What a state holds of its tuning, or `None` unless this is a vehicle or a character. Watchers are not sent it.
    pub fn tuning(&self, state: &State) -> Option<Tuning> {
        self.tuning_values(state).map(Tuning::read)
    }

    /// Its mass in a state, with its ballast and its occupants.
    pub fn laden_mass(&self, state: &State) -> f32 {
        self.mass() + self.tuned(state).map_or(0.0, |tuned| tuned.extra_mass)
    }

    /// The mass of those who sit in it, in kilograms. Watchers are not sent it.
    pub fn occupants_mass(&self, state: &State) -> f32 {
        self.tuning_values(state).map_or(0.0, |values| FIELDS[OCCUPANTS].value(values[OCCUPANTS]) as f32)
    }

    /// What a walker of this kind adds to a vehicle. It is in whole kilograms, so that sums are exact in any order.
    pub fn seated_mass(&self) -> f32 {
        self.mass().round()
    }

    /// Checks a value for the field that has this [path](Self::path_of), and rounds it to that field's grid.
    pub fn field_change(&self, path: &str, value: f64) -> Result<FieldChange, WorldError> {
        let at = self.settable_at(path).ok_or_else(|| WorldError::NoSuchField(path.into()))?;
        let field = self.schema.fields()[at];
        let (min, max) = (field.value(*field.range().start()), field.value(*field.range().end()));
        if !(min..=max).contains(&value) {
            return Err(WorldError::OutOfField { field: path.into(), min, max });
        }
        Ok(FieldChange { field: at as u16, steps: field.steps(value) })
    }

    /// The change that gives it this [mass of occupants](Self::occupants_mass), unless it cannot have any.
    pub fn occupants_change(&self, mass_kg: f32) -> Option<FieldChange> {
        Some(FieldChange {
            field: self.occupants_at()? as u16,
            steps: FIELDS[OCCUPANTS].steps(mass_kg.into()),
        })
    }

    /// Whether the field at a place is a model's or the tuning's, and counts nothing.
    pub(crate) fn is_settable(&self, at: usize) -> bool {
        let is_tuning = self.tuning_at.is_some_and(|first| (first..first + OCCUPANTS).contains(&at));
        is_tuning || (self.is_model_field(at) && !self.counters.contains(&at))
    }

    pub(crate) fn settable_at(&self, path: &str) -> Option<usize> {
        self.field_at(path).filter(|&at| self.is_settable(at))
    }

    pub(crate) fn is_tunable(&self) -> bool {
        self.tuning_at.is_some()
    }

    pub(crate) fn occupants_at(&self) -> Option<usize> {
        self.tuning_at.map(|first| first + OCCUPANTS)
    }

    /// `None` if nothing is changed.
    #[inline]
    pub(crate) fn tuned(&self, state: &State) -> Option<Tuned> {
        self.tuning_values(state).filter(|&values| *values != NEUTRAL).map(Tuned::read)
    }

    #[inline]
    fn tuning_values<'a>(&self, state: &'a State) -> Option<&'a Values> {
        state.values().get(self.tuning_at?..)?.first_chunk::<{ FIELDS.len() }>()
    }
}
