//! The worlds that matches are played in: loading one, following its files, and going on to the next.

mod loading;
mod rotation;
mod watch;

pub use loading::{LoadedWorld, WorldFiles};
pub use rotation::{Bookmark, NextLevel, NextMatch, Rotation};
pub use watch::Watch;
