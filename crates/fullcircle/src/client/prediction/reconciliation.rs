//! Bringing the prediction into line with what the server has said.

use super::Predictor;
use super::diagnosis::Diagnosis;
use super::kinematic_proxy::KinematicProxy;
use super::rollback::Changes;
use super::stepper::StepInputs;
use crate::ClientStats;
use crate::client::interpolation::InterpolationBuffer;
use crate::client::level_history::LevelHistory;
use crate::correction::ServerChecksum;

impl Predictor {
    /// Rolls back to the earliest tick that has turned out otherwise, and replays. `present` is the clock's tick.
    pub fn reconcile(
        &mut self,
        present: u64,
        level: &mut LevelHistory,
        interpolation: &mut InterpolationBuffer,
        stats: &mut ClientStats,
    ) {
        let new_snapshot = self.adopt_snapshot(interpolation);
        self.buffer.stepper.targets =
            KinematicProxy::for_projectiles(&self.setting, &self.buffer, interpolation);
        let redefined = std::mem::take(&mut self.is_redefined).then_some(0);
        let late = self.scheduled.take_changed().filter(|&tick| Some(tick) <= self.buffer.newest());
        let edit =
            [level.take_changed(), self.requests.take_changed(), redefined, late].into_iter().flatten().min();
        let is_outdated = self.has_gained_ground(level) | std::mem::take(&mut self.is_outdated);
        let snapshot = self.verifier.snapshot().filter(|_| new_snapshot);
        let changes = Changes {
            snapshot,
            input: self.remote.take_changed(),
            edit: if is_outdated { Some(0) } else { edit },
        };
        self.buffer.stepper.most = self.most_entities(&changes, present);

        let certain = self.buffer.confirmed_tick().max(self.own_approved()).unwrap_or(0);
        let inputs = StepInputs {
            requests: &self.requests,
            own: &self.own,
            remote: &self.remote,
            scheduled: &self.scheduled,
            level,
        };
        let steps_before = self.buffer.stepper.steps;
        let replaced = &self.buffer.replay(&changes, &inputs);
        stats.replayed_steps += self.buffer.stepper.steps - steps_before;

        let (setting, prediction, requests) = (&self.setting, &self.buffer, &self.requests);
        self.correction =
            Diagnosis { setting, prediction, replaced, requests, snapshot, edit, certain }.correction();
        self.correction.iter().for_each(|correction| stats.corrections.add(correction.origin.cause));
    }

    /// Takes the seat and the predicted set from the newest snapshot, if that is new. Says whether it was.
    fn adopt_snapshot(&mut self, interpolation: &mut InterpolationBuffer) -> bool {
        let applied = self.buffer.confirmed_tick().map(|tick| tick.max(self.buffer.followed.0));
        let Some(snapshot) = self.verifier.snapshot().filter(|snapshot| Some(snapshot.tick) > applied) else {
            return false;
        };
        self.requests.confirm(snapshot.tick, snapshot.own);
        if let Some((tick, frame)) = self.buffer.confirmed() {
            let leaving = frame.entities().filter(|entity| !snapshot.has(entity.id));
            leaving.for_each(|entity| interpolation.inherit(tick, entity));
        }
        self.buffer.stepper.proxies = KinematicProxy::for_heap(&self.setting, snapshot, interpolation);
        self.verifier.note_applied(self.buffer.frame(snapshot.tick).is_some());
        true
    }

    /// New ground changes nothing, unless something has had to do without it.
    fn has_gained_ground(&mut self, level: &mut LevelHistory) -> bool {
        let groundless = self.groundless_steps();
        level.take_grown() && std::mem::replace(&mut self.groundless_then, groundless) != groundless
    }

    /// How many may be simulated in a tick. The longest replay that could come next sets this, so that every tick is
    /// stepped alike.
    fn most_entities(&self, changes: &Changes, present: u64) -> usize {
        let whole = changes.snapshot.filter(|snapshot| snapshot.is_whole()).map(|snapshot| snapshot.tick);
        let certain = whole.or(self.buffer.confirmed_tick().max(self.verifier.approved()));
        let start = self.buffer.replay_start(changes).into_iter().chain(certain).min().unwrap_or(0);
        (self.replay_budget / present.saturating_sub(start).max(1) as usize).max(1)
    }

    /// Compares what it has derived with the server's checksum. If that fails it derives it again, and calls for repair.
    pub fn verify(&mut self, stats: &mut ClientStats) {
        let buffer = &mut self.buffer;
        let due = self.verifier.take_checksum(buffer.newest(), buffer.followed.0, buffer.confirmed_tick());
        let Some(ServerChecksum { tick, hash, .. }) = due else { return };
        if self.verifier.note_compared(tick, buffer.verify(tick, hash)) {
            (self.is_outdated, stats.repairs) = (true, stats.repairs + 1);
        }
    }
}
