//! Instances and props as circles on the map, to keep a lap and its spawns out of them.

use fullcircle_sim::level::LevelDef;
use fullcircle_sim::{PlacedShape, Shape, Vec3};
use glamx::{DVec3, Vec2};

/// The sides of the squares that circles are filed by, in metres. Each goes in the first that dwarfs it.
const SQUARES: [f32; 4] = [12.0, 60.0, 600.0, 60_000.0];
/// In widths of a region's cell: more than half of its diagonal.
const MARGIN: f32 = 0.73;
const PROP_RADIUS: f32 = 1.0;

struct Circle {
    square: [i32; 2],
    centre: Vec2,
    radius: f32,
}

/// For each size of square, its circles in order of square.
pub struct Obstacles([Vec<Circle>; 4]);

impl Obstacles {
    pub fn new(level: &LevelDef, cell: f64) -> Self {
        let instances = level.instances.iter().flat_map(|set| {
            let [upright, any] = [true, false].map(|is_upright| {
                set.shapes.iter().map(|shape| footprint(shape, is_upright)).fold(0.0, f32::max)
            });
            set.placements.iter().map(move |placed| {
                (placed.at_m, placed.scale * if stands_upright(placed.rotation_deg) { upright } else { any })
            })
        });
        let mut sizes: [Vec<Circle>; 4] = Default::default();
        for (at, radius) in instances.chain(level.props.iter().map(|prop| (prop.at_m, PROP_RADIUS))) {
            let (centre, radius) = (on_map(at.into()), radius + MARGIN * cell as f32);
            let size = SQUARES.iter().position(|&side| radius <= side).unwrap_or(SQUARES.len() - 1);
            sizes[size].push(Circle { square: square(centre, SQUARES[size]), centre, radius });
        }
        sizes.iter_mut().for_each(|circles| circles.sort_unstable_by_key(|circle| circle.square));
        Self(sizes)
    }

    pub fn block(&self, place: DVec3) -> bool {
        let place = on_map(place);
        self.0.iter().zip(SQUARES).any(|(circles, side)| {
            let [x, z] = square(place, side);
            (x - 1..=x + 1).any(|x| {
                let from = circles.partition_point(|circle| circle.square < [x, z - 1]);
                let mut near = circles[from..].iter().take_while(|circle| circle.square <= [x, z + 1]);
                near.any(|circle| circle.centre.distance(place) < circle.radius)
            })
        })
    }
}

fn on_map(place: DVec3) -> Vec2 {
    Vec2::new(place.x as f32, place.z as f32)
}

fn square(place: Vec2, side: f32) -> [i32; 2] {
    (place / side).floor().to_array().map(|index| index as i32)
}

fn stands_upright([pitch, _, roll]: [f32; 3]) -> bool {
    pitch.abs() < 10.0 && roll.abs() < 10.0
}

/// How far a shape reaches from its instance's foot. Height counts only if it may be lying down.
fn footprint(placed: &PlacedShape, is_upright: bool) -> f32 {
    let sideways = Vec3::new(1.0, f32::from(!(is_upright && stands_upright(placed.rotation_deg))), 1.0);
    let reach = |point: [f32; 3]| (Vec3::from(point) * sideways).length();
    let own = match &placed.shape {
        Shape::Box { size_m } => reach(*size_m) / 2.0,
        Shape::Sphere { radius_m } => *radius_m,
        Shape::Capsule { radius_m, length_m } | Shape::Cylinder { radius_m, length_m } => {
            radius_m + reach([0.0, length_m / 2.0, 0.0])
        }
        Shape::Hull { points_m } => points_m.iter().copied().map(reach).fold(0.0, f32::max),
        _ => PROP_RADIUS,
    };
    own + reach(placed.at_m)
}
