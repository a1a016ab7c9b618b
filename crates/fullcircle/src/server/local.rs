//! Clients in the server's own process.

use std::time::Duration;

use super::Server;
use crate::{Client, ClientId, Packet};

impl Server {
    /// Carries packets both ways for a client in this process, with no socket. Call it once a frame, after
    /// [`Client::update`]. That alone is an offline game, and with a transport beside it, a listen server.
    ///
    /// From the first call, [`poll_transmit`](Self::poll_transmit) leaves this client's packets to this function.
    /// Both sides must be on one clock. [`ClientId::LOCAL`] is an id that no transport here uses.
    pub fn exchange(&mut self, id: ClientId, client: &mut Client, now: Duration) {
        while let Some(packet) = client.poll_transmit() {
            self.handle(id, packet, now);
        }
        let mut packets = std::mem::take(self.local.entry(id).or_default());
        for (to, packet) in std::mem::take(&mut self.transmits) {
            if to == id { packets.push(packet) } else { self.transmits.push_back((to, packet)) }
        }
        packets.into_iter().for_each(|packet| client.handle(packet, now));
    }

    /// The next packet to send, and its client.
    pub fn poll_transmit(&mut self) -> Option<(ClientId, Packet)> {
        loop {
            let (client, packet) = self.transmits.pop_front()?;
            let Some(held) = self.local.get_mut(&client) else { return Some((client, packet)) };
            held.push(packet);
        }
    }
}
