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
use crate::wire::snapshot::Snapshot;

/// What led to a replay, kept for the [`Diagnosis`] when it finishes.
#[derive(Default)]
pub(super) struct Rollback {
    snapshot: Option<Snapshot>,
    edit: Option<u64>,
    certain: u64,
}

impl Predictor {
    /// Rolls back to the earliest tick that has turned out otherwise, and replays. `present` is the clock's tick.
    pub fn reconcile(
        &mut self,
        present: u64,
        level: &mut LevelHistory,
        interpolation: &mut InterpolationBuffer,
        stats: &mut ClientStats,
    ) {
        // A replay that started again with each piece of news might never reach the present.
        self.is_behind = self.buffer.replayed_through().is_some();
        if !self.is_behind {
            self.roll_back(level, interpolation);
        }
        self.buffer.stepper.targets =
            KinematicProxy::for_projectiles(&self.setting, &self.buffer, interpolation);
        let inputs = StepInputs {
            requests: &self.requests,
            own: &self.own,
            remote: &self.remote,
            scheduled: &self.scheduled,
            level,
        };
        let steps_before = self.buffer.stepper.steps;
        let replaced = self.buffer.replay(self.replay_budget, present, &inputs);
        stats.replayed_steps += self.buffer.stepper.steps - steps_before;

        let (setting, prediction, requests) = (&self.setting, &self.buffer, &self.requests);
        let Rollback { ref snapshot, edit, certain } = self.rollback;
        let snapshot = snapshot.as_ref();
        self.correction = replaced.as_deref().and_then(|replaced| {
            Diagnosis { setting, prediction, replaced, requests, snapshot, edit, certain }.correction()
        });
        self.correction.iter().for_each(|correction| stats.corrections.add(correction.origin.cause));
    }

    /// Takes in all that has been learnt since the last rollback.
    fn roll_back(&mut self, level: &mut LevelHistory, interpolation: &mut InterpolationBuffer) {
        let new_snapshot = self.adopt_snapshot(interpolation);
        let redefined = std::mem::take(&mut self.is_redefined).then_some(0);
        let late = self.scheduled.take_changed().filter(|&tick| Some(tick) <= self.buffer.newest());
        let edit =
            [level.take_changed(), self.requests.take_changed(), redefined, late].into_iter().flatten().min();
        let is_outdated = self.has_gained_ground(level) | std::mem::take(&mut self.is_outdated);
        let snapshot = self.verifier.snapshot().filter(|_| new_snapshot);
        let certain = self.buffer.confirmed_tick().max(self.own_approved()).unwrap_or(0);
        self.buffer.roll_back(&Changes {
            snapshot,
            input: self.remote.take_changed(),
            edit: if is_outdated { Some(0) } else { edit },
        });
        self.rollback = Rollback { snapshot: snapshot.cloned(), edit, certain };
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

    /// Compares what it has derived with the server's checksum. If that fails it derives it again, and calls for repair.
    pub fn verify(&mut self, stats: &mut ClientStats) {
        if self.is_behind {
            return;
        }
        let buffer = &mut self.buffer;
        let derived = buffer.replayed_through().or(buffer.newest());
        let due = self.verifier.take_checksum(derived, buffer.followed.0, buffer.confirmed_tick());
        let Some(ServerChecksum { tick, hash, .. }) = due else { return };
        if self.verifier.note_compared(tick, buffer.verify(tick, hash)) {
            (self.is_outdated, stats.repairs) = (true, stats.repairs + 1);
        }
    }
}
