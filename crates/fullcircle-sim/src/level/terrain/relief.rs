//! How a heightfield slopes under a region, which tells a vehicle on open ground all that it needs.

use std::ops::Range;

use parry3d::bounding_volume::Aabb;
use wide::i32x4;

use super::{SIDE, Terrain};
use crate::level::slots::Slots;
use crate::level::{Floor, SurfaceId, TerrainDef};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, larger, smaller, splat};
use crate::{DVec3, Vec3};

/// More than rounding can hide, in metres.
const CLEARANCE: f32 = 0.001;

/// The cells under a region, summed up.
#[derive(Clone, Copy)]
pub(crate) struct Relief {
    /// By how much their slope varies. At a hole or at the terrain's border that has no limit.
    pub bend: f32,
    /// Their first sample, from the anchor.
    first: Vec3,
    /// From there across them along X, and along Z, rising as steeply as any cell does that way.
    edges: [Vec3; 2],
}

impl Relief {
    const BROKEN: Self = Self { bend: f32::INFINITY, first: Vec3::ZERO, edges: [Vec3::ZERO; 2] };

    /// A quick test of whether all of the cells are under a floor that faces upward. It errs towards no.
    #[inline]
    pub fn is_under(&self, floor: Floor) -> bool {
        let rise = |way: usize| self.edges[way].dot(floor.up).at_least(0.0);
        self.bend < f32::INFINITY && self.first.dot(floor.up) + rise(0) + rise(1) < floor.height - CLEARANCE
    }
}

impl Terrain {
    /// `None` if it has no cells under `region`.
    #[inline]
    pub fn relief(&self, slots: &Slots, anchor: DVec3, region: &Aabb) -> Option<Relief> {
        let [columns, rows] = self.cells(anchor, region);
        if columns.is_empty() || rows.is_empty() {
            return None;
        }
        Some(self.unbroken_relief(slots, anchor, [columns, rows]).unwrap_or(Relief::BROKEN))
    }

    #[inline]
    fn unbroken_relief(
        &self,
        slots: &Slots,
        anchor: DVec3,
        [columns, rows]: [Range<i32>; 2],
    ) -> Option<Relief> {
        if columns.start.min(rows.start) == 0 || columns.end >= self.columns - 1 || rows.end >= self.rows - 1
        {
            return None;
        }
        // Of the rises along a cell's two edges that run along X, and then its two along Z.
        let (mut least, mut most, mut height) = (splat(f32::MAX), splat(f32::MIN), None);
        for rows in by_tile(rows.clone()) {
            for columns in by_tile(columns.clone()) {
                let square = self.square(slots, [columns.start, rows.start])?;
                let (first, width) = (square.index([columns.start, rows.start]), square.width as usize);
                let count = (columns.end - columns.start) as usize;
                height.get_or_insert(square.heights[first]);
                for at in (0..(rows.end - rows.start) as usize).map(|row| first + row * width) {
                    let (near, far) =
                        (&square.heights[at..][..count + 1], &square.heights[at + width..][..count + 1]);
                    for (cell, &surface) in square.surfaces[at..][..count].iter().enumerate() {
                        if surface == SurfaceId::HOLE {
                            return None;
                        }
                        let ends = i32x4::from([near[cell + 1], far[cell + 1], far[cell], far[cell + 1]]);
                        let starts = i32x4::from([near[cell], far[cell], near[cell], near[cell + 1]]);
                        let rises: Lanes = (ends - starts).round_float();
                        (least, most) = (smaller(least, rises), larger(most, rises));
                    }
                }
            }
        }
        let (least, most) = (least.to_array(), most.to_array());
        let steepest = |way: usize| most[2 * way].at_least(most[2 * way + 1]);
        let spread = |way: usize| steepest(way) - least[2 * way].at_most(least[2 * way + 1]);
        let (side, step) = (self.cell as f32, TerrainDef::HEIGHT_STEP as f32);
        Some(Relief {
            bend: spread(0).at_least(spread(1)) * (TerrainDef::HEIGHT_STEP * self.cells_a_metre) as f32,
            first: self.vertex([columns.start, rows.start], height?, anchor),
            edges: [
                Vec3::new(side, steepest(0) * step, 0.0) * (columns.end - columns.start) as f32,
                Vec3::new(0.0, steepest(1) * step, side) * (rows.end - rows.start) as f32,
            ],
        })
    }
}

/// Cuts a span of cells where one tile meets the next.
#[inline]
fn by_tile(Range { mut start, end }: Range<i32>) -> impl Iterator<Item = Range<i32>> {
    std::iter::from_fn(move || {
        let next = end.min((start | (SIDE - 1)) + 1);
        (start < end).then(|| std::mem::replace(&mut start, next)..next)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::{Level, LevelDef, Surface};

    #[test]
    fn ground_that_it_puts_under_a_floor_is_under_it() {
        let hills = |x: f64, z: f64| (40.0 + libm::sin(x / 5.0) * libm::cos(z / 7.0), SurfaceId(0));
        let terrains = vec![TerrainDef::sample([-100.0, 0.0, -100.0], 0.75, [270, 270], hills)];
        let surfaces = vec![Surface::asphalt()];
        let level = Level::new(&LevelDef { name: "hills".into(), surfaces, terrains, ..LevelDef::default() })
            .unwrap();
        let (terrain, mut random, mut accepted) = (&level.layout.terrains[0], fastrand::Rng::with_seed(6), 0);
        let mut around = |most: f32| most * (2.0 * random.f32() - 1.0);
        for _ in 0..4000 {
            // Four tiles meet at -4 on each axis.
            let [x, z] = [(); 2].map(|()| f64::from(around(20.0)));
            let (anchor, half) = (DVec3::new(x, hills(x, z).0, z), Vec3::new(1.0, 5.0, 2.0));
            let region = Aabb::from_half_extents(Vec3::ZERO, half);
            let floor =
                Floor { up: Vec3::new(around(0.2), 1.0, around(0.2)).normalize(), height: 0.6 + around(0.6) };
            if terrain.relief(&level.slots, anchor, &region).unwrap().is_under(floor) {
                terrain.visit_risen(&level.slots, anchor, (&region, floor), |_| {
                    panic!("it is above at {anchor}")
                });
                accepted += 1;
            }
        }
        assert!((1000..3000).contains(&accepted), "{accepted}");
    }
}
