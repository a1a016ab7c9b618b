//! The server's side of the protocol: when one client needs exact state, and which snapshots it may have.

use std::collections::VecDeque;
use std::ops::Range;

use super::ClientChecksum;
use crate::wire::snapshot::{KEPT, Snapshot};

/// A client that calls for repair three times within this many seconds cannot keep up by itself. Twice can be bad luck.
const RELAPSE: f64 = 2.0;
/// It is then sent every state for this many.
const FULL_STATES: f64 = 1.0;

struct Sent {
    snapshot: Snapshot,
    packets: Range<u64>,
    /// A bit for each of those packets that has not been acknowledged.
    missing: u64,
}

pub struct Corrector {
    /// The latest tick at which the client is known to have gone wrong, until it is put right.
    wrong_at: Option<u64>,
    /// The latest such tick, put right or not.
    last_wrong_at: u64,
    last_checked: u64,
    is_approved: bool,
    acknowledged: Option<Snapshot>,
    sent_since_acknowledged: usize,
    in_flight: VecDeque<Sent>,
    /// When the client last needed every state, and the last two times that a call for repair was why.
    all_wrong_at: u64,
    repaired_at: [Option<u64>; 2],
    full_states_until: u64,
}

impl Corrector {
    pub fn new(tick: u64) -> Self {
        Self {
            wrong_at: None,
            last_wrong_at: tick,
            last_checked: tick,
            is_approved: false,
            acknowledged: None,
            sent_since_acknowledged: 0,
            in_flight: VecDeque::new(),
            all_wrong_at: tick,
            repaired_at: [None; 2],
            full_states_until: 0,
        }
    }

    pub fn is_needed(&self) -> bool {
        self.wrong_at.is_some()
    }

    /// The last tick whose hash came, if that hash was right.
    pub fn approved(&self) -> Option<u64> {
        self.is_approved.then_some(self.last_checked)
    }

    pub fn acknowledged(&self) -> Option<&Snapshot> {
        self.acknowledged.as_ref()
    }

    pub fn acknowledged_tick(&self) -> Option<u64> {
        self.acknowledged.as_ref().map(|snapshot| snapshot.tick)
    }

    /// Something that the client could not foresee takes effect at `tick`.
    pub fn mark_wrong(&mut self, tick: u64) {
        (self.wrong_at, self.last_wrong_at, self.is_approved) = (Some(tick), tick, false);
    }

    /// As [`mark_wrong`](Self::mark_wrong), when the correction will give every state. That answers older calls for repair.
    pub fn mark_all_wrong(&mut self, tick: u64) {
        self.mark_wrong(tick);
        self.all_wrong_at = tick;
    }

    /// Takes a call for repair of the tick `failed`, and says whether it is new. If so, every state must be sent.
    pub fn repair(&mut self, failed: u64, next_tick: u64, tick_rate: u32) -> bool {
        let ticks = |seconds: f64| (seconds * f64::from(tick_rate)) as u64;
        let is_new = (self.all_wrong_at..next_tick).contains(&failed);
        if is_new {
            self.mark_all_wrong(next_tick);
            let [first, second] = self.repaired_at;
            self.repaired_at = [second, Some(next_tick)];
            if first.is_some_and(|first| next_tick - first < ticks(RELAPSE)) {
                self.full_states_until = next_tick + ticks(FULL_STATES);
            }
        }
        is_new
    }

    /// Whether the client has called for repair so often that it is sent every state in this tick.
    pub fn needs_full_states(&self, tick: u64) -> bool {
        tick < self.full_states_until
    }

    /// The client's hash is of no use in this tick.
    pub fn skip(&mut self, tick: u64) {
        (self.last_checked, self.is_approved) = (tick, false);
    }

    /// Compares the client's hash for a tick, if it came, with the server's. `patience` is how many
    /// ticks may pass without one. Says whether the client has newly turned out to be wrong.
    pub fn check(
        &mut self,
        tick: u64,
        checksum: Option<ClientChecksum>,
        is_right: impl FnOnce(ClientChecksum) -> bool,
        patience: u64,
    ) -> bool {
        let Some(checksum) = checksum else { return tick - self.last_checked > patience };
        self.last_checked = tick;
        // A hash made before the last correction reached the client tells nothing new.
        let is_informed = checksum.informed_by >= Some(self.last_wrong_at);
        self.is_approved = is_right(checksum);
        self.wrong_at.take_if(|_| self.is_approved);
        !self.is_approved
            && (is_informed
                || (self.wrong_at.is_none() && self.acknowledged_tick() < Some(self.last_wrong_at)))
    }

    /// The snapshot to code against: the newest that the client has, if it still keeps it.
    pub fn baseline(&self) -> Option<&Snapshot> {
        self.acknowledged.as_ref().filter(|_| self.sent_since_acknowledged < KEPT)
    }

    pub fn record(&mut self, snapshot: Snapshot, packets: Range<u64>) {
        if self.in_flight.len() == KEPT {
            self.in_flight.pop_front();
        }
        let missing = (1 << (packets.end - packets.start)) - 1;
        self.in_flight.push_back(Sent { snapshot, packets, missing });
        self.sent_since_acknowledged += 1;
    }

    /// Returns the tick of the snapshot that this completes, if it completes one.
    pub fn acknowledge(&mut self, packet: u64) -> Option<u64> {
        let index = self.in_flight.iter().position(|sent| sent.packets.contains(&packet))?;
        let sent = &mut self.in_flight[index];
        sent.missing &= !(1 << (packet - sent.packets.start));
        if sent.missing != 0 {
            return None;
        }
        self.acknowledged = self.in_flight.drain(..=index).next_back().map(|sent| sent.snapshot);
        self.sent_since_acknowledged = self.in_flight.len();
        self.wrong_at = self.wrong_at.filter(|&tick| Some(tick) > self.acknowledged_tick());
        self.acknowledged_tick()
    }
}
