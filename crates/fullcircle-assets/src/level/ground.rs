//! Finding the ground in a level that is still being put together.

use std::cell::OnceCell;
use std::sync::Arc;

use fullcircle_sim::level::{LevelDef, MeshDef, Surface, SurfaceId, TerrainDef, WaterDef};
use fullcircle_sim::{Definition, PropDef, Setting, SettingDef, Shape, def};
use glamx::{DQuat, DVec3};

use crate::surfaces;

/// A mesh that lies this many metres under a heightfield is buried.
const BURIED: f64 = 0.3;
/// A surface with less grip than this is not a road.
const ROAD_GRIP: f32 = 0.8;

#[derive(Clone, Copy)]
pub(crate) struct GroundHit {
    pub at: DVec3,
    /// Upwards.
    pub normal: DVec3,
    pub is_road: bool,
}

/// Heightfields are read in place, since a copy of a large one would double the memory of loading it.
pub(crate) struct Ground<'a> {
    terrains: &'a [TerrainDef],
    meshes: &'a [MeshDef],
    surfaces: &'a [Surface],
    /// The widths of the boxes that [`Ground::is_clear`] can try, and the heights of their bottom and top, in metres.
    probes: Vec<f64>,
    probe_span: [f64; 2],
    has_holes: Vec<bool>,
    mesh_bounds: Option<[DVec3; 2]>,
    /// The meshes that are roads, and the others. Built on first use, since many levels never ask.
    solids: OnceCell<Vec<(Arc<Setting>, bool)>>,
}

impl<'a> Ground<'a> {
    pub fn new(terrains: &'a [TerrainDef], meshes: &'a [MeshDef], surfaces: &'a [Surface]) -> Self {
        let has_holes = terrains.iter().map(|terrain| terrain.surfaces.contains(&SurfaceId::HOLE)).collect();
        Self {
            terrains,
            meshes,
            surfaces,
            probes: vec![1.0],
            probe_span: [0.0, 1.0],
            has_holes,
            mesh_bounds: mesh_bounds(meshes),
            solids: OnceCell::new(),
        }
    }

    pub fn with_probes(self, widths: [f64; 4], probe_span: [f64; 2]) -> Self {
        Self { probes: widths.into(), probe_span, ..self }
    }

    fn is_road(&self, surface: SurfaceId) -> bool {
        self.surfaces[usize::from(surface.0)].grip >= ROAD_GRIP
    }

    fn solids(&self) -> &[(Arc<Setting>, bool)] {
        let probe = |(number, width): (usize, &f64)| {
            let size_m =
                [width + 0.05, self.probe_span[1] - self.probe_span[0], width + 0.05].map(|side| side as f32);
            Definition::prop(&number.to_string(), PropDef::new(Shape::Box { size_m }, 1000.0))
        };
        let build = |is_road: bool| {
            let chosen = self.meshes.iter().filter(|mesh| self.is_road(mesh.surface) == is_road);
            let meshes = chosen.map(|mesh| def!(MeshDef { surface: SurfaceId(0), ..mesh.clone() })).collect();
            let level = Some(def!(LevelDef { meshes, ..surfaces::blank_level() }))
                .filter(|level| !level.meshes.is_empty())?;
            Some((
                Setting::new(SettingDef::new(level, self.probes.iter().enumerate().map(probe).collect()))
                    .ok()?,
                is_road,
            ))
        };
        self.solids.get_or_init(|| [false, true].into_iter().filter_map(build).collect())
    }

    /// The highest ground at a place's X and Z.
    pub fn top(&self, place: DVec3) -> Option<GroundHit> {
        self.between(place, f64::MIN, f64::MAX)
    }

    /// The highest ground at a place's X and Z that lies between two heights.
    pub fn between(&self, place: DVec3, low: f64, high: f64) -> Option<GroundHit> {
        let land = self.terrains.iter().filter_map(|terrain| self.on_terrain(terrain, place));
        let built = self.mesh_bounds.into_iter().flat_map(|[min, max]| {
            let (from, to) = (high.min(max.y + 1.0), low.max(min.y - 1.0));
            self.solids().iter().filter_map(move |(setting, is_road)| {
                let hit = setting.level().ground_below(place.with_y(from), (from - to) as f32)?;
                let normal = hit.normal.as_dvec3().normalize_or(DVec3::Y);
                Some(GroundHit { at: hit.position, normal: normal * normal.y.signum(), is_road: *is_road })
            })
        });
        let within = land.chain(built).filter(|found| (low..=high).contains(&found.at.y));
        within.max_by(|a, b| a.at.y.total_cmp(&b.at.y))
    }

    /// Whether one of the probes can stand there without touching a mesh or being buried.
    pub fn is_clear(&self, footing: &GroundHit, probe: usize) -> bool {
        let is_buried = self.terrains.iter().zip(&self.has_holes).any(|(terrain, &has_holes)| {
            let cover = self.on_terrain(terrain, footing.at).map_or(0.0, |land| land.at.y - footing.at.y);
            // A heightfield with holes is only a crust, and a tunnel may run under it.
            cover > BURIED && !(has_holes && cover > self.probe_span[1] + 1.5)
        });
        let middle = footing.at + footing.normal * self.probe_span[0].midpoint(self.probe_span[1]);
        let lean = DQuat::from_rotation_arc(DVec3::Y, footing.normal).as_quat();
        let touches = |(setting, _): &(Arc<Setting>, bool)| {
            setting.level().deepest_overlap(&setting.kinds()[probe], middle, lean).is_some()
        };
        !is_buried && !self.solids().iter().any(touches)
    }

    /// Each cell is cut along the same diagonal as in the simulation.
    fn on_terrain(&self, terrain: &TerrainDef, place: DVec3) -> Option<GroundHit> {
        let (cell, columns) = (f64::from(terrain.cell_m), terrain.columns as usize);
        let (rows, local) = (terrain.heights.len() / columns, (place - DVec3::from(terrain.corner_m)) / cell);
        let split = |along: f64, samples: usize| {
            let index = (along as usize).min(samples - 2);
            (0.0..=(samples - 1) as f64).contains(&along).then_some((index, along - index as f64))
        };
        let ((column, right), (row, down)) = (split(local.x, columns)?, split(local.z, rows)?);
        let first = row * columns + column;
        let surface = Some(terrain.surfaces[first]).filter(|&surface| surface != SurfaceId::HOLE)?;
        let [near, east, south, far] = [0, 1, columns, columns + 1]
            .map(|step| f64::from(terrain.heights[first + step]) * TerrainDef::HEIGHT_STEP);
        let (base, along_x, along_z) = if right + down <= 1.0 {
            (near, east - near, south - near)
        } else {
            (east + south - far, far - south, far - east)
        };
        Some(GroundHit {
            at: place.with_y(terrain.corner_m[1] + base + along_x * right + along_z * down),
            normal: DVec3::new(-along_x, cell, -along_z).normalize(),
            is_road: self.is_road(surface),
        })
    }
}

/// The lowest and highest corner around all the vertices.
pub(crate) fn mesh_bounds(meshes: &[MeshDef]) -> Option<[DVec3; 2]> {
    let vertices =
        meshes.iter().flat_map(|mesh| (0..mesh.vertices_m.len() as u32).map(|index| vertex(mesh, index)));
    vertices.map(|at| [at; 2]).reduce(|[min, max], [at, _]| [min.min(at), max.max(at)])
}

pub(crate) fn vertex(mesh: &MeshDef, index: u32) -> DVec3 {
    DVec3::from(mesh.at_m) + DVec3::from(mesh.vertices_m[index as usize].map(f64::from))
}

/// The still surface of the water at a place's X and Z.
pub(crate) fn water_over(waters: &[WaterDef], place: DVec3) -> Option<DVec3> {
    let covers = |water: &&WaterDef| {
        [0, 2].iter().all(|&axis| (water.min_m[axis]..=water.max_m[axis]).contains(&place[axis]))
    };
    waters.iter().find(covers).map(|water| place.with_y(water.max_m[1]))
}
