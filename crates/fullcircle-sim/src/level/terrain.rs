//! A heightfield, cut into triangles on demand.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parry3d::bounding_volume::Aabb;

use super::def::check_place;
use super::tile::TerrainOutline;
use super::triangle::{Edges, Source, Triangle, falls_away, normal_of};
use super::{SurfaceId, TerrainChange, TerrainDef, padded};
use crate::check::{Checked, all_in_range, in_range, require};
use crate::float::nearest;
use crate::{DVec3, Vec3};

/// The cells along a tile's side. Neighbours both hold the samples between them.
const SIDE: i32 = 128;
/// The widest edit, as a radius in cells.
const MAX_EDIT_CELLS: f64 = 120.0;
pub(super) const MAX_SAMPLES: usize = 16_385;
/// About 16 km, in height steps.
const MAX_HEIGHT: i32 = 1 << 24;

/// One of the two triangles of a cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Half {
    column: i32,
    row: i32,
    far: bool,
}

impl Half {
    /// Its three samples, then the sample across each of its edges.
    fn samples(self) -> [[[i32; 2]; 3]; 2] {
        let offsets = if self.far {
            [[[1, 1], [1, 0], [0, 1]], [[2, 0], [0, 0], [0, 2]]]
        } else {
            [[[0, 0], [0, 1], [1, 0]], [[-1, 1], [1, 1], [1, -1]]]
        };
        offsets.map(|three| three.map(|[right, down]| [self.column + right, self.row + down]))
    }
}

/// The heights of tiles that edits have changed, by the tile's number in the level.
pub(super) type Reshaped = BTreeMap<usize, Arc<[i32]>>;

struct Patch {
    heights: Box<[i32]>,
    surfaces: Box<[SurfaceId]>,
}

pub(super) struct Terrain {
    corner: DVec3,
    cell: f64,
    columns: i32,
    rows: i32,
    has_holes: bool,
    /// The number of its first tile in the level, and how many it has in a row.
    pub first_tile: usize,
    across: i32,
    patches: Vec<OnceLock<Patch>>,
}

/// One tile, as it is in some revision of the level.
#[derive(Clone, Copy)]
struct Square<'a> {
    heights: &'a [i32],
    surfaces: &'a [SurfaceId],
    first: [i32; 2],
    width: i32,
}

impl Square<'_> {
    #[inline]
    fn index(&self, [column, row]: [i32; 2]) -> usize {
        ((row - self.first[1]) * self.width + column - self.first[0]) as usize
    }
}

impl Terrain {
    pub fn new(outline: &TerrainOutline, first_tile: usize) -> Checked<Self> {
        check_place("corner_m", &outline.corner_m)?;
        in_range("cell_m", outline.cell_m, 0.25..=1000.0)?;
        all_in_range("columns", &[outline.columns, outline.rows], 2..=MAX_SAMPLES as u32)?;
        let [columns, rows] = [outline.columns, outline.rows].map(|samples| samples as i32);
        let [across, down] = [columns, rows].map(|samples| (samples - 2) / SIDE + 1);
        let patches = (0..across * down).map(|_| OnceLock::new()).collect();
        let (corner, cell) = (outline.corner_m.into(), f64::from(outline.cell_m));
        Ok(Self { corner, cell, columns, rows, has_holes: outline.has_holes, first_tile, across, patches })
    }

    pub fn check_samples(heights: &[i32], surfaces: &[SurfaceId], surface_count: usize) -> Checked {
        all_in_range("heights", heights, -MAX_HEIGHT..=MAX_HEIGHT)?;
        let mut present = surfaces.iter().filter(|&&surface| surface != SurfaceId::HOLE);
        present.try_for_each(|surface| surface.check("surfaces", surface_count))
    }

    pub fn tile_count(&self) -> usize {
        self.patches.len()
    }

    pub fn sample_count(&self) -> usize {
        self.columns as usize * self.rows as usize
    }

    /// The columns and rows of the samples of one of its own tiles.
    pub fn samples_of(&self, tile: usize) -> [Range<usize>; 2] {
        let span = |index: i32, samples: i32| {
            (index * SIDE) as usize..((index + 1) * SIDE + 1).min(samples) as usize
        };
        [span(tile as i32 % self.across, self.columns), span(tile as i32 / self.across, self.rows)]
    }

    /// All that a tile can affect, seen from above. An edge looks two cells past itself to see if it is sharp.
    pub fn footprint(&self, tile: usize) -> Aabb {
        let [columns, rows] = self.samples_of(tile);
        let at = |column: usize, row: usize, more: f64| {
            (DVec3::new(column as f64, 0.0, row as f64) + more) * self.cell
        };
        let (low, high) = (at(columns.start, rows.start, -2.0), at(columns.end, rows.end, 1.0));
        padded(self.corner, &Aabb::new(low.as_vec3(), high.as_vec3()))
    }

    /// Says whether the tile is new.
    pub fn fill(
        &self,
        tile: usize,
        heights: Vec<i32>,
        surfaces: Vec<SurfaceId>,
        surface_count: usize,
    ) -> Checked<bool> {
        let count = self.samples_of(tile).map(|span| span.len()).iter().product::<usize>();
        require(
            heights.len() == count && surfaces.len() == count,
            "tile",
            "it has the wrong number of samples",
        )?;
        Self::check_samples(&heights, &surfaces, surface_count)?;
        Ok(self.patches[tile].set(Patch { heights: heights.into(), surfaces: surfaces.into() }).is_ok())
    }

    pub fn has(&self, tile: usize) -> bool {
        self.patches[tile].get().is_some()
    }

    /// The tile that holds a cell.
    #[inline]
    fn square<'a>(&'a self, reshaped: &'a Reshaped, [column, row]: [i32; 2]) -> Option<Square<'a>> {
        let (tile, first) =
            ((row / SIDE * self.across + column / SIDE) as usize, [column / SIDE * SIDE, row / SIDE * SIDE]);
        let patch = self.patches[tile].get()?;
        let heights = reshaped.get(&(self.first_tile + tile)).map_or(&patch.heights[..], |heights| heights);
        Some(Square {
            heights,
            surfaces: &patch.surfaces,
            first,
            width: (SIDE + 1).min(self.columns - first[0]),
        })
    }

    /// Changes the tiles that it has, or `only` that one of the level's. Returns how far from the centre
    /// triangles may have moved, or zero if the circle misses the terrain.
    pub fn reshape(
        &self,
        reshaped: &mut Reshaped,
        ([x, z], radius, change): ([f64; 2], f32, TerrainChange),
        only: Option<usize>,
    ) -> Checked<f32> {
        let centre = DVec3::new(x, 0.0, z);
        let [columns, rows] = self.cells(centre, &Aabb::new(Vec3::splat(-radius), Vec3::splat(radius)));
        if columns.is_empty() || rows.is_empty() {
            return Ok(0.0);
        }
        in_range("radius_m", f64::from(radius), 0.0..=MAX_EDIT_CELLS * self.cell)?;
        let tiles = |cells: &Range<i32>, samples: i32| {
            (cells.start - 1).max(0) / SIDE..=cells.end.min(samples - 2) / SIDE
        };
        for tile in tiles(&rows, self.rows).flat_map(|down| {
            tiles(&columns, self.columns).map(move |along| (down * self.across + along) as usize)
        }) {
            let Some(patch) =
                self.patches[tile].get().filter(|_| only.is_none_or(|only| only == self.first_tile + tile))
            else {
                continue;
            };
            let heights = Arc::make_mut(
                reshaped.entry(self.first_tile + tile).or_insert_with(|| patch.heights[..].into()),
            );
            let [own_columns, own_rows] = self.samples_of(tile);
            let within = |own: &Range<usize>, cells: &Range<i32>| {
                own.start.max(cells.start as usize)..own.end.min(cells.end as usize + 1)
            };
            for (column, row) in within(&own_rows, &rows)
                .flat_map(|row| within(&own_columns, &columns).map(move |column| (column, row)))
            {
                let height =
                    &mut heights[(row - own_rows.start) * own_columns.len() + column - own_columns.start];
                let reach = f64::from(
                    self.vertex([column as i32, row as i32], 0, centre).with_y(0.0).length_squared()
                        / (radius * radius),
                );
                if reach < 1.0 {
                    let metres =
                        change.apply(self.corner.y + f64::from(*height) * TerrainDef::HEIGHT_STEP, reach);
                    *height = nearest((metres - self.corner.y) / TerrainDef::HEIGHT_STEP)
                        .clamp((-MAX_HEIGHT).into(), MAX_HEIGHT.into()) as i32;
                }
            }
        }
        Ok(radius + self.cell as f32)
    }

    #[inline]
    fn vertex(&self, [column, row]: [i32; 2], height: i32, anchor: DVec3) -> Vec3 {
        let local = DVec3::new(
            f64::from(column) * self.cell,
            f64::from(height) * TerrainDef::HEIGHT_STEP,
            f64::from(row) * self.cell,
        );
        (self.corner - anchor + local).as_vec3()
    }

    /// The columns and rows of the cells under `region`, which is relative to `anchor`.
    fn cells(&self, anchor: DVec3, region: &Aabb) -> [Range<i32>; 2] {
        let span = |axis: usize, samples: i32| {
            // The added 1 makes the cast round down on both sides of the first sample.
            let after =
                |at: f32| ((anchor[axis] - self.corner[axis] + f64::from(at)) / self.cell + 1.0) as i32;
            (after(region.mins[axis]).max(1) - 1)..after(region.maxs[axis]).min(samples - 1)
        };
        [span(0, self.columns), span(2, self.rows)]
    }

    /// Visits the triangles that reach up into `region` or above it, in a fixed order.
    pub fn visit(
        &self,
        (terrain, reshaped): (usize, &Reshaped),
        anchor: DVec3,
        region: &Aabb,
        mut visit: impl FnMut(Triangle),
    ) {
        let [columns, rows] = self.cells(anchor, region);
        let floor = ((anchor.y - self.corner.y + f64::from(region.mins.y)) / TerrainDef::HEIGHT_STEP) as i32;
        for row in rows {
            for column in columns.clone() {
                let Some(square) = self.square(reshaped, [column, row]) else { continue };
                let (at, width) = (square.index([column, row]), square.width as usize);
                let heights = [at, at + width, at + 1, at + width + 1].map(|at| square.heights[at]);
                if heights.iter().all(|&height| height + 1 < floor) || square.surfaces[at] == SurfaceId::HOLE
                {
                    continue;
                }
                let [a, b, c, d] = [0, 1, 2, 3].map(|corner| {
                    self.vertex([column + corner / 2, row + corner % 2], heights[corner as usize], anchor)
                });
                for (far, corners) in [(false, [a, b, c]), (true, [d, c, b])] {
                    let source = Source::Terrain {
                        terrain,
                        half: Half { column, row, far },
                        is_hollow: self.has_holes,
                    };
                    visit(Triangle {
                        corners,
                        normal: normal_of(corners).unwrap_or(Vec3::Y),
                        surface: square.surfaces[at],
                        source,
                    });
                }
            }
        }
    }

    /// Ridges, the rims of holes, and the terrain's own border.
    pub fn sharp_edges(&self, reshaped: &Reshaped, half: Half, normal: Vec3) -> Edges {
        let [own, across] = half.samples();
        let height_in = |cell @ [column, row]: [i32; 2], sample: [i32; 2]| {
            let inside = (0..self.columns - 1).contains(&column) && (0..self.rows - 1).contains(&row);
            let square = inside.then(|| self.square(reshaped, cell))??;
            (square.surfaces[square.index(cell)] != SurfaceId::HOLE)
                .then(|| square.heights[square.index(sample)])
        };
        let own_height = |sample: [i32; 2]| height_in([half.column, half.row], sample).unwrap_or(0);
        let anchor = self.corner + self.vertex(own[0], own_height(own[0]), self.corner).as_dvec3();
        [0, 1, 2].map(|edge| {
            let ends = [own[edge], own[(edge + 1) % 3]];
            let cell = [0, 1].map(|axis| ends[0][axis].min(ends[1][axis]).min(across[edge][axis]));
            height_in(cell, across[edge]).is_none_or(|height| {
                let ends = ends.map(|sample| self.vertex(sample, own_height(sample), anchor));
                falls_away(normal, ends, self.vertex(across[edge], height, anchor))
            })
        })
    }
}
