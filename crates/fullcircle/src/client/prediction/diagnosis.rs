//! Finding out why a replay has changed the own entity.

use std::collections::BTreeSet;

use fullcircle_sim::{Entity, EntityId, Setting};

use super::frame::Frame;
use super::requests::Requests;
use super::rollback::RollbackBuffer;
use crate::kinds::schema_of;
use crate::wire::snapshot::Snapshot;
use crate::{Cause, Correction, Difference, Origin, Seat};

/// A replay that has just been made, and what led to it.
pub(super) struct Diagnosis<'a> {
    pub setting: &'a Setting,
    pub prediction: &'a RollbackBuffer,
    /// The frames as they were, up to the newest.
    pub replaced: &'a [Frame],
    pub requests: &'a Requests,
    pub snapshot: Option<&'a Snapshot>,
    /// The earliest tick at which the level, a definition or a request has turned out otherwise.
    pub edit: Option<u64>,
    /// The newest tick that was known to be right before it.
    pub certain: u64,
}

/// One entity at one tick, as it was held and as it now is.
#[derive(Clone, Copy)]
struct Change<'a> {
    id: EntityId,
    tick: u64,
    old: Option<&'a Entity>,
    new: Option<&'a Entity>,
}

impl<'a> Diagnosis<'a> {
    pub fn correction(&self) -> Option<Correction> {
        let (last, first) = (self.frames().next_back()?, self.frames().next()?);
        let own = self.frames().find_map(|(tick, old, new)| {
            let id = self.requests.seat_at(tick)?.entity;
            Some(Change { id, tick, old: old.get(id), new: new.get(id) })
                .filter(|own| own.old.zip(own.new).is_some_and(|(old, new)| old != new))
        })?;
        let changes = self.neighbours(own).into_iter().filter_map(|id| self.first_change(id, own.tick));
        let rank = |change: &Change| (change.tick, self.evidence(change).is_none(), change.id != own.id);
        let culprit = changes.min_by_key(rank)?;
        let origin = self
            .evidence(&culprit)
            .or_else(|| self.evidence(&own))
            .unwrap_or_else(|| self.infer(own, culprit));
        let mut candidates = self.first_change(origin.entity, own.tick).into_iter().chain([culprit, own]);
        let (compared, [differences, unchanged]) =
            candidates.find_map(|change| Some(((change.id, change.tick), self.compare(change)?)))?;
        let place = |frame: &Frame| frame.get(own.id).map(|entity| entity.state.position());
        let distance = place(last.1).zip(place(last.2)).map_or(0.0, |(old, new)| old.distance(new));
        Some(Correction { origin, differences, compared, replayed: first.0..=last.0, distance, unchanged })
    }

    /// Each tick of the replay, with its old frame and its new one.
    fn frames(&self) -> impl DoubleEndedIterator<Item = (u64, &'a Frame, &'a Frame)> {
        let first = (self.prediction.newest().unwrap_or(0) + 1).saturating_sub(self.replaced.len() as u64);
        self.replaced.iter().enumerate().filter_map(move |(index, old)| {
            Some((first + index as u64, old, self.prediction.frame(first + index as u64)?))
        })
    }

    /// All that could touch the own entity on the way to its first change, and itself.
    fn neighbours(&self, own: Change) -> BTreeSet<EntityId> {
        let around =
            self.frames().filter(|(tick, ..)| (own.tick.saturating_sub(1)..=own.tick).contains(tick));
        around
            .flat_map(|(_, old, new)| [old, new])
            .flat_map(|frame| frame.linked_to(own.id))
            .map(|entity| entity.id)
            .collect()
    }

    fn first_change(&self, id: EntityId, until: u64) -> Option<Change<'a>> {
        let frames = self.frames().take_while(|&(tick, ..)| tick <= until);
        let mut all = frames.map(|(tick, old, new)| Change { id, tick, old: old.get(id), new: new.get(id) });
        all.find(|change| change.old != change.new)
    }

    /// The fields that differ, and the unchanged parts that go with them.
    fn compare(&self, change: Change) -> Option<[Vec<Difference>; 2]> {
        let (old, new) = change.old.zip(change.new).filter(|(old, new)| old.kind == new.kind)?;
        let schema = schema_of(self.setting, new.kind);
        let differences = Difference::between(schema, &old.state, &new.state);
        let unchanged = Difference::unchanged_parts(schema, &new.state, &differences);
        Some([differences, unchanged])
    }

    /// What the server has said of a change, or what it shows by itself.
    fn evidence(&self, change: &Change) -> Option<Origin> {
        let here = |cause: Cause| Origin::new(cause, change.tick, change.id);
        if let Some(said) = self.said(change).filter(Origin::is_explained) {
            return Some(said);
        }
        if self.edit.is_some_and(|edit| edit <= change.tick) {
            return Some(here(Cause::ServerEdit));
        }
        let Some((old, new)) = change.old.zip(change.new) else {
            // What is made in a step comes and goes by its maker's input.
            let cause = if change.id.maker().is_some() { Cause::WrongGuess } else { Cause::UnknownEntity };
            return Some(here(cause));
        };
        let schema = schema_of(self.setting, new.kind);
        let seat = schema
            .stations()
            .find(|&seat| schema.input_at(&old.state, seat) != schema.input_at(&new.state, seat))?;
        let is_own = self
            .requests
            .seat_at(change.tick)
            .is_some_and(|own| (own.entity, own.index) == (change.id, seat));
        Some(here(if is_own { Cause::LateInput } else { Cause::WrongGuess }))
    }

    fn said(&self, change: &Change) -> Option<Origin> {
        self.snapshot.filter(|snapshot| snapshot.tick == change.tick)?.origin(change.id)
    }

    /// With no evidence, all that is left is what the client knows that it did not know.
    fn infer(&self, own: Change, culprit: Change) -> Origin {
        let unsure = (self.certain..=own.tick).rev().filter_map(|tick| self.prediction.frame(tick));
        let mut met = unsure.flat_map(|frame| frame.linked_to(own.id).chain(frame.linked_to(culprit.id)));
        let held = self.requests.seat_at(own.tick);
        let is_guessed = |other: &&Entity| {
            let mut seats = schema_of(self.setting, other.kind).stations();
            seats.any(|index| Some(Seat { entity: other.id, index }) != held)
                && (other.id == own.id || !other.state.is_asleep())
        };
        if self.prediction.is_partial() || self.prediction.stepper.approximated_at >= Some(self.certain) {
            Origin::new(Cause::UnknownEntity, culprit.tick, culprit.id)
        } else if let Some(other) = met.find(is_guessed) {
            Origin::new(Cause::WrongGuess, culprit.tick, other.id)
        } else {
            self.said(&culprit).unwrap_or(Origin::new(Cause::Divergence, culprit.tick, culprit.id))
        }
    }
}
