//! Users' files as definitions and levels, and the vehicles and level that are built in.
//!
//! No file makes this crate panic or work without bound. A [`FileError`] names the file, the place
//! and the mend.

mod builtin;
mod circuit;
mod error;
mod ground;
mod level;
mod lowlands;
mod props;
mod reach;
mod road;
mod scenario;
mod scene;
mod server;
mod store;
mod table;
mod text;
mod toml_file;
mod tour;
mod trace;
mod vehicle;

pub use builtin::builtin_level;
pub use error::FileError;
pub use level::{
    LevelFile, LevelModels, LevelSort, PlacedModel, level_schema, load_level, load_level_within,
};
pub use props::props;
pub use reach::Reach;
pub use road::surfaces;
pub use scenario::{
    Actor, Limit, LinkSpec, Push, Role, ScenarioFile, is_scenario, load_scenario, scenario_schema,
};
pub use scene::{MeshFacts, measure_mesh};
pub use server::{
    Ban, Banned, LogFormat, LogLevel, Network, PerAddress, PerConnection, ServerFile, is_ban_list,
    is_server_file, load_bans, load_server_file, server_schema, with_ban,
};
pub use store::FolderStore;
pub use trace::load_link_trace;
pub use vehicle::{
    VehicleFile, load_vehicle, load_vehicle_with, load_vehicle_within, parse_vehicle, parse_vehicle_with,
    preset, preset_source, presets, vehicle_schema,
};
