//! A scenario's TOML file, as it is written. These comments become the schema's descriptions.

use fullcircle_sim::level::ZoneDef;
use serde::Deserialize;

/// A Fullcircle scenario. Times count from the start of the run, and paths start from this file's folder.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// The version of this format: 1.
    #[allow(dead_code, reason = "it is checked before the rest is read")]
    pub format: Option<u32>,
    /// What reports call it. The default is the file's name.
    pub name: Option<String>,
    /// How long it runs, from 4 to 3,600. The default is 30. Figures count from 3 s after a player joins.
    pub seconds: Option<f64>,
    /// Varies the link and the bots. The default is 1.
    pub seed: Option<u64>,
    /// Ticks a second, from 30 to 120. The default is 60.
    pub tick_rate: Option<u32>,
    /// A level file of any sort. The default is the built-in level.
    pub level: Option<String>,
    /// Between each player and the server. The default is a perfect link.
    #[serde(default)]
    pub link: Link,
    /// From 1 to 1,000, and at least one with a player in it.
    pub vehicles: Vec<Vehicle>,
    /// Up to 1,000 hitches, ropes, slings and lashings.
    #[serde(default)]
    pub joints: Vec<Joint>,
    /// Boost pads and other zones, which are added to the level's.
    #[serde(default)]
    pub zones: Vec<ZoneDef>,
    /// A figure's name, and `min` or `max`, as in `correction_m.p99 = { max = 0.1 }`. Or `converged = true`.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "serde_json::Map<String, serde_json::Value>"))]
    pub limits: toml::Table,
}

/// Each applies in both directions.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Link {
    /// There and back.
    pub rtt_ms: f64,
    /// Uniform, plus or minus.
    pub jitter_ms: f64,
    /// Packets that are lost.
    pub loss_percent: f64,
    /// The mean number of packets lost in a row.
    pub burst: Option<f64>,
    /// Packets that arrive twice.
    pub duplicate_percent: f64,
    /// Packets that are held back by a further 20 to 60 ms.
    pub reorder_percent: f64,
    /// A rate limit, headers included.
    pub rate_kbit_s: Option<f64>,
    /// Recorded links in Mahimahi's format: up, then down.
    pub traces: Option<[String; 2]>,
    /// Times at which nothing gets through, each from and to.
    pub blackouts_s: Vec<[f64; 2]>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Vehicle {
    /// What joints and reports call it.
    pub name: Option<String>,
    /// A preset, a built-in loose object or a vehicle file. The default is the command's `--vehicle`.
    pub vehicle: Option<String>,
    /// The point on the ground where it starts. The default is where its joint puts it, or else the level's next free start.
    pub at_m: Option<[f64; 3]>,
    /// Its turn to the left from facing -Z, if it has `at_m`.
    pub heading_deg: Option<f32>,
    /// The default is `script` if it has inputs, `bot` if it has a seat, and otherwise `nobody`.
    pub driver: Option<Driver>,
    /// The most that a bot drives at.
    pub top_speed_m_s: Option<f64>,
    /// In the order of their times.
    #[serde(default)]
    pub inputs: Vec<Inputs>,
    /// Changes of its velocity that the server makes unannounced.
    #[serde(default)]
    pub pushes: Vec<Push>,
    /// On its own `height_m` and `tilt_deg`, as in `height_m = { min = 0, max = 2 }` or `tilt_deg.max = 20`.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "serde_json::Map<String, serde_json::Value>"))]
    pub limits: toml::Table,
}

/// The server makes it from one of a vehicle's couplings, which says what sort of joint it is.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Joint {
    /// The name of the vehicle that has the coupling.
    pub holder: String,
    /// The coupling's name, if the holder has several.
    pub coupling: Option<String>,
    /// The name of the vehicle that it takes hold of.
    pub to: Option<String>,
    /// Or for a rope, a point: it takes hold of the first part of the level that lies towards that.
    pub to_m: Option<[f64; 3]>,
    /// Where a lashed load with no `at_m` stands, measured as in the holder's file. The default is the lashing's place.
    pub aboard_m: Option<[f32; 3]>,
    /// When it is made. The default is 0.
    pub at_s: Option<f64>,
    /// When it is released. The default is never.
    pub until_s: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    /// A player who gives the inputs.
    Script,
    /// A player who laps the level's route.
    Bot,
    /// It stands where it is put.
    Nobody,
}

/// Controls by name, such as `throttle = 1` or `reverse = true`. Each holds until a later entry changes it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Inputs {
    /// When.
    pub at_s: f64,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(with = "serde_json::Map<String, serde_json::Value>"))]
    pub controls: Controls,
}

/// In the order of their names. A map for each entry of a long script would take several times the memory.
#[derive(Deserialize)]
#[serde(from = "toml::Table")]
pub struct Controls(pub Box<[(String, toml::Value)]>);

impl From<toml::Table> for Controls {
    fn from(table: toml::Table) -> Self {
        let mut controls = Vec::with_capacity(table.len());
        controls.extend(table);
        Self(controls.into())
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Push {
    /// When.
    pub at_s: f64,
    /// What is added to its velocity, in the level's axes.
    pub velocity_m_s: [f32; 3],
}
