//! A heightfield, cut into triangles on demand.

mod lanes;
mod relief;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use lanes::{RayHits, Rays};
use parry3d::bounding_volume::Aabb;
pub(crate) use relief::Relief;
use wide::i32x4;

use super::def::check_place;
use super::slots::{Patch, Slots};
use super::tile::TerrainHeader;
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

pub(super) fn clamp_height(height: i32) -> i32 {
    height.clamp(-MAX_HEIGHT, MAX_HEIGHT)
}

/// A heightfield's grid. The heights themselves are in each revision's [`Slots`].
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
    down: i32,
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
    pub fn new(header: &TerrainHeader, first_tile: usize) -> Checked<Self> {
        check_place("corner_m", &header.corner_m)?;
        in_range("cell_m", header.cell_m, 0.25..=1000.0)?;
        all_in_range("columns", &[header.columns, header.rows], 2..=MAX_SAMPLES as u32)?;
        let [columns, rows] = [header.columns, header.rows].map(|samples| samples as i32);
        let [across, down] = [columns, rows].map(|samples| (samples - 2) / SIDE + 1);
        let (corner, cell) = (header.corner_m.into(), f64::from(header.cell_m));
        Ok(Self {
            corner,
            cell,
            cells_a_metre: 1.0 / cell,
            columns,
            rows,
            has_holes: header.has_holes,
            first_tile,
            across,
            down,
        })
    }

    pub fn check_samples(heights: &[i32], surfaces: &[SurfaceId], surface_count: usize) -> Checked {
        all_in_range("heights", heights, -MAX_HEIGHT..=MAX_HEIGHT)?;
        let mut present = surfaces.iter().filter(|&&surface| surface != SurfaceId::HOLE);
        present.try_for_each(|surface| surface.check("surfaces", surface_count))
    }

    pub fn header(&self) -> TerrainHeader {
        TerrainHeader {
            corner_m: self.corner.into(),
            cell_m: self.cell as f32,
            columns: self.columns as u32,
            rows: self.rows as u32,
            has_holes: self.has_holes,
        }
    }

    /// Whether its samples lie where those of another do, seen from above.
    pub fn has_grid(&self, other: &TerrainHeader) -> bool {
        let grid = |it: &TerrainHeader| (it.corner_m[0], it.corner_m[2], it.cell_m, it.columns, it.rows);
        grid(&self.header()) == grid(other)
    }

    pub fn tile_count(&self) -> usize {
        (self.across * self.down) as usize
    }

    /// Their numbers in the level.
    pub fn tiles(&self) -> Range<usize> {
        self.first_tile..self.first_tile + self.tile_count()
    }

    /// A sample's height in the level.
    pub fn metres(&self, height: i32) -> f64 {
        self.corner.y + f64::from(height) * TerrainDef::HEIGHT_STEP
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

    pub fn sample_count_of(&self, tile: usize) -> usize {
        self.samples_of(tile).iter().map(Range::len).product()
    }

    /// The X and Z of each of those samples.
    pub fn places_of(&self, tile: usize) -> impl Iterator<Item = [f64; 2]> {
        let [columns, rows] = self.samples_of(tile);
        let along = |start: f64, index: usize| start + index as f64 * self.cell;
        rows.flat_map(move |row| {
            columns.clone().map(move |column| [along(self.corner.x, column), along(self.corner.z, row)])
        })
    }

    /// Its own tile at an X and Z, and the four samples there with their weights.
    pub fn locate(&self, [x, z]: [f64; 2]) -> Option<(usize, [(usize, f64); 4])> {
        let split = |metres: f64, samples: i32| {
            let at = Some(metres / self.cell).filter(|at| (0.0..=f64::from(samples - 1)).contains(at))?;
            let cell = (at as i32).min(samples - 2);
            Some((cell, at - f64::from(cell)))
        };
        let (column, right) = split(x - self.corner.x, self.columns)?;
        let (row, down) = split(z - self.corner.z, self.rows)?;
        let tile = (row / SIDE * self.across + column / SIDE) as usize;
        let width = self.samples_of(tile)[0].len();
        let first = (row % SIDE) as usize * width + (column % SIDE) as usize;
        let corners = [
            (first, (1.0 - right) * (1.0 - down)),
            (first + 1, right * (1.0 - down)),
            (first + width, (1.0 - right) * down),
            (first + width + 1, right * down),
        ];
        Some((tile, corners))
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

    /// Checks the samples of one of its own tiles.
    pub fn build(
        &self,
        tile: usize,
        heights: Vec<i32>,
        surfaces: Vec<SurfaceId>,
        surface_count: usize,
    ) -> Checked<Patch> {
        let count = self.sample_count_of(tile);
        require(
            heights.len() == count && surfaces.len() == count,
            "tile",
            "it has the wrong number of samples",
        )?;
        Self::check_samples(&heights, &surfaces, surface_count)?;
        Ok(Patch { heights: heights.into(), surfaces: surfaces.into() })
    }

    /// One of its own tiles, and where that starts.
    pub fn patch(&self, slots: &Slots, tile: usize) -> Option<(DVec3, GroundPatch)> {
        let [columns, rows] = self.samples_of(tile);
        let square = self.square(slots, [columns.start as i32, rows.start as i32])?;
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
    fn square<'a>(&'a self, slots: &'a Slots, [column, row]: [i32; 2]) -> Option<Square<'a>> {
        let (along, down) = (column >> SIDE.ilog2(), row >> SIDE.ilog2());
        let (tile, first) = ((down * self.across + along) as usize, [along * SIDE, down * SIDE]);
        let slot = slots.get(self.first_tile + tile)?;
        Some(Square {
            heights: slot.heights.as_ref()?,
            surfaces: &slot.patch.as_ref()?.surfaces,
            first,
            width: (SIDE + 1).min(self.columns - first[0]),
        })
    }

    /// How far from its centre an edit may move triangles, or zero if its circle misses the terrain.
    pub fn reach_of(&self, centre: DVec3, radius: f32) -> Checked<f32> {
        if self.cells_around(centre, radius).is_none() {
            return Ok(0.0);
        }
        in_range("radius_m", f64::from(radius), 0.0..=MAX_EDIT_CELLS * self.cell)?;
        Ok(radius + self.cell as f32)
    }

    fn cells_around(&self, centre: DVec3, radius: f32) -> Option<[Range<i32>; 2]> {
        let cells = self.cells(centre, &Aabb::new(Vec3::splat(-radius), Vec3::splat(radius)));
        cells.iter().all(|span| !span.is_empty()).then_some(cells)
    }

    /// Changes the tiles that are there, and marks them and the missing ones with the edit's revision. Returns the
    /// lowest height that it has set, in metres.
    pub fn reshape(
        &self,
        slots: &mut Slots,
        (centre, radius, change): (DVec3, f32, TerrainChange),
        revision: usize,
    ) -> Option<f64> {
        let [columns, rows] = self.cells_around(centre, radius)?;
        let tiles = |cells: &Range<i32>, samples: i32| {
            (cells.start - 1).max(0) / SIDE..=cells.end.min(samples - 2) / SIDE
        };
        let within = |own: &Range<usize>, cells: &Range<i32>| {
            own.start.max(cells.start as usize)..own.end.min(cells.end as usize + 1)
        };
        let mut lowest = i32::MAX;
        for tile in tiles(&rows, self.rows).flat_map(|down| {
            tiles(&columns, self.columns).map(move |along| (down * self.across + along) as usize)
        }) {
            let [own_columns, own_rows] = self.samples_of(tile);
            slots.update(self.first_tile + tile, |slot| {
                slot.revision = revision;
                let Some(heights) = slot.heights.as_mut().map(Arc::make_mut) else { return };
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
                        let metres = change.apply(self.metres(*height), reach);
                        *height = nearest((metres - self.corner.y) / TerrainDef::HEIGHT_STEP)
                            .clamp((-MAX_HEIGHT).into(), MAX_HEIGHT.into())
                            as i32;
                        lowest = lowest.min(*height);
                    }
                }
            });
        }
        (lowest < i32::MAX).then(|| self.metres(lowest))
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
    fn visit_cells(&self, slots: &Slots, [columns, rows]: [Range<i32>; 2], mut visit: impl FnMut(Cell)) {
        let mut last: Option<Square> = None;
        for row in rows {
            for column in columns.clone() {
                if !last.as_ref().is_some_and(|square| square.holds([column, row])) {
                    last = self.square(slots, [column, row]);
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
        slots: &Slots,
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
        self.visit_cells(slots, cells, |cell| {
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
        slots: &Slots,
        (anchor, region): (DVec3, &Aabb),
        [origin, direction]: [Vec3; 2],
        mut offer: impl FnMut((f32, Vec3), SurfaceId),
    ) {
        let side = self.cell as f32;
        let steepness = splat((TerrainDef::HEIGHT_STEP * self.cells_a_metre) as f32);
        self.visit_cells(
            slots,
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
    pub fn sharp_edges(&self, slots: &Slots, half: Half, normal: Vec3) -> Edges {
        let [own, across] = half.samples();
        let height_in = |cell @ [column, row]: [i32; 2], sample: [i32; 2]| {
            let inside = (0..self.columns - 1).contains(&column) && (0..self.rows - 1).contains(&row);
            let square = inside.then(|| self.square(slots, cell))??;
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
