//! The load of a program that runs in real time, as the server and the bots report it when they stop.

mod load;
mod spread;
mod summary;
mod tally;

pub use load::{Pace, Wire};
pub use spread::Spread;
pub use summary::Summary;
pub(crate) use summary::Totals;
pub use tally::Tally;
