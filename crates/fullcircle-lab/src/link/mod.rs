//! Bad links, and the wires that carry packets over them.

mod bad_link;
mod lane;
mod overhead;
mod relay;
mod sockets;
mod trace;
mod virtual_wires;

use std::ops::Range;
use std::time::Duration;

use fullcircle::{ClientId, Packet};

pub use bad_link::BadLink;
pub use relay::Relay;
pub use trace::Trace;

use crate::LabError;

/// A longer gap than this, either way, is an outage.
const OUTAGE: Duration = Duration::from_millis(250);
/// Outages closer together than this count as one.
const SAME_OUTAGE: Duration = Duration::from_millis(1500);

/// What happens to packets between one client and the server. The default is a perfect link.
///
/// Set its fields in turn, or with [`def!`](fullcircle::sim::def).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Link {
    /// There and back, in milliseconds.
    pub rtt_ms: f64,
    /// Each packet's delay differs by up to this much, either way. It may reorder them.
    pub jitter_ms: f64,
    /// The share of packets lost, in each direction.
    pub loss: f64,
    /// The mean number of packets lost in a row. At 1 or less, each loss is independent.
    pub burst: f64,
    /// The share of packets that arrive twice.
    pub duplication: f64,
    /// The share of packets that are held back by a further 20 to 60 ms.
    pub reordering: f64,
    /// Kilobits a second in each direction, headers included. Packets queue for up to a second.
    pub rate_kbit_s: Option<f64>,
    /// Recorded links, up and then down. Their queueing adds to the delay.
    pub traces: Option<[Trace; 2]>,
    /// Times at which nothing gets through either way.
    pub blackouts: Vec<Range<Duration>>,
}

impl Link {
    /// Delay, jitter and independent loss, which is a share from 0 to 1.
    pub fn new(rtt_ms: f64, jitter_ms: f64, loss: f64) -> Self {
        Self { rtt_ms, jitter_ms, loss, ..Self::default() }
    }

    pub(crate) fn may_have_outages(&self) -> bool {
        self.traces.is_some() || !self.blackouts.is_empty()
    }

    /// When each outage that is over by `until` ends. It is read from the link, not from what was sent.
    pub(crate) fn outage_ends(&self, until: Duration) -> Vec<Duration> {
        let horizon = until + SAME_OUTAGE;
        let recorded = self.traces.iter().flatten().flat_map(|trace| trace.gaps(OUTAGE, horizon));
        let mut gaps: Vec<_> = recorded.chain(self.blackouts.iter().cloned()).collect();
        gaps.sort_by_key(|gap| gap.start);
        let mut ends: Vec<Duration> = Vec::new();
        for gap in gaps {
            match ends.last_mut() {
                Some(end) if gap.start < end.saturating_add(SAME_OUTAGE) => *end = gap.end.max(*end),
                _ => ends.push(gap.end),
            }
        }
        ends.retain(|&end| end <= until);
        ends
    }
}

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
