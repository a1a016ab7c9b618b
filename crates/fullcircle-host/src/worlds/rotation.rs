//! The levels that a server plays, and loading the next while the last is played.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::thread::JoinHandle;

use fullcircle::PreparedWorld;
use fullcircle::sim::Threads;
use fullcircle_assets::LevelModels;
use serde::{Deserialize, Serialize};
use tracing::info;

use super::loading::is_built_in_level;
use super::{LoadedWorld, Watch, WorldFiles};
use crate::{Game, HostConfig, HostError, files};

/// Where the next match is played.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NextLevel {
    /// The next of the rotation, or this one again if there is none.
    Next,
    /// This one again.
    Same,
    /// The server's `level`, one of its `rotation`, or one that the game has built in. A file goes by its name, without
    /// its folder or its ending.
    Named(String),
}

/// Where a server was in its rotation, for its save.
#[derive(Serialize, Deserialize)]
pub struct Bookmark {
    name: String,
    /// A level can be listed twice.
    place: usize,
    /// The level that the server began on. If a server with no rotation is given another, the operator wants that one.
    first: String,
}

/// A level that is ready to be played, with no stall.
pub struct NextMatch {
    pub world: PreparedWorld,
    pub level_models: LevelModels,
    pub watch: Watch,
}

struct Entry {
    name: String,
    level: PathBuf,
    /// The same for every way to write its path.
    real: PathBuf,
}

pub struct Rotation {
    /// The rotation's come first. The rest are played only when they are named.
    entries: Vec<Entry>,
    rotating: usize,
    first: usize,
    current: usize,
    /// The last of the rotation's that was played or tried.
    last_rotated: Option<usize>,
    loading: Option<(usize, JoinHandle<Result<NextMatch, HostError>>)>,
    loader: Loader,
}

#[derive(Clone)]
struct Loader {
    files: WorldFiles,
    game: Game,
    threads: Threads,
}

impl Loader {
    fn load(mut self, level: PathBuf) -> Result<LoadedWorld, HostError> {
        self.files.level = Some(level);
        let mut loaded = self.files.load(&self.game)?;
        loaded.world.set_threads(self.threads);
        Ok(loaded)
    }

    fn prepare(self, level: PathBuf) -> Result<NextMatch, HostError> {
        let LoadedWorld { world, level_models, watch } = self.load(level)?;
        Ok(NextMatch { world: PreparedWorld::new(world)?, level_models, watch })
    }
}

impl Rotation {
    /// At the bookmark, if that level is still listed.
    pub fn new(config: &HostConfig, game: &Game, saved: Option<&Bookmark>) -> Result<Self, HostError> {
        let files = config.world_files();
        let mut entries: Vec<_> =
            config.rotation.iter().map(|level| Entry::new(level.clone(), game)).collect();
        let (rotating, given) = (entries.len(), files.level.clone().map(|level| Entry::new(level, game)));
        let first_name = given.as_ref().map(|entry| entry.name.clone());
        let unlisted = given.filter(|entry| entries.iter().all(|known| known.real != entry.real));
        entries.extend(unlisted);
        check_names(&entries)?;
        for name in game.level_names() {
            // A file of the same name takes the place of what is built in.
            if entries.iter().all(|known| !known.name.eq_ignore_ascii_case(name)) {
                entries.push(Entry::new(name.into(), game));
            }
        }
        let first = entries.iter().position(|entry| Some(&entry.name) == first_name.as_ref()).unwrap_or(0);
        let saved =
            saved.filter(|saved| rotating > 0 || saved.first == entries[first].name).and_then(|saved| {
                let at_its_place =
                    entries.get(saved.place).filter(|entry| entry.name == saved.name).map(|_| saved.place);
                at_its_place.or_else(|| entries.iter().position(|entry| entry.name == saved.name))
            });
        let current = saved.unwrap_or(first);
        if current != first && first_name.is_some() {
            info!(
                map = entries[current].name,
                "the save was made on another level than the first, and carries on there"
            );
        }
        let loader = Loader { files, game: game.clone(), threads: config.worker_threads()? };
        Ok(Self {
            entries,
            rotating,
            first,
            current,
            last_rotated: (current < rotating).then_some(current),
            loading: None,
            loader,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    pub fn current(&self) -> usize {
        self.current
    }

    pub fn current_name(&self) -> &str {
        &self.entries[self.current].name
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark {
            name: self.current_name().into(),
            place: self.current,
            first: self.entries[self.first].name.clone(),
        }
    }

    pub fn is_rotating(&self, place: usize) -> bool {
        place < self.rotating
    }

    pub fn load_current(&self) -> Result<LoadedWorld, HostError> {
        self.loader.clone().load(self.entries[self.current].level.clone())
    }

    /// The rotation's other levels, one at a time, and each once.
    pub fn load_others(&self) -> impl Iterator<Item = Result<LoadedWorld, HostError>> {
        let mut seen = BTreeSet::from([self.current_name()]);
        let others = self.entries[..self.rotating].iter().filter(move |entry| seen.insert(&entry.name));
        others.map(|entry| self.loader.clone().load(entry.level.clone()))
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    fn find(&self, name: &str) -> Result<usize, HostError> {
        self.names().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = self.names().collect::<Vec<_>>().join(", ");
            HostError::Invalid(format!("the server has no level {name:?}; choose one of: {names}"))
        })
    }

    pub fn place_of(&self, next: &NextLevel) -> Result<usize, HostError> {
        Ok(match next {
            NextLevel::Next if self.rotating > 0 => {
                self.last_rotated.map_or(0, |last| (last + 1) % self.rotating)
            }
            NextLevel::Next | NextLevel::Same => self.current,
            NextLevel::Named(name) => self.find(name)?,
        })
    }

    /// Starts to load a level, from its files as they are now.
    pub fn request(&mut self, next: &NextLevel) -> Result<(), HostError> {
        if let Some((place, _)) = &self.loading {
            return Err(HostError::Failed(format!(
                "the level {:?} is loading already",
                self.entries[*place].name
            )));
        }
        let place = self.place_of(next)?;
        // Even if it fails to load, so that one broken file does not hold up the rotation.
        self.last_rotated = Some(place).filter(|&place| place < self.rotating).or(self.last_rotated);
        let (loader, level) = (self.loader.clone(), self.entries[place].level.clone());
        let thread =
            std::thread::Builder::new().name("fullcircle-level".into()).spawn(move || loader.prepare(level));
        self.loading = Some((place, thread.map_err(|error| HostError::Failed(error.to_string()))?));
        Ok(())
    }

    /// The level that was asked for and its place, once it has loaded or failed to.
    pub fn poll(&mut self) -> Option<(usize, Result<NextMatch, HostError>)> {
        let (place, thread) = self.loading.take_if(|(_, thread)| thread.is_finished())?;
        Some((place, thread.join().unwrap_or_else(|_| Err(HostError::Failed("loading it panicked".into())))))
    }

    pub fn move_to(&mut self, place: usize) {
        self.current = place;
    }
}

impl Entry {
    fn new(level: PathBuf, game: &Game) -> Self {
        let name = if is_built_in_level(&level, game) {
            level.as_os_str()
        } else {
            level.file_stem().unwrap_or_default()
        };
        Self { name: name.to_string_lossy().into(), real: files::real(&level), level }
    }
}

/// Admins, rules and saves know a level by its name alone.
fn check_names(entries: &[Entry]) -> Result<(), HostError> {
    let mut known = BTreeMap::new();
    for entry in entries {
        let other = *known.entry(entry.name.to_ascii_lowercase()).or_insert(entry);
        if other.real != entry.real {
            let problem = format!("{} has the same name; rename one of them", other.level.display());
            return Err(HostError::in_file("the level", &entry.level, problem));
        }
    }
    Ok(())
}
