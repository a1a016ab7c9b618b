//! Four parallel rays against a heightfield at once, as a car's wheels need.

use wide::i32x4;

use super::Terrain;
use crate::level::slots::Slots;
use crate::level::triangle::SEAM;
use crate::level::{SurfaceId, TerrainDef};
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH, larger, smaller, splat};
use crate::{DVec3, Vec3};

/// A ray is looked for within so many cells of the anchor.
const FARTHEST: f32 = 64.0;

/// Four parallel rays, from an anchor.
pub(crate) struct Rays {
    pub origins: Vec3Lanes,
    pub direction: Vec3,
    /// How far along each the ground is likely to be.
    pub expected: Lanes,
}

/// What four rays met.
pub(crate) struct RayHits {
    /// Infinite for a ray that must be cast by itself.
    pub distance: Lanes,
    pub normal: Vec3Lanes,
    pub surfaces: [SurfaceId; WIDTH],
}

impl Terrain {
    /// Tries each ray against the one triangle where it is expected to land, so the ground must be too gentle for a
    /// ray to meet it twice. `None` if the anchor is not over this terrain.
    #[inline]
    pub fn cast_four(&self, slots: &Slots, anchor: DVec3, rays: &Rays) -> Option<RayHits> {
        let place =
            [anchor.x - self.corner.x, anchor.z - self.corner.z].map(|metres| metres * self.cells_a_metre);
        let home = place.map(|cells| cells as i32);
        let is_inside = |[column, row]: [i32; 2]| {
            (0..self.columns - 1).contains(&column) && (0..self.rows - 1).contains(&row)
        };
        let square = is_inside(home).then(|| self.square(slots, home))??;

        // In cells, from the corner of the anchor's.
        let (side, per_metre) = (splat(self.cell as f32), splat(self.cells_a_metre as f32));
        let within = [0, 1].map(|way| splat((place[way] - f64::from(home[way])) as f32));
        let starts = [rays.origins.x * per_metre + within[0], rays.origins.z * per_metre + within[1]];
        let ways = [rays.direction.x, rays.direction.z].map(|way| splat(way) * per_metre);
        let landing = |distance: Lanes| [0, 1].map(|way| starts[way] + ways[way] * distance);
        let guess =
            landing(rays.expected).map(|cells| smaller(larger(cells, splat(-FARTHEST)), splat(FARTHEST)));
        let cell =
            guess.map(|cells| (cells + splat(FARTHEST)).fast_trunc_int() - i32x4::splat(FARTHEST as i32));

        let ([columns, rows], mut surfaces) = (cell.map(i32x4::to_array), [SurfaceId::HOLE; WIDTH]);
        let mut corners = [Lanes::ZERO; WIDTH];
        let level = ((anchor.y - self.corner.y) / TerrainDef::HEIGHT_STEP) as i32;
        for lane in 0..WIDTH {
            let cell = [home[0] + columns[lane], home[1] + rows[lane]];
            if !(is_inside(cell) && square.holds(cell)) {
                return None;
            }
            let at = square.index(cell);
            let (near, far) =
                (&square.heights[at..][..2], &square.heights[at + square.width as usize..][..2]);
            corners[lane] =
                (i32x4::from([near[0], far[0], near[1], far[1]]) - i32x4::splat(level)).round_float();
            surfaces[lane] = square.surfaces[at];
        }
        let [a, b, c, d] =
            Lanes::transpose(corners).map(|steps| steps * splat(TerrainDef::HEIGHT_STEP as f32));

        let (cell, one) = (cell.map(i32x4::round_float), Lanes::ONE);
        let is_far = (guess[0] - cell[0] + guess[1] - cell[1]).simd_gt(one);
        let [x, z] = [is_far.select(b - d, a - c), is_far.select(c - d, a - b)].map(|fall| fall * per_metre);
        let normal = Vec3Lanes { x, y: one, z };
        // To the corner that both triangles share.
        let base = (self.corner.y - anchor.y + f64::from(level) * TerrainDef::HEIGHT_STEP) as f32;
        let shared = Vec3Lanes {
            x: (cell[0] - starts[0]) * side,
            y: b + splat(base) - rays.origins.y,
            z: (cell[1] + one - starts[1]) * side,
        };
        let closing = normal.dot(Vec3Lanes::splat(rays.direction));
        let distance = normal.dot(shared) / closing;
        // From each triangle's square corner, inwards.
        let landed = landing(distance);
        let [x, z] = [0, 1].map(|way| is_far.select(cell[way] + one - landed[way], landed[way] - cell[way]));
        let is_hit = smaller(smaller(x, z), one - x - z).simd_ge(splat(-SEAM))
            & closing.simd_lt(Lanes::ZERO)
            & distance.simd_ge(Lanes::ZERO);
        Some(RayHits {
            distance: is_hit.select(distance, splat(f32::INFINITY)),
            normal: normal * (one / normal.dot(normal).sqrt()),
            surfaces,
        })
    }
}

#[cfg(test)]
mod tests {
    use parry3d::bounding_volume::Aabb;

    use super::*;
    use crate::level::{Level, LevelDef, Nearby, Surface};

    #[test]
    fn four_rays_meet_what_each_does_by_itself() {
        let hills = |x: f64, z: f64| (40.0 + libm::sin(x / 9.0) + libm::cos(z / 13.0), SurfaceId(0));
        let terrains = vec![TerrainDef::sample([-100.0, 0.0, -100.0], 1.5, [150, 140], hills)];
        let def = LevelDef {
            name: "hills".into(),
            surfaces: vec![Surface::asphalt()],
            terrains,
            ..LevelDef::default()
        };
        let (level, mut nearby) = (Level::new(&def).unwrap(), Nearby::default());
        let (mut random, mut compared) = (fastrand::Rng::with_seed(20), 0);
        let mut around = |most: f32| most * (2.0 * random.f32() - 1.0);
        for _ in 0..2000 {
            let [x, z] = [(); 2].map(|()| f64::from(10.0 + around(120.0)));
            let region = Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(5.0));
            nearby.gather(&level, DVec3::new(x, hills(x, z).0 + 1.0, z), &region);
            let direction = Vec3::new(around(0.3), -1.0, around(0.3)).normalize();
            let mut rays = Rays { origins: Vec3Lanes::default(), direction, expected: Lanes::ONE };
            (0..WIDTH).for_each(|lane| rays.origins.set(lane, Vec3::new(around(2.0), 0.0, around(2.0))));
            let Some(hits) = nearby.cast_four(&level, &rays) else { continue };
            for lane in (0..WIDTH).filter(|&lane| hits.distance.as_array()[lane].is_finite()) {
                let alone = nearby.cast(&level, rays.origins.get(lane), direction, 3.0).unwrap();
                assert!((alone.distance - hits.distance.as_array()[lane]).abs() < 1e-4);
                // On a seam, either triangle will do.
                compared += usize::from(alone.normal.distance(hits.normal.get(lane)) < 1e-5);
            }
        }
        assert!(compared > 5000, "{compared}");
    }
}
