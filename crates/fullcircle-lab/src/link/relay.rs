//! A bad link for real UDP packets, on loopback.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fullcircle::transport::Lane;
use tokio::net::UdpSocket;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, watch};

use super::Link;

/// What IP and UDP add to each packet.
const OVERHEAD_BYTES: usize = 28;
const MAX_CLIENTS: usize = 4096;

/// Stands between clients and a server on this machine, and gives each client a link of its own.
/// It stops when dropped.
///
/// ```no_run
/// use fullcircle_lab::{Link, Relay};
///
/// let relay = Relay::start(7777, Link::new(150.0, 10.0, 0.03), 1)?;
/// println!("Connect to {}", relay.address());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Relay {
    address: SocketAddr,
    link: watch::Sender<Link>,
    moves: watch::Sender<()>,
    _runtime: Runtime,
}

/// What every client's path shares.
#[derive(Clone)]
struct Shared {
    front: Arc<UdpSocket>,
    server: SocketAddr,
    link: watch::Receiver<Link>,
    moves: watch::Receiver<()>,
    epoch: Instant,
}

impl Relay {
    /// Relays to a port on loopback. The link's times count from now.
    pub fn start(server_port: u16, link: Link, seed: u64) -> io::Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("fullcircle-relay")
            .enable_all()
            .build()?;
        let front = Arc::new(runtime.block_on(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)))?);
        let (address, (sender, link)) = (front.local_addr()?, watch::channel(link));
        let (server, (mover, moves)) = ((Ipv4Addr::LOCALHOST, server_port).into(), watch::channel(()));
        runtime.spawn(listen(Shared { front, server, link, moves, epoch: Instant::now() }, seed));
        Ok(Self { address, link: sender, moves: mover, _runtime: runtime })
    }

    /// Where clients connect.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Changes the link for packets from now on.
    pub fn set_link(&self, link: Link) {
        self.link.send_replace(link);
    }

    /// Gives every client another address, as the server sees it. A router that restarts does that, and tells nobody.
    pub fn change_addresses(&self) {
        self.moves.send_replace(());
    }
}

async fn listen(shared: Shared, seed: u64) {
    let mut paths: Vec<(SocketAddr, mpsc::Sender<Vec<u8>>)> = Vec::new();
    let mut buffer = [0; 2048];
    loop {
        // Windows reports an earlier packet's failure here, which says nothing about the next.
        let Ok((length, client)) = shared.front.recv_from(&mut buffer).await else { continue };
        if paths.len() < MAX_CLIENTS && paths.iter().all(|path| path.0 != client) {
            let (sender, receiver) = mpsc::channel(1024);
            tokio::spawn(carry(shared.clone(), client, receiver, Lane::pair(seed, paths.len())));
            paths.push((client, sender));
        }
        if let Some((_, path)) = paths.iter().find(|path| path.0 == client) {
            let _ = path.try_send(buffer[..length].to_vec());
        }
    }
}

async fn carry(
    Shared { front, server, link, mut moves, epoch }: Shared,
    client: SocketAddr,
    mut from_client: mpsc::Receiver<Vec<u8>>,
    [mut up, mut down]: [Lane<Vec<u8>>; 2],
) -> io::Result<()> {
    let mut back = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let enter = |lane: &mut Lane<Vec<u8>>, bytes: &[u8]| {
        lane.send(&link.borrow(), epoch.elapsed(), bytes.to_vec(), bytes.len() + OVERHEAD_BYTES);
    };
    let mut buffer = [0; 2048];
    loop {
        let next = up.next_arrival().into_iter().chain(down.next_arrival()).min();
        let wake = epoch + next.unwrap_or(epoch.elapsed() + Duration::from_secs(1));
        tokio::select! {
            Some(bytes) = from_client.recv() => enter(&mut up, &bytes),
            Ok(length) = back.recv(&mut buffer) => enter(&mut down, &buffer[..length]),
            Ok(()) = moves.changed() => back = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).await?,
            () = tokio::time::sleep_until(wake.into()) => {}
        }
        while let Some((bytes, _)) = up.receive(epoch.elapsed()) {
            let _ = back.send_to(&bytes, server).await;
        }
        while let Some((bytes, _)) = down.receive(epoch.elapsed()) {
            let _ = front.send_to(&bytes, client).await;
        }
    }
}
