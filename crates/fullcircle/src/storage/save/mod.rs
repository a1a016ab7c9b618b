//! A server's world, kept for its next start.
//!
//! A save has every entity, the level's edits, locks, audiences, and who sits where. It does not have the level or the
//! definitions, which the game loads as usual, nor triggers. It names kinds and fields, so it opens after those have
//! been reordered or added to.
//!
//! ```
//! use std::time::Duration;
//!
//! use fullcircle::save::Save;
//! use fullcircle::sim::{KindId, Setting, SettingDef, World};
//! use fullcircle::{Server, ServerConfig};
//! # use fullcircle_assets::{builtin_level, presets};
//!
//! let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
//! let mut server = Server::new(World::new(setting.clone()), ServerConfig::default(), Duration::ZERO)?;
//! server.spawn(KindId(0), setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]))?;
//! let copy = server.save();
//! let file = std::thread::spawn(move || copy.into_bytes()).join().unwrap();
//!
//! let save = Save::read(file.as_slice())?;
//! let again = Server::from_save(World::new(setting), save, ServerConfig::default(), Duration::ZERO)?;
//! assert_eq!(again.world().hash(), server.world().hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod format;

use std::io::Read;
use std::sync::Arc;

use format::{Contents, PREAMBLE, level_hash};
use fullcircle_sim::Setting;

use crate::ServerError;
use crate::storage::blocks::{BlockError, BlockReader, BlockWriter, WORLD_LIMIT};
use crate::storage::layouts::{from_cbor, layouts, to_cbor};
use crate::text::printable;

/// The version of the format that is written. Every earlier one can be read.
pub const FORMAT_VERSION: u16 = 1;

/// A copy of a server's world, from [`Server::save`](crate::Server::save). Making it into bytes is the slow part, and
/// can be left to another thread.
pub struct Unsaved {
    pub(crate) setting: Arc<Setting>,
    pub(crate) contents: Contents,
}

impl Unsaved {
    /// Adds whatever the game itself must remember.
    pub fn with_game_data(mut self, bytes: Vec<u8>) -> Self {
        self.contents.game_data = bytes;
        self
    }

    /// The whole file. Write it under another name and then rename it, so that a crash leaves the last one.
    pub fn into_bytes(self) -> Vec<u8> {
        let Self { setting, mut contents } = self;
        contents.kinds = setting.kinds().iter().map(|kind| kind.name().into()).collect();
        (contents.layouts, contents.level_hash) = (layouts(&setting), Some(level_hash(&setting.def().level)));
        let mut blocks = BlockWriter::new(PREAMBLE);
        blocks.add(&to_cbor(&contents));
        blocks.bytes
    }
}

/// A save that has been read, for [`Server::from_save`](crate::Server::from_save).
pub struct Save(pub(crate) Contents);

impl Save {
    /// Reads one of up to 1 GiB unpacked, and checks it against its checksums.
    pub fn read(reader: impl Read) -> Result<Self, SaveError> {
        let bytes = BlockReader::open(reader, PREAMBLE)?
            .next(WORLD_LIMIT, None)?
            .ok_or(SaveError::Damaged("it is cut short"))?;
        let mut contents: Contents =
            from_cbor(&bytes).ok_or(SaveError::Damaged("it is not what this version of the format holds"))?;
        let names = contents.players.iter_mut().map(|player| &mut player.name);
        names.chain([&mut contents.level_name]).for_each(|name| *name = printable(name));
        Ok(Self(contents))
    }

    /// Lets it open on a level that has changed. Things stay where they were, even in the air or inside a new wall.
    pub fn for_any_level(mut self) -> Self {
        self.0.level_hash = None;
        self
    }

    /// Whether it was made on this level, and with the fields that its kinds have now. If not, loading it may lose
    /// something, so keep the file.
    pub fn is_for(&self, setting: &Setting) -> bool {
        let (Self(save), today) = (self, layouts(setting));
        let is_same = |(name, layout): (&String, _)| {
            setting.kind_named(name).is_none_or(|kind| &today[usize::from(kind.0)] == layout)
        };
        save.level_hash == Some(level_hash(&setting.def().level))
            && save.kinds.iter().zip(&save.layouts).all(is_same)
    }

    /// The last tick before it was made.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// The name of the level that it was made on.
    pub fn level_name(&self) -> &str {
        &self.0.level_name
    }

    /// How many entities it has.
    pub fn entity_count(&self) -> usize {
        self.0.entities.len()
    }

    /// What the game added.
    pub fn game_data(&self) -> &[u8] {
        &self.0.game_data
    }
}

/// A save that cannot be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// It does not begin as one.
    #[error("this is not a Fullcircle save")]
    NotASave,
    /// A later release wrote it.
    #[error(
        "the save has format version {0}, and this release reads up to {FORMAT_VERSION}; update Fullcircle"
    )]
    TooNew(u16),
    /// Its bytes are not as they were written.
    #[error("the save is damaged: {0}")]
    Damaged(&'static str),
    /// The ground or something on it has moved. This is the name that the level had.
    #[error("the save was made on the level {0:?}, and the server's level has another shape")]
    LevelChanged(String),
    /// Timers in states count ticks. This is the rate that it had.
    #[error("the save was made at {0} ticks a second, and the server has another rate")]
    TickRateChanged(u32),
    /// It has an entity of a kind that the setting lacks.
    #[error("the save has a {0:?}, and the server has no definition of that name")]
    UnknownKind(String),
    /// The server refused its world, or one of its edits to the level.
    #[error("the save does not fit: {0}")]
    Misfit(#[from] ServerError),
    /// The reader failed.
    #[error(transparent)]
    Read(std::io::Error),
}

impl From<BlockError> for SaveError {
    fn from(error: BlockError) -> Self {
        match error {
            BlockError::OtherSort => Self::NotASave,
            BlockError::TooNew(version) => Self::TooNew(version),
            BlockError::Corrupt { problem, .. } => Self::Damaged(problem),
            BlockError::Read(error) => Self::Read(error),
        }
    }
}
