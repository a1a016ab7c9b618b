//! A heightfield, cut into triangles on demand.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parry3d::bounding_volume::Aabb;
use wide::i32x4;

use super::def::check_place;
use super::tile::TerrainOutline;
use super::triangle::{Edges, Floor, SEAM, Source, Triangle, falls_away, normal_of};
use super::{GroundPatch, SurfaceId, TerrainChange, TerrainDef, padded};
use crate::check::{Checked, all_in_range, in_range, require};
use crate::numeric::float::nearest;
use crate::numeric::lanes::{Lanes, Vec3Lanes, smaller, splat};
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

pub(super) struct Cell {
    column: i32,
    row: i32,
    /// Down its first column, then down its second.
    heights: [i32; 4],
    surface: SurfaceId,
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
    cells_a_metre: f64,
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
    fn holds(&self, [column, row]: [i32; 2]) -> bool {
        ((column - self.first[0]) | (row - self.first[1])).cast_unsigned() < SIDE as u32
    }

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
        Ok(Self {
            corner,
            cell,
            cells_a_metre: 1.0 / cell,
            columns,
            rows,
            has_holes: outline.has_holes,
            first_tile,
            across,
            patches,
        })
    }

    pub fn check_samples(heights: &[i32], surfaces: &[SurfaceId], surface_count: usize) -> Checked {
        all_in_range("heights", heights, -MAX_HEIGHT..=MAX_HEIGHT)?;
        let mut present = surfaces.iter().filter(|&&surface| surface != SurfaceId::HOLE);
        present.try_for_each(|surface| surface.check("surfaces", surface_count))
    }

    pub fn tile_count(&self) -> usize {
        self.patches.len()
    }

    /// The height of a sample of 0.
    pub fn base(&self) -> f64 {
        self.corner.y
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

    /// One of its own tiles, and where that starts.
    pub fn patch(&self, reshaped: &Reshaped, tile: usize) -> Option<(DVec3, GroundPatch)> {
        let [columns, rows] = self.samples_of(tile);
        let square = self.square(reshaped, [columns.start as i32, rows.start as i32])?;
        let metres = |&height: &i32| (f64::from(height) * TerrainDef::HEIGHT_STEP) as f32;
        let patch = GroundPatch {
            cell_m: self.cell as f32,
            columns: columns.len(),
            heights_m: square.heights.iter().map(metres).collect(),
            surfaces: square.surfaces.into(),
        };
        Some((self.corner + DVec3::new(columns.start as f64, 0.0, rows.start as f64) * self.cell, patch))
    }

    /// The tile that holds a cell.
    #[inline]
    fn square<'a>(&'a self, reshaped: &'a Reshaped, [column, row]: [i32; 2]) -> Option<Square<'a>> {
        let (along, down) = (column >> SIDE.ilog2(), row >> SIDE.ilog2());
        let (tile, first) = ((down * self.across + along) as usize, [along * SIDE, down * SIDE]);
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
    #[inline(always)]
    fn cells(&self, anchor: DVec3, region: &Aabb) -> [Range<i32>; 2] {
        let span = |axis: usize, samples: i32| {
            // The added 1 makes the cast round down on both sides of the first sample.
            let after = |at: f32| {
                ((anchor[axis] - self.corner[axis] + f64::from(at)) * self.cells_a_metre + 1.0) as i32
            };
            (after(region.mins[axis]).max(1) - 1)..after(region.maxs[axis]).min(samples - 1)
        };
        [span(0, self.columns), span(2, self.rows)]
    }

    /// Visits cells in a fixed order, less the holes.
    #[inline(always)]
    fn visit_cells(
        &self,
        reshaped: &Reshaped,
        [columns, rows]: [Range<i32>; 2],
        mut visit: impl FnMut(Cell),
    ) {
        let mut last: Option<Square> = None;
        for row in rows {
            for column in columns.clone() {
                if !last.as_ref().is_some_and(|square| square.holds([column, row])) {
                    last = self.square(reshaped, [column, row]);
                }
                let Some(square) = &last else { continue };
                let at = square.index([column, row]);
                let (near, far) =
                    (&square.heights[at..][..2], &square.heights[at + square.width as usize..][..2]);
                if square.surfaces[at] != SurfaceId::HOLE {
                    let heights = [near[0], far[0], near[1], far[1]];
                    visit(Cell { column, row, heights, surface: square.surfaces[at] });
                }
            }
        }
    }

    /// Visits the cells that reach up into `region` or above it, and above `floor`.
    #[inline(always)]
    pub fn visit_risen(
        &self,
        reshaped: &Reshaped,
        anchor: DVec3,
        (region, floor): (&Aabb, Floor),
        mut visit: impl FnMut(Cell),
    ) {
        let cells = self.cells(anchor, region);
        let lowest = ((anchor.y - self.corner.y + f64::from(region.mins.y)) / TerrainDef::HEIGHT_STEP) as i32;
        let (first, lowest) =
            (cells.clone().map(|span| span.start), lowest.clamp(-2 * MAX_HEIGHT, 2 * MAX_HEIGHT));
        let side = self.cell as f32;
        let step = floor.up * Vec3::new(side, TerrainDef::HEIGHT_STEP as f32, side);
        let above = Lanes::from([0.0, step.z, step.x, step.x + step.z])
            + splat(self.vertex(first, lowest, anchor).dot(floor.up) - floor.height);
        self.visit_cells(reshaped, cells, |cell| {
            let rise = (i32x4::from(cell.heights) - i32x4::splat(lowest)).round_float();
            let along = (cell.column - first[0]) as f32 * step.x + (cell.row - first[1]) as f32 * step.z;
            if (above + splat(along) + rise * splat(step.y)).simd_ge(Lanes::ZERO).any()
                && rise.simd_ge(splat(-1.0)).any()
            {
                visit(cell);
            }
        });
    }

    /// `terrain` is its own number in the level.
    #[inline]
    pub fn triangles(
        &self,
        terrain: usize,
        Cell { column, row, heights, surface }: Cell,
        anchor: DVec3,
    ) -> [Triangle; 2] {
        let vertex = |corner: i32| {
            self.vertex([column + corner / 2, row + corner % 2], heights[corner as usize], anchor)
        };
        let (b, c) = (vertex(1), vertex(2));
        let triangle = |far: bool, corners: [Vec3; 3]| Triangle {
            corners,
            normal: normal_of(corners).unwrap_or(Vec3::Y),
            surface,
            source: Source::Terrain { terrain, half: Half { column, row, far }, is_hollow: self.has_holes },
        };
        [triangle(false, [vertex(0), b, c]), triangle(true, [vertex(3), c, b])]
    }

    /// Offers each distance along a unit ray at which it meets the ground in `region`, with the normal of
    /// the side that it meets. This is every wheel's ray, so it builds no triangles.
    #[inline]
    pub fn cast(
        &self,
        reshaped: &Reshaped,
        (anchor, region): (DVec3, &Aabb),
        [origin, direction]: [Vec3; 2],
        mut offer: impl FnMut((f32, Vec3), SurfaceId),
    ) {
        let side = self.cell as f32;
        let steepness = splat((TerrainDef::HEIGHT_STEP * self.cells_a_metre) as f32);
        self.visit_cells(
            reshaped,
            self.cells(anchor, region),
            |Cell { column, row, heights: [a, b, c, d], surface }| {
                // One lane for each triangle, so that which one is hit costs no branch.
                let lanes =
                    |near: i32, far: i32| i32x4::from([near, far, near, far]).round_float() * steepness;
                let normal = Vec3Lanes { x: lanes(a - c, b - d), y: Lanes::ONE, z: lanes(a - b, c - d) };
                let shared = Vec3Lanes::splat(self.vertex([column, row + 1], b, anchor) - origin);
                let closing = normal.dot(Vec3Lanes::splat(direction));
                let distance = normal.dot(shared) / closing;
                // From each triangle's square corner, inwards.
                let inward = Lanes::from([1.0, -1.0, 1.0, -1.0]);
                let x =
                    (distance * splat(direction.x) - shared.x) * inward + Lanes::from([0.0, side, 0.0, side]);
                let z =
                    (distance * splat(direction.z) - shared.z) * inward + Lanes::from([side, 0.0, side, 0.0]);
                let is_inside = smaller(smaller(x, z), splat(side) - x - z).simd_ge(splat(-SEAM * side));
                let distance = (is_inside & distance.simd_ge(Lanes::ZERO))
                    .select(distance, splat(f32::INFINITY))
                    .to_array();
                let lane = usize::from(distance[1] < distance[0]);
                if distance[lane] < f32::INFINITY {
                    let facing = if closing.as_array()[lane] < 0.0 { 1.0 } else { -1.0 };
                    offer((distance[lane], normal.get(lane).normalize() * facing), surface);
                }
            },
        );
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
