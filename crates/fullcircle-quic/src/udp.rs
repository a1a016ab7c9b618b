//! The UDP socket under QUIC.

use std::net::SocketAddr;
use std::sync::Arc;
use std::{fmt, io};

use quinn::{Endpoint, ServerConfig, TokioRuntime};
use socket2::{Domain, Protocol, Socket, Type};

use crate::{Identity, tuning};

/// Bytes to ask for, each way. Linux gives 208 KiB unasked, which 250 inputs fill.
const SERVER_BUFFER: usize = 4 << 20;
const CLIENT_BUFFER: usize = 1 << 20;

/// The room that the operating system gave a server's socket, in bytes. Packets that do not fit are lost.
///
/// It prints as a line for a log, which says what to do if it [is short](Self::is_short).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffers {
    /// What was asked for, each way: 4 MiB.
    pub wanted: usize,
    /// For packets that have come, and have yet to be read.
    pub receive: usize,
    /// For packets that have yet to leave.
    pub send: usize,
}

impl Buffers {
    /// Whether either is less than was asked for. A busy server may then lose packets in bursts.
    pub fn is_short(&self) -> bool {
        self.receive.min(self.send) < self.wanted
    }

    fn ask(socket: &Socket, wanted: usize) -> io::Result<Self> {
        // Some systems refuse a size that is over their limit, where Linux gives less. Either shows in what is read back.
        _ = (socket.set_recv_buffer_size(wanted), socket.set_send_buffer_size(wanted));
        // Linux reports twice what it granted, to allow for its bookkeeping.
        let scale = if cfg!(any(target_os = "linux", target_os = "android")) { 2 } else { 1 };
        Ok(Self {
            wanted,
            receive: socket.recv_buffer_size()? / scale,
            send: socket.send_buffer_size()? / scale,
        })
    }
}

impl fmt::Display for Buffers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wanted, receive, send } = self;
        write!(f, "the UDP buffers hold {receive} bytes in and {send} out")?;
        if self.is_short() {
            write!(
                f,
                ", so a busy server may lose packets; allow {wanted} (on Linux, net.core.rmem_max and net.core.wmem_max)"
            )?;
        }
        Ok(())
    }
}

/// Call this and the next inside the network's runtime.
pub(crate) fn server_endpoint(
    address: SocketAddr,
    identity: &Identity,
    server: ServerConfig,
) -> io::Result<(Endpoint, Buffers)> {
    let socket = bind(address)?;
    let buffers = Buffers::ask(&socket, SERVER_BUFFER)?;
    let socket = std::net::UdpSocket::from(socket);
    let config = tuning::listening(identity, socket.local_addr()?.port());
    Ok((Endpoint::new(config, Some(server), socket, Arc::new(TokioRuntime))?, buffers))
}

pub(crate) fn client_endpoint(address: SocketAddr) -> io::Result<Endpoint> {
    let socket = bind(address)?;
    Buffers::ask(&socket, CLIENT_BUFFER)?;
    Endpoint::new(tuning::dialling(), None, socket.into(), Arc::new(TokioRuntime))
}

fn bind(address: SocketAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
    if address.is_ipv6() {
        // So that `[::]` takes IPv4 too, which is not the default on Windows.
        socket.set_only_v6(false)?;
    }
    socket.bind(&address.into())?;
    Ok(socket)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_what_the_system_gave() {
        let socket = bind(([127, 0, 0, 1], 0).into()).unwrap();
        let small = Buffers::ask(&socket, 50_000).unwrap();
        assert_eq!((small.receive, small.send, small.is_short()), (50_000, 50_000, false));
        if cfg!(target_os = "linux") {
            let huge = Buffers::ask(&socket, i32::MAX as usize).unwrap();
            assert!(huge.is_short() && huge.to_string().contains("rmem_max"), "{huge}");
        }
    }
}
