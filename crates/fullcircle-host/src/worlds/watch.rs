//! Reloading vehicle files while a server runs.

use std::time::Duration;

use fullcircle::Server;
use fullcircle_assets::{Reach, VehicleFile, load_vehicle_within};

use crate::HostError;
use crate::files::Stamped;

const INTERVAL: Duration = Duration::from_millis(200);

/// The files that a world's vehicles came from, and all that those refer to.
#[derive(Default)]
pub struct Watch {
    vehicles: Vec<Watched>,
    next_look: Duration,
}

struct Watched {
    kind: String,
    reach: Reach,
    /// The vehicle's own file first, each as it was when last read.
    sources: Vec<Stamped>,
    /// A change counts once it has stood for one look, so that a file that is being saved is not read.
    last_seen: Vec<Stamped>,
}

fn stamped(file: &VehicleFile) -> Vec<Stamped> {
    file.sources.iter().map(|path| Stamped::new(path)).collect()
}

impl Watch {
    pub(super) fn add(&mut self, file: &VehicleFile, reach: Reach) {
        let kind = file.definition.name.clone();
        self.vehicles.push(Watched { kind, reach, sources: stamped(file), last_seen: Vec::new() });
    }

    /// Whether every vehicle is built in.
    pub fn is_empty(&self) -> bool {
        self.vehicles.is_empty()
    }

    /// Call between ticks. If a file has changed, redefines its vehicle and returns a line for the log. After an error,
    /// the old definition stays.
    pub fn poll(&mut self, server: &mut Server, now: Duration) -> Option<Result<String, HostError>> {
        if now < self.next_look {
            return None;
        }
        self.next_look = now + INTERVAL;
        self.vehicles.iter_mut().find_map(|vehicle| vehicle.has_changed().then(|| vehicle.reload(server)))
    }
}

impl Watched {
    fn has_changed(&mut self) -> bool {
        let seen: Vec<_> = self.sources.iter().map(|source| Stamped::new(&source.path)).collect();
        std::mem::replace(&mut self.last_seen, seen) == self.last_seen && self.last_seen != self.sources
    }

    fn reload(&mut self, server: &mut Server) -> Result<String, HostError> {
        self.sources.clone_from(&self.last_seen);
        let (path, tick) = (self.sources[0].path.clone(), server.world().tick() + 1);
        let file = load_vehicle_within(&path, &self.reach)?;
        self.sources = stamped(&file);
        let kind = server.world().setting().kind_named(&self.kind);
        let kind = kind.ok_or_else(|| HostError::Failed(format!("the match has no {:?}", self.kind)))?;
        server.reload_definition(kind, file.definition.model)?;
        Ok(format!("reloaded {path:?} for tick {tick}"))
    }
}

#[cfg(test)]
mod tests {
    use fullcircle::ServerConfig;

    use super::*;
    use crate::{Game, LoadedWorld, WorldFiles};

    #[test]
    fn an_edit_to_any_vehicle_is_reloaded_even_if_made_while_the_server_starts() {
        let folder = tempfile::tempdir().unwrap();
        let vehicles = ["first.toml", "second.toml"].map(|name| folder.path().join(name));
        vehicles.iter().for_each(|file| std::fs::write(file, "extends = \"saloon\"").unwrap());
        let files = WorldFiles { vehicles: vehicles.to_vec(), ..WorldFiles::default() };
        let LoadedWorld { world, mut watch, .. } = files.load(&Game::new("test", "1")).unwrap();
        std::fs::write(&vehicles[1], "extends = \"saloon\"\nbody.mass_kg = 1234").unwrap();

        let mut server = Server::new(world, ServerConfig::default(), Duration::ZERO).unwrap();
        assert!(watch.poll(&mut server, Duration::ZERO).is_none());
        watch.poll(&mut server, INTERVAL).unwrap().unwrap();
        assert!(watch.poll(&mut server, 2 * INTERVAL).is_none());
        let kinds = server.world().setting().kinds();
        assert!(kinds[0].mass() != 1234.0 && kinds[1].mass() == 1234.0);
    }
}
