//! A match as its start, its inputs and the game's edits, from which it can be run again.
//!
//! [`Server::start_recording`](crate::Server::start_recording) makes one. A [`Replay`] runs it again and checks it, a
//! [`Playback`] shows it to a viewer, and a [`Ghost`] is one entity's run.
//!
//! ```
//! use std::time::Duration;
//!
//! use fullcircle::recording::Replay;
//! use fullcircle::sim::{KindId, Setting, SettingDef, World};
//! use fullcircle::{Server, ServerConfig};
//! # use fullcircle_assets::{builtin_level, presets};
//!
//! let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
//! let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
//! let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO)?;
//! let mut file = Vec::new();
//! server.start_recording(Duration::from_secs(5));
//! server.spawn(KindId(0), start)?;
//! while server.tick(Duration::from_secs(1)) {
//!     file.extend(server.take_recording());
//! }
//! file.extend(server.stop_recording());
//!
//! let mut replay = Replay::open(file.as_slice(), Default::default())?;
//! while replay.step()? {}
//! assert!(replay.is_verified());
//! assert_eq!(replay.world().hash(), server.world().hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod corrections;
mod format;
mod keyframes;
mod opening;
mod playback;
mod players;
mod recorder;
mod replay;

pub use corrections::Testimony;
#[cfg(feature = "tamper")]
pub(crate) use format::PREAMBLE;
pub use opening::Opening;
pub use playback::{MAX_PLAYBACK_SPEED, Playback, PlaybackError};
pub use players::{Miss, PlayerTick, Traffic, Verdict};
pub(crate) use recorder::Recorder;
pub use replay::{Mismatch, Replay};

pub use super::ghost::{GHOST_FORMAT_VERSION, Ghost, GhostError};
use crate::sim::DefError;
use crate::storage::blocks::BlockError;

/// The version of the format that is written. Every earlier one can be read.
pub const FORMAT_VERSION: u16 = 2;

/// A recording that cannot be read, or read any further.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// It does not begin as one.
    #[error("this is not a Fullcircle recording")]
    NotARecording,
    /// A later release wrote it.
    #[error(
        "the recording has format version {0}, and this release reads up to {FORMAT_VERSION}; update Fullcircle"
    )]
    TooNew(u16),
    /// Not even its level and first keyframe were written.
    #[error("the recording ends at byte {0}, before its start is whole")]
    NoStart(u64),
    /// Its bytes are not as they were written. All before that block is sound.
    #[error(
        "the recording is damaged in block {block}, which starts at byte {offset}{}: {problem}",
        tick.map(|tick| format!(" and follows tick {tick}")).unwrap_or_default()
    )]
    #[non_exhaustive]
    Corrupt {
        /// Counting from 0.
        block: u64,
        /// Where that block starts.
        offset: u64,
        /// The last tick that could be played, if any could.
        tick: Option<u64>,
        /// What is wrong.
        problem: &'static str,
    },
    /// Its level or definitions cannot be built, as when they need a custom model that was not given.
    #[error("the recording's setting cannot be built: {0}")]
    Setting(#[from] DefError),
    /// The reader failed.
    #[error(transparent)]
    Read(#[from] std::io::Error),
}

impl From<BlockError> for RecordingError {
    fn from(error: BlockError) -> Self {
        match error {
            BlockError::OtherSort => Self::NotARecording,
            BlockError::TooNew(version) => Self::TooNew(version),
            BlockError::Corrupt { block, offset, tick, problem } => {
                Self::Corrupt { block, offset, tick, problem }
            }
            BlockError::Read(error) => Self::Read(error),
        }
    }
}
