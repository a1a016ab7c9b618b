//! Carries Fullcircle's packets over QUIC: datagrams for inputs and state, and one stream for the rest.
//!
//! The sockets run on a thread of their own, which stamps each packet as it arrives. A game needs no
//! async code: it calls `receive` and `send` from its own loop.
//!
//! ```no_run
//! use fullcircle::{Client, ClientConfig};
//! use fullcircle_quic::{Network, Trust};
//!
//! let network = Network::new()?;
//! let mut socket = network.connect("127.0.0.1:7777".parse()?, Trust::Loopback)?;
//! let mut client = Client::new(ClientConfig::default(), network.now());
//! loop {
//!     while let Some((packet, arrived)) = socket.receive() {
//!         client.handle(packet, arrived);
//!     }
//!     client.update(network.now(), Default::default());
//!     while let Some(packet) = client.poll_transmit() {
//!         socket.send(packet);
//!     }
//!     // Draw `client.view()`.
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod addresses;
mod client;
mod connection;
mod identity;
mod join_address;
mod network;
mod server;
mod traffic;
mod trust;
mod tuning;

pub use addresses::{AddressLimits, Shed};
pub use client::ClientSocket;
pub use identity::Identity;
pub use join_address::{JoinAddress, resolve};
pub use network::{Network, QuicError};
#[doc(hidden)]
pub use server::SERVER_STOPPED;
pub use server::ServerSocket;
pub use traffic::{Flow, Traffic};
pub use trust::{Fingerprint, Trust, new_seat_key};
