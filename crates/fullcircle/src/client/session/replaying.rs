//! Bringing the prediction into line with what the server has said.

use super::Session;
use crate::ClientStats;
use crate::client::diagnosis::Replay;
use crate::client::guides::Guide;
use crate::client::prediction::News;
use crate::client::stepper::Causes;

impl Session {
    pub(super) fn replay(&mut self, stats: &mut ClientStats) {
        let applied = self.prediction.confirmed_tick().map(|tick| tick.max(self.prediction.followed.0));
        let snapshot = self.snapshots.newest().filter(|snapshot| Some(snapshot.tick) > applied);
        if let Some(snapshot) = snapshot {
            self.requests.confirm(snapshot.tick, snapshot.own);
            if let Some((tick, frame)) = self.prediction.confirmed() {
                let leaving = frame.entities().filter(|entity| !snapshot.has(entity.id));
                leaving.for_each(|entity| self.sightings.inherit(tick, entity));
            }
            self.prediction.stepper.guides = Guide::for_heap(&self.setting, snapshot, &self.sightings);
            if snapshot.is_whole() {
                self.repair.take_if(|failed| *failed <= snapshot.tick);
            } else if self.prediction.frame(snapshot.tick).is_none() {
                // It has fallen behind the server, and has nothing to lay these states over.
                self.repair = Some(snapshot.tick);
            }
        }
        self.prediction.stepper.targets =
            Guide::for_projectiles(&self.setting, &self.prediction, &self.sightings);
        // New ground changes nothing, unless something has had to do without it.
        let groundless = self.prediction.stepper.groundless_steps;
        let regrounded = std::mem::take(&mut self.levels.has_grown)
            && std::mem::replace(&mut self.groundless_then, groundless) != groundless;
        let redefined = std::mem::take(&mut self.is_redefined).then_some(0);
        let edit =
            [self.levels.take_news(), self.requests.take_news(), redefined].into_iter().flatten().min();
        let is_outdated = regrounded | std::mem::take(&mut self.is_outdated);
        let news =
            News { snapshot, input: self.relays.take_news(), edit: if is_outdated { Some(0) } else { edit } };
        // The longest replay that could come next sets the limit, so that every tick is stepped alike.
        let certain = snapshot
            .filter(|snapshot| snapshot.is_whole())
            .map(|snapshot| snapshot.tick)
            .or(self.prediction.confirmed_tick().max(self.approved));
        let start = self.prediction.replay_start(&news).into_iter().chain(certain).min().unwrap_or(0);
        let ticks = (self.clock.position().unwrap_or(0.0) as u64).saturating_sub(start).max(1);
        self.prediction.stepper.most = (self.replay_budget / ticks as usize).max(1);
        let causes = Causes {
            requests: &self.requests,
            history: &self.history,
            relays: &self.relays,
            levels: &self.levels,
        };
        let (certain, setting) =
            (self.prediction.confirmed_tick().max(self.vouched()).unwrap_or(0), &self.setting);
        let replaced = &self.prediction.replay(&news, &causes);
        let (prediction, requests) = (&self.prediction, &self.requests);
        self.correction =
            Replay { setting, prediction, replaced, requests, snapshot, edit, certain }.correction();
        self.correction.iter().for_each(|correction| stats.corrections.add(correction.origin.cause));
    }

    /// Compares what it has derived with the server's hash. If that fails it derives it again, and calls for repair.
    pub(super) fn verify(&mut self, stats: &mut ClientStats) {
        let Some((tick, hash, follows_snapshot)) =
            self.check.take_if(|check| Some(check.0) <= self.prediction.newest())
        else {
            return;
        };
        let applied = self.prediction.followed.0;
        let is_comparable = if follows_snapshot { applied == tick } else { applied < tick };
        if !is_comparable || Some(tick) <= self.prediction.confirmed_tick() {
            return;
        }
        if self.prediction.verify(tick, hash) {
            self.repair = None;
        } else if self.repair.replace(tick).is_none() {
            (self.is_outdated, stats.repairs) = (true, stats.repairs + 1);
        }
    }
}
