//! Wires that are only queues, on a clock that never waits.

use std::time::Duration;

use fullcircle::transport::Direction;
use fullcircle::{ClientId, Packet};

use super::overhead::Overhead;
use super::{BadLink, Link, Wires};
use crate::LabError;

pub(super) struct VirtualWires {
    now: Duration,
    link: Link,
    seed: u64,
    /// By player.
    lanes: Vec<BadLink>,
    overheads: Vec<Overhead>,
}

impl VirtualWires {
    pub fn new(link: Link, seed: u64) -> Self {
        Self { now: Duration::ZERO, link, seed, lanes: Vec::new(), overheads: Vec::new() }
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
        self.overheads.push(Overhead::new(self.seed, self.lanes.len()));
        self.lanes.push(BadLink::new(self.seed, self.lanes.len()));
        Ok(())
    }

    fn send_up(&mut self, player: usize, packet: Packet) {
        self.overheads[player].send(&self.link, Direction::Up, &packet, self.now);
        self.lanes[player].send_up(&self.link, packet, self.now);
    }

    fn send_down(&mut self, client: ClientId, packet: Packet) {
        // A test may speak to the server directly, under an id that has no wire.
        if let Some(lanes) = self.lanes.get_mut(client.0 as usize) {
            self.overheads[client.0 as usize].send(&self.link, Direction::Down, &packet, self.now);
            lanes.send_down(&self.link, packet, self.now);
        }
    }

    fn receive_up(&mut self, handle: &mut dyn FnMut(ClientId, Packet, Duration)) {
        for (player, lanes) in self.lanes.iter_mut().enumerate() {
            while let Some((packet, arrived)) = lanes.receive_up(self.now) {
                handle(ClientId(player as u64), packet, arrived);
            }
        }
    }

    fn receive_down(&mut self, player: usize) -> Option<(Packet, Duration)> {
        self.lanes[player].receive_down(self.now)
    }

    fn wire_bytes(&mut self, player: usize, _: ClientId) -> [u64; 2] {
        self.overheads[player].bytes(&self.link, self.now)
    }
}
