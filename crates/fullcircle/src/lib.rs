//! Netcode for vehicles that answer the player at once, and that the server alone decides.
//!
//! A [`Client`] predicts each input and keeps it. The [`Server`] steps the same input, then approves
//! the result or sends its own state. On a correction the client rewinds, replays, and eases its
//! [`View`] to the new place.
//!
//! This crate never touches a socket, a file or a clock. [`Packet`]s and the time go in, and packets
//! and events come out. A time is a [`Duration`](std::time::Duration) since any moment that the caller
//! likes; a server's clock and a client's need not agree.
//!
//! ```
//! use std::time::Duration;
//!
//! use fullcircle::sim::car::CarControls;
//! use fullcircle::sim::{KindId, Setting, SettingDef, World};
//! use fullcircle::{Client, ClientConfig, ClientId, Server, ServerConfig, ServerEvent};
//! # use fullcircle_assets::{builtin_level, presets};
//!
//! let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
//! let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
//! let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO)?;
//! let mut client = Client::new(ClientConfig::default(), Duration::ZERO);
//!
//! for now in (0..300).map(|frame| Duration::from_millis(frame * 16)) {
//!     client.update(now, CarControls { throttle: 1.0, ..Default::default() }.into());
//!     // With no socket. Over a network, a transport carries what `poll_transmit` gives to `handle`.
//!     server.exchange(ClientId::LOCAL, &mut client, now);
//!     while let Some(event) = server.poll_event() {
//!         if let ServerEvent::Joined { client, .. } = event {
//!             let car = server.spawn(KindId(0), start)?;
//!             server.seat(client, Some(car))?;
//!         }
//!     }
//!     while server.tick(now) {}
//! }
//! assert!(client.view().own().is_some_and(|car| car.body.velocity.length() > 5.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
mod correction;
mod dead_reckoning;
mod game_message;
mod kinds;
mod properties;
mod request;
mod server;
mod storage;
#[cfg(feature = "tamper")]
pub mod tamper;
mod text;
mod timeline;
pub mod transport;
mod wire;

pub use client::{
    Cache, CameraPose, ChaseCamera, Client, ClientConfig, ClientEvent, ClientStats, EventId, LinkQuality,
    Tier, View, ViewEntity, ViewEvent, ViewSource,
};
pub use correction::{Cause, CauseCounts, Correction, Difference, Origin};
pub use fullcircle_sim as sim;
pub use fullcircle_sim::Seat;
pub use game_message::{MAX_GAME_MESSAGE_BYTES, SendError};
pub use properties::{
    MAX_PROPERTIES, MAX_PROPERTY_BYTES, MAX_PROPERTY_NAME_BYTES, Owner, Properties, PropertyError, Value,
};
pub use request::{Refusal, Request, RequestId, SEAT_REACH};
pub use server::{
    Audience, PreparedWorld, Rejection, Scheduled, Seen, Server, ServerConfig, ServerError, ServerEvent,
    ServerStats, TriggerId,
};
pub use storage::{recording, save};
pub use transport::{Bucket, ClientId, JoinToken, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet, SeatKey};

/// Rises whenever the bytes between peers change their meaning. Peers must agree on it.
pub const PROTOCOL_VERSION: u16 = 2;
