//! A server's world, kept for its next start.
//!
//! A save has every entity, the level's edits, added kinds, redefinitions, triggers, properties, locks, audiences,
//! and who sits where. The game loads the level and the definitions as usual, and they may have changed since:
//!
//! | What has changed | What opening the save does |
//! |---|---|
//! | The level's props | Places those that it has gained, removes those that it has lost, and leaves the rest where play left them |
//! | Surfaces, waves, currents or the floor | Wakes what play left asleep |
//! | A definition | Takes it up, over any redefinition. A new field starts as new, and one that has gone is dropped |
//! | A kind's name | Refuses, without [`Save::renaming`] |
//! | The level's origin, terrain, holes, meshes, pieces, instances or water, or a mover's path | Refuses, without [`Save::for_any_level`] |
//!
//! [`Server::reconciled`](crate::Server::reconciled) reports what was done. A save in format 1 notices only a change of
//! fields, or of the level's shape other than its holes.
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
mod kinds;
pub(crate) mod level;
mod reconciled;

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use format::{Contents, PREAMBLE, SavedDefinition};
use fullcircle_sim::level::{Level, PropPlace};
use fullcircle_sim::{EntityId, KindId, ModelDef, Setting};
use level::{Effect, changed_parts};
pub use reconciled::Reconciled;

use crate::ServerError;
use crate::storage::blocks::{BlockError, BlockReader, BlockWriter, WORLD_LIMIT};
use crate::storage::layouts::{from_cbor, layouts, to_cbor};
use crate::text::printable;

/// A setting has no more.
const MOST_KINDS: usize = 4096;

/// The version of the format that is written. Every earlier one can be read.
pub const FORMAT_VERSION: u16 = 2;

/// A copy of a server's world, from [`Server::save`](crate::Server::save). Making it into bytes is the slow part, and
/// can be left to another thread.
pub struct Unsaved {
    pub(crate) setting: Arc<Setting>,
    /// The level with its edits.
    pub(crate) edited: Level,
    /// Less all that can be worked out from those two.
    pub(crate) contents: Contents,
    /// The entity of each of the level's props.
    pub(crate) props: Option<Vec<Option<EntityId>>>,
    /// What the game had loaded, for each kind that it then redefined.
    pub(crate) loaded: BTreeMap<KindId, ModelDef>,
}

impl Unsaved {
    /// Adds whatever the game itself must remember.
    pub fn with_game_data(mut self, bytes: Vec<u8>) -> Self {
        self.contents.game_data = bytes;
        self
    }

    /// The whole file. Write it under another name and then rename it, so that a crash leaves the last one.
    pub fn into_bytes(self) -> Vec<u8> {
        let Self { setting, edited, mut contents, props, mut loaded } = self;
        let level = &setting.def().level;
        contents.kinds = setting.kinds().iter().map(|kind| kind.name().into()).collect();
        (contents.layouts, contents.level) = (layouts(&setting), level::hashes(level));
        contents.level_diff = (edited.revision() > 0).then(|| edited.diff());
        contents.props = props.map(|entities| level.props.iter().cloned().zip(entities).collect());
        let mut kinds = contents.kinds_in_use();
        kinds.extend(loaded.keys());
        let definition = |id: KindId| {
            let kind = setting.kind(id)?;
            let (model, radius) = (kind.definition().model.clone(), kind.radius());
            Some(SavedDefinition { kind: id, model, loaded: loaded.remove(&id), radius })
        };
        contents.definitions = kinds.into_iter().filter_map(definition).collect();
        let mut blocks = BlockWriter::new(PREAMBLE);
        blocks.add(&to_cbor(&contents));
        blocks.bytes
    }
}

/// A save that has been read, for [`Server::from_save`](crate::Server::from_save).
pub struct Save {
    pub(crate) contents: Contents,
    version: u16,
    /// From the save's names to today's.
    renames: BTreeMap<String, String>,
    is_for_any_level: bool,
}

impl Save {
    /// Reads one of up to 1 GiB unpacked, and checks it against its checksums.
    pub fn read(reader: impl Read) -> Result<Self, SaveError> {
        let mut blocks = BlockReader::open(reader, PREAMBLE)?;
        let bytes = blocks.next(WORLD_LIMIT, None)?.ok_or(SaveError::Damaged("it is cut short"))?;
        let mut contents = from_cbor(&bytes)
            .filter(|contents: &Contents| {
                contents.kinds.len().max(contents.definitions.len()).max(contents.added_kinds.len())
                    <= MOST_KINDS
            })
            .ok_or(SaveError::Damaged("it is not what this version of the format holds"))?;
        contents.migrate();
        let names = contents.players.iter_mut().map(|player| &mut player.name);
        names.chain([&mut contents.level_name]).for_each(|name| *name = printable(name));
        Ok(Self { contents, version: blocks.version, renames: BTreeMap::new(), is_for_any_level: false })
    }

    /// Lets it open on a level that has changed. Things stay where they were, even in the air or inside a new wall.
    /// Where the ground was edited, it is raised and lowered by as much as it was.
    pub fn for_any_level(self) -> Self {
        Self { is_for_any_level: true, ..self }
    }

    /// Takes the kind that the save calls `old` for the one that is now called `new`, as after a vehicle's file has been
    /// renamed. It does nothing to a save that has no such kind.
    ///
    /// Each `old` is a name in the save, so two calls can swap two names.
    pub fn renaming(mut self, old: &str, new: &str) -> Self {
        self.renames.insert(old.into(), new.into());
        self
    }

    /// Leaves its triggers out, for a game that does not keep their ids and adds other ones at each start.
    pub fn without_triggers(mut self) -> Self {
        self.contents.triggers.volumes.clear();
        self
    }

    /// Whether it was made on this level, and loses nothing to today's definitions. If not, keep the file. A field that a
    /// model has gained is no loss.
    pub fn is_for(&self, setting: &Setting) -> bool {
        let level = &setting.def().level;
        let has_same_props = self.contents.props.as_ref().is_none_or(|saved| {
            let renamed =
                |(prop, _): &(PropPlace, _)| (self.renamed(&prop.kind), prop.at_m, prop.rotation_deg);
            let today = level.props.iter().map(|prop| (prop.kind.clone(), prop.at_m, prop.rotation_deg));
            saved.iter().map(renamed).eq(today)
        });
        has_same_props
            && changed_parts(&self.contents.level, level).is_empty()
            && self.rerouted_movers(setting).is_empty()
            && !self.loses_to_definitions(setting)
    }

    /// What has changed so that it opens only [for any level](Self::for_any_level), such as `the terrain's holes`.
    pub fn level_changes(&self, setting: &Setting) -> Vec<String> {
        let parts = changed_parts(&self.contents.level, &setting.def().level);
        let refused = parts.into_iter().filter(|part| part.effect != Effect::Forces);
        refused.map(|part| part.name.into()).chain(self.rerouted_movers(setting)).collect()
    }

    /// Refuses a setting that it cannot be reconciled with. Otherwise says how the level has changed.
    pub(crate) fn check(&self, setting: &Setting) -> Result<Vec<Reconciled>, SaveError> {
        if self.contents.tick_rate != setting.tick_rate() {
            return Err(SaveError::TickRateChanged(self.contents.tick_rate));
        }
        let parts = changed_parts(&self.contents.level, &setting.def().level);
        let named = |effect: Effect| {
            parts.iter().filter(move |part| part.effect == effect).map(|part| part.name.into())
        };
        let level = self.contents.level_name.clone();
        let changes: Vec<String> = named(Effect::Holes).chain(self.rerouted_movers(setting)).collect();
        if !self.is_for_any_level && named(Effect::Shape).next().is_some() {
            return Err(SaveError::LevelChanged(level));
        }
        if !self.is_for_any_level && !changes.is_empty() {
            return Err(SaveError::LevelDiffers { level, changes });
        }
        let overridden: Vec<_> = named(Effect::Shape).chain(changes).map(Reconciled::Overridden).collect();
        // A change of shape moves the surfaces too, and the override promises that things stay where they were.
        Ok(if overridden.is_empty() {
            named(Effect::Forces).map(Reconciled::Woken).collect()
        } else {
            overridden
        })
    }

    /// The [version](FORMAT_VERSION) that it was written in.
    pub fn format_version(&self) -> u16 {
        self.version
    }

    /// The last tick before it was made.
    pub fn tick(&self) -> u64 {
        self.contents.tick
    }

    /// The name of the level that it was made on.
    pub fn level_name(&self) -> &str {
        &self.contents.level_name
    }

    /// How many entities it has.
    pub fn entity_count(&self) -> usize {
        self.contents.entities.len()
    }

    /// What the game added.
    pub fn game_data(&self) -> &[u8] {
        &self.contents.game_data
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
    /// The ground or something on it has moved. This is the name that the level had, and [`Save::level_changes`] says
    /// what has moved.
    #[error("the save was made on the level {0:?}, and the server's level has another shape")]
    LevelChanged(String),
    /// The level has the same shape, but other holes, or a mover has another path.
    #[error("the save was made on the level {level:?}, and there has since been a change to {}", changes.join(" and "))]
    #[non_exhaustive]
    LevelDiffers {
        /// The name that the level had.
        level: String,
        /// As [`Save::level_changes`] gives them.
        changes: Vec<String>,
    },
    /// Timers in states count ticks. This is the rate that it had.
    #[error("the save was made at {0} ticks a second, and the server has another rate")]
    TickRateChanged(u32),
    /// It has an entity of a kind that the setting lacks. See [`Save::renaming`].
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
