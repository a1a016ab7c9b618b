//! The conditions on a simulated link.

use std::ops::Range;
use std::time::Duration;

use super::Trace;

/// What happens to packets between one client and the server. The default is a perfect link.
///
/// Set its fields in turn, or with [`def!`](crate::sim::def).
pub type Link = LinkWith<Trace>;

/// A [`Link`] whose traces are of a type that wraps a [`Trace`], such as one that can be read from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkWith<T> {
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
    pub traces: Option<[T; 2]>,
    /// Times at which nothing gets through either way.
    pub blackouts: Vec<Range<Duration>>,
}

impl<T> Default for LinkWith<T> {
    fn default() -> Self {
        Self::new(0.0, 0.0, 0.0)
    }
}

impl<T> LinkWith<T> {
    /// Delay, jitter and independent loss, which is a share from 0 to 1.
    pub fn new(rtt_ms: f64, jitter_ms: f64, loss: f64) -> Self {
        let (burst, duplication, reordering, rate_kbit_s, traces, blackouts) = Default::default();
        Self { rtt_ms, jitter_ms, loss, burst, duplication, reordering, rate_kbit_s, traces, blackouts }
    }
}
