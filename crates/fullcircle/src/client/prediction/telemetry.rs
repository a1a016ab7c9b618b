//! The newest telemetry of the predicted entities that the game has asked about.

use std::collections::BTreeMap;

use fullcircle_sim::model::Telemetry;
use fullcircle_sim::{EntityId, World};

use super::frame::Frame;

#[derive(Default)]
pub(super) struct TelemetryLog(BTreeMap<EntityId, Option<Telemetry>>);

impl TelemetryLog {
    pub fn request(&mut self, id: EntityId, is_wanted: bool) {
        match is_wanted {
            true => _ = self.0.entry(id).or_default(),
            false => _ = self.0.remove(&id),
        }
    }

    /// Call before a world steps these. A replay of ticks before the newest that was measured needs no measuring.
    pub fn prepare(&self, world: &mut World, simulated: impl Iterator<Item = EntityId>) {
        for id in simulated {
            let is_due =
                |known: &Option<Telemetry>| known.as_ref().is_none_or(|it| it.tick() <= world.tick() + 1);
            world.request_telemetry(id, self.0.get(&id).is_some_and(is_due));
        }
    }

    /// Call after that step, with the frame that it led to.
    pub fn note(&mut self, world: &World, after: &Frame) {
        for (&id, known) in &mut self.0 {
            let is_current = |known: &Telemetry| known.tick() > world.tick() || after.get(id).is_some();
            *known = world.telemetry(id).cloned().or(known.take().filter(is_current));
        }
    }

    /// `present` is the frame of `tick`. An entity that only coasted to there has nothing to tell.
    pub fn get(&self, id: EntityId, tick: u64, present: &Frame) -> Option<&Telemetry> {
        let is_asleep = present.get(id)?.state.is_asleep();
        self.0.get(&id)?.as_ref().filter(|telemetry| is_asleep || telemetry.tick() == tick)
    }
}
