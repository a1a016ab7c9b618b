//! Telling what sort of file a user has given.

use std::path::Path;

use toml::de::{DeTable, DeValue};

use crate::reading::text::Text;
use crate::reading::toml_file;
use crate::{FileError, LevelSort};

/// No sort of TOML file may be larger.
const MAX_BYTES: usize = 16 << 20;
const HELP: &str = "write it as TOML: `key = value`, with text in quotes and a point for decimals";

/// The keys that only a server's file has. The host tests that none is missing.
const SERVER_KEYS: &str = "listen metrics identity token_key spent_tokens token_audience bans admin max_players \
    reconnect_grace_s stop_when_empty_s stop_when_unjoined_s save renamed save_every_s record record_limit_mb level \
    rotation rotate_every_s vehicle allow_folders tick_rate threads log_level log_format per_connection per_address";

/// The sorts of file that users write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileSort {
    /// A vehicle, or anything else that the key `model` can name.
    Vehicle,
    /// A level, from a file of this sort.
    Level(LevelSort),
    /// A scenario for the lab.
    Scenario,
    /// A dedicated server's settings.
    Server,
    /// A server's list of bans.
    Bans,
}

impl FileSort {
    /// By a file's keys if it is TOML, and otherwise by its ending. What shows no sign is taken for a vehicle.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let ending = LevelSort::by_ending(path);
        let by_ending = ending.map_or(Self::Vehicle, Self::Level);
        // What is read from a pipe could not be read again.
        if matches!(ending, Some(LevelSort::Mesh | LevelSort::Heightmap)) || !path.is_file() {
            return Ok(by_ending);
        }
        let by_keys = Text::read(path, MAX_BYTES)
            .and_then(|text| toml_file::parse(&text, HELP).map(|table| Self::by_keys(table.get_ref())));
        match by_keys {
            Err(error) if ending == Some(LevelSort::Composed) => Err(error),
            found => Ok(found.ok().flatten().unwrap_or(by_ending)),
        }
    }

    /// A level has no key that it must have, so it is what is left.
    pub(crate) fn by_keys(table: &DeTable) -> Option<Self> {
        let value = |key: &str| table.get(key).map(|value| value.get_ref());
        let is_servers = |key: &str| SERVER_KEYS.split_whitespace().any(|known| known == key);
        // In a server's file, `bans` is a path.
        if value("bans").is_some_and(DeValue::is_array) {
            Some(Self::Bans)
        } else if table.contains_key("vehicles") {
            Some(Self::Scenario)
        } else if table.keys().any(|key| is_servers(key.get_ref())) {
            Some(Self::Server)
        } else {
            let names_model = matches!(value("model"), Some(DeValue::String(_)));
            (names_model || ["body", "extends", "gltf"].iter().any(|&key| table.contains_key(key)))
                .then_some(Self::Vehicle)
        }
    }
}
