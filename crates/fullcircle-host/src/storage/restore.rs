//! Carrying on from a save.

use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;
use std::time::Duration;

use fullcircle::Server;
use fullcircle::save::{Save, SaveError};
use fullcircle::sim::World;
use tracing::warn;

use super::HostData;
use crate::rules::{AnyRules, Saved};
use crate::{Game, HostConfig, HostError, Renaming};

/// Reads a save's file.
pub fn read_save(path: &Path) -> Result<Save, SaveError> {
    Save::read(BufReader::new(File::open(path).map_err(SaveError::Read)?))
}

/// A save that has been read, and not yet opened.
pub struct Found<'a> {
    path: &'a Path,
    save: Save,
    pub data: HostData,
    /// Whether this game wrote it.
    pub is_ours: bool,
}

impl<'a> Found<'a> {
    /// `None` if there is no save yet.
    pub fn read(config: &'a HostConfig, game: &Game) -> Result<Option<Self>, HostError> {
        // A link that leads nowhere is a volume that is not mounted, and no reason to start anew.
        let is_there =
            |path: &&Path| !path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        let Some(path) = config.save.as_deref().filter(is_there) else { return Ok(None) };
        let mut save = read_save(path).map_err(|error| refuse(path, &error, &[]))?;
        for Renaming { from, to } in &config.renamed {
            save = save.renaming(from, to);
        }
        let mut data = HostData::read(save.game_data()).unwrap_or_default();
        let is_ours = data.game == game.name();
        if is_ours && data.mode.as_deref() != game.mode() {
            let mode = data.mode.as_deref().or(game.default_mode()).unwrap_or_default();
            return Err(HostError::Invalid(format!(
                "{}: it was saved in the mode {mode:?}; give that --mode, or another --save. The file has not been \
                 changed",
                path.display()
            )));
        }
        if !is_ours {
            warn!(game = data.game, "another game wrote this save, so the rules start anew in its world");
            (data.game_data, data.json_rules, save) = (Vec::new(), None, save.without_triggers());
        }
        // A world that has lasted for weeks is not overdue, when its server is first given a rotation.
        if !is_ours || (config.rotates() && !data.rotates) || data.json_rules.is_some() {
            data.match_start_tick = save.tick();
        }
        Ok(Some(Self { path, save, data, is_ours }))
    }

    pub fn restore_rules(&self, rules: &mut dyn AnyRules) -> Result<(), HostError> {
        let saved = self.data.json_rules.as_ref().map_or(Saved::Cbor(&self.data.game_data), Saved::Json);
        rules.load(saved).map_err(|error| {
            HostError::Invalid(format!(
                "{}: the rules cannot read their state: {error}; give their new fields `#[serde(default)]`, or move \
                 the save away. The file has not been changed",
                self.path.display()
            ))
        })
    }

    /// Also says whether the next save would lack something that this one has.
    pub fn open(
        self,
        world: World,
        config: &HostConfig,
        game: &Game,
        now: Duration,
    ) -> Result<(Server, HostData, bool), HostError> {
        let is_lossy =
            !self.is_ours || (config.rotates() && !self.data.rotates) || !self.save.is_for(world.setting());
        let changes = self.save.level_changes(world.setting());
        let save = if config.accepts_changed_level { self.save.for_any_level() } else { self.save };
        let server = Server::from_save(world, save, config.server_config(game), now);
        let mut server = server.map_err(|error| refuse(self.path, &error, &changes))?;
        server
            .reconciled()
            .iter()
            .for_each(|change| warn!(change = change.to_string(), "the save was adapted"));
        if !self.is_ours {
            // These rules never saw them join.
            server.absent().collect::<Vec<_>>().into_iter().for_each(|client| server.disconnect(client, ""));
            while server.poll_event().is_some() {}
        }
        Ok((server, self.data, is_lossy))
    }
}

fn refuse(path: &Path, error: &SaveError, level_changes: &[String]) -> HostError {
    let cause = match error {
        SaveError::LevelChanged(_) if !level_changes.is_empty() => format!(" ({})", level_changes.join(", ")),
        _ => String::new(),
    };
    let mend = match error {
        SaveError::LevelChanged(_) | SaveError::LevelDiffers { .. } => {
            "give that level, or --accept-changed-level"
        }
        SaveError::TickRateChanged(_) => "give that --tick-rate",
        SaveError::UnknownKind(_) => {
            "give the --vehicle and the --level that it was made with, or --renamed OLD=NEW if it has a new name"
        }
        _ => "restore it from a backup, or move it away to start a new world",
    };
    HostError::Invalid(format!("{}: {error}{cause}; {mend}. The file has not been changed", path.display()))
}
