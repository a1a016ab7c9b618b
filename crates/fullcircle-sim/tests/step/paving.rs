//! Flat floors and walls, put together in each of the ways that level editors use.

use fastrand::Rng;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::{InstancesDef, LevelDef, MeshDef, PieceDef, Placement};
use fullcircle_sim::{Quat, Shape, Vec3, def};

use crate::track::{bare_level, piece};

/// How far a face reaches each way, in metres.
const HALF: f32 = 250.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paving {
    /// Two triangles.
    Sheet,
    /// Sheets that share their corners.
    Grid,
    /// Rows of sheets, whose corners lie on the next row's edges.
    TJoined,
    Overlapping,
    /// Closed boxes in one mesh, and in a mesh each.
    Boxes,
    BoxMeshes,
    Pieces,
    Hulls,
    Instances,
    /// Each tile is one of the others.
    Mixed,
}

pub const PAVINGS: [Paving; 10] = {
    use Paving::*;
    [Sheet, Grid, TJoined, Overlapping, Boxes, BoxMeshes, Pieces, Hulls, Instances, Mixed]
};

/// A plane through the origin.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub paving: Paving,
    /// From lying level: about X, and then about Y.
    pub tilt_deg: [f32; 2],
    /// Of the tiles near the origin.
    pub tile_m: f32,
    pub thickness_m: f32,
}

impl Face {
    pub fn floor(paving: Paving) -> Self {
        Self { paving, tilt_deg: [0.0; 2], tile_m: 2.0, thickness_m: 0.5 }
    }

    pub fn wall(paving: Paving) -> Self {
        Self { tilt_deg: [90.0, 0.0], thickness_m: 0.05, ..Self::floor(paving) }
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.tilt_deg[1].to_radians())
            * Quat::from_rotation_x(self.tilt_deg[0].to_radians())
    }

    pub fn normal(&self) -> Vec3 {
        self.rotation() * Vec3::Y
    }

    /// Twelve tiles across the middle, and one to each side for the rest.
    fn cuts(&self, offset: f32) -> Vec<f32> {
        let middle = (-6..=6).map(|cut| (cut as f32 + offset) * self.tile_m);
        let middle = middle.filter(|_| self.paving != Paving::Sheet);
        [-HALF].into_iter().chain(middle).chain([HALF]).collect()
    }

    fn lay(&self, level: &mut LevelDef, random: &mut Rng) {
        level.meshes.push(def!(MeshDef { surface: ASPHALT }));
        let shared = level.meshes.len() - 1;
        for row in self.cuts(0.0).windows(2) {
            let stagger = if self.paving == Paving::Grid { 0.0 } else { random.f32() };
            for column in self.cuts(stagger).windows(2) {
                let paving = match self.paving {
                    Paving::Mixed => PAVINGS[random.usize(2..PAVINGS.len() - 1)],
                    paving => paving,
                };
                let tile =
                    [Vec3::new(column[0], -self.thickness_m, row[0]), Vec3::new(column[1], 0.0, row[1])];
                self.lay_tile(level, (paving, shared), tile, random);
            }
        }
    }

    fn lay_tile(
        &self,
        level: &mut LevelDef,
        (paving, shared): (Paving, usize),
        tile: [Vec3; 2],
        random: &mut Rng,
    ) {
        let lap = Vec3::new(0.3, 0.0, 0.3) * f32::from(paving == Paving::Overlapping);
        let (low, high) = (tile[0] - lap, tile[1] + lap);
        let corners: [Vec3; 8] = std::array::from_fn(|bits| {
            Vec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { high[axis] } else { low[axis] }))
        });
        let (block, centre) = (Shape::Box { size_m: (high - low).into() }, low.midpoint(high));
        let at_m = (self.rotation() * centre).as_dvec3().into();
        let rotation_deg = [self.tilt_deg[0], self.tilt_deg[1], 0.0];
        let mut add_quads = |mesh: &mut MeshDef, count: usize| {
            let quads = [[2, 3, 7, 6], [0, 1, 5, 4], [0, 2, 6, 4], [1, 3, 7, 5], [0, 1, 3, 2], [4, 5, 7, 6]];
            let first = mesh.vertices_m.len() as u32;
            mesh.vertices_m.extend(corners.map(|corner| (self.rotation() * corner).to_array()));
            for [a, b, c, d] in quads[..count].iter().map(|quad| quad.map(|corner| first + corner)) {
                mesh.triangles.extend([[a, b, c], if random.bool() { [a, c, d] } else { [a, d, c] }]);
            }
        };
        match paving {
            Paving::Boxes => add_quads(&mut level.meshes[shared], 6),
            Paving::BoxMeshes => {
                let mut mesh = def!(MeshDef { surface: ASPHALT });
                add_quads(&mut mesh, 6);
                level.meshes.push(mesh);
            }
            Paving::Pieces => level.pieces.push(def!(PieceDef { rotation_deg, ..piece(block, at_m) })),
            Paving::Hulls => {
                let hull = Shape::Hull { points_m: corners.map(|corner| (corner - centre).into()).into() };
                level.pieces.push(def!(PieceDef { rotation_deg, ..piece(hull, at_m) }));
            }
            Paving::Instances => level.instances.push(def!(InstancesDef {
                name: format!("tile {}", level.instances.len()),
                shapes: vec![block.into()],
                surface: ASPHALT,
                placements: vec![Placement { at_m, rotation_deg, scale: 1.0 }],
            })),
            _ => add_quads(&mut level.meshes[shared], 1),
        }
    }
}

pub fn paved(faces: &[Face], seed: u64) -> LevelDef {
    let (mut level, mut random) = (bare_level(), Rng::with_seed(seed));
    faces.iter().for_each(|face| face.lay(&mut level, &mut random));
    level
}
