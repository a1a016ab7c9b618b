//! A level in parts, so that a client can hold only those near it.

use serde::{Deserialize, Serialize};

use super::def::curvature;
use super::{LevelDef, PieceDef, Placement, SurfaceId};

/// The most tiles in a level.
pub const MAX_TILES: usize = 1 << 17;

/// All of a level but its bulk, and where each of its tiles lies. [`Level::from_manifest`](super::Level::from_manifest)
/// starts a level from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// With no heights, triangles, pieces, placements or props.
    pub(crate) level: LevelDef,
    pub(super) terrains: Vec<TerrainHeader>,
    /// Their tiles come after those of the terrains.
    pub(super) groups: Vec<GroupHeader>,
    pub(super) mesh_count: u32,
    /// Instances included.
    pub(super) piece_count: u32,
    /// The level's lowest point, so that its floor does not depend on which tiles are there.
    pub(super) lowest_m: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TerrainHeader {
    pub corner_m: [f64; 3],
    pub cell_m: f32,
    pub columns: u32,
    pub rows: u32,
    pub has_holes: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct GroupHeader {
    /// The lowest and the highest corner.
    pub bounds: [[f32; 3]; 2],
    pub triangles: u32,
    pub solids: u32,
}

/// A square of a heightfield, or some triangles and solids that lie near each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tile(pub(super) Content);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Patch {
        #[serde(with = "curvature")]
        heights: Vec<i32>,
        surfaces: Vec<SurfaceId>,
    },
    Group {
        meshes: Vec<MeshPart>,
        /// Each with its id.
        pieces: Vec<(u32, PieceDef)>,
        /// Each with its id and its set.
        instances: Vec<(u32, u16, Placement)>,
    },
}

/// Those triangles of one mesh that are in a group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct MeshPart {
    pub mesh: u32,
    pub at_m: [f64; 3],
    pub surface: SurfaceId,
    pub vertices_m: Vec<[f32; 3]>,
    /// Each with its place in the mesh, and a bit for each edge that is sharp from the front and from the back.
    pub triangles: Vec<(u32, [u16; 3], u8)>,
}

/// Somewhere to keep tiles by their hashes, between connections. Whatever it returns is checked.
pub trait TileStore: Send + Sync {
    /// The bytes that were put under this hash.
    fn get(&self, hash: &[u8; 32]) -> Option<Vec<u8>>;

    /// Keeps some bytes. Failing to is no error: they will be fetched again.
    fn put(&self, hash: &[u8; 32], bytes: &[u8]);

    /// Keeps part of a level that the game has installed. A store that evicts must not evict these.
    fn pin(&self, hash: &[u8; 32], bytes: &[u8]) {
        self.put(hash, bytes);
    }
}
