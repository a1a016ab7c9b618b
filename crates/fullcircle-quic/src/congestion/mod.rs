//! Congestion control for the stream of messages, which leaves datagrams alone.
//!
//! QUIC has one congestion window for both, and a datagram must never wait for it. So quinn gets a controller that
//! only listens, and what it hears decides how fast messages are written to the stream.

mod signals;
mod window;

#[cfg(test)]
mod tests;

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use quinn::congestion::{Controller, ControllerFactory};
use quinn_proto::RttEstimator;
use tokio::sync::Notify;

use window::Window;
pub(crate) use window::{MAX_WINDOW, SEGMENT};

/// More than an outage can leave unacknowledged in datagrams. A full window would wait on QUIC's probe timer, which
/// doubles each time, long after the link was back.
const ROOM_FOR_DATAGRAMS: u64 = 512 * 1024;

/// Says when one connection may write to its stream.
#[derive(Default)]
pub(crate) struct Pacer {
    window: Mutex<Window>,
    opened: Notify,
}

impl Pacer {
    /// Waits until some of so many bytes may be written, and returns how many.
    pub async fn admit(&self, bytes: usize) -> usize {
        loop {
            let admitted = self.window().admit(bytes, Instant::now());
            match admitted {
                Ok(bytes) => return bytes,
                Err(later) => _ = tokio::time::timeout_at(later.into(), self.opened.notified()).await,
            }
        }
    }

    fn window(&self) -> MutexGuard<'_, Window> {
        self.window.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ControllerFactory for Pacer {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Observer { pacer: self, newest: None, room_for_messages: 0 })
    }
}

#[derive(Clone)]
struct Observer {
    pacer: Arc<Pacer>,
    /// When the newest packet of the acknowledgement in hand was sent, and quinn's smoothed round trip.
    newest: Option<(Instant, Duration)>,
    room_for_messages: u64,
}

impl Controller for Observer {
    fn on_ack(&mut self, _: Instant, sent: Instant, bytes: u64, _: bool, rtt: &RttEstimator) {
        self.pacer.window().deliver(sent, bytes);
        self.newest = Some((sent, rtt.get()));
    }

    fn on_end_acks(&mut self, now: Instant, _: u64, _: bool, _: Option<u64>) {
        let Some((sent, smoothed_round_trip)) = self.newest.take() else { return };
        let mut window = self.pacer.window();
        if window.acknowledge(sent, smoothed_round_trip, now) {
            self.pacer.opened.notify_one();
        }
        // Twice, for headers and for what is sent again.
        self.room_for_messages = self.room_for_messages.max(2 * window.size());
    }

    fn on_congestion_event(&mut self, now: Instant, _: Instant, _: bool, lost_bytes: u64) {
        self.pacer.window().lose(lost_bytes, now);
    }

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        ROOM_FOR_DATAGRAMS + self.room_for_messages
    }

    fn initial_window(&self) -> u64 {
        ROOM_FOR_DATAGRAMS
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
