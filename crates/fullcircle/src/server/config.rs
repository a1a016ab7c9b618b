//! A server's settings.

use std::time::Duration;

pub(super) const LONGEST_REWIND: Duration = Duration::from_millis(250);

/// A server's settings. Start from the default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ServerConfig {
    /// The most players, with those who are away. Default 1,024.
    pub max_clients: usize,
    /// The most connections that have yet to join. Default 1,024. Past it, the one that has been quiet for longest
    /// makes room, so those that never finish cannot keep anyone out.
    pub max_joining: usize,
    /// Whether each newcomer waits for the game to answer [`Knocked`](crate::ServerEvent::Knocked). Default false.
    pub vets_newcomers: bool,
    /// How long a seat is kept for a player whose connection has ended, if they have a [`SeatKey`](crate::SeatKey) or
    /// an account. None is kept for one who [quits](crate::Client::disconnect).
    /// Default zero. With more, the game must follow [`Away`](crate::ServerEvent::Away) and
    /// [`Returned`](crate::ServerEvent::Returned).
    pub reconnect_grace: Duration,
    /// Datagrams from one client, with a burst of 4 s. The rest are dropped unread. Default 300: an honest one sends
    /// one for each tick.
    pub packets_per_second: u32,
    /// Requests and game messages from one client, with a burst of 30 s for an outage. Past it, the client is
    /// disconnected. Default 200: an honest one sends up to 76.
    pub messages_per_second: u32,
    /// The same for their bytes. Default 64,000: an honest one sends up to 33,000.
    pub reliable_bytes_per_second: u32,
    /// The pace at which one client is sent the level. Default 8,000,000. It is sent one copy at most in
    /// each match.
    pub download_bytes_per_second: u32,
    /// The same, for a client that has been sent as much as the whole level, and fetches tiles again as it returns to
    /// them. One that asks for more is made to wait. Default 500,000.
    pub refetch_bytes_per_second: u32,
    /// The most bytes of datagrams for one client in any second. Default 32,000, which suits a large
    /// crash. Below about 4,000 corrections come late, and values below 2,400 count as 2,400. While a
    /// client's link queues, it is sent less.
    pub bytes_per_second: usize,
    /// How far a client sees across the map, in metres. Default 1,500, so that cars closing at 100 m/s appear 15 s
    /// apart. Whatever a client is sent, a cheat can read.
    pub view_distance: f64,
    /// A client that says nothing for this long is dropped. Default 90 s, so that a game stopped in a
    /// debugger keeps its seat. Its vehicle stops long before that.
    pub timeout: Duration,
    /// The furthest back that [`Server::as_seen_by`](crate::Server::as_seen_by) looks. Over 250 ms counts as
    /// that. Default zero, which turns it off, because it has a price: clients draw distant vehicles no older
    /// than this where they can, so past a round trip of about 100 ms they have to guess more.
    pub longest_rewind: Duration,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            max_clients: 1024,
            max_joining: 1024,
            vets_newcomers: false,
            reconnect_grace: Duration::ZERO,
            packets_per_second: 300,
            messages_per_second: 200,
            reliable_bytes_per_second: 64_000,
            download_bytes_per_second: 8_000_000,
            refetch_bytes_per_second: 500_000,
            bytes_per_second: 32_000,
            view_distance: 1500.0,
            timeout: Duration::from_secs(90),
            longest_rewind: Duration::ZERO,
        }
    }
}

impl ServerConfig {
    /// These settings with the longest rewind, for a game in which a shot is a ray.
    pub fn with_rewind(self) -> Self {
        Self { longest_rewind: LONGEST_REWIND, ..self }
    }
}
