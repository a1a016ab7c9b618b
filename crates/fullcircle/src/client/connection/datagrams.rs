//! The unreliable channel: which of the server's datagrams count, and when the client sends its own.

use fullcircle_sim::Setting;

use crate::client::prediction::Predictor;
use crate::client::time_sync::TimeSync;
use crate::wire::bits::Reader;
use crate::wire::inputs::{InputPacket, MAX_RUN};
use crate::wire::message::downlink_session;
use crate::wire::sequence::Received;
use crate::wire::server_packet::Header;
use crate::wire::{Decoded, Malformed};

/// A datagram this many seconds older than the newest is dropped, so this much history is kept past
/// the last approval.
pub const STALE: f64 = 0.5;
/// If the server speaks but reports none of the client's packets for this many seconds, they are queueing.
const UPLINK_STALL: f64 = 0.2;
/// If it says nothing at all, the inputs may still be arriving, so the client holds out for longer.
const SILENCE: f64 = 1.2;
/// Seconds between packets in either case. More would only lengthen the queue.
const STALLED_INTERVAL: f64 = 0.06;

pub struct Datagrams {
    session: u16,
    redefinitions: u16,
    /// What the last match's datagrams were marked with. Some may still be on their way.
    last_match: Option<u16>,
    received: Received,
    server_tick: u64,
    heard_at: f64,
    /// The server has every input up to this tick.
    delivered: u64,
    last_sent: Option<u64>,
}

impl Datagrams {
    pub fn new(session: u16, last_match: Option<u16>, tick: u64, now: f64) -> Self {
        Self {
            session,
            redefinitions: 0,
            last_match,
            received: Received::after(tick),
            server_tick: tick,
            heard_at: now,
            delivered: tick,
            last_sent: None,
        }
    }

    /// The newest tick that a datagram has been about.
    pub fn server_tick(&self) -> u64 {
        self.server_tick
    }

    /// What the server's datagrams are now marked with.
    pub fn downlink_session(&self) -> u16 {
        downlink_session(self.session, self.redefinitions)
    }

    /// From now on, only datagrams that were coded after this many changes of definition are read.
    pub fn set_redefinitions(&mut self, count: u16) {
        self.redefinitions = count;
    }

    /// `None` for a datagram that is a repeat, is too old, or is for other definitions or the last match.
    pub fn read_header(&self, from: &mut Reader, setting: &Setting) -> Decoded<Option<Header>> {
        let header = Header::read(from, self.received.newest, self.server_tick)?;
        let is_from = |step: u16| {
            header.session == downlink_session(self.session, self.redefinitions.wrapping_add(step))
        };
        if !is_from(0) {
            // A datagram can overtake the message that changes a definition, or trail it.
            let is_known = is_from(1) || is_from(u16::MAX) || Some(header.session) == self.last_match;
            return if is_known { Ok(None) } else { Err(Malformed) };
        }
        let is_recent = header.tick + setting.ticks_in(STALE) >= self.server_tick;
        Ok((is_recent && self.received.is_new(header.sequence)).then_some(header))
    }

    /// Call once all of a datagram has been taken in, since the server codes against what is acknowledged.
    pub fn acknowledge(&mut self, header: &Header, arrived: f64) {
        self.received.insert(header.sequence);
        (self.server_tick, self.heard_at) = (self.server_tick.max(header.tick), arrived);
        self.delivered = self.delivered.max(header.tick + header.inputs_ahead);
    }

    /// The datagram to send now, if one is due.
    pub fn next_packet(
        &mut self,
        now: f64,
        time: &mut TimeSync,
        predictor: &Predictor,
    ) -> Option<InputPacket> {
        let newest = predictor.newest_input();
        let since_sent = now - time.last_sent_at();
        let is_stalled = self.heard_at - time.reported_at() > UPLINK_STALL || now - self.heard_at > SILENCE;
        let is_due = newest > self.last_sent || (newest.is_none() && since_sent >= time.tick_seconds());
        if since_sent < STALLED_INTERVAL && (is_stalled || !is_due) {
            return None;
        }
        self.last_sent = newest;
        let mut packet = InputPacket {
            ack: self.received.ack(),
            repair: predictor.repair(),
            ..self.empty_packet(now, time)
        };
        if let Some(tick) = newest {
            // With no seat, the game on the server may still read them, and they measure the client's delay.
            let oldest = time.first_tick_in_time(now).max(self.delivered + 1).min(tick);
            packet.inputs =
                (oldest..=tick).rev().take(MAX_RUN).map_while(|tick| predictor.input(tick)).collect();
            (packet.tick, packet.hash) = (tick, predictor.own_checksum(tick));
        }
        Some(packet)
    }

    /// Numbers a datagram that is leaving now.
    pub fn empty_packet(&self, now: f64, time: &mut TimeSync) -> InputPacket {
        InputPacket { session: self.session, sequence: time.note_sent(now), ..Default::default() }
    }
}
