//! Has QUIC's acknowledgements ride with data, since a packet of their own costs as much as a lone player's datagram.
//!
//! quinn adds one to any packet that is leaving. So each end asks the other, by the ACK frequency extension, to wait
//! for longer than the other takes to send its next datagram.

use std::sync::Arc;
use std::time::Duration;

use quinn::crypto::rustls::QuicServerConfig;
use quinn::crypto::{Keys, ServerConfig, Session, UnsupportedVersion};
use quinn::{AckFrequencyConfig, ConnectionId, Side, VarInt};
use quinn_proto::coding::Codec;
use quinn_proto::transport_parameters::TransportParameters;

/// How long a server waits, and for how many packets. Both are more than its send interval holds at any tick rate.
const SERVER_DELAY_MS: u32 = 80;
const SERVER_PACKETS: u32 = 10;

/// The ids of two transport parameters. The first is in milliseconds, and the second in microseconds.
const MAX_ACK_DELAY: u32 = 0x0b;
const MIN_ACK_DELAY: u32 = 0xff04_de1b;

/// What this side asks of the other.
pub(crate) fn request(side: Side) -> AckFrequencyConfig {
    let mut config = AckFrequencyConfig::default();
    // Only time tells that a packet was lost, so news of a gap can wait for the next datagram.
    config.reordering_threshold(0_u32.into());
    // A client keeps to QUIC's 25 ms and every second packet, by which downloads are timed.
    if side.is_client() {
        config
            .max_ack_delay(Some(Duration::from_millis(SERVER_DELAY_MS.into())))
            .ack_eliciting_threshold(SERVER_PACKETS.into());
    }
    config
}

/// A server's TLS, which declares its delay as the least that it can be asked for.
///
/// Otherwise quinn asks for no more than a round trip, which on a short path ends before the next datagram. It has no
/// setting for this parameter, but hands them all to TLS.
pub(crate) struct Patient(pub Arc<QuicServerConfig>);

impl ServerConfig for Patient {
    fn initial_keys(&self, version: u32, id: &ConnectionId) -> Result<Keys, UnsupportedVersion> {
        self.0.initial_keys(version, id)
    }

    fn retry_tag(&self, version: u32, id: &ConnectionId, packet: &[u8]) -> [u8; 16] {
        self.0.retry_tag(version, id, packet)
    }

    fn start_session(self: Arc<Self>, version: u32, parameters: &TransportParameters) -> Box<dyn Session> {
        self.0.clone().start_session(version, &with_delay(parameters).unwrap_or(*parameters))
    }
}

/// Each parameter is written as its id, its length and its value.
fn with_delay(parameters: &TransportParameters) -> Option<TransportParameters> {
    let delays = [(MAX_ACK_DELAY, SERVER_DELAY_MS), (MIN_ACK_DELAY, 1000 * SERVER_DELAY_MS)];
    let (mut old, mut new) = (Vec::new(), Vec::new());
    parameters.write(&mut old);
    let mut add = |id: VarInt, value: &[u8]| {
        id.encode(&mut new);
        VarInt::from_u32(value.len() as u32).encode(&mut new);
        new.extend(value);
    };
    let mut rest = &old[..];
    while !rest.is_empty() {
        let (id, length) = (VarInt::decode(&mut rest).ok()?, VarInt::decode(&mut rest).ok()?);
        let value = rest.split_off(..length.into_inner() as usize)?;
        if delays.iter().all(|&(delay, _)| id != delay.into()) {
            add(id, value);
        }
    }
    for (id, delay) in delays {
        let mut value = Vec::new();
        VarInt::from_u32(delay).encode(&mut value);
        add(id.into(), &value);
    }
    TransportParameters::read(Side::Client, &mut &new[..]).ok()
}
