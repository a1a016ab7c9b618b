//! What a virtual link's packets would cost on the wire, over QUIC, UDP and IPv4.
//!
//! Headers are only part of it: QUIC acknowledges every packet, in a packet of its own if no data leaves in time. So this
//! sends empty stand-ins over a link like the real one, and acknowledges them as `fullcircle-quic` does.

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle::Packet;
use fullcircle::transport::{Direction, Lane};

use super::Link;

/// How one end sends and acknowledges.
struct Habits {
    /// IPv4 20 and UDP 8; then QUIC's flags 1, packet number 1, authentication tag 16, and from a client a connection id 8.
    header_bytes: usize,
    /// An acknowledgement waits for data for so long, and while no more than so many packets need it.
    ack_delay: Duration,
    ack_threshold: u32,
}

/// The client's, and then the server's.
const HABITS: [Habits; 2] = [
    Habits { header_bytes: 54, ack_delay: Duration::from_millis(25), ack_threshold: 1 },
    Habits { header_bytes: 46, ack_delay: Duration::from_millis(80), ack_threshold: 10 },
];
/// QUIC's largest packet, with IPv4 and UDP.
const PACKET_BYTES: usize = 1228;
/// A stream frame's type, stream, offset and length.
const STREAM_FRAME_BYTES: usize = 7;
/// An acknowledgement's type, packet number, delay and first range; and what each gap in the numbers adds.
const ACK_BYTES: usize = 7;
const GAP_BYTES: usize = 2;
const MOST_GAPS: usize = 63;
/// What an acknowledgement and the one that confirms it usually wait, together.
const WAITS_FOR_DATA_MS: f64 = 35.0;

#[derive(Clone, Copy)]
struct StandIn {
    number: u64,
    /// A packet that only acknowledges is not itself waited for.
    has_data: bool,
}

/// One end of the connection.
#[derive(Default)]
struct End {
    sent_bytes: u64,
    sent_packets: u64,
    /// When its last packet of data left, and the room in it. What is sent at one moment shares a packet.
    last_data: Option<(Duration, usize)>,
    next_expected: u64,
    /// When it noticed each gap that its acknowledgements still have to describe.
    gaps: VecDeque<Duration>,
    /// When it must acknowledge, if it has anything to, and how many packets wait for that.
    ack_due: Option<Duration>,
    unacknowledged: u32,
}

impl End {
    fn receive(&mut self, habits: &Habits, packet: StandIn, now: Duration) {
        if packet.number < self.next_expected {
            self.gaps.pop_back();
        } else if packet.number > self.next_expected {
            self.gaps.push_back(now);
        }
        self.next_expected = self.next_expected.max(packet.number + 1);
        if packet.has_data {
            self.unacknowledged += 1;
            let due = self.ack_due.unwrap_or(now + habits.ack_delay);
            self.ack_due = Some(if self.unacknowledged > habits.ack_threshold { now } else { due });
        }
    }

    /// The size of the acknowledgement that it owes, or 0. A gap is described until the other end has confirmed that.
    fn take_ack(&mut self, link: &Link, now: Duration) -> usize {
        let confirmed_after_ms = link.rtt_ms + WAITS_FOR_DATA_MS;
        self.gaps.retain(|&noticed| now.saturating_sub(noticed).as_secs_f64() * 1e3 <= confirmed_after_ms);
        self.unacknowledged = 0;
        self.ack_due.take().map_or(0, |_| ACK_BYTES + GAP_BYTES * self.gaps.len().min(MOST_GAPS))
    }
}

/// One client's connection.
pub(super) struct Overhead {
    /// By the direction in which they send: the client's, and then the server's.
    ends: [End; 2],
    lanes: [Lane<StandIn>; 2],
}

impl Overhead {
    pub fn new(seed: u64, player: usize) -> Self {
        Self { ends: Default::default(), lanes: Lane::pair(seed, player) }
    }

    pub fn send(&mut self, link: &Link, direction: Direction, packet: &Packet, now: Duration) {
        self.catch_up(link, now);
        let (side, size) = (direction as usize, packet.size());
        if matches!(packet, Packet::Datagram(_)) {
            // Its type, and its length in one byte or two.
            return self.send_frame(link, side, size + if size < 64 { 2 } else { 3 }, now);
        }
        // A message has its length before it, and is cut to fit.
        let (size, most) = (size + 2, PACKET_BYTES - HABITS[side].header_bytes - STREAM_FRAME_BYTES);
        for sent in (0..size).step_by(most) {
            self.send_frame(link, side, most.min(size - sent) + STREAM_FRAME_BYTES, now);
        }
    }

    /// All that has been sent up, and down.
    pub fn bytes(&mut self, link: &Link, now: Duration) -> [u64; 2] {
        self.catch_up(link, now);
        self.ends.each_ref().map(|end| end.sent_bytes)
    }

    fn send_frame(&mut self, link: &Link, side: usize, bytes: usize, now: Duration) {
        let end = &mut self.ends[side];
        if let Some((_, room)) = end.last_data.as_mut().filter(|(at, room)| *at == now && *room >= bytes) {
            *room -= bytes;
            end.sent_bytes += bytes as u64;
            return;
        }
        let bytes = bytes + end.take_ack(link, now);
        end.last_data = Some((now, PACKET_BYTES.saturating_sub(HABITS[side].header_bytes + bytes)));
        self.send_packet(link, side, bytes, true, now);
    }

    fn send_packet(&mut self, link: &Link, side: usize, frame_bytes: usize, has_data: bool, now: Duration) {
        let (end, bytes) = (&mut self.ends[side], HABITS[side].header_bytes + frame_bytes);
        self.lanes[side].send(link, now, StandIn { number: end.sent_packets, has_data }, bytes);
        end.sent_packets += 1;
        end.sent_bytes += bytes as u64;
    }

    /// Plays out every arrival, and every acknowledgement that falls due, in the order of their times.
    fn catch_up(&mut self, link: &Link, now: Duration) {
        loop {
            let next = |side: usize| {
                self.ends[side].ack_due.into_iter().chain(self.lanes[1 - side].next_arrival()).min()
            };
            let soonest = [0, 1].into_iter().filter_map(|side| Some((next(side)?, side))).min();
            let Some((at, side)) = soonest.filter(|&(at, _)| at <= now) else { return };
            match self.lanes[1 - side].receive(at) {
                Some((packet, _)) => self.ends[side].receive(&HABITS[side], packet, at),
                None => {
                    let bytes = self.ends[side].take_ack(link, at);
                    self.send_packet(link, side, bytes, false, at);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For a second, with 20 bytes each time: up every 10 ms, and down every so many.
    fn bytes(down_every_ms: u64) -> [u64; 2] {
        let (link, mut overhead) = (Link::new(10.0, 0.0, 0.0), Overhead::new(1, 0));
        for ms in 0..1000 {
            for (direction, every) in [(Direction::Up, 10), (Direction::Down, down_every_ms)] {
                if ms % every == 0 {
                    overhead.send(
                        &link,
                        direction,
                        &Packet::Datagram(vec![0; 20]),
                        Duration::from_millis(ms),
                    );
                }
            }
        }
        overhead.bytes(&link, Duration::from_secs(1))
    }

    #[test]
    fn acknowledgements_ride_with_data_and_otherwise_go_alone() {
        let (up, down, ack, lone_ack) = (54 + 2 + 20, 46 + 2 + 20, 7, 46 + 7);
        assert_eq!(bytes(10), [100 * up + 99 * ack, 100 * down + 99 * ack]);
        assert_eq!(bytes(50), [100 * up + 20 * ack, 20 * down + 19 * ack]);
        // Each waits 80 ms, and takes in the packet that comes just then.
        assert_eq!(bytes(1000), [100 * up + ack, down + 11 * lone_ack]);
    }
}
