//! Checks that a machine, and a game's own models, step to the same bits every time.

mod platform;
mod self_check;

pub use platform::{PlatformError, check_platform};
pub use self_check::{Divergence, self_check};
