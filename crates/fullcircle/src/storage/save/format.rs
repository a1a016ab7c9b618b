//! What a save's one block holds, as CBOR. A field that is added here needs a default. It needs a new version
//! too, if an earlier release would lose something by passing over it.

use std::collections::BTreeSet;

use fullcircle_sim::level::{LevelDiff, LevelEdit, PropPlace};
use fullcircle_sim::{Condition, DVec3, Definition, EntityId, Input, KindId, ModelDef, Seat, Shape};
use serde::{Deserialize, Serialize};

use super::level::{LevelHashes, WHOLE_SHAPE};
use crate::server::Credentials;
use crate::storage::blocks::Preamble;
use crate::storage::layouts::Layouts;
use crate::{Audience, ClientId, Owner, TriggerId, Value};

pub const PREAMBLE: Preamble = Preamble { magic: b"fcsaving\r\n", version: super::FORMAT_VERSION };

#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub tick: u64,
    pub tick_rate: u32,
    pub next_id: EntityId,
    pub level_name: String,
    /// Only in format 1.
    #[serde(default, skip_serializing)]
    pub level_hash: Option<[u8; 32]>,
    #[serde(default)]
    pub level: LevelHashes,
    /// The level's props and their entities, if the game placed them.
    #[serde(default)]
    pub props: Option<Vec<(PropPlace, Option<EntityId>)>>,
    /// What edits have done to the level, if there were any.
    #[serde(default)]
    pub level_diff: Option<LevelDiff>,
    /// The same, as older saves list them: each with the first tick that was stepped on it.
    #[serde(default, skip_serializing)]
    pub level_edits: Vec<(u64, LevelEdit)>,
    /// Their names. A saved entity's kind is a place in these and in `layouts`.
    pub kinds: Vec<String>,
    pub layouts: Layouts,
    #[serde(default)]
    pub definitions: Vec<SavedDefinition>,
    /// The kinds that the game added in play.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added_kinds: Vec<Definition>,
    pub entities: Vec<SavedEntity>,
    pub stowed: Vec<SavedWalker>,
    pub players: Vec<SavedPlayer>,
    /// Inputs for the next tick, or `None` for a seat that has just been left.
    pub orders: Vec<(Seat, Option<Input>)>,
    pub locked: Vec<EntityId>,
    pub audiences: Vec<(EntityId, Audience)>,
    /// What the game has said of single entities, whatever their definitions say.
    #[serde(default)]
    pub always_predicted: Vec<(EntityId, bool)>,
    #[serde(default)]
    pub triggers: SavedTriggers,
    #[serde(default)]
    pub scheduled: SavedSchedule,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<(Owner, String, Value, Audience)>,
    pub game_data: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedEntity {
    pub id: EntityId,
    pub kind: KindId,
    pub values: Vec<i64>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedWalker {
    pub entity: SavedEntity,
    pub seat: Seat,
    pub client: Option<ClientId>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedPlayer {
    pub client: ClientId,
    pub name: String,
    pub credentials: Credentials,
    pub seat: Option<Seat>,
    /// The level has changed, and the game has yet to be told that they have joined the new match.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_between_matches: bool,
}

/// The definition of a kind that has entities, or was redefined.
#[derive(Serialize, Deserialize)]
pub struct SavedDefinition {
    pub kind: KindId,
    /// What its entities were stepped with.
    pub model: ModelDef,
    /// What the game had loaded, if it then redefined it.
    pub loaded: Option<ModelDef>,
    pub radius: f32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SavedSchedule {
    /// What the game has made of the level's conditions.
    pub changed: Vec<Condition>,
    /// Those that are pending, each after its tick. A field goes by its path.
    pub conditions: Vec<(u64, Condition)>,
    pub fields: Vec<(u64, EntityId, String, f64)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SavedTriggers {
    pub last_id: u64,
    pub volumes: Vec<(TriggerId, SavedVolume)>,
    pub inside: Vec<(EntityId, TriggerId)>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedVolume {
    pub shape: Shape,
    pub position: [f64; 3],
    pub rotation: [f32; 4],
}

impl Contents {
    /// Format 1 has one hash for the level's whole shape, and no props, definitions or triggers.
    pub fn migrate(&mut self) {
        self.level.extend(self.level_hash.take().map(|hash| (WHOLE_SHAPE.into(), hash)));
    }

    pub fn kinds_in_use(&self) -> BTreeSet<KindId> {
        let stowed = self.stowed.iter().map(|walker| &walker.entity);
        self.entities.iter().chain(stowed).map(|entity| entity.kind).collect()
    }

    /// Every state starts with its position, so this needs no definition.
    pub fn position_of(&self, entity: &SavedEntity) -> Option<DVec3> {
        let layout = self.layouts.get(usize::from(entity.kind.0))?;
        let axis = |axis: usize| Some(*entity.values.get(axis)? as f64 * layout.get(axis)?.1);
        Some(DVec3::new(axis(0)?, axis(1)?, axis(2)?))
    }
}
