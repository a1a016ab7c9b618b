//! Recordings to watch, and ghosts.

mod files;
mod ghosts;
mod playing;
mod seeking;
mod setup;
