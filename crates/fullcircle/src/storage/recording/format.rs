//! What the blocks hold. Any change here, or to how a run of inputs is coded, is a new format version.
//!
//! Definitions and the level are CBOR, which names its fields, so that they still open once a model has more. The
//! rest is postcard. Format 1 differs only in its corrections and its edits.

use fullcircle_sim::level::{LevelDiff, LevelEdit};
use fullcircle_sim::{Condition, Conditions, EntityId, FieldChange, KindId, ModelDef, Seat, SettingDef};
use serde::{Deserialize, Serialize};

use super::corrections::StoredCorrection;
use super::players::PlayerRun;
use crate::ClientId;
use crate::properties::PropertyChange;
use crate::storage::blocks::{Limit, Preamble};
use crate::storage::layouts::Layouts;

pub const PREAMBLE: Preamble = Preamble { magic: b"fcreplay\r\n", version: super::FORMAT_VERSION };

/// The most ticks in a span, and so between two hashes.
pub const SPAN_TICKS: u8 = 60;

/// A span packs tightly and unfolds widely, so these bound what a forged one can cost: its bytes, and the seats
/// and the players of any one of its ticks.
pub const SPAN_LIMIT: Limit = Limit { bytes: 128 << 20, problem: "it does not unpack to 128 MiB or less" };
pub const MOST_SEATS: usize = 1 << 17;
pub const MOST_PLAYERS: usize = 1 << 16;
/// And the corrections of a whole span, and their fields in all.
pub const MOST_CORRECTIONS: usize = 1 << 17;
pub const MOST_FIELDS: usize = 1 << 18;

/// The first block.
#[derive(Serialize, Deserialize)]
pub struct Start<S = SettingDef> {
    pub physics_version: u16,
    pub tick: u64,
    pub setting: S,
    pub layouts: Layouts,
    /// The edits from before the recording began, if there were any.
    #[serde(default)]
    pub level_diff: Option<LevelDiff>,
    /// The same, as older recordings list them.
    #[serde(default, skip_serializing)]
    pub level_edits: Vec<LevelEdit>,
    /// Without these, they are the level's.
    #[serde(default)]
    pub conditions: Option<Conditions>,
}

/// Every later block. The first is a span of no ticks, for its keyframe.
#[derive(Serialize, Deserialize)]
pub enum Block<T = StoredCorrection, E = Edits> {
    Span(Box<Span<T, E>>),
    /// The recording was stopped, and not cut short.
    End,
}

/// Ticks in a row. An offset counts from the first of them.
#[derive(Serialize, Deserialize)]
pub struct Span<T = StoredCorrection, E = Edits> {
    pub ticks: u8,
    /// Each seat's runs, with the offset at which they start.
    pub inputs: Vec<(Seat, u8, Vec<u8>)>,
    /// In order, each with the offset of the tick that it comes before.
    pub edits: Vec<(u8, E)>,
    /// Of the world after the last tick.
    pub hash: u64,
    pub keyframe: Option<Vec<KeyframeEntity>>,
    /// The names of those who are new.
    pub names: Vec<(ClientId, String)>,
    pub player_runs: Vec<PlayerRun>,
    pub corrections: Vec<T>,
}

impl Default for Span {
    fn default() -> Self {
        let (ticks, inputs, edits, hash, keyframe, names, player_runs, corrections) = Default::default();
        Self { ticks, inputs, edits, hash, keyframe, names, player_runs, corrections }
    }
}

/// What came of all that the game did between two ticks.
#[derive(Default, Serialize, Deserialize)]
pub struct Edits {
    /// Each a [`Redefinition`].
    pub redefinitions: Vec<Vec<u8>>,
    pub level: Vec<LevelEdit>,
    /// In order. The first span has all that there were at the start.
    pub properties: Vec<PropertyChange>,
    pub removed: Vec<EntityId>,
    /// Whatever is new, changed or woken, with its whole state.
    pub given: Vec<(EntityId, KindId, Vec<i64>)>,
    /// A [`ConditionsEdit`] as CBOR, if they have changed or a change has been scheduled.
    pub conditions: Option<Vec<u8>>,
    /// The scheduled changes that were due. They come after the rest, and go by the recording's layouts.
    pub fed: Vec<(EntityId, FieldChange)>,
}

#[derive(Serialize, Deserialize)]
pub struct ConditionsEdit {
    #[serde(flatten)]
    pub present: Conditions,
    /// The changes that have been scheduled since the last tick, each with its tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub announced: Vec<(u64, Condition)>,
}

/// The first four fields of [`Edits`].
#[derive(Deserialize)]
pub struct EditsV1(Vec<Vec<u8>>, Vec<LevelEdit>, Vec<EntityId>, Vec<(EntityId, KindId, Vec<i64>)>);

impl From<EditsV1> for Edits {
    fn from(EditsV1(redefinitions, level, removed, given): EditsV1) -> Self {
        Self { redefinitions, level, removed, given, ..Self::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Redefinition {
    pub kind: KindId,
    pub model: ModelDef,
    pub layouts: Layouts,
    /// Its name, if the kind is new.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added_as: Option<String>,
}

/// One entity in a keyframe.
#[derive(Serialize, Deserialize)]
pub struct KeyframeEntity {
    /// From the id before it.
    pub gap: u64,
    pub kind: KindId,
    /// From its values in the last keyframe, or from zeros if it had none or not so many. Empty if nothing changed.
    pub changes: Vec<i64>,
}
