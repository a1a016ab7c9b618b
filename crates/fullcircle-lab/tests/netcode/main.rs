//! The real server and real clients, joined by the rig.

mod cargo;
mod clock;
mod crowds;
mod deriving;
mod dishonesty;
mod errands;
mod game;
mod guesses;
mod interest;
mod joining;
mod neighbours;
mod on_foot;
mod pacing;
mod recorded;
mod reloading;
mod requests;
mod rewinding;
mod scenarios;
mod setup;
mod shooting;
mod sockets;
mod streaming;
mod watching;
