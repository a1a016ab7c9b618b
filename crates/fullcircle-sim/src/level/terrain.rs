//! A heightfield, cut into triangles on demand.

use std::ops::Range;
use std::sync::Arc;

use parry3d::bounding_volume::Aabb;

use super::def::check_place;
use super::triangle::{Edges, Source, Triangle, falls_away, normal_of};
use super::{SurfaceId, TerrainChange, TerrainDef};
use crate::check::{Checked, all_in_range, in_range, require};
use crate::float::nearest;
use crate::{DVec3, Vec3};

const CHUNK: usize = 4096;
/// The widest edit, as a radius in cells.
const MAX_EDIT_CELLS: f64 = 120.0;
const MAX_SAMPLES: usize = 8193;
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

#[derive(Clone)]
pub(super) struct Terrain {
    corner: DVec3,
    cell: f64,
    columns: i32,
    rows: i32,
    /// In chunks that edited copies of a level share until one is changed.
    heights: Vec<Arc<[i32]>>,
    surfaces: Arc<[SurfaceId]>,
}

impl Terrain {
    pub fn new(def: &TerrainDef, surface_count: usize) -> Checked<Self> {
        check_place("corner_m", &def.corner_m)?;
        in_range("cell_m", def.cell_m, 0.25..=1000.0)?;
        let columns = def.columns as usize;
        in_range("columns", columns, 2..=MAX_SAMPLES)?;
        let rows = def.heights.len() / columns;
        let whole_rows = rows * columns == def.heights.len() && (2..=MAX_SAMPLES).contains(&rows);
        require(whole_rows, "heights", format_args!("give 2 to {MAX_SAMPLES} whole rows of {columns}"))?;
        all_in_range("heights", &def.heights, -MAX_HEIGHT..=MAX_HEIGHT)?;
        require(def.surfaces.len() == def.heights.len(), "surfaces", "give one for each height")?;
        def.surfaces.iter().try_for_each(|surface| surface.check("surfaces", surface_count))?;
        Ok(Self {
            corner: def.corner_m.into(),
            cell: f64::from(def.cell_m),
            columns: columns as i32,
            rows: rows as i32,
            heights: def.heights.chunks(CHUNK).map(Arc::from).collect(),
            surfaces: def.surfaces.as_slice().into(),
        })
    }

    #[inline]
    fn index(&self, [column, row]: [i32; 2]) -> usize {
        (row * self.columns + column) as usize
    }

    #[inline]
    fn height(&self, sample: [i32; 2]) -> i32 {
        let index = self.index(sample);
        self.heights[index / CHUNK][index % CHUNK]
    }

    /// Returns how far from the centre triangles may have moved, or zero if the circle misses the terrain.
    pub fn reshape(&mut self, [x, z]: [f64; 2], radius: f32, change: TerrainChange) -> Checked<f32> {
        let centre = DVec3::new(x, 0.0, z);
        let [columns, rows] = self.cells(centre, &Aabb::new(Vec3::splat(-radius), Vec3::splat(radius)));
        if columns.is_empty() || rows.is_empty() {
            return Ok(0.0);
        }
        in_range("radius_m", f64::from(radius), 0.0..=MAX_EDIT_CELLS * self.cell)?;
        for sample in (rows.start..=rows.end)
            .flat_map(|row| (columns.start..=columns.end).map(move |column| [column, row]))
        {
            let reach =
                f64::from(self.vertex(sample, centre).with_y(0.0).length_squared() / (radius * radius));
            if reach < 1.0 {
                let height = change
                    .apply(self.corner.y + f64::from(self.height(sample)) * TerrainDef::HEIGHT_STEP, reach);
                let steps = nearest((height - self.corner.y) / TerrainDef::HEIGHT_STEP);
                let index = self.index(sample);
                Arc::make_mut(&mut self.heights[index / CHUNK])[index % CHUNK] =
                    steps.clamp((-MAX_HEIGHT).into(), MAX_HEIGHT.into()) as i32;
            }
        }
        Ok(radius + self.cell as f32)
    }

    #[inline]
    fn vertex(&self, sample @ [column, row]: [i32; 2], anchor: DVec3) -> Vec3 {
        let height = f64::from(self.height(sample)) * TerrainDef::HEIGHT_STEP;
        let local = DVec3::new(f64::from(column) * self.cell, height, f64::from(row) * self.cell);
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
    pub fn visit(&self, terrain: usize, anchor: DVec3, region: &Aabb, mut visit: impl FnMut(Triangle)) {
        let [columns, rows] = self.cells(anchor, region);
        let floor = ((anchor.y - self.corner.y + f64::from(region.mins.y)) / TerrainDef::HEIGHT_STEP) as i32;
        for row in rows {
            for column in columns.clone() {
                let square = [[column, row], [column, row + 1], [column + 1, row], [column + 1, row + 1]];
                if square.iter().all(|&sample| self.height(sample) + 1 < floor) {
                    continue;
                }
                let [a, b, c, d] = square.map(|sample| self.vertex(sample, anchor));
                let surface = self.surfaces[self.index(square[0])];
                for (far, corners) in [(false, [a, b, c]), (true, [d, c, b])] {
                    let source = Source::Terrain { terrain, half: Half { column, row, far } };
                    visit(Triangle {
                        corners,
                        normal: normal_of(corners).unwrap_or(Vec3::Y),
                        surface,
                        source,
                    });
                }
            }
        }
    }

    /// Ridges, and the terrain's own border.
    pub fn sharp_edges(&self, half: Half, normal: Vec3) -> Edges {
        let [own, across] = half.samples();
        let anchor = self.corner + self.vertex(own[0], self.corner).as_dvec3();
        [0, 1, 2].map(|edge| {
            let [column, row] = across[edge];
            let inside = (0..self.columns).contains(&column) && (0..self.rows).contains(&row);
            let ends = [own[edge], own[(edge + 1) % 3]].map(|sample| self.vertex(sample, anchor));
            !inside || falls_away(normal, ends, self.vertex(across[edge], anchor))
        })
    }
}
