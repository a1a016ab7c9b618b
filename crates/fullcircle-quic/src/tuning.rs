//! QUIC, set up for a game rather than a download.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn::congestion::{Controller, ControllerFactory};
use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::{ClientConfig, ServerConfig, TransportConfig, VarInt};
use rustls::crypto::CryptoProvider;

use crate::{Identity, QuicError, Trust};

pub(crate) const SERVER_NAME: &str = "fullcircle";
/// The same in every release, so that the netcode gets to say in words which versions differ.
const ALPN: &[u8] = b"fullcircle";
const IDLE_TIMEOUT_MS: u32 = 30_000;

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds with a C compiler alone")]
pub(crate) fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn transport(streams_allowed: u32) -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config
        .congestion_controller_factory(Arc::new(FixedWindow))
        // Room for one tick's largest burst. With quinn's 1 MiB, stale packets would queue.
        .datagram_send_buffer_size(40 * 1024)
        .datagram_receive_buffer_size(Some(128 * 1024))
        // A quarter of the window, so that a download never holds up a datagram.
        .send_window(FixedWindow::BYTES / 4)
        .stream_receive_window(VarInt::from_u32(256 * 1024))
        .max_concurrent_bidi_streams(streams_allowed.into())
        .max_concurrent_uni_streams(0_u32.into())
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .keep_alive_interval(Some(Duration::from_secs(2)))
        // No packet of ours is over the 1,200 bytes that every QUIC path carries.
        .mtu_discovery_config(None)
        .initial_rtt(Duration::from_millis(120));
    Arc::new(config)
}

pub(crate) fn server(identity: &Identity) -> Result<ServerConfig, QuicError> {
    let mut tls = rustls::ServerConfig::builder_with_provider(provider().into())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .and_then(|tls| {
            tls.with_no_client_auth().with_single_cert(identity.chain.clone(), identity.key.clone_key())
        })
        .map_err(QuicError::setup)?;
    tls.alpn_protocols = vec![ALPN.into()];
    let mut config =
        ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).map_err(QuicError::setup)?));
    // quinn would hold 100 MiB for handshakes that have yet to be looked at.
    config
        .transport_config(transport(1))
        .max_incoming(4096)
        .incoming_buffer_size(1 << 14)
        .incoming_buffer_size_total(4 << 20);
    Ok(config)
}

pub(crate) fn client(trust: &Trust) -> Result<ClientConfig, QuicError> {
    let mut tls = rustls::ClientConfig::builder_with_provider(provider().into())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(QuicError::setup)?
        .dangerous()
        .with_custom_certificate_verifier(trust.verifier()?)
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.into()];
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(QuicError::setup)?));
    config.transport_config(transport(0));
    Ok(config)
}

/// Loss does not shrink the window: on a lossy link that would add most of a second to every packet.
/// The netcode keeps to its own byte budget, and backs off when the link stalls.
#[derive(Clone, Copy)]
struct FixedWindow;

impl FixedWindow {
    /// More than an outage can leave unacknowledged. A full window would wait on QUIC's probe timer,
    /// which doubles each time, long after the link was back.
    const BYTES: u64 = 512 * 1024;
}

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        Self::BYTES
    }

    fn initial_window(&self) -> u64 {
        Self::BYTES
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
