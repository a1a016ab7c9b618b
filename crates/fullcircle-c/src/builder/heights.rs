//! Adding the engine's own terrain to a level.

use fullcircle::sim::level::{SurfaceId, TerrainDef};
use fullcircle::sim::{DVec3, def};

use super::FcBuilder;
use super::geometry::{add_checked, within};
use crate::axes::{Conversion, FC_AXES_UNREAL};
use crate::error::{Failure, FcResult};
use crate::maths::FcPoint;
use crate::memory::{Tagged, array, read_tagged};
use crate::numbers::finite;

const MOST_SAMPLES_A_SIDE: u32 = 16_385;

/// A grid of heights, with solid ground below it. Each row runs along +X. Rows follow each other along +Z, or along
/// +Y in Unreal's axes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcHeights {
    pub size: u32,
    /// Which of the `FC_AXES` its position, its cell and its heights are in.
    pub axes: u32,
    /// Where the first sample is when its height is 0.
    pub position: FcPoint,
    /// The distance between samples, from 0.25 to 1,000 m.
    pub cell: f32,
    /// Samples in each row, from 2 to 16,385.
    pub columns: u32,
    pub rows: u32,
    /// What it is all made of, if `surfaces` is null.
    pub surface: u8,
    /// One for each sample, row by row. They are rounded to 1/1,024 m.
    pub heights: *const f32,
    /// For each sample, the surface of the cell that it begins. It may be null.
    pub surfaces: *const u8,
}

impl Tagged for FcHeights {}

/// One of the engine's two ways across the grid.
#[derive(Clone, Copy)]
struct Side {
    /// In our axes.
    direction: DVec3,
    samples: usize,
    stride: usize,
}

impl Side {
    fn is_reversed(self) -> bool {
        self.direction.element_sum() < 0.0
    }

    /// For our sample along this side: how far into their arrays it is, and how far the cell that it begins is.
    fn offsets(self, ours: usize) -> [usize; 2] {
        let sample = if self.is_reversed() { self.samples - 1 - ours } else { ours };
        [sample, sample.saturating_sub(self.is_reversed().into())].map(|index| index * self.stride)
    }
}

/// Adds a terrain. A level has up to 64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_builder_add_heights(builder: FcBuilder, grid: *const FcHeights) -> FcResult {
    builder.change(|builder| {
        let grid = read_tagged(grid, "grid")?;
        if ![grid.columns, grid.rows].iter().all(|count| (2..=MOST_SAMPLES_A_SIDE).contains(count)) {
            return Err(Failure::argument(format_args!("give 2 to {MOST_SAMPLES_A_SIDE} columns and rows")));
        }
        let [columns, rows] = [grid.columns, grid.rows].map(|count| count as usize);
        let heights = array(grid.heights, columns * rows, usize::MAX, "heights")?;
        let count = if grid.surfaces.is_null() { 0 } else { heights.len() };
        let surfaces = array(grid.surfaces, count, usize::MAX, "surfaces")?;

        let conversion = Conversion::from_engine(grid.axes)?;
        let row_to_row = if grid.axes == FC_AXES_UNREAL { DVec3::Y } else { DVec3::Z };
        let mut sides = [(DVec3::X, columns, 1), (row_to_row, rows, columns)]
            .map(|(way, samples, stride)| Side { direction: conversion.direction(way), samples, stride });
        sides.sort_by_key(|side| side.direction.x == 0.0);
        let cell_m = conversion.length(grid.cell.into());
        let back = sides.iter().filter(|side| side.is_reversed());
        let corner = back.fold(DVec3::from(conversion.point(grid.position)), |corner, side| {
            corner + side.direction * cell_m * (side.samples - 1) as f64
        });

        let [along_x, along_z] = sides;
        let mut terrain = def!(TerrainDef {
            corner_m: within(&builder.def.level, corner.into()),
            cell_m: cell_m as f32,
            columns: along_x.samples as u32,
            heights: Vec::with_capacity(heights.len()),
            surfaces: Vec::with_capacity(heights.len()),
        });
        for [row_sample, row_cell] in (0..along_z.samples).map(|row| along_z.offsets(row)) {
            for [sample, cell] in (0..along_x.samples).map(|column| along_x.offsets(column)) {
                let height = conversion.length(finite(heights[row_sample + sample], "heights")?.into());
                terrain.heights.push((height / TerrainDef::HEIGHT_STEP).round() as i32);
                terrain.surfaces.push(SurfaceId(*surfaces.get(row_cell + cell).unwrap_or(&grid.surface)));
            }
        }
        add_checked(&mut builder.def.level, |level| &mut level.terrains, terrain).map(drop)
    })
}
