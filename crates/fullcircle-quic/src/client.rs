//! A client's socket.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use fullcircle::Packet;
use quinn::{ConnectionError, Endpoint};

use crate::addresses::Share;
use crate::connection::{Peer, describe, pair};
use crate::tuning::{self, SERVER_NAME};
use crate::{Network, QuicError, Traffic, Trust, farewell};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LEFT: &str = "the client left";

/// One connection to a server. Dropping it tells the server.
///
/// The last of a [`Network`]'s to be dropped blocks for up to 0.3 s, until every such farewell has left.
pub struct ClientSocket {
    peer: Peer,
    endpoint: Endpoint,
    network: Network,
}

impl ClientSocket {
    pub(crate) fn open(network: Network, server: SocketAddr, trust: Trust) -> Result<Self, QuicError> {
        let local = local_address(server, &trust)?;
        let name = if let Trust::Authority { host, .. } = &trust { host } else { SERVER_NAME };
        let entered = network.runtime.enter();
        let endpoint = Endpoint::client((local, 0).into()).map_err(QuicError::setup)?;
        let connecting =
            endpoint.connect_with(tuning::client(&trust)?, server, name).map_err(QuicError::setup)?;
        drop(entered);

        let (peer, pump) = pair(network.epoch);
        network.runtime.spawn(async move {
            let handshake = async {
                let connection = connecting.await?;
                Ok::<_, ConnectionError>((connection.open_bi().await?, connection))
            };
            match tokio::time::timeout(CONNECT_TIMEOUT, handshake).await {
                Ok(Ok((streams, connection))) => {
                    pump.run(&connection, streams, Share::default(), std::future::pending()).await
                }
                Ok(Err(error)) => pump.fail(describe(&error)),
                Err(_) => pump.fail(format!("no server answered at {server}")),
            }
        });
        network.clients.enter();
        Ok(Self { peer, endpoint, network })
    }

    /// The next packet, and when it arrived on the network's clock.
    pub fn receive(&mut self) -> Option<(Packet, Duration)> {
        self.peer.receive()
    }

    /// What has crossed the wire so far.
    pub fn traffic(&self) -> Traffic {
        self.peer.traffic()
    }

    /// Never blocks.
    pub fn send(&mut self, packet: Packet) {
        self.peer.send(packet);
    }
}

impl Drop for ClientSocket {
    fn drop(&mut self) {
        // The endpoint closes it only later, and by then the pump may have closed it with another reason.
        self.peer.send(Packet::Close(LEFT.into()));
        self.network.clients.leave(&self.network.runtime, farewell::bid(&self.endpoint, LEFT));
    }
}

/// Where to send from: loopback for a server on this machine, so that nothing else is opened.
fn local_address(server: SocketAddr, trust: &Trust) -> Result<IpAddr, QuicError> {
    Ok(match (server.ip().is_loopback(), server.is_ipv4()) {
        (false, _) if *trust == Trust::Loopback => return Err(QuicError::NeedsFingerprint(server)),
        (false, true) => Ipv4Addr::UNSPECIFIED.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv6Addr::LOCALHOST.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_a_fingerprint() {
        let is_allowed = |address: &str| local_address(address.parse().unwrap(), &Trust::Loopback).is_ok();
        assert_eq!(
            ["127.0.0.1:1", "[::1]:1", "192.0.2.1:1", "[2001:db8::1]:1"].map(is_allowed),
            [true, true, false, false]
        );
    }
}
