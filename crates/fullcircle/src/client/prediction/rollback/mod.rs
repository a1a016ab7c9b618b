//! The rollback buffer: the predicted entities at each tick since the last that is certain.

mod replay;

use std::collections::VecDeque;
use std::sync::Arc;

use fullcircle_sim::{Entity, EntityId, KindId, Setting};
use replay::Replay;

use super::frame::{Frame, FrameEntity};
use super::stepper::{StepInputs, Stepper};
use crate::kinds::Conversion;
use crate::wire::snapshot::{KEPT, Snapshot};

/// In metres a second: the least that an impact changes a closing speed by.
const REFUTING_SPEED: f32 = 1.0;

/// What has been learnt since the last replay.
#[derive(Default)]
pub(super) struct Changes<'a> {
    pub snapshot: Option<&'a Snapshot>,
    /// The earliest tick for which an input has come.
    pub input: Option<u64>,
    /// The earliest tick at which the level, or the outcome of a request, has turned out to be different.
    pub edit: Option<u64>,
}

pub struct RollbackBuffer {
    /// The tick of the first frame.
    first: u64,
    frames: VecDeque<Frame>,
    /// The newest frame that is known to be the server's, and its tick. No replay goes back past it.
    confirmed: Option<(u64, Frame)>,
    /// The snapshots since then that give only some states, oldest first. A replay passes through them.
    patches: VecDeque<Snapshot>,
    /// The tick of the last snapshot, and what that follows.
    pub(super) followed: (u64, Vec<EntityId>),
    /// Whether a limit cut that snapshot short.
    is_partial: bool,
    replay: Option<Replay>,
    pub(super) stepper: Stepper,
}

impl RollbackBuffer {
    pub(super) fn new(setting: Arc<Setting>) -> Self {
        Self {
            first: 0,
            frames: VecDeque::new(),
            confirmed: None,
            patches: VecDeque::new(),
            followed: (0, Vec::new()),
            is_partial: false,
            replay: None,
            stepper: Stepper::new(setting),
        }
    }

    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    pub fn oldest(&self) -> u64 {
        self.first
    }

    pub fn newest(&self) -> Option<u64> {
        self.frames.len().checked_sub(1).map(|last| self.first + last as u64)
    }

    pub fn frame(&self, tick: u64) -> Option<&Frame> {
        self.frames.get(usize::try_from(tick.checked_sub(self.first)?).ok()?)
    }

    pub fn present(&self) -> Option<&Frame> {
        self.frames.back()
    }

    /// Each entity that has ended in a frame that is still kept, and when.
    pub fn endings(&self) -> impl Iterator<Item = (EntityId, u64)> {
        self.frames
            .iter()
            .zip(self.first..)
            .flat_map(|(frame, tick)| frame.ended.iter().map(move |&id| (id, tick)))
    }

    pub fn confirmed(&self) -> Option<(u64, &Frame)> {
        self.confirmed.as_ref().map(|(tick, frame)| (*tick, frame))
    }

    pub fn confirmed_tick(&self) -> Option<u64> {
        self.confirmed().map(|(tick, _)| tick)
    }

    /// The newest state of an entity that the server is known to have had. `own_approved` is a tick at which it was approved.
    pub fn certain(&self, id: EntityId, own_approved: Option<u64>) -> Option<(u64, &Entity)> {
        let confirmed = self.confirmed()?;
        let approved =
            own_approved.filter(|&tick| tick > confirmed.0).and_then(|tick| Some((tick, self.frame(tick)?)));
        let (tick, frame) = approved.unwrap_or(confirmed);
        Some((tick, frame.get(id)?))
    }

    /// Moves to a setting that has changed, and converts the states that need it.
    pub(super) fn redefine<'a>(
        &mut self,
        setting: Arc<Setting>,
        conversion: impl Fn(EntityId, KindId) -> Option<Conversion<'a>>,
    ) {
        let frames = self.frames.iter_mut().chain(self.confirmed.as_mut().map(|(_, frame)| frame));
        for held in frames.flat_map(|frame| &mut frame.held) {
            let Some((old, kind, new)) = conversion(held.entity.id, held.entity.kind) else { continue };
            let entity = Entity { id: held.entity.id, kind, state: new.adopt(old, &held.entity.state) };
            *held = Frame::default().share_or_make(&setting, &entity);
        }
        self.patches.clear();
        self.replay = None;
        self.stepper.move_to(setting);
    }

    pub(super) fn forget_before(&mut self, tick: u64) {
        let tick = self.replayed_through().map_or(tick, |through| through.min(tick));
        while self.first < tick && self.frames.len() > 1 {
            self.frames.pop_front();
            self.first += 1;
        }
        while self.patches.pop_front_if(|patch| patch.tick < self.first).is_some() {}
    }

    fn take(&mut self, snapshot: &Snapshot) {
        if snapshot.is_whole() {
            self.patches.clear();
            if self.frame(snapshot.tick).is_none() {
                (self.first, self.frames) = (snapshot.tick, VecDeque::from([Frame::default()]));
            }
        } else {
            self.patches.push_back(snapshot.clone());
            self.patches.drain(..self.patches.len().saturating_sub(KEPT));
        }
        self.drop_refuted_impacts(snapshot);
        (self.followed, self.is_partial) = ((snapshot.tick, snapshot.ids.clone()), snapshot.is_partial);
    }

    fn patch(&self, tick: u64, frame: Frame, like: &Frame) -> Frame {
        let patch = self.patches.iter().find(|patch| patch.tick == tick);
        patch.map(|patch| frame.patched(self.stepper.setting(), patch, like)).unwrap_or(frame)
    }

    /// Says whether the frame of a tick has the server's hash, and if so confirms it.
    pub(super) fn verify(&mut self, tick: u64, hash: u16) -> bool {
        let frame = self.frame(tick).filter(|frame| frame.checksum(&self.followed.1) as u16 == hash).cloned();
        let Some(mut frame) = frame else { return false };
        frame.held.retain(|held| self.followed.1.binary_search(&held.entity.id).is_ok());
        self.confirmed = Some((tick, frame));
        self.patches.retain(|patch| patch.tick > tick);
        true
    }

    /// The ticks up to a snapshot are never stepped again. So an impact in them is taken not to have
    /// happened if the snapshot has one of its bodies going at quite another speed.
    fn drop_refuted_impacts(&mut self, snapshot: &Snapshot) {
        let Some(believed) = self.frame(snapshot.tick).cloned() else { return };
        let is_refuted = |id: EntityId| {
            let velocity = |entity: &Entity| entity.state.body().velocity;
            let (believed, real) = (believed.get(id).map(velocity), snapshot.get(id).map(velocity));
            let real = real.or(believed.filter(|_| snapshot.has(id)));
            believed.is_some_and(|believed| real.is_none_or(|real| real.distance(believed) > REFUTING_SPEED))
        };
        let unchecked =
            self.confirmed_tick().map_or(0, |tick| (tick + 1).saturating_sub(self.first)) as usize;
        for frame in self.frames.iter_mut().take((snapshot.tick - self.first) as usize + 1).skip(unchecked) {
            frame
                .impacts
                .retain(|impact| !(is_refuted(impact.entity) || impact.other.is_some_and(is_refuted)));
        }
    }

    /// Steps one more tick.
    pub(super) fn advance(&mut self, inputs: &StepInputs) {
        let (Some(newest), Some(before)) = (self.newest(), self.frames.back()) else { return };
        let (setting, tick) = (self.stepper.setting(), newest + 1);
        let stirs = |held: &Arc<FrameEntity>| {
            let state = &held.entity.state;
            !state.is_asleep()
                || inputs.handles(held.entity.id, tick)
                || inputs.scheduled.fields_at(held.entity.id, tick).next().is_some()
                || inputs.differ(setting, &held.entity, tick, state)
        };
        let reached = before.reach(stirs, inputs.level.at(tick).1.to_vec());
        let unchanged = Frame { held: before.held.clone(), ..Frame::default() };
        let after = self.stepper.step(tick, before, &reached, &unchanged, inputs);
        self.frames.push_back(self.patch(tick, after, &unchanged));
    }

    #[cfg(feature = "tamper")]
    pub(super) fn overwrite(&mut self, entity: &Entity, ticks: usize) {
        let forged = Frame::default().share_or_make(self.stepper.setting(), entity);
        let latest = self.frames.iter_mut().rev().take(ticks).flat_map(|frame| &mut frame.held);
        latest.filter(|held| held.entity.id == entity.id).for_each(|held| *held = forged.clone());
    }
}

#[cfg(test)]
mod tests;
