//! What one client is told in a tick. It reads what is shared and writes only its own, so any thread can do it.

use std::collections::BTreeSet;
use std::time::Duration;

use fullcircle_sim::{EntityId, World};

use super::{PATIENCE, Player};
use crate::recording::{Miss, PlayerTick, Traffic, Verdict};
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
use crate::wire::snapshot::share_of_check;
use crate::wire::update::{Arrival, FRAGMENT_BYTES, Header, RelayWriter, write_check};
use crate::{Cause, Origin};

/// With no new acknowledgement for this many seconds, the link is taken to be blocked.
const STALL: f64 = 0.3;
/// Seconds between datagrams while it is. Anything more would be stale when it arrived.
const STALLED_INTERVAL: f64 = 0.06;
/// Checks go on for this many seconds after the last movement, so that one arrives.
const CHECKING: f64 = 0.5;
/// Seconds that news may take to reach a client on top of the usual, when it has to be sent again.
const LOST_NEWS: f64 = 1.0;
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

fn check_of(followed: &[&Entry]) -> u64 {
    followed.iter().fold(0, |sum: u64, entry| sum.wrapping_add(share_of_check(entry.id, entry.hash)))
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

    fn viewpoint<'a>(&self, audiences: &'a Audiences) -> Viewpoint<'a> {
        Viewpoint { place: self.place, range: self.range, client: self.client, own: self.aboard(), audiences }
    }

    fn is_unvouched(&self, bulletin: &Bulletin) -> bool {
        bulletin.world.tick() < self.unvouched_at + bulletin.world.setting().ticks_in(CHECKING)
            && self.unvouched_at > 0
    }

    /// Works out what the client should now watch and predict, and what it cannot derive. Returns what it predicts.
    fn review<'a>(&mut self, bulletin: &Bulletin<'a>, is_beat: bool) -> Vec<&'a Entry> {
        let (catalogue, setting, tick) =
            (bulletin.catalogue, bulletin.world.setting(), bulletin.world.tick());
        let own = self.aboard().and_then(|id| catalogue.get(id));
        self.place = own.map(|own| own.position).or(self.place);
        self.budget.next_tick();
        self.newly_acknowledged.drain(..).for_each(|packet| self.watchlist.acknowledge(packet));
        self.watchlist.notice(catalogue, self.viewpoint(bulletin.audiences), tick, self.session.into());

        let snapshots = &mut self.snapshots;
        let edited = snapshots.following.ids.iter().find(|id| bulletin.corrected.binary_search(id).is_ok());
        let edit = |id: EntityId| Origin::new(Cause::ServerEdit, tick, id);
        if let Some(&edited) = edited {
            snapshots.restate(tick, Some(edit(edited)));
            self.verdicts.note(edit(edited));
        }
        own.filter(|_| bulletin.has_new_ground).inspect(|own| self.verdicts.note(edit(own.id)));
        if own.is_some_and(|own| bulletin.launched.iter().any(|new| snapshots.following.wants(own, new))) {
            snapshots.hurry();
        }
        snapshots.choose(
            bulletin,
            own,
            &self.watchlist,
            is_beat,
            self.round_trip_ticks + self.inbox.ahead(tick) + catalogue.beat,
        );
        let followed: Vec<&Entry> =
            snapshots.following.ids.iter().filter_map(|&id| catalogue.get(id)).collect();
        let mirrored = followed.iter().filter(|entry| bulletin.changed.binary_search(&entry.id).is_ok());
        for entry in mirrored {
            snapshots.doubts.blame(entry.id, tick, Cause::ServerEdit);
            self.verdicts.note(edit(entry.id));
        }
        if let Some(own) = own.filter(|_| snapshots.following.is_partial) {
            self.verdicts.note(Origin::new(Cause::UnknownEntity, tick, own.id));
        }
        let vouched =
            own.filter(|_| snapshots.predicts()).and_then(|own| self.judge(bulletin, own, &followed));
        if followed.iter().any(|entry| entry.changed_at == tick && Some(entry.id) != vouched) {
            self.unvouched_at = tick;
        }
        self.snapshots.doubts.spread(catalogue, &self.snapshots.following, &followed, tick);
        own.filter(|_| self.snapshots.predicts()).inspect(|own| self.give_verdict(bulletin, own, &followed));
        self.lag.note_following(tick, setting.tick_rate(), &self.snapshots.following.ids);
        followed
    }

    /// Checks the client's hash, if that is of any use. Returns the entity that it vouches for.
    fn judge(&mut self, bulletin: &Bulletin, own: &Entry, followed: &[&Entry]) -> Option<EntityId> {
        let (catalogue, tick, snapshots) = (bulletin.catalogue, bulletin.world.tick(), &mut self.snapshots);
        // Whoever has to guess another's inputs to its own island would seldom match. The checks see to that.
        let is_other_vehicle =
            |&id: &EntityId| id != own.id && catalogue.get(id).is_some_and(|other| other.is_vehicle);
        let is_alone = self.station.is_some_and(|(seat, _)| seat.index == 0 && seat.entity == own.id)
            && !bulletin.crewed.contains(&own.id)
            && !catalogue.island(own, tick).iter().any(is_other_vehicle);
        let (claim, is_at_rest) = (self.inbox.claim(tick), followed.iter().all(|entry| entry.is_asleep));
        let is_missing = self.station.is_some_and(|(_, is_missing)| is_missing);
        self.unaccounted_miss = if is_missing { Some(tick) } else { self.unaccounted_miss };
        // An input that a sleeper has missed was most likely no change. It counts once anything stirs or is in doubt.
        let is_undisturbed = is_alone && own.is_asleep && !snapshots.doubts.has(own.id);
        let mut is_wrong = false;
        if is_alone {
            // While all of it sleeps, nothing else would find a fault in the rest.
            let is_right =
                |hash: u32| hash == own.hash as u32 || (is_at_rest && hash == check_of(followed) as u32);
            let patience = bulletin.world.setting().ticks_in(PATIENCE);
            if snapshots.corrections.check(tick, claim, is_right, patience) {
                is_wrong = true;
                if claim.is_none() || is_at_rest {
                    snapshots.doubts.add_all(tick, None);
                }
            }
            self.unaccounted_miss.take_if(|_| claim.is_some_and(|claim| is_right(claim.hash)));
        } else {
            snapshots.corrections.skip(tick);
        }
        let miss = self.unaccounted_miss.take_if(|_| is_wrong || !is_undisturbed);
        if is_wrong || miss.is_some() {
            snapshots.corrections.mark_wrong(tick);
            snapshots.doubts.add(
                own.id,
                tick,
                miss.map(|missed| Origin::new(Cause::LateInput, missed, own.id)),
            );
        }
        is_alone.then_some(own.id)
    }

    /// Accounts for the client's hash, and for any doubt of its own entity that has no origin yet.
    fn give_verdict(&mut self, bulletin: &Bulletin, own: &Entry, followed: &[&Entry]) {
        let (setting, tick, doubts) =
            (bulletin.world.setting(), bulletin.world.tick(), &mut self.snapshots.doubts);
        self.verdicts.observe(bulletin, own, followed, doubts);
        let lag = self.round_trip_ticks + self.inbox.ahead(tick);
        let origin = self.verdicts.explain(doubts, own.id, tick, lag + setting.ticks_in(LOST_NEWS));
        let Some(claim) = self.inbox.claim(tick).filter(|_| self.seat.is_some_and(|seat| seat.index == 0))
        else {
            return;
        };
        let is_right =
            claim.hash == own.hash as u32 || (own.is_asleep && claim.hash == check_of(followed) as u32);
        // A sleeper's client may have hashed all that it predicts, and that is not always what the server follows.
        if !is_right && own.is_asleep && !origin.is_explained() {
            return;
        }
        if !is_right {
            doubts.explain(own.id, origin);
        }
        self.account.verdict = if is_right { Verdict::Right } else { Verdict::Wrong };
        if self.verdicts.starts_run(is_right) {
            self.stats.corrections.add(origin.cause);
            self.account.miss = Some(Miss { origin, hash: claim.hash, lag });
        }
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
            entry.is_vehicle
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
                    followed.iter().any(|entry| entry.is_vehicle && Some(entry.id) != self.aboard());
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
