//! The static world: heightfields, meshes, convex pieces and water.
//!
//! A [`LevelDef`] is data, and a [`Level`] is that data checked and ready for queries.
//!
//! ```
//! use fullcircle_sim::level::{Level, LevelDef, LevelEdit, Surface, SurfaceId, TerrainChange, TerrainDef};
//! use fullcircle_sim::{DVec3, def};
//!
//! let ground = TerrainDef::sample([-50.0, 0.0, -50.0], 1.0, [101, 101], |_, _| (2.0, SurfaceId(0)));
//! let (surfaces, terrains) = (vec![Surface::asphalt()], vec![ground]);
//! let level = Level::new(&def!(LevelDef { name: "field".into(), surfaces, terrains }))?;
//!
//! let pit = LevelEdit::Terrain { centre_m: [0.0, 0.0], radius_m: 10.0, change: TerrainChange::DigTo(-1.0) };
//! let (dug, _) = level.edited(pit)?;
//! let height = |level: &Level| level.ground_below(DVec3::Y * 10.0, 20.0).map(|hit| hit.position.y.round());
//! assert_eq!((height(&level), height(&dug)), (Some(2.0), Some(-1.0)));
//! # Ok::<(), fullcircle_sim::DefError>(())
//! ```

mod def;
mod edit;
mod floor;
mod group;
mod nearby;
mod queries;
mod scenery;
mod seams;
mod streaming;
mod terrain;
mod tile;
mod tiles;
mod tiling;
mod triangle;
mod water;

use std::collections::BTreeSet;
use std::sync::Arc;

use parry3d::bounding_volume::Aabb;

use def::MAX_SURFACES;
pub use def::{
    InstancesDef, LevelDef, MAX_EXTENT, MeshDef, PieceDef, PieceId, Placement, PropPlace, Route, Spawn,
    Surface, SurfaceId, TerrainDef,
};
pub use edit::{LevelEdit, TerrainChange};
pub use floor::FLOOR_DEPTH;
use floor::KillPlane;
pub(crate) use group::Piece;
pub(crate) use nearby::{Nearby, cast_at_solid};
pub use queries::GroundPoint;
pub use scenery::{GroundPatch, Scenery, SceneryFace};
use terrain::Reshaped;
pub use tile::TileStore;
#[doc(hidden)]
pub use tile::{MAX_TILES, Outline, Tile};
use tiles::Tiles;
#[doc(hidden)]
pub use tiling::Tiling;
pub(crate) use triangle::{Edges, Floor, Source, Triangle};
pub(crate) use water::Sea;
use water::Water;
pub use water::{WATER_DENSITY, WaterDef, WaterPoint, WaveDef};

use crate::check::{self, Checked, Under, all_in_range, count_in_range};
use crate::state::{GridPoint, between, to_grid};
use crate::{DVec3, DefError};

/// A checked [`LevelDef`], ready for queries. Those take and give world coordinates. What belongs to a level, such as a
/// [`Spawn`] or a [`LevelEdit`], is in its own coordinates, which start at its [origin](Self::origin).
///
/// A clone shares nearly all of its memory, also after an edit.
#[derive(Clone)]
pub struct Level {
    origin: GridPoint,
    surfaces: Arc<[Surface]>,
    tiles: Arc<Tiles>,
    reshaped: Arc<Reshaped>,
    waters: Arc<[Water]>,
    removed_meshes: Arc<BTreeSet<u32>>,
    removed_pieces: Arc<BTreeSet<PieceId>>,
    kill_plane: KillPlane,
    revision: usize,
}

impl Level {
    /// Checks a level and builds its search trees.
    pub fn new(def: &LevelDef) -> Result<Self, DefError> {
        let tiling = Tiling::new(def)?;
        let level = Self::outlined(tiling.outline())?;
        tiling.tiles().enumerate().try_for_each(|(number, tile)| level.add_tile(number, tile))?;
        Ok(level)
    }

    /// A level with none of its tiles yet. An outline is held to the same limits as a whole level.
    #[doc(hidden)]
    pub fn outlined(outline: &Outline) -> Result<Self, DefError> {
        let def = &outline.level;
        check::name("name", &def.name)?;
        all_in_range("origin_m", &def.origin_m, -800_000..=800_000)?;
        count_in_range("surfaces", def.surfaces.len(), 1..=MAX_SURFACES)?;
        each("surfaces", &def.surfaces, MAX_SURFACES, Surface::check)?;
        for (list, spawns) in [
            ("spawns", &def.spawns),
            ("berths", &def.berths),
            ("helipads", &def.helipads),
            ("runways", &def.runways),
        ] {
            each(list, spawns, 100_000, Spawn::check)?;
        }
        each("routes", &def.routes, 1024, Route::check)?;
        Ok(Self {
            origin: to_grid(def.origin_m.map(f64::from).into()),
            surfaces: def.surfaces.as_slice().into(),
            tiles: Tiles::new(outline)?.into(),
            reshaped: Arc::default(),
            waters: each("waters", &def.waters, 256, Water::new)?.into(),
            removed_meshes: Arc::default(),
            removed_pieces: Arc::default(),
            kill_plane: KillPlane::new(def, outline.lowest_m)?,
            revision: 0,
        })
    }

    /// Whether a piece is there, and has not been removed.
    pub fn has_piece(&self, piece: PieceId) -> bool {
        piece.0 < self.tiles.piece_count && !self.removed_pieces.contains(&piece)
    }

    /// Where the level's own coordinates start.
    pub fn origin(&self) -> DVec3 {
        between([0; 3], self.origin)
    }

    pub(crate) fn place(&self, position: GridPoint) -> DVec3 {
        between(self.origin, position)
    }

    pub(crate) fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    pub(crate) fn surface(&self, id: SurfaceId) -> &Surface {
        &self.surfaces[usize::from(id.0)]
    }

    /// The edges of a triangle that something on its front or back can catch on.
    pub(crate) fn sharp_edges(&self, triangle: &Triangle, from_front: bool) -> Edges {
        match triangle.source {
            Source::Terrain { terrain, half, .. } => {
                self.tiles.terrains[terrain].sharp_edges(&self.reshaped, half, triangle.normal)
            }
            Source::Mesh { sharp } => sharp[usize::from(!from_front)],
        }
    }
}

fn each<T, U>(list: &str, items: &[T], most: usize, build: impl Fn(&T) -> Checked<U>) -> Checked<Vec<U>> {
    count_in_range(list, items.len(), 0..=most)?;
    items.iter().enumerate().map(|(index, item)| build(item).under_item(list, index)).collect()
}

/// A region around an anchor in single precision, grown so that rounding loses nothing.
pub(crate) fn padded(anchor: DVec3, region: &Aabb) -> Aabb {
    let (mins, maxs) = (anchor + region.mins.as_dvec3(), anchor + region.maxs.as_dvec3());
    Aabb::new(mins.as_vec3().map(f32::next_down), maxs.as_vec3().map(f32::next_up))
}
