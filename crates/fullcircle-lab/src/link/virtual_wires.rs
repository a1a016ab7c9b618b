//! Wires that are only queues, on a clock that never waits.

use std::time::Duration;

use fullcircle::{ClientId, Packet};

use super::lane::Lane;
use super::{Link, Wires};
use crate::LabError;

/// What IP, UDP and QUIC add to each packet.
const OVERHEAD_BYTES: usize = 60;
const SEGMENT_BYTES: usize = 1160;

pub(super) struct VirtualWires {
    now: Duration,
    link: Link,
    seed: u64,
    /// Up and down, for each player.
    lanes: Vec<[Lane<Packet>; 2]>,
}

impl VirtualWires {
    pub fn new(link: Link, seed: u64) -> Self {
        Self { now: Duration::ZERO, link, seed, lanes: Vec::new() }
    }

    fn send(&mut self, player: usize, direction: usize, packet: Packet) {
        let (lane, size) = (&mut self.lanes[player][direction], packet.size());
        if matches!(packet, Packet::Datagram(_)) {
            lane.send(&self.link, self.now, packet, size + OVERHEAD_BYTES);
        } else {
            let segments =
                (0..=size).step_by(SEGMENT_BYTES).map(|sent| SEGMENT_BYTES.min(size - sent) + OVERHEAD_BYTES);
            lane.send_reliably(&self.link, self.now, packet, segments);
        }
    }
}

impl Wires for VirtualWires {
    fn now(&self) -> Duration {
        self.now
    }

    fn wait_until(&mut self, time: Duration) {
        self.now = self.now.max(time);
    }

    fn set_link(&mut self, link: &Link) {
        self.link = link.clone();
    }

    fn connect(&mut self) -> Result<(), LabError> {
        self.lanes.push(Lane::pair(self.seed, self.lanes.len()));
        Ok(())
    }

    fn send_up(&mut self, player: usize, packet: Packet) {
        self.send(player, 0, packet);
    }

    fn send_down(&mut self, client: ClientId, packet: Packet) {
        self.send(client.0 as usize, 1, packet);
    }

    fn receive_up(&mut self, handle: &mut dyn FnMut(ClientId, Packet, Duration)) {
        for (player, [up, _]) in self.lanes.iter_mut().enumerate() {
            while let Some((packet, arrived)) = up.receive(self.now) {
                handle(ClientId(player as u64), packet, arrived);
            }
        }
    }

    fn receive_down(&mut self, player: usize) -> Option<(Packet, Duration)> {
        self.lanes[player][1].receive(self.now)
    }
}
