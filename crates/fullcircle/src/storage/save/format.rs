//! What a save's one block holds, as CBOR. A field that is added here needs a default, and no new version.

use fullcircle_sim::level::{LevelDef, LevelEdit};
use fullcircle_sim::{EntityId, Input, KindId, Seat};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::server::Credentials;
use crate::storage::blocks::Preamble;
use crate::storage::layouts::Layouts;
use crate::wire::message::encode;
use crate::{Audience, ClientId};

pub const PREAMBLE: Preamble = Preamble { magic: b"fcsaving\r\n", version: super::FORMAT_VERSION };

#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub tick: u64,
    pub tick_rate: u32,
    pub next_id: EntityId,
    pub level_name: String,
    pub level_hash: Option<[u8; 32]>,
    /// Each with the first tick that was stepped on it.
    pub level_edits: Vec<(u64, LevelEdit)>,
    /// Their names. A saved entity's kind is a place in these and in `layouts`.
    pub kinds: Vec<String>,
    pub layouts: Layouts,
    pub entities: Vec<SavedEntity>,
    pub stowed: Vec<SavedWalker>,
    pub players: Vec<SavedPlayer>,
    /// Inputs for the next tick, or `None` for a seat that has just been left.
    pub orders: Vec<(Seat, Option<Input>)>,
    pub locked: Vec<EntityId>,
    pub audiences: Vec<(EntityId, Audience)>,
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
}

/// Of what things rest on. It takes each field by name, so that it stays the same when a level gains another.
pub fn level_hash(level: &LevelDef) -> [u8; 32] {
    let mut hash = Sha256::new_with_prefix(encode(&level.origin_m));
    for terrain in &level.terrains {
        hash.update(encode(&(terrain.corner_m, terrain.cell_m, terrain.columns, &terrain.heights)));
    }
    level.meshes.iter().for_each(|mesh| hash.update(encode(&(mesh.at_m, &mesh.vertices_m, &mesh.triangles))));
    level
        .pieces
        .iter()
        .for_each(|piece| hash.update(encode(&(&piece.shape, piece.at_m, piece.rotation_deg))));
    for set in &level.instances {
        set.shapes
            .iter()
            .for_each(|placed| hash.update(encode(&(&placed.shape, placed.at_m, placed.rotation_deg))));
        set.placements.iter().for_each(|one| hash.update(encode(&(one.at_m, one.rotation_deg, one.scale))));
    }
    level.waters.iter().for_each(|water| hash.update(encode(&(water.min_m, water.max_m))));
    hash.finalize().into()
}
