//! The entities that one client predicts, and when it needs their exact state.

mod causes;
mod input_relay;
mod resync;
mod scheduled;
mod sending;
mod set;
mod validation;

use fullcircle_sim::EntityId;
pub use input_relay::InputRelay;
use resync::Resyncs;
use scheduled::ScheduledSent;
pub use sending::Outcome;
use set::{Capacity, PredictedSet};
pub use set::{HYSTERESIS, MOST_PREDICTED, closest, complete_islands};
use validation::Validation;

use super::always_predicted::Focus;
use super::cache::Entry;
use super::interest::Interest;
use super::interpolated::Interpolated;
use super::{Recipient, TickContext};
use crate::correction::{self, Corrector};
use crate::{Cause, Origin, Packet, Seat};

pub struct Predicted {
    corrector: Corrector,
    resyncs: Resyncs,
    set: PredictedSet,
    covered: Vec<EntityId>,
    /// The entity steps that the client can replay in a frame. Zero if it does not predict.
    replay_budget: usize,
    /// Falls while snapshots come out too large.
    most_entities: usize,
    /// It cannot wait for the next send interval.
    is_hurried: bool,
    /// The tick from which the last snapshot's bytes have been made up for.
    paid_off: u64,
    /// The seat and the predicted set in the last snapshot sent.
    said: (Option<Seat>, PredictedSet),
    /// When those last changed.
    changed_at: Option<u64>,
    validation: Validation,
    scheduled: ScheduledSent,
}

impl Predicted {
    pub fn new(tick: u64, replay_budget: usize) -> Self {
        Self {
            corrector: Corrector::new(tick),
            resyncs: Resyncs::default(),
            set: PredictedSet::default(),
            covered: Vec::new(),
            replay_budget,
            most_entities: usize::MAX,
            is_hurried: false,
            paid_off: tick,
            said: Default::default(),
            changed_at: None,
            validation: Validation::default(),
            scheduled: ScheduledSent::default(),
        }
    }

    /// The client has dropped its snapshots.
    pub fn start_again(&mut self, tick: u64) {
        *self =
            Self { validation: std::mem::take(&mut self.validation), ..Self::new(tick, self.replay_budget) };
    }

    /// In order.
    pub fn ids(&self) -> &[EntityId] {
        &self.set.ids
    }

    /// Those that the client is known to be predicting, so that it needs no other news of them.
    pub fn covered(&self) -> &[EntityId] {
        &self.covered
    }

    /// The last tick whose checksum came, if that was right.
    pub fn approved(&self) -> Option<u64> {
        self.corrector.approved()
    }

    /// The newest snapshot that the client is known to have.
    pub fn acknowledged_tick(&self) -> Option<u64> {
        self.corrector.acknowledged_tick()
    }

    /// What is scheduled for these entities, and has not been sent.
    pub fn scheduled_messages(&mut self, context: &TickContext) -> Vec<Packet> {
        self.scheduled.new_messages(context.scheduled, &self.set, context.world.tick())
    }

    fn predicts(&self) -> bool {
        self.replay_budget > 0
    }

    /// The client needs every state of this tick or a later one, at once.
    pub fn resync_all(&mut self, tick: u64, origin: Option<Origin>) {
        self.resyncs.add_all(tick, origin);
        self.corrector.mark_all_wrong(tick);
        origin.inspect(|&origin| self.validation.note(origin));
    }

    /// The client says that the check of a tick failed. Says whether that is news.
    pub fn repair(&mut self, failed: u64, next_tick: u64, tick_rate: u32) -> bool {
        let is_new = self.corrector.repair(failed, next_tick, tick_rate);
        if is_new {
            self.resyncs.add_all(next_tick, None);
        }
        is_new
    }

    pub fn acknowledge(&mut self, packet: u64) {
        if let Some(tick) = self.corrector.acknowledge(packet) {
            self.resyncs.settle(tick);
            self.find_covered();
        }
    }

    fn find_covered(&mut self) {
        let known = self.corrector.acknowledged();
        self.covered.clear();
        self.covered
            .extend(self.set.ids.iter().filter(|&&id| known.is_some_and(|snapshot| snapshot.has(id))));
    }

    /// Call each tick, to settle which entities the client predicts.
    pub fn choose(
        &mut self,
        context: &TickContext,
        to: &Recipient,
        interest: &Interest,
        interpolated: &Interpolated,
    ) {
        let (cache, tick) = (context.cache, context.world.tick());
        self.note_edits(context, to.own);
        let mut next = match to.own.filter(|_| self.predicts()) {
            None => PredictedSet::default(),
            Some(own) if to.is_send_tick || self.is_hurried || !self.set.contains(own.id) => {
                let capacity = Capacity {
                    replay_budget: self.replay_budget,
                    replay_ticks: to.lag(tick) + cache.send_interval(),
                    most_entities: self.most_entities,
                    is_crewed: context.inputs.is_crewed(own.id) || to.seat.is_some_and(|seat| seat.index > 0),
                };
                let is_seen = |focus: &&Focus| cache.slot(focus.id).is_some_and(|slot| interest.sees(slot));
                let foci: Vec<_> = cache.always_predicted().foci().iter().filter(is_seen).collect();
                let (awake, sees) = (interpolated.candidates(cache).collect(), |slot| interest.sees(slot));
                self.set.next((context.world, cache), own, awake, (&foci, sees), &capacity)
            }
            Some(_) if cache.dirty().is_empty() => return,
            Some(_) => self.set.clone(),
        };
        // Only an entity update says when something has gone, so nothing may be predicted that is out of view.
        next.ids.retain(|&id| cache.slot(id).is_some_and(|slot| interest.sees(slot)));
        let new = next.ids.iter().filter(|&&id| !self.set.contains(id));
        new.for_each(|&id| self.resyncs.blame(id, tick, Cause::UnknownEntity));
        if next.is_partial || self.corrector.needs_full_states(tick) {
            self.resyncs.add_all(tick, None);
        }
        if next != self.set {
            self.set = next;
            self.find_covered();
        }
    }

    /// Reacts to what cannot wait for the next send tick: the game's edits, new projectiles, and whatever is now always predicted.
    fn note_edits(&mut self, context: &TickContext, own: Option<&Entry>) {
        let tick = context.world.tick();
        let edit = |id: EntityId| Origin::new(Cause::ServerEdit, tick, id);
        if let Some(&edited) =
            self.set.ids.iter().find(|id| context.changes.urgent().binary_search(id).is_ok())
        {
            self.resync_all(tick, Some(edit(edited)));
        }
        // The news of a scheduled value may have come too late.
        let is_fed = |own: &Entry| context.scheduled.fed().binary_search_by_key(&own.id, |fed| fed.0).is_ok();
        own.filter(|own| context.has_new_ground || context.scheduled.has_new_conditions() || is_fed(own))
            .inspect(|own| self.validation.note(edit(own.id)));
        self.is_hurried |= own.is_some_and(|own| context.launched.iter().any(|new| self.set.wants(own, new)));
        self.is_hurried |= own.is_some() && context.cache.always_predicted().has_grown();
    }
}

/// The hash of a whole predicted set.
fn set_checksum(predicted: &[&Entry]) -> u64 {
    correction::set_checksum(predicted.iter().map(|entry| (entry.id, entry.hash)))
}
