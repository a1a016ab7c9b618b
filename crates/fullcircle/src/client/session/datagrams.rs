//! The datagrams that a client takes in, and those that it sends.

use super::{STALE, Session};
use crate::Seat;
use crate::wire::bits::Reader;
use crate::wire::inputs::{InputPacket, MAX_RUN};
use crate::wire::message::downlink_session;
use crate::wire::update::{Header, Item, read_items};
use crate::wire::{Decoded, Malformed, sighting};

/// If the server speaks but reports none of the client's packets for this many seconds, they are queueing.
const UPLINK_STALL: f64 = 0.2;
/// If it says nothing at all, the inputs may still be arriving, so the client holds out for longer.
const SILENCE: f64 = 1.2;
/// Seconds between packets in either case. More would only lengthen the queue.
const STALLED_INTERVAL: f64 = 0.06;

/// The most impacts kept for one frame, whatever a server sends.
const MOST_IMPACTS: usize = 1024;

impl Session {
    pub fn receive(&mut self, bytes: &[u8], arrived: f64) -> Decoded<()> {
        let mut from = Reader::new(bytes);
        let header = Header::read(&mut from, self.received.newest, self.heard)?;
        if header.session != downlink_session(self.id, self.redefinitions) {
            // A datagram can overtake the message that changes a definition, or trail it.
            let is_ours = [1, u16::MAX].into_iter().any(|step| {
                header.session == downlink_session(self.id, self.redefinitions.wrapping_add(step))
            });
            return if is_ours { Ok(()) } else { Err(Malformed) };
        }
        if !self.received.is_new(header.sequence) || header.tick + self.setting.ticks_in(STALE) < self.heard {
            return Ok(());
        }
        let tick = header.tick;
        for item in
            read_items(from, (&self.setting, &self.codec), tick, |id, then| self.sightings.at(id, then))?
        {
            match item {
                Item::Fragment { index, count, bytes } => {
                    self.snapshots.add(&self.setting, tick, (index, count), bytes)?
                }
                Item::Sightings(run) => run.into_iter().for_each(|news| match news {
                    sighting::News::Seen(entity, manner) => {
                        self.sightings.add(&self.setting, tick, *entity, manner)
                    }
                    sighting::News::Gone(id) => self.sightings.remove(tick, id),
                }),
                Item::Relays(relays) => relays
                    .iter()
                    .for_each(|relay| self.relays.add(relay.seat, tick + relay.ahead, &relay.inputs)),
                Item::Check { hash, follows_snapshot } => {
                    self.check = self.check.max(Some((tick, hash, follows_snapshot)))
                }
                Item::Impact { age, impact } if self.impacts.len() < MOST_IMPACTS => {
                    self.impacts.push((tick.saturating_sub(age), impact))
                }
                Item::Impact { .. } => {}
            }
        }
        self.received.insert(header.sequence);
        self.uplink.report(&header, self.setting.tick_seconds(), arrived);
        (self.heard, self.heard_at) = (self.heard.max(tick), arrived);
        self.delivered = self.delivered.max(tick + header.inputs_ahead);
        self.approved = self.approved.max(header.approved_ago.and_then(|ago| tick.checked_sub(ago)));
        Ok(())
    }

    pub(super) fn packet(&mut self, now: f64) -> Option<InputPacket> {
        let newest = self.history.newest();
        let since_sent = now - self.uplink.last_sent_at();
        let is_stalled =
            self.heard_at - self.uplink.reported_at > UPLINK_STALL || now - self.heard_at > SILENCE;
        let has_news =
            newest > self.last_sent || (newest.is_none() && since_sent >= self.setting.tick_seconds());
        if since_sent < STALLED_INTERVAL && (is_stalled || !has_news) {
            return None;
        }
        self.last_sent = newest;
        let mut packet = InputPacket {
            session: self.id,
            sequence: self.uplink.send(now),
            ack: self.received.ack(),
            repair: self.repair,
            ..Default::default()
        };
        if let Some(tick) = newest {
            // With no seat, the game on the server may still read them, and they measure the client's delay.
            let oldest = self.first_tick_in_time(now).max(self.delivered + 1).min(tick);
            packet.tick = tick;
            packet.inputs =
                (oldest..=tick).rev().take(MAX_RUN).map_while(|tick| self.history.get(tick)).collect();
            let driven = self.requests.seat_at(tick).and_then(Seat::drives);
            packet.hash = self.prediction.frame(tick).and_then(|frame| {
                // The server checks nothing while all of it sleeps, so this hash then covers all of it.
                let (own, is_at_rest) =
                    (frame.get(driven?)?, frame.entities().all(|entity| entity.state.is_asleep()));
                Some(if is_at_rest { frame.check(&self.prediction.followed.1) } else { own.state.hash() }
                    as u32)
            });
        }
        Some(packet)
    }

    #[cfg(feature = "tamper")]
    pub fn forge(&mut self, now: f64, tick: u64, inputs: Vec<fullcircle_sim::Input>) -> Vec<u8> {
        InputPacket { session: self.id, sequence: self.uplink.send(now), tick, inputs, ..Default::default() }
            .encode()
    }
}
