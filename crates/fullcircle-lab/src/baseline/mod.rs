//! Other games' architectures, on our physics, bots and links.
//!
//! A [`BaselineServer`] and its [`BaselineClient`]s do what all of them share: joining, seats, the clock and the bytes. Each
//! architecture is one file, with a [`Replicator`] for the server's side and a [`Simulator`] for the client's.

mod client;
mod client_authority;
mod clock;
mod delta_vector;
mod follower;
mod own;
mod own_replay;
mod picture;
mod pose;
mod round;
mod server;
mod server_only;
mod settling;
mod tracks;
mod wire;
mod world_rollback;

use std::fmt;
use std::str::FromStr;

pub(crate) use client::BaselineClient;
use client::Simulator;
pub(crate) use pose::apart;
use round::Replicator;
use serde::Serialize;
pub(crate) use server::BaselineServer;
pub use settling::Settling;

/// Seconds between updates, wherever an architecture's makers published no rate. It is ours too.
const SEND_INTERVAL: f64 = 0.05;

/// A way to keep vehicles in step over a network. `docs/choosing.md` describes each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Netcode {
    /// The driver simulates, and the server passes the pose on.
    ClientAuthority,
    /// The client sends inputs, and draws the server's poses.
    ServerOnly,
    /// The client simulates from the controls and the pose that the server returns.
    Echo,
    /// The client simulates, and takes the server's pose as it arrives.
    Snap,
    /// The client shifts its history by its error in position.
    DeltaVector,
    /// The client replays its own vehicle, and nothing else.
    OwnReplay,
    /// Every client simulates every body, and rewinds them all.
    WorldRollback,
    /// Ours.
    #[default]
    Fullcircle,
}

impl Netcode {
    /// Every one, with ours last.
    pub const ALL: &[Self] = &[
        Self::ClientAuthority,
        Self::ServerOnly,
        Self::Echo,
        Self::Snap,
        Self::DeltaVector,
        Self::OwnReplay,
        Self::WorldRollback,
        Self::Fullcircle,
    ];

    /// What to ask for it by.
    pub fn name(self) -> &'static str {
        self.design().map_or("fullcircle", |design| design.name)
    }

    /// Whether the player's own vehicle answers before the server has.
    pub fn predicts(self) -> bool {
        !matches!(self, Self::ServerOnly | Self::Echo)
    }

    pub(crate) fn design(self) -> Option<&'static Design> {
        match self {
            Self::ClientAuthority => Some(&client_authority::DESIGN),
            Self::ServerOnly => Some(&server_only::DESIGN),
            Self::Echo => Some(&follower::ECHO),
            Self::Snap => Some(&follower::SNAP),
            Self::DeltaVector => Some(&delta_vector::DESIGN),
            Self::OwnReplay => Some(&own_replay::DESIGN),
            Self::WorldRollback => Some(&world_rollback::DESIGN),
            Self::Fullcircle => None,
        }
    }
}

impl fmt::Display for Netcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The error lists the names.
impl FromStr for Netcode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().copied().find(|netcode| netcode.name().eq_ignore_ascii_case(name));
        let names = || Self::ALL.iter().map(|netcode| netcode.name()).collect::<Vec<_>>().join(", ");
        found.ok_or_else(|| format!("choose one of: {}", names()))
    }
}

/// How inputs go up.
#[derive(Clone, Copy, PartialEq)]
enum Uplink {
    /// In every tick, with so many copies. The server uses each in the tick that it names.
    Ticked { copies: usize },
    /// In every tick. The server uses the newest that has come.
    Latest,
    /// Once a send interval. The server holds the newest that has come.
    Sampled,
    /// Once a send interval, and reliably. The server uses each from the tick that it names.
    Reliable,
}

pub(crate) struct Design {
    name: &'static str,
    uplink: Uplink,
    replicator: fn() -> Box<dyn Replicator>,
    simulator: fn(&client::Ground) -> Box<dyn Simulator>,
}
