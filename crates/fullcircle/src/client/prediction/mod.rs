//! Client-side prediction: stepping ahead of the server, and rolling back when it says otherwise.

mod diagnosis;
mod frame;
mod guess;
mod kinematic_proxy;
mod own_inputs;
mod pushing;
mod reconciliation;
mod remote_inputs;
mod requests;
mod rollback;
mod scheduled;
mod stepper;
mod telemetry;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use fullcircle_sim::model::Telemetry;
use fullcircle_sim::{Conditions, EntityId, Input, KindId, Seat, Setting};

pub(super) use frame::Frame;
use own_inputs::OwnInputs;
use reconciliation::Rollback;
use remote_inputs::RemoteInputs;
pub(super) use requests::Requests;
pub(super) use rollback::RollbackBuffer;
use scheduled::ScheduledValues;
use stepper::StepInputs;

use super::connection::STALE;
use super::level_history::LevelHistory;
use crate::Correction;
use crate::correction::{ClientChecksum, ServerChecksum, Verifier};
use crate::kinds::Conversion;
use crate::wire::Decoded;
use crate::wire::server_packet::Relay;

/// The client predicts at most this many seconds past the newest tick that it has heard of.
pub(super) const HORIZON: f64 = 3.0;

/// The predicted entities at each recent tick, and all that they are stepped from.
pub(super) struct Predictor {
    setting: Arc<Setting>,
    replay_budget: usize,
    buffer: RollbackBuffer,
    requests: Requests,
    own: OwnInputs,
    remote: RemoteInputs,
    scheduled: ScheduledValues,
    verifier: Verifier,
    /// Whether what it has predicted must all be stepped again.
    is_outdated: bool,
    /// The same, because a definition has changed.
    is_redefined: bool,
    /// The groundless steps so far when ground last came.
    groundless_then: u64,
    /// What started the last replay.
    rollback: Rollback,
    /// Whether this update left the server's news waiting, to go on with that replay.
    is_behind: bool,
    fresh: Range<u64>,
    correction: Option<Correction>,
}

impl Predictor {
    pub fn new(setting: Arc<Setting>, replay_budget: usize) -> Self {
        Self {
            buffer: RollbackBuffer::new(setting.clone()),
            scheduled: ScheduledValues::new(Conditions::of(setting.level())),
            setting,
            replay_budget,
            requests: Requests::default(),
            own: OwnInputs::default(),
            remote: RemoteInputs::default(),
            verifier: Verifier::default(),
            is_outdated: false,
            is_redefined: false,
            groundless_then: 0,
            rollback: Rollback::default(),
            is_behind: false,
            fresh: 0..0,
            correction: None,
        }
    }

    /// Takes the player's input for each tick up to `present`, and steps them. Those before `first_in_time` get none.
    pub fn predict(
        &mut self,
        present: u64,
        first_in_time: u64,
        level: &LevelHistory,
        mut input_for: impl FnMut(u64) -> Input,
    ) {
        self.fresh = 0..0;
        let (kept, first_in_time) = (self.ticks_kept(), first_in_time.min(present));
        let first_new = self.own.newest().map_or(present, |newest| newest + 1);
        // A tick that is only just in time would be a gamble, and before the first input nothing is lost by skipping it.
        let first_in_time = if self.own.newest().is_some() { first_in_time } else { present };
        self.own.extend_to(present, kept, |tick| (tick >= first_in_time).then(|| input_for(tick)));
        // From further back than this, only a snapshot can bring the client up to date.
        let Some(newest) = self.buffer.newest().filter(|&newest| newest + kept >= present) else { return };
        let inputs = StepInputs {
            requests: &self.requests,
            own: &self.own,
            remote: &self.remote,
            scheduled: &self.scheduled,
            level,
        };
        self.buffer.stepper.most =
            (self.replay_budget / present.saturating_sub(newest).max(1) as usize).max(1);
        (newest..present).for_each(|_| self.buffer.advance(&inputs));
        // Catching up from a snapshot through ticks that the clock had already passed is a replay.
        self.fresh = first_new.max(newest + 1)..present + 1;
    }

    /// Drops what no packet can ask about any more, and returns the oldest tick that is left.
    pub fn forget(&mut self, server_tick: u64) -> u64 {
        let stale = self.setting.ticks_in(STALE) + 1;
        let certain = self.verifier.approved().max(self.buffer.confirmed_tick()).unwrap_or(0);
        let too_old = self.buffer.newest().unwrap_or(0).saturating_sub(self.ticks_kept());
        self.buffer.forget_before(certain.saturating_sub(stale).max(too_old));
        let oldest = self.buffer.newest().map_or(server_tick.saturating_sub(stale), |_| self.buffer.oldest());
        self.remote.forget_before(oldest);
        self.requests.forget_before(oldest);
        self.scheduled.forget_before(oldest);
        oldest
    }

    /// Takes up a changed definition. The next snapshot is coded against none before it.
    pub fn redefine<'a>(
        &mut self,
        setting: Arc<Setting>,
        conversion: impl Fn(EntityId, KindId) -> Option<Conversion<'a>>,
    ) {
        self.buffer.redefine(setting.clone(), conversion);
        self.verifier.forget_snapshots();
        self.scheduled.forget_fields();
        (self.setting, self.is_redefined) = (setting, true);
    }

    fn ticks_kept(&self) -> u64 {
        self.setting.ticks_in(HORIZON + 2.0 * STALE)
    }
}

/// What the server's datagrams bring.
impl Predictor {
    pub fn add_fragment(&mut self, tick: u64, (index, count): (usize, usize), bytes: Vec<u8>) -> Decoded<()> {
        self.verifier.add_fragment(&self.setting, tick, (index, count), bytes)
    }

    pub fn add_relay(&mut self, tick: u64, relay: &Relay) {
        self.remote.add(relay.seat, tick + relay.ahead, &relay.inputs);
        self.remote.guesses.note_relay(&self.setting, relay.seat, (tick, relay.ahead), &relay.inputs);
    }

    pub fn note_server_tick(&mut self, tick: u64) {
        self.remote.guesses.note_server_tick(tick);
    }

    pub fn add_checksum(&mut self, checksum: ServerChecksum) {
        self.verifier.add_checksum(checksum);
    }

    pub fn add_approval(&mut self, tick: Option<u64>) {
        self.verifier.add_approval(tick);
    }
}

/// What the client's datagrams carry.
impl Predictor {
    pub fn newest_input(&self) -> Option<u64> {
        self.own.newest()
    }

    pub fn input(&self, tick: u64) -> Option<Input> {
        self.own.get(tick)
    }

    /// The hash of the entity that the player drives, for the server to approve.
    pub fn own_checksum(&self, tick: u64) -> Option<u32> {
        let frame = self.buffer.frame(tick)?;
        let own = frame.get(self.requests.seat_at(tick)?.drives()?)?;
        let is_at_rest = frame.entities().all(|entity| entity.state.is_asleep());
        Some(ClientChecksum::hash_of(own.state.hash(), is_at_rest, || {
            frame.checksum(&self.buffer.followed.1)
        }))
    }

    /// The tick of a checksum that failed, for as long as the client wants exact state.
    pub fn repair(&self) -> Option<u64> {
        self.verifier.repair()
    }
}

/// What the view and the game read.
impl Predictor {
    pub fn buffer(&self) -> &RollbackBuffer {
        &self.buffer
    }

    /// The tick of the snapshot that last said what to predict.
    pub fn snapshot_tick(&self) -> u64 {
        self.buffer.followed.0
    }

    pub fn scheduled(&self) -> &ScheduledValues {
        &self.scheduled
    }

    pub fn scheduled_mut(&mut self) -> &mut ScheduledValues {
        &mut self.scheduled
    }

    pub fn requests(&self) -> &Requests {
        &self.requests
    }

    pub fn requests_mut(&mut self) -> &mut Requests {
        &mut self.requests
    }

    /// The player's seat, with every change that is predicted.
    pub fn seat(&self) -> Option<Seat> {
        self.requests.seat_at(u64::MAX)
    }

    pub fn own(&self) -> Option<EntityId> {
        self.seat().map(|seat| seat.entity)
    }

    /// For other players' seats, the newest tick whose input has come.
    pub fn known_through(&self) -> &BTreeMap<Seat, u64> {
        &self.remote.known_through
    }

    /// The vehicles whose drivers have lately thrown the steering about, in order.
    pub fn restless(&self) -> impl Iterator<Item = EntityId> {
        self.remote.guesses.restless()
    }

    /// The newest tick at which the server said that the client's hash was right.
    pub fn approved(&self) -> Option<u64> {
        self.verifier.approved()
    }

    /// The same, if that hash was of the entity that is its own now.
    pub fn own_approved(&self) -> Option<u64> {
        self.verifier
            .approved()
            .filter(|&tick| self.requests.seat_at(tick).and_then(Seat::drives) == self.own())
    }

    /// The ticks that the last update predicted for the first time.
    pub fn fresh_ticks(&self) -> Range<u64> {
        self.fresh.clone()
    }

    /// What the last update's replay did to the own entity.
    pub fn correction(&self) -> Option<&Correction> {
        self.correction.as_ref()
    }

    pub fn request_telemetry(&mut self, id: EntityId, is_wanted: bool) {
        self.buffer.stepper.telemetry.request(id, is_wanted);
    }

    pub fn telemetry(&self, id: EntityId) -> Option<&Telemetry> {
        self.buffer.stepper.telemetry.get(id, self.buffer.newest()?, self.buffer.present()?)
    }

    /// Steps so far that were not simulated, for want of ground.
    pub fn groundless_steps(&self) -> u64 {
        self.buffer.stepper.groundless_steps
    }

    #[cfg(feature = "tamper")]
    pub fn overwrite(&mut self, entity: &fullcircle_sim::Entity, ticks: usize) {
        self.buffer.overwrite(entity, ticks);
    }
}
