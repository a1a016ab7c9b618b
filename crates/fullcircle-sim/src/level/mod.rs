//! The static world: heightfields, meshes, convex pieces, water, air and zones.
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
//!
//! # Streaming
//!
//! A peer need not hold all of a large level. A [`Tiling`] cuts it into a [`Manifest`] and [`Tile`]s, which are loaded
//! and unloaded one by one. Edits are folded into the tiles, so one who comes late needs no list of them: only which tiles
//! were edited, and a [`TileDiff`] for each of those that it loads. `fullcircle`'s client does all of this itself.
//!
//! ```
//! # use fullcircle_sim::level::*;
//! # use fullcircle_sim::def;
//! # let ground = TerrainDef::sample([-50.0, 0.0, -50.0], 1.0, [101, 101], |_, _| (2.0, SurfaceId(0)));
//! # let def = def!(LevelDef { name: "field".into(), surfaces: vec![Surface::asphalt()], terrains: vec![ground] });
//! # let pit = LevelEdit::Terrain { centre_m: [0.0, 0.0], radius_m: 10.0, change: TerrainChange::DigTo(-1.0) };
//! let (tiling, mut whole) = (Tiling::new(&def)?, Level::new(&def)?);
//! whole.edit(pit)?;
//!
//! let mut streamed = Level::from_manifest(tiling.manifest())?.patched(&whole.diff_index())?;
//! streamed.load_tile(0, tiling.tiles().next().unwrap())?;
//! if streamed.needs_diff(0) {
//!     streamed.load_tile_diff(0, &whole.tile_diff(0).unwrap())?;
//! }
//! assert_eq!(streamed.scenery(0), whole.scenery(0));
//! # Ok::<(), fullcircle_sim::DefError>(())
//! ```

mod air;
mod def;
mod diff;
mod edit;
mod floor;
mod group;
mod layout;
mod nearby;
mod pages;
mod queries;
mod scenery;
mod seams;
mod slots;
mod streaming;
mod terrain;
mod tile;
mod tiling;
mod triangle;
mod water;
mod zone;

use std::sync::Arc;

use parry3d::bounding_volume::Aabb;

pub(crate) use air::Atmosphere;
pub use air::{AIR_DENSITY, Air, AirDef, WindDef};
use def::MAX_SURFACES;
pub use def::{
    InstancesDef, LevelDef, MAX_EXTENT, MeshDef, PieceDef, PieceId, Placement, PropPlace, Route, Spawn,
    Surface, SurfaceId, TerrainDef,
};
pub use diff::{LevelDiff, TileDiff};
pub use edit::{LevelEdit, TerrainChange};
pub use floor::FLOOR_DEPTH;
use floor::KillPlane;
use group::Group;
pub(crate) use group::Piece;
use layout::Layout;
pub(crate) use nearby::{Nearby, cast_at_solid};
use pages::BitSet;
pub use queries::GroundPoint;
pub use scenery::{GroundPatch, Scenery, SceneryFace};
use slots::Slots;
pub(crate) use terrain::{RayHits, Rays};
pub use tile::{MAX_TILES, Manifest, Tile, TileStore};
pub use tiling::Tiling;
pub(crate) use triangle::{Edges, Floor, Source, Triangle};
pub(crate) use water::Sea;
use water::Water;
pub use water::{WATER_DENSITY, WaterDef, WaterPoint, WaveDef};
pub use zone::{BoostAlong, MAX_ZONES, ZoneBoost, ZoneDef, ZoneId, ZoneJump, ZoneSlow};
pub(crate) use zone::{LONGEST_BOOST, Zone, Zones};

use crate::check::{self, Checked, Under, all_in_range, count_in_range, in_range};
use crate::state::{GridPoint, between, to_grid};
use crate::{DVec3, DefError};

/// A checked [`LevelDef`], ready for queries. Those take and give world coordinates. What belongs to a level, such as a
/// [`Spawn`] or a [`LevelEdit`], is in its own coordinates, which start at its [origin](Self::origin).
///
/// A clone shares nearly all of its memory, also after an edit. It stays as it was when later edits and tiles come.
#[derive(Clone)]
pub struct Level {
    origin: GridPoint,
    surfaces: Arc<[Surface]>,
    wetness: f32,
    layout: Arc<Layout>,
    slots: Slots,
    waters: Arc<[Water]>,
    zones: Option<Arc<Zones>>,
    atmosphere: Atmosphere,
    removed_meshes: BitSet,
    removed_pieces: BitSet,
    kill_plane: KillPlane,
    revision: usize,
}

impl Level {
    /// Checks a level and builds its search trees.
    pub fn new(def: &LevelDef) -> Result<Self, DefError> {
        let tiling = Tiling::new(def)?;
        let mut level = Self::from_manifest(tiling.manifest())?;
        tiling.tiles().enumerate().try_for_each(|(number, tile)| level.load_tile(number, tile))?;
        Ok(level)
    }

    /// A level with none of its tiles yet. A manifest is held to the same limits as a whole level.
    pub fn from_manifest(manifest: &Manifest) -> Result<Self, DefError> {
        let def = &manifest.level;
        check::name("name", &def.name)?;
        all_in_range("origin_m", &def.origin_m, -800_000..=800_000)?;
        count_in_range("surfaces", def.surfaces.len(), 1..=MAX_SURFACES)?;
        each("surfaces", &def.surfaces, MAX_SURFACES, Surface::check)?;
        in_range("wetness", def.wetness, 0.0..=1.0)?;
        for (list, spawns) in [
            ("spawns", &def.spawns),
            ("berths", &def.berths),
            ("helipads", &def.helipads),
            ("runways", &def.runways),
        ] {
            each(list, spawns, 100_000, Spawn::check)?;
        }
        each("routes", &def.routes, 1024, Route::check)?;
        let layout = Layout::new(manifest)?;
        Ok(Self {
            origin: to_grid(def.origin_m.map(f64::from).into()),
            surfaces: def.surfaces.as_slice().into(),
            wetness: def.wetness,
            slots: Slots::new(layout.footprints.len()),
            waters: each("waters", &def.waters, 256, Water::new)?.into(),
            zones: Zones::new(&def.zones)?.map(Arc::new),
            atmosphere: Atmosphere::new(def.air, def.wind)?,
            removed_meshes: BitSet::new(layout.mesh_count),
            removed_pieces: BitSet::new(layout.piece_count),
            layout: layout.into(),
            kill_plane: KillPlane::new(def, manifest.lowest_m)?,
            revision: 0,
        })
    }

    /// Whether a piece is there, and has not been removed.
    pub fn has_piece(&self, piece: PieceId) -> bool {
        piece.0 < self.layout.piece_count && !self.removed_pieces.contains(piece.0)
    }

    /// Where the level's own coordinates start.
    pub fn origin(&self) -> DVec3 {
        between([0; 3], self.origin)
    }

    pub(crate) fn place(&self, position: GridPoint) -> DVec3 {
        between(self.origin, position)
    }

    #[inline]
    fn group(&self, index: u32) -> Option<&Group> {
        self.slots.group(self.layout.first_group + index as usize)
    }

    /// How wet a surface is as a match starts, from 0 to 1, or with `None` whatever else is out in the weather.
    #[inline]
    pub fn wetness(&self, surface: Option<SurfaceId>) -> f32 {
        self.own_wetness(surface).unwrap_or(self.wetness)
    }

    /// That of a surface which the weather does not reach.
    #[inline]
    pub(crate) fn own_wetness(&self, surface: Option<SurfaceId>) -> Option<f32> {
        self.surfaces.get(usize::from(surface?.0))?.wetness
    }

    pub(crate) fn atmosphere(&self) -> &Atmosphere {
        &self.atmosphere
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
                self.layout.terrains[terrain].sharp_edges(&self.slots, half, triangle.normal)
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
