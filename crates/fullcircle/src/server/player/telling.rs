//! What one client is told in a tick. It reads what is shared and writes only its own, so any thread can do it.

use std::collections::BTreeSet;
use std::time::Duration;

use fullcircle_sim::{EntityId, World};

use super::Player;
use crate::recording::{PlayerTick, Traffic};
use crate::server::audience::{Audiences, Viewpoint};
use crate::server::catalogue::{Catalogue, Entry};
use crate::server::following::closest;
use crate::server::impacts::Impacts;
use crate::server::outbox::Outbox;
use crate::server::relays::{COPIES, Relays};
use crate::server::snapshots::Outcome;
use crate::server::watchlist::Round;
use crate::wire::bits::Writer;
use crate::wire::message::downlink_session;
use crate::wire::server_packet::{Arrival, FRAGMENT_BYTES, Header, RelayWriter, write_check};
use crate::wire::snapshot::check_hash;

/// With no new acknowledgement for this many seconds, the link is taken to be blocked.
const STALL: f64 = 0.3;
/// Seconds between datagrams while it is. Anything more would be stale when it arrived.
const STALLED_INTERVAL: f64 = 0.06;
/// Checks go on for this many seconds after the last movement, so that one arrives.
const CHECKING: f64 = 0.5;
/// A neighbour's inputs go in every tick if it would touch within so many seconds, closing at over so many m/s.
const IMMINENT: (f32, f32) = (0.5, 3.0);

/// What every client may be told about the tick that the world has just stepped.
pub(in crate::server) struct Bulletin<'a> {
    pub world: &'a World,
    pub catalogue: &'a Catalogue,
    /// When the tick was due.
    pub due: Duration,
    pub shedding: u8,
    /// The entities that the game changed before it, in order, and those of them that cannot wait for a beat.
    pub changed: &'a [EntityId],
    pub corrected: &'a [EntityId],
    /// Whether it changed the level.
    pub has_new_ground: bool,
    pub relays: &'a Relays,
    pub audiences: &'a Audiences,
    /// The vehicles that were worked from a seat other than the driver's.
    pub crewed: &'a BTreeSet<EntityId>,
    /// The projectiles that are new.
    pub launched: &'a [&'a Entry],
    pub impacts: &'a Impacts,
}

pub(super) fn check_of(followed: &[&Entry]) -> u64 {
    check_hash(followed.iter().map(|entry| (entry.id, entry.hash)))
}

impl Player {
    /// Fills this tick's datagrams, in the order of what matters most.
    pub fn publish(&mut self, bulletin: &Bulletin) {
        let (setting, tick) = (bulletin.world.setting(), bulletin.world.tick());
        let is_beat = tick.wrapping_add(self.session.into()).is_multiple_of(bulletin.catalogue.beat);
        self.account = PlayerTick {
            margin_ms: self.inbox.margin_ms(tick, bulletin.due),
            traffic: Traffic { up_bytes: std::mem::take(&mut self.up_bytes), ..Traffic::default() },
            ..PlayerTick::new(self.client, self.seat)
        };
        let followed = self.review(bulletin, is_beat);
        let is_stalled = tick - self.acknowledged_at > setting.ticks_in(STALL);
        let since_sent = self.sent_ticks.back().map_or(u64::MAX, |sent| tick - sent);
        let is_quiet = is_stalled && since_sent < setting.ticks_in(STALLED_INTERVAL);
        let mut outbox = (!is_quiet).then(|| Outbox::new(self.header(tick, bulletin.due)));
        outbox.take_if(|outbox| outbox.size() > self.budget.room());
        if (is_stalled || outbox.is_none()) && self.is_unvouched(bulletin) {
            // It is missing inputs.
            self.snapshots.doubts.add_all(tick, None);
        }
        let Some(mut outbox) = outbox else { return };
        let outcome = self.snapshots.add(
            &mut outbox,
            bulletin,
            (self.seat, is_beat || is_stalled),
            &self.budget,
            &mut self.stats,
        );
        if outcome == Outcome::Starved {
            self.snapshots.doubts.add_all(tick, None);
        } else if !is_stalled {
            // Inputs and impacts are of no use later, so they need not wait for a snapshot to be made up for.
            if self.add_relays(&mut outbox, bulletin, &followed, is_beat) && is_beat {
                self.add_check(&mut outbox, bulletin, &followed, outcome);
            }
            let predicted_bits = outbox.item_bits;
            self.add_news(&mut outbox, bulletin);
            self.account.traffic.watched_bits = (outbox.item_bits - predicted_bits) as u64;
        }
        let PlayerTick { traffic, has_snapshot, .. } = &mut self.account;
        traffic.predicted_bits = outbox.item_bits as u64 - traffic.watched_bits;
        (*has_snapshot, traffic.down_bytes) = (outcome == Outcome::Sent, outbox.size() as u64);
        self.stats.state_bits += outbox.item_bits as u64;
        self.budget.spend(outbox.size());
        self.datagrams = outbox.finish();
        self.last_sequence += self.datagrams.len() as u64;
        self.sent_ticks.extend(self.datagrams.iter().map(|_| tick));
        self.sent_ticks.drain(..self.sent_ticks.len().saturating_sub(256));
    }

    pub(super) fn viewpoint<'a>(&self, audiences: &'a Audiences) -> Viewpoint<'a> {
        Viewpoint { place: self.place, range: self.range, client: self.client, own: self.aboard(), audiences }
    }

    fn is_unvouched(&self, bulletin: &Bulletin) -> bool {
        bulletin.world.tick() < self.unvouched_at + bulletin.world.setting().ticks_in(CHECKING)
            && self.unvouched_at > 0
    }

    /// Says whether all that the client needs has fitted. What has not is put in doubt.
    fn add_relays(
        &mut self,
        outbox: &mut Outbox,
        bulletin: &Bulletin,
        followed: &[&Entry],
        is_beat: bool,
    ) -> bool {
        let (catalogue, tick) = (bulletin.catalogue, bulletin.world.tick());
        let Some(own) = followed.iter().find(|entry| Some(entry.id) == self.aboard()) else { return true };
        let is_imminent = |other: &Entry| {
            other.id == own.id
                || (own.velocity.distance(other.velocity) > IMMINENT.1
                    && closest(own, other, IMMINENT.0) < 0.0)
                || catalogue.island(own, tick).contains(&other.id)
        };
        let share = self.budget.per_second() * catalogue.beat as usize
            / bulletin.world.setting().tick_rate() as usize
            / 2;
        let limit = 8 * outbox.room_within(self.budget.room()).min(share).min(FRAGMENT_BYTES);
        let (mut item, mut is_whole) = (Writer::default(), true);
        let mut writer = None;
        for entry in followed.iter().filter(|entry| {
            entry.is_driven
                && (entry.id != own.id
                    || bulletin.crewed.contains(&own.id)
                    || self.seat.is_some_and(|seat| seat.index > 0))
        }) {
            if !(is_beat || is_imminent(entry)) {
                continue;
            }
            let writer = writer.get_or_insert_with(|| RelayWriter::start(&mut item));
            let (before, window) =
                ((item.bit_len(), *writer), if is_beat { COPIES * catalogue.beat } else { COPIES });
            bulletin.relays.write(
                (&mut item, writer),
                (entry.id, self.seat),
                tick,
                (window, self.snapshots.doubts.has(entry.id)),
            );
            if item.bit_len() > limit {
                item.truncate(before.0);
                (*writer, is_whole) = (before.1, false);
                is_beat.then(|| self.snapshots.doubts.add(entry.id, tick + window, None));
            }
        }
        if item.bit_len() > 8 {
            RelayWriter::end(&mut item);
            outbox.push(&item);
            self.stats.predicted_vehicle_bits += item.bit_len() as u64;
        }
        is_whole
    }

    fn add_check(
        &mut self,
        outbox: &mut Outbox,
        bulletin: &Bulletin,
        followed: &[&Entry],
        snapshot: Outcome,
    ) {
        if (snapshot == Outcome::Sent || (snapshot == Outcome::Needless && self.is_unvouched(bulletin)))
            && !followed.is_empty()
        {
            let mut item = Writer::default();
            write_check(&mut item, check_of(followed) as u16, snapshot == Outcome::Sent);
            if outbox.size_with(&item) <= self.budget.room() {
                outbox.push(&item);
                let has_neighbour =
                    followed.iter().any(|entry| entry.is_driven && Some(entry.id) != self.aboard());
                self.stats.predicted_vehicle_bits += item.bit_len() as u64 * u64::from(has_neighbour);
            }
        }
    }

    /// Impacts, and then watched entities.
    fn add_news(&mut self, outbox: &mut Outbox, bulletin: &Bulletin) {
        let (setting, tick, room) = (bulletin.world.setting(), bulletin.world.tick(), self.budget.room());
        let (viewpoint, per_tick) =
            (self.viewpoint(bulletin.audiences), self.budget.most() / setting.tick_rate() as usize);
        bulletin.impacts.fill(outbox, room.min(outbox.size() + per_tick / 8), tick, viewpoint);
        let round = Round {
            setting,
            catalogue: bulletin.catalogue,
            viewpoint,
            tick,
            retry: self.round_trip_ticks + setting.ticks_in(0.1),
            shedding: bulletin.shedding,
            predicted: &self.snapshots.covered,
        };
        self.stats.watched_vehicle_bits +=
            self.watchlist.fill(outbox, [room.min(self.budget.allowance()), room], &round);
    }

    fn header(&mut self, tick: u64, due: Duration) -> Header {
        let early_ms = |arrived: Duration| ((due.as_secs_f64() - arrived.as_secs_f64()) * 1e3).round() as i32;
        let arrivals =
            self.arrivals.drain(..).map(|(sequence, at)| Arrival { sequence, early_ms: early_ms(at) });
        Header {
            session: downlink_session(self.session, self.redefinitions),
            sequence: self.last_sequence + 1,
            tick,
            arrivals: arrivals.collect(),
            received: self.received_count,
            inputs_ahead: self.inbox.ahead(tick),
            approved_ago: self.snapshots.corrections.approved().map(|approved| tick - approved),
        }
    }
}
