//! What one address may ask of a server, over all its connections.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fullcircle::Bucket;
use ipnet::IpNet;

/// The most addresses that are remembered, and how often those with nothing to remember are dropped.
const MOST_ADDRESSES: usize = 1 << 16;
const BETWEEN_SWEEPS: Duration = Duration::from_secs(5);

/// Limits for each IPv4 address, and each /64 of IPv6. The defaults suit 32 players behind one router.
///
/// A connection counts against the address that it was made from. Limits for each connection are in
/// [`ServerConfig`](fullcircle::ServerConfig).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AddressLimits {
    /// At once, in any state. Default 32.
    pub connections: u32,
    /// New connections, after a burst of `connections`. Default 30.
    pub handshakes_per_minute: u32,
    /// Datagrams. The rest are dropped. Default 10,000.
    pub packets_per_second: u32,
    /// Requests, game messages and fetches. The rest wait. Default 4,000.
    pub messages_per_second: u32,
    /// The same for their bytes. Default 1,000,000.
    pub reliable_bytes_per_second: u32,
    /// The level, and other messages to it. The rest waits. Default 16,000,000.
    pub download_bytes_per_second: u32,
    /// Networks that have no limits, each an address and the length of its prefix. List a relay here, since all its
    /// players share its address. Default loopback.
    pub exempt: Vec<(IpAddr, u8)>,
}

impl Default for AddressLimits {
    fn default() -> Self {
        Self {
            connections: 32,
            handshakes_per_minute: 30,
            packets_per_second: 10_000,
            messages_per_second: 4000,
            reliable_bytes_per_second: 1_000_000,
            download_bytes_per_second: 16_000_000,
            exempt: vec![([127, 0, 0, 0].into(), 8), (Ipv6Addr::LOCALHOST.into(), 128)],
        }
    }
}

/// What a server's socket has not passed on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shed {
    /// Connections that were refused for a limit.
    pub connections: u64,
    /// Datagrams that were past their address's limit.
    pub packets: u64,
}

#[derive(Default)]
pub(crate) struct ShedCounts {
    pub connections: AtomicU64,
    pub packets: AtomicU64,
}

impl ShedCounts {
    pub fn read(&self) -> Shed {
        Shed {
            connections: self.connections.load(Ordering::Relaxed),
            packets: self.packets.load(Ordering::Relaxed),
        }
    }
}

struct Buckets {
    handshakes: Bucket,
    packets: Bucket,
    messages: Bucket,
    reliable_bytes: Bucket,
    download_bytes: Bucket,
}

/// One connection's hold on its address's allowance. The default has no limits.
#[derive(Default)]
pub(crate) struct Share {
    buckets: Option<Arc<Mutex<Buckets>>>,
    shed: Arc<ShedCounts>,
}

fn lock(buckets: &Mutex<Buckets>) -> MutexGuard<'_, Buckets> {
    buckets.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Share {
    pub fn takes_datagram(&self, now: Duration) -> bool {
        let is_taken = self.buckets.as_deref().is_none_or(|buckets| lock(buckets).packets.take(1.0, now));
        self.shed.packets.fetch_add(u64::from(!is_taken), Ordering::Relaxed);
        is_taken
    }

    /// How long a message that has come must wait.
    pub fn wait_to_read(&self, bytes: usize, now: Duration) -> Duration {
        self.buckets.as_deref().map(lock).map_or(Duration::ZERO, |mut buckets| {
            buckets.messages.borrow(1.0, now).max(buckets.reliable_bytes.borrow(bytes as f64, now))
        })
    }

    pub fn wait_to_write(&self, bytes: usize, now: Duration) -> Duration {
        self.buckets
            .as_deref()
            .map_or(Duration::ZERO, |buckets| lock(buckets).download_bytes.borrow(bytes as f64, now))
    }
}

pub(crate) struct Addresses {
    limits: AddressLimits,
    /// Each of an address's connections holds one more reference.
    known: BTreeMap<IpAddr, Arc<Mutex<Buckets>>>,
    next_sweep: Duration,
    pub shed: Arc<ShedCounts>,
}

impl Addresses {
    pub fn new(limits: AddressLimits) -> Self {
        Self { limits, known: BTreeMap::new(), next_sweep: Duration::ZERO, shed: Arc::default() }
    }

    pub fn is_exempt(&self, address: IpAddr) -> bool {
        let mut networks =
            self.limits.exempt.iter().filter_map(|&(base, prefix)| IpNet::new(base, prefix).ok());
        networks.any(|network| network.contains(&address.to_canonical()))
    }

    /// `None` if the address may have no further connection now.
    pub fn admit(&mut self, address: IpAddr, now: Duration) -> Option<Share> {
        let shed = self.shed.clone();
        if self.is_exempt(address) {
            return Some(Share { buckets: None, shed });
        }
        if now >= self.next_sweep {
            self.next_sweep = now + BETWEEN_SWEEPS;
            self.known.retain(|_, held| Arc::strong_count(held) > 1 || !lock(held).handshakes.is_full(now));
        }
        let key = match address.to_canonical() {
            IpAddr::V6(long) => Ipv6Addr::from_bits(long.to_bits() >> 64 << 64).into(),
            short => short,
        };
        if self.known.len() >= MOST_ADDRESSES && !self.known.contains_key(&key) {
            return None;
        }
        let held = self.known.entry(key).or_insert_with(|| Arc::new(Buckets::new(&self.limits).into()));
        let has_room = Arc::strong_count(held) <= self.limits.connections as usize;
        (has_room && lock(held).handshakes.take(1.0, now))
            .then(|| Share { buckets: Some(held.clone()), shed })
    }
}

impl Buckets {
    fn new(limits: &AddressLimits) -> Self {
        let handshakes = f64::from(limits.handshakes_per_minute.max(1)) / 60.0;
        let bucket = |per_second: u32| Bucket::new(per_second.max(1).into(), 2.0);
        Self {
            handshakes: Bucket::new(handshakes, (f64::from(limits.connections) + 0.01) / handshakes),
            packets: bucket(limits.packets_per_second),
            messages: bucket(limits.messages_per_second),
            reliable_bytes: bucket(limits.reliable_bytes_per_second),
            download_bytes: bucket(limits.download_bytes_per_second),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admit(addresses: &mut Addresses, address: &str, second: u64) -> Option<Share> {
        addresses.admit(address.parse().unwrap(), Duration::from_secs(second))
    }

    #[test]
    fn an_address_has_its_connections_and_then_its_pace() {
        let addresses = &mut Addresses::new(AddressLimits::default());
        let held: Vec<_> =
            (0..99).filter_map(|host| admit(addresses, &format!("2001:db8::{host}"), 0)).collect();
        assert_eq!(held.len(), 32);
        assert!(
            admit(addresses, "2001:db8::1", 10).is_none()
                && admit(addresses, "2001:db8:0:1::1", 10).is_some()
        );
        drop(held);
        assert_eq!((0..99).filter_map(|_| admit(addresses, "2001:db8::1", 10)).count(), 5);
        assert_eq!((0..99).filter_map(|_| admit(addresses, "::ffff:127.0.0.1", 10)).count(), 99);
        admit(addresses, "192.0.2.1", 100);
        assert_eq!(addresses.known.len(), 1);
    }

    #[test]
    fn connections_share_their_addresss_allowance_and_no_other() {
        let (addresses, now) = (&mut Addresses::new(AddressLimits::default()), Duration::ZERO);
        let shares = ["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"]
            .map(|address| admit(addresses, address, 0).unwrap());
        let shares = shares.each_ref();
        assert_eq!(
            shares.map(|share| (0..15_000).filter(|_| share.takes_datagram(now)).count()),
            [15_000, 5000, 15_000]
        );
        assert_eq!(shares.map(|share| share.wait_to_read(2_000_000, now).as_secs()), [0, 2, 0]);
        assert_eq!(shares.map(|share| share.wait_to_write(24_000_000, now).as_secs()), [0, 1, 0]);
        assert_eq!(addresses.shed.read().packets, 10_000);
    }
}
