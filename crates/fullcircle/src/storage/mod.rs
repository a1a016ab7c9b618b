//! Files that outlast a server: saves and recordings, and the layers that they share.

pub mod blocks;
mod ghost;
pub mod layouts;
pub mod recording;
pub mod save;
#[cfg(test)]
mod tests;
