//! Checking one client's checksum against the tick that the server has just stepped.

use fullcircle_sim::EntityId;

use super::causes::CauseTracker;
use super::{Predicted, set_checksum};
use crate::correction::ClientChecksum;
use crate::recording::{Miss, PlayerTick, Verdict};
use crate::server::inputs::PATIENCE;
use crate::server::replication::cache::Entry;
use crate::server::replication::{Recipient, TickContext};
use crate::{Cause, Origin};

/// Seconds that news may take to reach a client on top of the usual, when it has to be sent again.
const LOST_NEWS: f64 = 1.0;
/// The set's checksum goes on being sent for this many seconds after the last movement, so that one arrives.
const CHECKING: f64 = 0.5;

#[derive(Default)]
pub struct Validation {
    causes: CauseTracker,
    /// The last tick whose input was missing, until a checksum is right or a correction is due.
    unexplained_miss: Option<u64>,
    /// The last tick in which something moved that the client's checksum does not cover.
    unverified_at: u64,
}

impl Validation {
    /// Something has happened that may have reached the own entity in the client's prediction alone.
    pub fn note(&mut self, origin: Origin) {
        self.causes.note(origin);
    }
}

impl Predicted {
    /// Works out what the client has got wrong or cannot derive, and says in `report` how its checksum fared.
    pub fn validate(&mut self, context: &TickContext, to: &Recipient, report: &mut PlayerTick) {
        let (tick, predicted) = (context.world.tick(), self.set.entries(context.cache));
        for entry in
            predicted.iter().filter(|entry| context.changes.changed().binary_search(&entry.id).is_ok())
        {
            self.resyncs.blame(entry.id, tick, Cause::ServerEdit);
            self.validation.note(Origin::new(Cause::ServerEdit, tick, entry.id));
        }
        if let Some(own) = to.own.filter(|_| self.set.is_partial) {
            self.validation.note(Origin::new(Cause::UnknownEntity, tick, own.id));
        }
        let own = to.own.filter(|_| self.predicts());
        let verified = own.and_then(|own| self.check(context, to, own, &predicted));
        if predicted.iter().any(|entry| entry.changed_at == tick && Some(entry.id) != verified) {
            self.validation.unverified_at = tick;
        }
        self.resyncs.spread(context.cache, &self.set, &predicted, tick);
        own.inspect(|own| self.diagnose(context, to, (own, &predicted), report));
    }

    /// Whether anything has lately moved that only the server's checksum of the set can verify.
    pub(super) fn is_unverified(&self, context: &TickContext) -> bool {
        let since = self.validation.unverified_at;
        since > 0 && context.world.tick() < since + context.world.setting().ticks_in(CHECKING)
    }

    /// Checks the client's checksum, if that is of any use. Returns the entity that it covers.
    fn check(
        &mut self,
        context: &TickContext,
        to: &Recipient,
        own: &Entry,
        predicted: &[&Entry],
    ) -> Option<EntityId> {
        let (cache, tick) = (context.cache, context.world.tick());
        // Whoever has to guess another's inputs to its own island would seldom match. The set's checksum sees to that.
        let is_other_driven =
            |&id: &EntityId| id != own.id && cache.get(id).is_some_and(|other| other.is_driven);
        let is_alone = to.inputs.controlled().is_some_and(|seat| seat.index == 0 && seat.entity == own.id)
            && !context.inputs.is_crewed(own.id)
            && !cache.island(own, tick).iter().any(is_other_driven);
        let (checksum, is_at_rest) =
            (to.inputs.buffer.checksum(tick), predicted.iter().all(|entry| entry.is_asleep));
        let is_missing = to.inputs.was_missing();
        self.validation.unexplained_miss =
            if is_missing { Some(tick) } else { self.validation.unexplained_miss };
        // An input that a sleeper has missed was most likely no change. It counts once anything stirs or needs a resync.
        let is_undisturbed = is_alone && own.is_asleep && !self.resyncs.has(own.id);
        let mut is_wrong = false;
        if is_alone {
            let is_right =
                |checksum: ClientChecksum| checksum.matches(own.hash, is_at_rest, || set_checksum(predicted));
            let patience = context.world.setting().ticks_in(PATIENCE);
            if self.corrector.check(tick, checksum, is_right, patience) {
                is_wrong = true;
                if checksum.is_none() || is_at_rest {
                    self.resyncs.add_all(tick, None);
                }
            }
            self.validation.unexplained_miss.take_if(|_| checksum.is_some_and(is_right));
        } else {
            self.corrector.skip(tick);
        }
        let miss = self.validation.unexplained_miss.take_if(|_| is_wrong || !is_undisturbed);
        if is_wrong || miss.is_some() {
            self.corrector.mark_wrong(tick);
            let late = miss.map(|missed| Origin::new(Cause::LateInput, missed, own.id));
            self.resyncs.add(own.id, tick, late);
            // The resync keeps the first tick of an outage, which after a long one is too old to explain anything.
            late.inspect(|&late| self.validation.causes.note(late));
        }
        is_alone.then_some(own.id)
    }

    /// Finds the cause of a wrong checksum, and of any resync of the own entity that has none yet.
    fn diagnose(
        &mut self,
        context: &TickContext,
        to: &Recipient,
        (own, predicted): (&Entry, &[&Entry]),
        report: &mut PlayerTick,
    ) {
        let (setting, tick, resyncs) = (context.world.setting(), context.world.tick(), &mut self.resyncs);
        self.validation.causes.observe(context, own, predicted, resyncs);
        let lag = to.lag(tick);
        let origin = self.validation.causes.explain(resyncs, own.id, tick, lag + setting.ticks_in(LOST_NEWS));
        let Some(checksum) =
            to.inputs.buffer.checksum(tick).filter(|_| to.seat.is_some_and(|seat| seat.index == 0))
        else {
            return;
        };
        let is_right = checksum.matches(own.hash, own.is_asleep, || set_checksum(predicted));
        // A sleeper's client may have hashed all that it predicts, and that is not always what the server has it predict.
        if !is_right && own.is_asleep && !origin.is_explained() {
            return;
        }
        if !is_right {
            resyncs.explain(own.id, origin);
        }
        report.verdict = if is_right { Verdict::Right } else { Verdict::Wrong };
        if self.validation.causes.is_new_miss(
            (!is_right).then_some(origin),
            tick,
            lag.max(setting.ticks_in(PATIENCE)),
        ) {
            report.miss = Some(Miss { origin, hash: checksum.hash, lag });
        }
    }
}
