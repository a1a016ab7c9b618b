//! A server that stops and starts again, and recordings that begin in mid-match.

mod definitions;
mod kinds;
mod levels;
mod recordings;
mod setup;
mod triggers;
