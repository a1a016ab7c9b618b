//! Our own transport.

use std::ffi::c_char;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use fullcircle::ClientId;
use fullcircle_quic::{ClientSocket, Identity, JoinAddress, Network, ServerSocket, new_seat_key, resolve};

use crate::client::{FcClient, FcSeatKey};
use crate::error::{Failure, FcResult, guard};
use crate::handles::Registry;
use crate::maths::time;
use crate::memory::{FcName, Out, optional_text, text};
use crate::server::FcServer;

static NETWORKS: Registry<Network> = Registry::new("network");
static LISTENERS: Registry<Mutex<(ServerSocket, JoinAddress)>> = Registry::new("listener");
static SOCKETS: Registry<Mutex<ClientSocket>> = Registry::new("socket");

/// One background thread for any number of QUIC sockets, and the clock that stamps what arrives on them.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcNetwork {
    pub id: u64,
}

/// A server's socket.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcListener {
    pub id: u64,
}

/// A client's connection.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSocket {
    pub id: u64,
}

/// Starts the thread, and the clock at zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_network_create(network: *mut FcNetwork) -> FcResult {
    guard(|| Out::new(network, "network")?.put(FcNetwork { id: NETWORKS.add(Network::new()?) }))
}

/// Ends a handle. The thread ends with the last of its sockets.
#[unsafe(no_mangle)]
pub extern "C" fn fc_network_destroy(network: FcNetwork) -> FcResult {
    guard(|| NETWORKS.remove(network.id))
}

/// The time on its clock. Give this to each server and client that uses its sockets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_network_now(network: FcNetwork, now: *mut f64) -> FcResult {
    guard(|| Out::new(now, "now")?.put(NETWORKS.get(network.id)?.now().as_secs_f64()))
}

/// Blocks until a time on its clock, or for a second if that is sooner.
#[unsafe(no_mangle)]
pub extern "C" fn fc_network_sleep_until(network: FcNetwork, until: f64) -> FcResult {
    guard(|| {
        let network = NETWORKS.get(network.id)?;
        network.sleep_until(time(until, "until")?.min(network.now() + Duration::from_secs(1)));
        Ok(())
    })
}

/// Listens on `HOST:PORT`, where port 0 picks a free one. The certificate is kept in `identity_file`, which is made
/// if it is missing. If that is null, the certificate is new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_listener_open(
    network: FcNetwork,
    address: *const c_char,
    identity_file: *const c_char,
    listener: *mut FcListener,
) -> FcResult {
    guard(|| {
        let (listener, network) = (Out::new(listener, "listener")?, NETWORKS.get(network.id)?);
        let address = resolve(text(address, "address")?)?;
        let file = optional_text(identity_file, "identity_file")?.map(Path::new);
        let identity = file.map_or_else(Identity::generate, Identity::load_or_create)?;
        let socket = network.listen(address, &identity)?;
        let to_join = JoinAddress::of(socket.address(), &identity);
        listener.put(FcListener { id: LISTENERS.add(Mutex::new((socket, to_join))) })
    })
}

/// Tells every client, which may block for a moment.
#[unsafe(no_mangle)]
pub extern "C" fn fc_listener_close(listener: FcListener) -> FcResult {
    guard(|| LISTENERS.remove(listener.id))
}

/// What clients connect to: `HOST:PORT#FINGERPRINT`. If it listens on every address, fill in the word `HOST`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_listener_join_address(listener: FcListener, address: *mut FcName) -> FcResult {
    guard(|| {
        let address = Out::new(address, "address")?;
        LISTENERS.with(listener.id, |(_, to_join)| address.put(to_join.to_string().as_str().into()))
    })
}

/// Where a client's packets now come from, for a log or a ban.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_listener_client_address(
    listener: FcListener,
    client: u64,
    address: *mut FcName,
) -> FcResult {
    guard(|| {
        let found = LISTENERS.with(listener.id, |(socket, _)| Ok(socket.address_of(ClientId(client))))?;
        let found = found.ok_or_else(|| Failure::not_found(format_args!("client {client}")))?;
        Out::new(address, "address")?.put(found.to_string().as_str().into())
    })
}

/// Hands a server all that has arrived, and sends all that it has to say. Call it before and after ticking.
#[unsafe(no_mangle)]
pub extern "C" fn fc_listener_pump(listener: FcListener, server: FcServer) -> FcResult {
    guard(|| {
        LISTENERS.with(listener.id, |(socket, _)| {
            server.with(|server| {
                socket.receive(|client, packet, arrived| server.handle(client, packet, arrived));
                while let Some((client, packet)) = server.poll_transmit() {
                    socket.send(client, packet);
                }
                Ok(())
            })
        })
    })
}

/// Starts to connect. It blocks only to look up a name, and a failure comes as `FC_CLIENT_DISCONNECTED`.
///
/// `address` is the `HOST:PORT#FINGERPRINT` that a server gives, or a `HOST:PORT` that is on this machine or has a
/// certificate from an authority.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_socket_connect(
    network: FcNetwork,
    address: *const c_char,
    socket: *mut FcSocket,
) -> FcResult {
    guard(|| {
        let (socket, network) = (Out::new(socket, "socket")?, NETWORKS.get(network.id)?);
        let JoinAddress { address, trust, .. } = text(address, "address")?.parse()?;
        socket.put(FcSocket { id: SOCKETS.add(Mutex::new(network.connect(address, trust)?)) })
    })
}

/// Tells the server, which may block for a moment.
#[unsafe(no_mangle)]
pub extern "C" fn fc_socket_close(socket: FcSocket) -> FcResult {
    guard(|| SOCKETS.remove(socket.id))
}

/// Hands a client all that has arrived, and sends all that it has to say. Call it before and after each update.
#[unsafe(no_mangle)]
pub extern "C" fn fc_socket_pump(socket: FcSocket, client: FcClient) -> FcResult {
    guard(|| {
        SOCKETS.with(socket.id, |socket| {
            client.with(|client| {
                while let Some((packet, arrived)) = socket.receive() {
                    client.handle(packet, arrived);
                }
                while let Some(packet) = client.poll_transmit() {
                    socket.send(packet);
                }
                Ok(())
            })
        })
    })
}

/// A new key from the operating system's randomness.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_seat_key_generate(key: *mut FcSeatKey) -> FcResult {
    guard(|| Out::new(key, "key")?.put(FcSeatKey { bytes: new_seat_key()?.0 }))
}
