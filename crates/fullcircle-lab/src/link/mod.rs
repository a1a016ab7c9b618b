//! Bad links, and the wires that carry packets over them.

mod outages;
mod overhead;
mod relay;
mod sockets;
mod trace;
mod virtual_wires;

use std::time::Duration;

pub use fullcircle::transport::BadLink;
use fullcircle::transport::LinkWith;
use fullcircle::{ClientId, Packet};

pub(crate) use outages::{may_have_outages, outage_ends};
pub use relay::Relay;
pub use trace::Trace;

use crate::LabError;

/// What happens to packets between one client and the server. The default is a perfect link.
///
/// It is [`fullcircle::transport::Link`], with traces that can be [loaded](Trace::load) from files. Set its fields in
/// turn, or with [`def!`](fullcircle::sim::def).
pub type Link = LinkWith<Trace>;

/// What carries the packets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// Queues, on a clock that runs as fast as it can.
    #[default]
    Virtual,
    /// QUIC through a UDP relay on loopback, in real time.
    Quic,
}

impl Transport {
    pub(crate) fn wires(self, link: &Link, seed: u64) -> Result<Box<dyn Wires>, LabError> {
        Ok(match self {
            Self::Virtual => Box::new(virtual_wires::VirtualWires::new(link.clone(), seed)),
            Self::Quic => Box::new(sockets::SocketWires::new(link.clone(), seed)?),
        })
    }
}

/// A clock, and a path between the server and each player. Players are numbered as they connect.
pub(crate) trait Wires {
    fn now(&self) -> Duration;
    fn wait_until(&mut self, time: Duration);
    fn set_link(&mut self, link: &Link);
    fn connect(&mut self) -> Result<(), LabError>;
    fn send_up(&mut self, player: usize, packet: Packet);
    fn send_down(&mut self, client: ClientId, packet: Packet);
    fn receive_up(&mut self, handle: &mut dyn FnMut(ClientId, Packet, Duration));
    fn receive_down(&mut self, player: usize) -> Option<(Packet, Duration)>;
    /// All that a player's connection has put on the wire, up and then down, with every header.
    fn wire_bytes(&mut self, player: usize, client: ClientId) -> [u64; 2];
}
