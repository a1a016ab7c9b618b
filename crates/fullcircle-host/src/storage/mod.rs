//! What a host keeps on disk: the save and the recording.

mod host_data;
mod recording;
mod restore;
mod saver;

pub use host_data::HostData;
pub use recording::Recording;
pub use restore::{Found, read_save};
pub use saver::Saver;
