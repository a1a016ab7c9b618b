//! How much one player may send.

use std::time::Duration;

use crate::{Bucket, ServerConfig};

#[derive(Clone)]
pub struct RateLimits {
    packets: Bucket,
    messages: Bucket,
    reliable_bytes: Bucket,
}

impl RateLimits {
    pub fn new(config: &ServerConfig) -> Self {
        Self {
            packets: Bucket::new(config.packets_per_second.into(), 4.0),
            messages: Bucket::new(config.messages_per_second.into(), 30.0),
            reliable_bytes: Bucket::new(config.reliable_bytes_per_second.into(), 30.0),
        }
    }

    pub fn takes_datagram(&mut self, now: Duration) -> bool {
        self.packets.take(1.0, now)
    }

    pub fn takes_message(&mut self, bytes: usize, now: Duration) -> bool {
        self.messages.take(1.0, now) && self.reliable_bytes.take(bytes as f64, now)
    }
}
