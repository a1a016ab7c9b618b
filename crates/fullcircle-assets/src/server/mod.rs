//! A dedicated server's settings, and its list of bans.

mod bans;
mod file;

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

pub use bans::{Ban, Banned, Network, load_bans, with_ban};
pub use file::{LogFormat, LogLevel, PerAddress, PerConnection, ServerFile};

use crate::reading::text::Text;
use crate::reading::{recovery, toml_file};
use crate::{FileError, preset_source};

const FORMAT: i64 = 1;
const MAX_BYTES: usize = 1 << 20;
const HELP: &str = "`fullcircle schema server` lists every key";

/// The JSON Schema of a server's file, for completion in editors.
pub fn server_schema() -> serde_json::Value {
    schemars::schema_for!(ServerFile).to_value()
}

/// Reads a server's file of up to 1 MiB, and makes its paths start from its folder. It opens none of them.
pub fn load_server_file(path: &Path) -> Result<ServerFile, FileError> {
    let mut file = recovery::read_all(Text::read(path, MAX_BYTES)?, |text| {
        let table = toml_file::parse(&text, HELP)?;
        toml_file::check_format(&text, table.get_ref(), FORMAT)?;
        let file: ServerFile = toml_file::deserialize(&text, table, HELP)?;
        check(&text, &file).map(|()| file)
    })?;
    let ServerFile { identity, token_key, bans, admin, save, record, level, vehicle, allow_folders, .. } =
        &mut file;
    let vehicle = vehicle.as_mut().filter(|name| name.to_str().and_then(preset_source).is_none());
    let paths = [identity, token_key, bans, admin, save, record, level].into_iter().flatten();
    paths.chain(vehicle).chain(allow_folders).for_each(|inner| *inner = path.with_file_name(&inner));
    Ok(file)
}

fn check(text: &Text, file: &ServerFile) -> Result<(), FileError> {
    for (key, address) in [("listen", &file.listen), ("metrics", &file.metrics)] {
        let has_port =
            |address: &str| address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        if !address.as_deref().is_none_or(has_port) {
            return Err(toml_file::error_in(text, key, "give a host and a port, such as \"127.0.0.1:7777\""));
        }
    }
    within(text, "max_players", file.max_players, 1..=4000)?;
    within(text, "reconnect_grace_s", file.reconnect_grace_s, 0.0..=86_400.0)?;
    within(text, "stop_when_empty_s", file.stop_when_empty_s, 0.1..=1e8)?;
    within(text, "save_every_s", file.save_every_s, 0.1..=1e8)?;
    within(text, "tick_rate", file.tick_rate, 30..=120)?;
    within(text, "props", file.props, 0..=20_000)?;
    within(text, "threads", file.threads, 1..=256)?;
    let (connection, address) = (&file.per_connection, &file.per_address);
    // With less, an honest player could not play.
    let floors = [
        ("per_connection.packets_per_s", connection.packets_per_s, 150),
        ("per_connection.messages_per_s", connection.messages_per_s, 80),
        ("per_connection.reliable_bytes_per_s", connection.reliable_bytes_per_s, 34_000),
        ("per_connection.download_bytes_per_s", connection.download_bytes_per_s, 20_000),
        ("per_connection.state_bytes_per_s", connection.state_bytes_per_s, 2400),
        ("per_address.connections", address.connections, 1),
        ("per_address.handshakes_per_min", address.handshakes_per_min, 1),
        ("per_address.packets_per_s", address.packets_per_s, 150),
        ("per_address.messages_per_s", address.messages_per_s, 80),
        ("per_address.reliable_bytes_per_s", address.reliable_bytes_per_s, 34_000),
        ("per_address.download_bytes_per_s", address.download_bytes_per_s, 20_000),
    ];
    floors.into_iter().try_for_each(|(key, value, least)| within(text, key, value, least..=1_000_000_000))
}

fn within<T: PartialOrd + Display>(
    text: &Text,
    key: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<(), FileError> {
    value.map_or(Ok(()), |value| toml_file::within(text, key, value, range).map(drop))
}
