//! When one client is sent exact state, and of what.

use fullcircle_sim::EntityId;

use super::ServerStats;
use super::budget::Budget;
use super::catalogue::Entry;
use super::corrections::Corrections;
use super::doubts::Doubts;
use super::following::{Following, MOST_AWAKE};
use super::outbox::Outbox;
use super::player::Bulletin;
use super::watchlist::Watchlist;
use crate::wire::bits::Writer;
use crate::wire::server_packet::{FRAGMENT_BYTES, MAX_FRAGMENTS, write_fragment};
use crate::wire::snapshot::Snapshot;
use crate::{Cause, Origin, Seat};

/// The share of the byte budget that snapshots take when there is more to send than it allows.
const SHARE: f64 = 0.55;
/// And the share of one second's budget that a single snapshot may take.
const LARGEST: f64 = 0.3;
/// A client that calls for repair twice within this many seconds cannot keep up by itself.
const RELAPSE: f64 = 2.0;
/// It is then sent every state for this many.
const NURSING: f64 = 1.0;

pub(super) struct Snapshots {
    pub corrections: Corrections,
    pub doubts: Doubts,
    pub following: Following,
    /// Those of them that the client is known to be predicting, so that it needs no other news of them.
    pub covered: Vec<EntityId>,
    /// The entity steps that the client can replay in a frame. Zero if it does not predict.
    pub replay_budget: usize,
    /// Falls while snapshots come out too large.
    most_entities: usize,
    /// It cannot wait for the next beat.
    is_hurried: bool,
    /// The tick from which the last snapshot's bytes have been made up for.
    paid_off: u64,
    /// The seat and the followed set in the last snapshot sent.
    said: (Option<Seat>, Following),
    /// When those last changed.
    changed_at: Option<u64>,
    /// When every state was last put in doubt, and when a call for repair last did that.
    restated_at: u64,
    repaired_at: Option<u64>,
    nursed_until: u64,
}

/// What became of a tick's snapshot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Sent,
    /// The client has all that it needs.
    Needless,
    Postponed,
    /// It is waiting for room in the budget, so nothing less pressing should use any.
    Starved,
}

impl Snapshots {
    pub fn new(tick: u64, replay_budget: usize) -> Self {
        Self {
            corrections: Corrections::new(tick),
            doubts: Doubts::default(),
            following: Following::default(),
            covered: Vec::new(),
            replay_budget,
            most_entities: usize::MAX,
            is_hurried: false,
            paid_off: tick,
            said: Default::default(),
            changed_at: None,
            restated_at: tick,
            repaired_at: None,
            nursed_until: 0,
        }
    }

    pub fn predicts(&self) -> bool {
        self.replay_budget > 0
    }

    /// Something has come that the client must predict as soon as it can.
    pub fn hurry(&mut self) {
        self.is_hurried = true;
    }

    /// The client needs every state of this tick or a later one, at once.
    pub fn restate(&mut self, tick: u64, origin: Option<Origin>) {
        self.doubts.add_all(tick, origin);
        self.corrections.mark_wrong(tick);
        self.restated_at = tick;
    }

    /// The client says that the check of a tick failed. Says whether that is news.
    pub fn repair(&mut self, failed: u64, next_tick: u64, tick_rate: u32) -> bool {
        let (is_news, ticks) = (failed >= self.restated_at && failed < next_tick, |seconds: f64| {
            (seconds * f64::from(tick_rate)) as u64
        });
        if is_news {
            self.restate(next_tick, None);
            if self.repaired_at.replace(next_tick).is_some_and(|last| next_tick - last < ticks(RELAPSE)) {
                self.nursed_until = next_tick + ticks(NURSING);
            }
        }
        is_news
    }

    pub fn acknowledge(&mut self, packet: u64) {
        if let Some(tick) = self.corrections.acknowledge(packet) {
            self.doubts.settle(tick);
            self.find_covered();
        }
    }

    fn find_covered(&mut self) {
        let known = self.corrections.acknowledged();
        self.covered.clear();
        self.covered
            .extend(self.following.ids.iter().filter(|&&id| known.is_some_and(|snapshot| snapshot.has(id))));
    }

    /// Call each tick. `replay_ticks` is how far this client must replay from a snapshot.
    pub fn choose(
        &mut self,
        bulletin: &Bulletin,
        own: Option<&Entry>,
        watchlist: &Watchlist,
        is_beat: bool,
        replay_ticks: u64,
    ) {
        let (catalogue, tick) = (bulletin.catalogue, bulletin.world.tick());
        // Only the watchlist says when something has gone, so nothing may be followed that it does not cover.
        let is_seen = |id: &EntityId| catalogue.slot(*id).is_some_and(|slot| watchlist.sees(slot));
        let mut next = match own.filter(|_| self.predicts()) {
            None => Following::default(),
            Some(own) if is_beat || self.is_hurried || !self.following.contains(own.id) => {
                let limits =
                    [(self.replay_budget / replay_ticks.max(1) as usize).min(MOST_AWAKE), self.most_entities];
                self.following.next(
                    (bulletin.world, catalogue),
                    own,
                    watchlist.candidates(catalogue).collect(),
                    limits,
                )
            }
            Some(_) if catalogue.stirred.is_empty() => return,
            Some(_) => self.following.clone(),
        };
        next.ids.retain(is_seen);
        let new = next.ids.iter().filter(|&&id| !self.following.contains(id));
        new.for_each(|&id| self.doubts.blame(id, tick, Cause::UnknownEntity));
        if next.is_partial || tick < self.nursed_until {
            self.doubts.add_all(tick, None);
        }
        if next != self.following {
            self.following = next;
            self.find_covered();
        }
    }

    pub fn add(
        &mut self,
        outbox: &mut Outbox,
        bulletin: &Bulletin,
        (own, is_beat): (Option<Seat>, bool),
        budget: &Budget,
        stats: &mut ServerStats,
    ) -> Outcome {
        let (world, setting, tick) = (bulletin.world, bulletin.world.setting(), bulletin.world.tick());
        let has_news = self.said.0 != own || self.said.1 != self.following;
        let is_pressing = self.said.0 != own || self.corrections.is_needed();
        if !(is_pressing
            || has_news
            || !self.doubts.is_empty()
            || self.changed_at > self.corrections.acknowledged_tick())
        {
            self.is_hurried = false;
            return Outcome::Needless;
        }
        if tick < self.paid_off || !(is_pressing || is_beat || self.is_hurried) {
            return Outcome::Postponed;
        }
        let Following { ids, is_partial } = self.following.clone();
        let given = || ids.iter().filter(|&&id| self.doubts.has(id)).filter_map(|&id| world.get(id));
        // That an entity is new to the client is no news to it.
        let origin = |id: EntityId| {
            self.doubts
                .best_origin(id)
                .filter(|origin| (origin.cause, origin.entity) != (Cause::UnknownEntity, id))
        };
        let origins = given().filter_map(|entity| Some((entity.id, origin(entity.id)?))).collect();
        let entities = given().cloned().collect();
        let (snapshot, mut neighbour_bits) = (Snapshot { tick, own, is_partial, ids, entities, origins }, 0);
        let bytes = snapshot.encode_counting(setting, self.corrections.baseline(), |id, bits| {
            let is_neighbour = own.is_none_or(|own| own.entity != id)
                && bulletin.catalogue.get(id).is_some_and(|entry| entry.is_driven);
            neighbour_bits += bits * usize::from(is_neighbour);
        });
        let count = bytes.len().div_ceil(FRAGMENT_BYTES);
        if bytes.len() as f64 > LARGEST * budget.most() as f64 || count > MAX_FRAGMENTS {
            (self.most_entities, self.is_hurried) = (snapshot.ids.len().div_ceil(2), true);
            return Outcome::Postponed;
        }
        if outbox.size() + bytes.len() + 20 * count > budget.room() {
            return Outcome::Starved;
        }
        let push = |(index, chunk): (usize, &[u8])| {
            let mut item = Writer::with_room(chunk.len() + 8);
            write_fragment(&mut item, index, count, chunk);
            outbox.push(&item)
        };
        let packets: Vec<u64> = bytes.chunks(FRAGMENT_BYTES).enumerate().map(push).collect();
        self.corrections.record(snapshot, packets[0]..packets[count - 1] + 1);
        if has_news {
            (self.said, self.changed_at) = ((own, self.following.clone()), Some(tick));
        }
        (self.most_entities, self.is_hurried) = (self.most_entities.saturating_add(1), false);
        self.paid_off = tick + setting.ticks_in(bytes.len() as f64 / (SHARE * budget.per_second() as f64));
        stats.snapshots += 1;
        stats.predicted_vehicle_bits += neighbour_bits as u64;
        Outcome::Sent
    }
}
