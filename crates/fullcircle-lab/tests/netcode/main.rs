//! The real server and real clients, joined by the rig.

mod cargo;
mod clock;
mod dishonesty;
mod guesses;
mod joining;
mod neighbours;
mod recorded;
mod reloading;
mod requests;
mod scenarios;
mod setup;
mod sockets;
mod streaming;
mod watching;
