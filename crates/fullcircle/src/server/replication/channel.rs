//! The numbering and acknowledgement of the datagrams between the server and one client.

use std::collections::VecDeque;
use std::time::Duration;

use crate::server::connections::SessionIds;
use crate::wire::inputs::{ACK_BITS, InputPacket};
use crate::wire::message::downlink_session;
use crate::wire::sequence::{COUNTER_BITS, Received, SHORT_BITS, expand};
use crate::wire::server_packet::{Arrival, Header};
use crate::wire::{Decoded, Malformed};

/// The latest datagrams whose ticks are kept, to time their acknowledgements by.
const SENT_KEPT: usize = 256;

/// What the header of a datagram that has not come before says.
pub struct Receipt {
    /// Whether it is the client's newest so far.
    pub is_newest: bool,
    pub ack: Option<Received>,
}

pub struct Channel {
    session: SessionIds,
    redefinitions: u16,
    received: Received,
    received_count: u8,
    /// The first two packets and the last since the last header that was sent, and when they came.
    arrivals: Vec<(u64, Duration)>,
    last_sequence: u64,
    /// The tick and the size of each of the latest datagrams.
    sent: VecDeque<(u64, usize)>,
    acknowledged: Received,
    /// The tick at which a newer datagram was last acknowledged.
    acknowledged_at: u64,
    round_trip_ticks: u64,
}

impl Channel {
    /// Both sides number their datagrams from just after `tick`. The round trip is a first guess.
    pub fn new(session: SessionIds, redefinitions: u16, tick: u64, round_trip_ticks: u64) -> Self {
        Self {
            session,
            redefinitions,
            received: Received::after(tick),
            received_count: 0,
            arrivals: Vec::new(),
            last_sequence: tick,
            sent: VecDeque::new(),
            acknowledged: Received::after(tick),
            acknowledged_at: tick,
            round_trip_ticks,
        }
    }

    pub fn session(&self) -> u16 {
        self.session.current
    }

    pub fn round_trip_ticks(&self) -> u64 {
        self.round_trip_ticks
    }

    /// The tick at which a newer datagram was last acknowledged.
    pub fn acknowledged_at(&self) -> u64 {
        self.acknowledged_at
    }

    /// Whether a packet has come that no header has reported.
    pub fn has_arrivals(&self) -> bool {
        !self.arrivals.is_empty()
    }

    pub fn last_sent_at(&self) -> Option<u64> {
        self.sent.back().map(|&(tick, _)| tick)
    }

    /// The tick in which a recent datagram left.
    pub fn sent_at(&self, datagram: u64) -> Option<u64> {
        self.recent(datagram).map(|(tick, _)| tick)
    }

    fn recent(&self, datagram: u64) -> Option<(u64, usize)> {
        self.sent.iter().nth_back((self.last_sequence - datagram) as usize).copied()
    }

    /// Returns how many changes of definition or of kind the client has now been told of. It wraps.
    pub fn count_redefinition(&mut self) -> u16 {
        self.redefinitions = self.redefinitions.wrapping_add(1);
        self.redefinitions
    }

    /// `None` for a datagram that has come before, or is for the last match.
    pub fn receive(&mut self, packet: &InputPacket, arrived: Duration) -> Decoded<Option<Receipt>> {
        let ack = packet.ack.map(|(newest, mask)| Received {
            newest: expand(newest, COUNTER_BITS, self.last_sequence),
            mask,
        });
        if packet.session != self.session.current && Some(packet.session) == self.session.previous {
            return Ok(None);
        }
        if packet.session != self.session.current || ack.is_some_and(|ack| ack.newest > self.last_sequence) {
            return Err(Malformed);
        }
        // Biased forwards: a long outage skips many numbers, and only a few can come late.
        let sequence = expand(packet.sequence, SHORT_BITS, self.received.newest + (1 << SHORT_BITS) / 4);
        if !self.received.is_new(sequence) {
            return Ok(None);
        }
        self.received.insert(sequence);
        self.received_count = self.received_count.wrapping_add(1);
        self.arrivals.truncate(2);
        self.arrivals.push((sequence, arrived));
        Ok(Some(Receipt { is_newest: sequence == self.received.newest, ack }))
    }

    /// Gives `delivered` each datagram that an acknowledgement is the first to name, and its size. Says whether it has timed a
    /// new round trip.
    pub fn acknowledge(&mut self, ack: Received, tick: u64, mut delivered: impl FnMut(u64, usize)) -> bool {
        let is_newer = ack.newest > self.acknowledged.newest;
        if is_newer {
            self.acknowledged_at = tick;
            self.round_trip_ticks =
                self.sent_at(ack.newest).map_or(self.round_trip_ticks, |sent| tick - sent);
        }
        for datagram in ack.newest.saturating_sub(ACK_BITS.into())..=ack.newest {
            if self.acknowledged.is_new(datagram) && ack.contains(datagram) {
                self.acknowledged.insert(datagram);
                delivered(datagram, self.recent(datagram).map_or(0, |(_, bytes)| bytes));
            }
        }
        is_newer
    }

    /// The header of a tick's first datagram. That tick was `due` then.
    pub fn header(&self, (tick, due): (u64, Duration), inputs_ahead: u64, approved: Option<u64>) -> Header {
        let early_ms = |arrived: Duration| ((due.as_secs_f64() - arrived.as_secs_f64()) * 1e3).round() as i32;
        let arrivals =
            self.arrivals.iter().map(|&(sequence, at)| Arrival { sequence, early_ms: early_ms(at) });
        Header {
            session: downlink_session(self.session.current, self.redefinitions),
            sequence: self.last_sequence + 1,
            tick,
            arrivals: arrivals.collect(),
            received: self.received_count,
            inputs_ahead,
            approved_ago: approved.map(|approved| tick - approved),
        }
    }

    pub fn note_sent(&mut self, tick: u64, datagrams: &[Vec<u8>]) {
        self.arrivals.clear();
        self.last_sequence += datagrams.len() as u64;
        self.sent.extend(datagrams.iter().map(|datagram| (tick, datagram.len())));
        self.sent.drain(..self.sent.len().saturating_sub(SENT_KEPT));
    }
}
