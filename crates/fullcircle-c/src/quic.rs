//! Our own transport.

use std::collections::BTreeSet;
use std::ffi::c_char;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fullcircle::ClientId;
use fullcircle_quic::{
    AddressLimits, ClientSocket, Identity, JoinAddress, Network, ServerSocket, Trust, new_seat_key, resolve,
};
use ipnet::IpNet;

use crate::client::{FcClient, FcSeatKey};
use crate::error::{Failure, FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::memory::{FcName, Out, Tagged, optional_text, read_tagged, text};
use crate::numbers::{time, unless_zero};
use crate::server::FcServer;

static NETWORKS: Registry<Network> = Registry::new("network");
static LISTENERS: Registry<Mutex<Listener>> = Registry::new("listener");
static SOCKETS: Registry<Mutex<ClientSocket>> = Registry::new("socket");

static OPEN_RANGES: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

/// Listeners give ids from here up, each in a range of its own, so that one server can have several transports.
pub(crate) const FIRST_LISTENER_CLIENT: u64 = 1 << 62;
const RANGE_BITS: u32 = 36;

struct Listener {
    socket: ServerSocket,
    to_join: JoinAddress,
    /// The upper bits of its clients' ids.
    range: u64,
}

impl Listener {
    fn new(socket: ServerSocket, to_join: JoinAddress) -> Self {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let first = FIRST_LISTENER_CLIENT >> RANGE_BITS;
        let range = first + OPENED.fetch_add(1, Ordering::Relaxed) % first;
        open_ranges().insert(range);
        Self { socket, to_join, range }
    }

    /// What its socket calls a client, if that client is its own.
    fn own(&self, client: ClientId) -> Option<ClientId> {
        (client.0 >> RANGE_BITS == self.range).then_some(ClientId(client.0 % (1 << RANGE_BITS)))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        open_ranges().remove(&self.range);
    }
}

fn open_ranges() -> MutexGuard<'static, BTreeSet<u64>> {
    OPEN_RANGES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tells whether a packet for a client can still be sent by anyone. No listener opens or closes until it is dropped.
pub fn reachability() -> impl Fn(ClientId) -> bool {
    let open = open_ranges();
    move |client| client.0 < FIRST_LISTENER_CLIENT || open.contains(&(client.0 >> RANGE_BITS))
}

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

/// Where a server listens, and its limits for each address. A limit that is zero takes its default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcListenerConfig {
    pub size: u32,
    /// `HOST:PORT`, where port 0 picks a free one.
    pub address: *const c_char,
    /// Holds its certificate, and is made first if it is missing. If this is null, the certificate is new.
    pub identity_file: *const c_char,
    /// Networks that have no limits, such as a relay's: `10.0.0.0/8, 2001:db8::/32`. If this is null, loopback.
    pub exempt: *const c_char,
    /// At once. Default 32.
    pub connections: u32,
    /// Default 30.
    pub handshakes_per_minute: u32,
    /// Default 10,000.
    pub packets_per_second: u32,
    /// Default 4,000.
    pub messages_per_second: u32,
    /// Default 1,000,000.
    pub reliable_bytes_per_second: u32,
    /// Default 16,000,000.
    pub download_bytes_per_second: u32,
}

impl Tagged for FcListenerConfig {}

impl FcListenerConfig {
    unsafe fn limits(&self) -> Outcome<AddressLimits> {
        let mut limits = AddressLimits::default();
        unless_zero(&mut limits.connections, self.connections);
        unless_zero(&mut limits.handshakes_per_minute, self.handshakes_per_minute);
        unless_zero(&mut limits.packets_per_second, self.packets_per_second);
        unless_zero(&mut limits.messages_per_second, self.messages_per_second);
        unless_zero(&mut limits.reliable_bytes_per_second, self.reliable_bytes_per_second);
        unless_zero(&mut limits.download_bytes_per_second, self.download_bytes_per_second);
        if let Some(list) = optional_text(self.exempt, "exempt")? {
            let networks = list.split([',', ' ']).filter(|text| !text.is_empty()).map(|text| {
                let wrong = |_| Failure::argument(format_args!("{text:?} is no network, such as 10.0.0.0/8"));
                let network = text.parse().or_else(|_| text.parse::<std::net::IpAddr>().map(IpNet::from));
                network.map(|network: IpNet| (network.addr(), network.prefix_len())).map_err(wrong)
            });
            limits.exempt = networks.collect::<Outcome<_>>()?;
        }
        Ok(limits)
    }
}

/// The server to connect to.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSocketConfig {
    pub size: u32,
    /// The `HOST:PORT#FINGERPRINT` that a server gives, or a `HOST:PORT` that is on this machine or has a certificate
    /// from an authority.
    pub address: *const c_char,
    /// The authorities to trust, as PEM. If this is null, those that this machine trusts.
    pub authorities: *const c_char,
}

impl Tagged for FcSocketConfig {}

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

/// Opens a server's socket. A server can have several, and transports of your own beside them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_listener_open(
    network: FcNetwork,
    config: *const FcListenerConfig,
    listener: *mut FcListener,
) -> FcResult {
    guard(|| {
        let (listener, network) = (Out::new(listener, "listener")?, NETWORKS.get(network.id)?);
        let config = read_tagged(config, "config")?;
        let (address, limits) = (resolve(text(config.address, "address")?)?, config.limits()?);
        let file = optional_text(config.identity_file, "identity_file")?.map(Path::new);
        let identity = file.map_or_else(Identity::generate, Identity::load_or_create)?;
        let socket = network.listen_within(address, &identity, limits)?;
        let to_join = JoinAddress::of(socket.address(), &identity);
        listener.put(FcListener { id: LISTENERS.add(Mutex::new(Listener::new(socket, to_join))) })
    })
}

/// Tells every client, which may block for a moment. At a server's next tick, its players there lose their
/// connections.
#[unsafe(no_mangle)]
pub extern "C" fn fc_listener_close(listener: FcListener) -> FcResult {
    guard(|| LISTENERS.remove(listener.id))
}

/// What clients connect to: `HOST:PORT#FINGERPRINT`. If it listens on every address, fill in the word `HOST`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_listener_join_address(listener: FcListener, address: *mut FcName) -> FcResult {
    guard(|| {
        let address = Out::new(address, "address")?;
        LISTENERS
            .with(listener.id, |Listener { to_join, .. }| address.put(to_join.to_string().as_str().into()))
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
        let found = LISTENERS.with(listener.id, |listener| {
            Ok(listener.own(ClientId(client)).and_then(|own| listener.socket.address_of(own)))
        })?;
        let found = found.ok_or_else(|| Failure::not_found(format_args!("client {client}")))?;
        Out::new(address, "address")?.put(found.to_string().as_str().into())
    })
}

/// Hands a server all that has arrived, and sends all that it has to say. Call it before and after ticking.
#[unsafe(no_mangle)]
pub extern "C" fn fc_listener_pump(listener: FcListener, server: FcServer) -> FcResult {
    guard(|| {
        LISTENERS.with(listener.id, |listener| {
            server.with_entry(|entry| {
                entry.server.bare()?;
                let first = listener.range << RANGE_BITS;
                listener.socket.receive(|own, packet, arrived| {
                    entry.server.handle(ClientId(first | own.0), packet, arrived)
                });
                entry.drop_unreachable();
                while let Some((client, packet)) =
                    entry.poll_transmit(|client| listener.own(client).is_some())
                {
                    listener.socket.send(ClientId(client.0 - first), packet);
                }
                Ok(())
            })
        })
    })
}

/// Starts to connect, trying each address that a name has. It blocks only to look up a name, and a failure comes as `FC_CLIENT_DISCONNECTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_socket_connect(
    network: FcNetwork,
    config: *const FcSocketConfig,
    socket: *mut FcSocket,
) -> FcResult {
    guard(|| {
        let (socket, network) = (Out::new(socket, "socket")?, NETWORKS.get(network.id)?);
        let config = read_tagged(config, "config")?;
        let mut server: JoinAddress = text(config.address, "address")?.parse()?;
        if let Trust::Authority { roots_pem, .. } = &mut server.trust {
            *roots_pem = optional_text(config.authorities, "authorities")?.map(Into::into);
        }
        socket.put(FcSocket { id: SOCKETS.add(Mutex::new(network.join(&server)?)) })
    })
}

/// Tells the server, which may block for a moment. That is a quit, unless `fc_client_disconnect_keeping_seat` and a pump
/// came first.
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
