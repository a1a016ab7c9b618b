//! Clients in the server's own process.

use std::time::Duration;

use super::Server;
use crate::wire::message::Versions;
use crate::{Client, ClientId, Packet};

impl Server {
    /// Carries packets both ways for a client in this process, with no socket. Call it once a frame, after
    /// [`Client::update`]. That alone is an offline game, and with a transport beside it, a listen server.
    ///
    /// While it is connected, [`poll_transmit`](Self::poll_transmit) leaves this client's packets to this function.
    /// Both sides must be on one clock. [`ClientId::LOCAL`] is an id that no transport here uses.
    pub fn exchange(&mut self, id: ClientId, client: &mut Client, now: Duration) {
        let is_known = self.players.contains_key(&id) || self.joining.contains_key(&id);
        let mut outgoing = std::iter::from_fn(|| client.poll_transmit()).peekable();
        if !is_known
            && matches!(outgoing.peek(), Some(Packet::Message(bytes)) if Versions::split(bytes).is_ok())
        {
            // What waits is for the id's last holder.
            self.local.remove(&id);
            self.transmits.retain(|(to, _)| *to != id);
        }
        outgoing.for_each(|packet| self.handle(id, packet, now));
        let mut packets = self.local.remove(&id).unwrap_or_default();
        if self.players.contains_key(&id) || self.joining.contains_key(&id) {
            self.local.insert(id, Vec::new());
        }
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
