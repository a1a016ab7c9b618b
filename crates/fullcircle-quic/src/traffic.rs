//! What crosses the wire, with all that QUIC, UDP and IP add.

use std::ops::AddAssign;

use quinn::{Connection, UdpStats};

/// Counts since a socket was opened, handshakes included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// From this end.
    pub sent: Flow,
    /// To this end.
    pub received: Flow,
}

/// One direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flow {
    /// UDP datagrams.
    pub packets: u64,
    /// Their size as IP packets.
    pub bytes: u64,
}

impl Traffic {
    /// What has been added to an earlier count.
    pub fn since(self, earlier: Self) -> Self {
        let flow = |now: Flow, then: Flow| Flow {
            packets: now.packets.saturating_sub(then.packets),
            bytes: now.bytes.saturating_sub(then.bytes),
        };
        Self { sent: flow(self.sent, earlier.sent), received: flow(self.received, earlier.received) }
    }

    pub(crate) fn of(connection: &Connection) -> Self {
        let headers = if connection.remote_address().ip().to_canonical().is_ipv4() { 28 } else { 48 };
        let flow =
            |udp: UdpStats| Flow { packets: udp.datagrams, bytes: udp.bytes + headers * udp.datagrams };
        let stats = connection.stats();
        Self { sent: flow(stats.udp_tx), received: flow(stats.udp_rx) }
    }
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, other: Self) {
        for (flow, more) in [(&mut self.sent, other.sent), (&mut self.received, other.received)] {
            flow.packets += more.packets;
            flow.bytes += more.bytes;
        }
    }
}
