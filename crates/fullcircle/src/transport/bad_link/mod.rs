//! A bad link that a game can put in front of any transport.

mod lane;
mod link;
mod trace;

use std::time::Duration;

pub use lane::{Direction, Lane};
pub use link::{Link, LinkWith};
pub use trace::Trace;

use super::Packet;

/// What IP, UDP and QUIC add to each packet.
const OVERHEAD_BYTES: usize = 60;
const SEGMENT_BYTES: usize = 1160;

/// One client's packets on their way, in both directions. Messages arrive once and in order, however late.
///
/// ```
/// use std::time::Duration;
///
/// use fullcircle::Packet;
/// use fullcircle::transport::{BadLink, Link};
///
/// let (link, mut lanes) = (Link::new(100.0, 0.0, 0.0), BadLink::new(1, 0));
/// lanes.send_up(&link, Packet::Datagram(vec![7]), Duration::ZERO);
/// assert!(lanes.receive_up(Duration::from_millis(49)).is_none());
/// assert!(lanes.receive_up(Duration::from_millis(51)).is_some());
/// ```
pub struct BadLink {
    /// Up, then down.
    lanes: [Lane<Packet>; 2],
}

impl BadLink {
    /// Each player's packets have a fate of their own under one seed.
    pub fn new(seed: u64, player: usize) -> Self {
        Self { lanes: Lane::pair(seed, player) }
    }

    /// Sends a packet towards the server, over the link as it is now.
    pub fn send_up(&mut self, link: &LinkWith<impl AsRef<Trace>>, packet: Packet, now: Duration) {
        send(&mut self.lanes[0], link, packet, now);
    }

    /// And towards the client.
    pub fn send_down(&mut self, link: &LinkWith<impl AsRef<Trace>>, packet: Packet, now: Duration) {
        send(&mut self.lanes[1], link, packet, now);
    }

    /// The next packet that has reached the server, and when it did.
    pub fn receive_up(&mut self, now: Duration) -> Option<(Packet, Duration)> {
        self.lanes[0].receive(now)
    }

    /// The next that has reached the client.
    pub fn receive_down(&mut self, now: Duration) -> Option<(Packet, Duration)> {
        self.lanes[1].receive(now)
    }
}

fn send(lane: &mut Lane<Packet>, link: &LinkWith<impl AsRef<Trace>>, packet: Packet, now: Duration) {
    let size = packet.size();
    if matches!(packet, Packet::Datagram(_)) {
        lane.send(link, now, packet, size + OVERHEAD_BYTES);
    } else {
        let segments =
            (0..=size).step_by(SEGMENT_BYTES).map(|sent| SEGMENT_BYTES.min(size - sent) + OVERHEAD_BYTES);
        lane.send_reliably(link, now, packet, segments);
    }
}
