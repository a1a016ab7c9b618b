//! When one client is sent exact state, and of what.

use fullcircle_sim::{Entity, EntityId, World};

use super::ServerStats;
use super::audience::Viewpoint;
use super::budget::Budget;
use super::corrections::Corrections;
use super::following::{Following, MOST_AWAKE};
use super::outbox::Outbox;
use crate::Seat;
use crate::wire::bits::Writer;
use crate::wire::snapshot::Snapshot;
use crate::wire::update::{FRAGMENT_BYTES, MAX_FRAGMENTS, write_fragment};

/// Seconds between choices of what to follow, and between snapshots that only keep neighbours true.
const INTERVAL: f64 = 0.05;
/// The share of the byte budget that snapshots take when there is more to send than it allows.
const SHARE: f64 = 0.55;
/// And the share of one second's budget that a single snapshot may take.
const LARGEST: f64 = 0.3;

pub(super) struct Snapshots {
    pub corrections: Corrections,
    pub following: Following,
    /// The client must have a snapshot, whatever it would say.
    pub is_owed: bool,
    /// The entity that the client's hash vouches for. It cannot check the rest, so they are sent.
    pub vouched: Option<EntityId>,
    /// The entity steps that the client can replay in a frame. Zero if it does not predict.
    pub replay_budget: usize,
    /// Falls while snapshots come out too large.
    most_entities: usize,
    next_choice: u64,
    last_sent: u64,
    /// The tick from which the last snapshot's bytes have been made up for.
    paid_off: u64,
    /// The seat and the followed set in the last snapshot sent.
    said: (Option<Seat>, Following),
    /// When those last changed.
    changed_at: Option<u64>,
}

/// What became of a tick's snapshot.
#[derive(PartialEq)]
pub(super) enum Outcome {
    Done,
    /// It is waiting for room in the budget, so nothing less pressing should use any.
    Starved,
}

impl Snapshots {
    pub fn new(tick: u64, replay_budget: usize) -> Self {
        Self {
            corrections: Corrections::new(tick),
            following: Following::default(),
            is_owed: false,
            vouched: None,
            replay_budget,
            most_entities: usize::MAX,
            next_choice: tick,
            last_sent: tick,
            paid_off: tick,
            said: Default::default(),
            changed_at: None,
        }
    }

    pub fn predicts(&self) -> bool {
        self.replay_budget > 0
    }

    /// Whether the client is known to be predicting an entity, so that it needs no other news of it.
    pub fn covers(&self, id: EntityId) -> bool {
        self.following.contains(id)
            && self.corrections.acknowledged().is_some_and(|snapshot| snapshot.get(id).is_some())
    }

    /// Something has come that the client must predict as soon as it can.
    pub fn hurry(&mut self, tick: u64) {
        (self.next_choice, self.last_sent) = (tick, 0);
    }

    /// `replay_ticks` is how far this client must replay from a snapshot.
    pub fn choose(&mut self, world: &World, own: Option<&Entity>, replay_ticks: u64, viewpoint: Viewpoint) {
        match own.filter(|_| self.predicts()) {
            None => self.following = Following::default(),
            Some(own) if world.tick() >= self.next_choice || !self.following.contains(own.id) => {
                self.next_choice = world.tick() + world.setting().ticks_in(INTERVAL);
                let most_awake = (self.replay_budget / replay_ticks.max(1) as usize).min(MOST_AWAKE);
                self.following = self.following.next(world, own, most_awake, self.most_entities);
            }
            Some(_) => {}
        }
        // Only the watchlist says when something has gone, so nothing may be followed that it does not cover.
        self.following.ids.retain(|&id| world.get(id).is_some_and(|entity| viewpoint.sees(entity)));
    }

    pub fn add(
        &mut self,
        outbox: &mut Outbox,
        world: &World,
        own: Option<Seat>,
        budget: &Budget,
        stats: &mut ServerStats,
    ) -> Outcome {
        let (setting, tick) = (world.setting(), world.tick());
        if !self.is_due(world, own) {
            return Outcome::Done;
        }
        let entities = self.following.ids.iter().filter_map(|&id| world.get(id)).cloned().collect();
        let snapshot = Snapshot { tick, own, is_partial: self.following.is_partial, entities };
        let mut neighbour_bits = 0;
        let bytes = snapshot.encode_counting(setting, self.corrections.baseline(), |entity, bits| {
            neighbour_bits += bits
                * usize::from(
                    Some(entity.id) != own.map(|seat| seat.entity) && setting.is_vehicle(entity.kind),
                );
        });
        let count = bytes.len().div_ceil(FRAGMENT_BYTES);
        if bytes.len() as f64 > LARGEST * budget.per_second() as f64 || count > MAX_FRAGMENTS {
            (self.most_entities, self.next_choice) = (snapshot.entities.len().div_ceil(2), tick);
            return Outcome::Done;
        }
        if outbox.size() + bytes.len() + 20 * count > budget.room() {
            return Outcome::Starved;
        }
        let push = |(index, chunk)| {
            let mut item = Writer::default();
            write_fragment(&mut item, index, count, chunk);
            outbox.push(&item)
        };
        let packets: Vec<u64> = bytes.chunks(FRAGMENT_BYTES).enumerate().map(push).collect();
        self.corrections.record(snapshot, packets[0]..packets[count - 1] + 1);
        if self.has_news(own) {
            (self.said, self.changed_at, self.is_owed) = ((own, self.following.clone()), Some(tick), false);
        }
        self.most_entities = self.most_entities.saturating_add(1);
        self.last_sent = tick;
        self.paid_off = tick + setting.ticks_in(bytes.len() as f64 / (SHARE * budget.per_second() as f64));
        stats.snapshots += 1;
        stats.predicted_vehicle_bits += neighbour_bits as u64;
        Outcome::Done
    }

    fn has_news(&self, own: Option<Seat>) -> bool {
        self.is_owed || self.said.0 != own || self.said.1 != self.following
    }

    fn is_due(&self, world: &World, own: Option<Seat>) -> bool {
        let acknowledged = self.corrections.acknowledged();
        let has_moved = |&id: &EntityId| {
            Some(id) != self.vouched && world.get(id) != acknowledged.and_then(|snapshot| snapshot.get(id))
        };
        let is_pressing = self.said.0 != own || (own.is_some() && self.corrections.is_needed());
        let is_routine = || {
            world.tick() >= self.last_sent + world.setting().ticks_in(INTERVAL)
                && (self.has_news(own)
                    || self.changed_at > self.corrections.acknowledged_tick()
                    || self.following.ids.iter().any(has_moved))
        };
        world.tick() >= self.paid_off && (is_pressing || is_routine())
    }
}
