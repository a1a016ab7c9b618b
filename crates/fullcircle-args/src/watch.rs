//! Reloading a vehicle file while a server runs.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fullcircle::Server;
use fullcircle::sim::KindId;
use fullcircle_assets::{Reach, load_vehicle_within};

use crate::{Failure, WorldArgs};

const INTERVAL: Duration = Duration::from_millis(200);

/// What tells that a file has changed. It is `None` for one that is not there.
pub type Stamp = Option<(SystemTime, u64)>;

pub struct Watch {
    reach: Reach,
    /// The vehicle's own file first, each as it was when last read.
    sources: Vec<(PathBuf, Stamp)>,
    /// A change counts once it has stood for one look, so that a file that is being saved is not read.
    last_seen: Vec<Stamp>,
    next_look: Duration,
}

pub fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

pub(crate) fn stamped(files: Vec<PathBuf>) -> Vec<(PathBuf, Stamp)> {
    files.into_iter().map(|file| (file.clone(), stamp(&file))).collect()
}

impl Watch {
    pub fn new(world: &WorldArgs) -> Result<Self, Failure> {
        let Some(((_, reach), loaded)) = world.vehicle_file().zip(world.loaded()?) else {
            let mend = "start one with `fullcircle preset NAME > mine.toml`";
            return Err(Failure::Usage(format!(
                "--watch needs a file as the --vehicle, not a preset; {mend}"
            )));
        };
        Ok(Self { reach, sources: loaded.sources.clone(), last_seen: Vec::new(), next_look: Duration::ZERO })
    }

    /// Call between ticks. The file's vehicle is the server's first kind. If it has changed, returns a line for the log.
    /// After an error, the old definition stays.
    pub fn look(&mut self, server: &mut Server, now: Duration) -> Option<Result<String, Failure>> {
        if now < self.next_look {
            return None;
        }
        self.next_look = now + INTERVAL;
        let seen: Vec<Stamp> = self.sources.iter().map(|(file, _)| stamp(file)).collect();
        let is_steady = std::mem::replace(&mut self.last_seen, seen.clone()) == seen;
        if !is_steady || self.sources.iter().map(|source| &source.1).eq(&seen) {
            return None;
        }
        self.sources.iter_mut().zip(seen).for_each(|(source, stamp)| source.1 = stamp);
        let (file, tick) = (self.sources[0].0.clone(), server.world().tick() + 1);
        let reloaded = load_vehicle_within(&file, &self.reach).map_err(Failure::from).and_then(|loaded| {
            self.sources = stamped(loaded.sources);
            Ok(server.redefine(KindId(0), loaded.definition.model)?)
        });
        Some(reloaded.map(|()| format!("reloaded {file:?} for tick {tick}")))
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};
    use fullcircle::ServerConfig;
    use fullcircle::sim::{Setting, World};

    use super::*;

    #[test]
    fn an_edit_made_while_the_server_starts_is_reloaded() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("mine.toml");
        std::fs::write(&file, "extends = \"saloon\"").unwrap();
        let flags = ["serve", "--vehicle", file.to_str().unwrap()];
        let matches = WorldArgs::augment_args(Command::new("serve")).get_matches_from(flags);
        let args = WorldArgs::from_arg_matches(&matches).unwrap();
        let world = World::new(Setting::new(args.setting().unwrap()).unwrap());
        let mut server = Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap();

        std::fs::write(&file, "extends = \"saloon\"\nbody.mass_kg = 1234").unwrap();
        let mut watch = Watch::new(&args).unwrap();
        assert!(watch.look(&mut server, Duration::ZERO).is_none());
        watch.look(&mut server, INTERVAL).unwrap().unwrap();
        let mut model = server.world().setting().def().definitions[0].model.clone();
        assert_eq!(model.body_mut().unwrap().mass_kg, 1234.0);
    }
}
