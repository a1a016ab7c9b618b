//! What the game is played with, and in.

use fullcircle::sim::level::{LevelDef, PieceDef, PropPlace, Spawn, Surface, SurfaceId, TerrainDef, ZoneDef};
use fullcircle::sim::pickup::{GiftDef, PickupDef, Takers};
use fullcircle::sim::{Definition, ModelDef, Shape, Vec3, def};
use fullcircle_assets::parse_vehicle;

use super::pitch::{Pitch, WIDTH_SHARE};
use super::{BallError, Team};

/// The name of the kind that players drive.
pub const CAR: &str = "striker";
/// The name of the ball's kind.
pub const BALL: &str = "football";
/// The name of the pickup that refills a car's boost.
pub const REFILL: &str = "boost refill";
/// The name of the surface of the arena's roof and upper walls. Draw it clear, or not at all.
pub const GLASS: &str = "glass";
/// The car's boost part, and how full that is.
pub(super) const BOOST: &str = "boost";
pub(super) const CHARGE: &str = "boost.charge";

/// In metres, like all that follow.
const HALF_LENGTH: f32 = 40.0;
const HALF_WIDTH: f32 = HALF_LENGTH * WIDTH_SHARE;
const HEIGHT: f32 = 16.0;
/// Width, height and depth.
const GOAL: [f32; 3] = [22.0, 6.0, 7.0];
/// How much of each side a corner cuts off.
const CORNER: f32 = 8.0;
/// Several ticks of travel for the fastest ball.
const THICKNESS: f32 = 4.0;
/// The width and height of the bank at the foot of a wall. It rolls the ball back to where a car can get behind it.
const BANK: [f32; 2] = [3.0, 0.9];

const TURF: SurfaceId = SurfaceId(0);
const BOARDS: SurfaceId = SurfaceId(1);
const PANES: SurfaceId = SurfaceId(2);

/// The car, the ball and the pickup. The rules find each by its name, so a kind of your own can take its place.
pub fn kinds() -> Vec<Definition> {
    let file = |name: &str, text: &str| {
        parse_vehicle(format!("{name}.toml").as_ref(), text.as_bytes()).expect("the built-in files are valid")
    };
    let refill = def!(PickupDef {
        shape: Shape::Sphere { radius_m: 1.5 },
        gives: vec![GiftDef::add(CHARGE, 1.0)],
        takers: Takers::WithRoom,
        respawn_s: Some(6.0)
    });
    vec![
        file(CAR, include_str!("striker.toml")),
        file(BALL, include_str!("football.toml")),
        Definition::new(REFILL, ModelDef::Pickup(refill.into())),
    ]
}

/// The built-in level, `arena`: a pitch of 80 by 52 m with cut corners, banked walls and a roof.
pub fn arena() -> LevelDef {
    let surfaces = ["grass", "hard", GLASS].map(|name| def!(Surface { name: name.into() })).into();
    let floor = TerrainDef::sample([-32.0, 0.0, -56.0], 16.0, [5, 8], |_, _| (0.0, TURF));
    let mut level = def!(LevelDef { name: "arena".into(), surfaces, terrains: vec![floor] });
    let size_m = [2.0 * (HALF_WIDTH + THICKNESS), THICKNESS, 2.0 * (HALF_LENGTH + THICKNESS)];
    let at_m = [0.0, f64::from(HEIGHT + THICKNESS / 2.0), 0.0];
    level.pieces.push(def!(PieceDef { shape: Shape::Box { size_m }, at_m, surface: PANES }));
    for (team, end) in [(Team::Blue, 1.0), (Team::Orange, -1.0)] {
        level.pieces.extend(half(end));
        let at_m = Vec3::new(0.0, GOAL[1] / 2.0, end * (HALF_LENGTH + GOAL[2] / 2.0)).as_dvec3().into();
        level.zones.push(def!(ZoneDef {
            name: team.goal().into(),
            shape: Shape::Box { size_m: GOAL },
            at_m
        }));
    }
    dress(&mut level).expect("the arena has both goals");
    level
}

/// Readies a level of your own, which must have a box-shaped zone for [each goal](Team::goal). It gets six pickups unless
/// it has some, and the places of the kick-off as spawns unless it has any. Walls are up to you.
pub fn dress(level: &mut LevelDef) -> Result<(), BallError> {
    let pitch = Pitch::between(level.zones.iter(), Default::default())?;
    if level.props.iter().all(|prop| prop.kind != REFILL) {
        for (across, along) in [-0.7, 0.7].into_iter().flat_map(|x| [-0.65, 0.0, 0.65].map(|z| (x, z))) {
            let at_m = pitch.to_world(Vec3::new(across * pitch.half_width, 1.0, along * pitch.half_length));
            level.props.push(def!(PropPlace { kind: REFILL.into(), at_m: at_m.into() }));
        }
    }
    if level.spawns.is_empty() {
        let starts = (0..3).flat_map(|slot| Team::BOTH.map(|team| pitch.for_team(team).start(slot)));
        level.spawns.extend(starts.map(|at| Spawn::facing(at, pitch.to_world(Vec3::ZERO) - at)));
    }
    Ok(())
}

/// One goal, the end wall and corners beside it, and one side wall. The other half is the same, turned round.
fn half(end: f32) -> Vec<PieceDef> {
    let at = |x: f32, z: f32| Vec3::new(x, 0.0, z) * end;
    let (post, back, bend) = (GOAL[0] / 2.0, HALF_LENGTH + GOAL[2], HALF_WIDTH - CORNER);
    let (goal_line, outwards) = ([at(-post, HALF_LENGTH), at(post, HALF_LENGTH)], at(0.0, 1.0));
    let net = [at(-post, back), at(post, back)];
    let mut pieces = vec![
        slab(goal_line, outwards * GOAL[2], [GOAL[1], HEIGHT], PANES),
        slab(net, outwards * THICKNESS, [0.0, HEIGHT], PANES),
        bank(net, -outwards, 0.0),
    ];
    let side = [at(HALF_WIDTH, CORNER - HALF_LENGTH), at(HALF_WIDTH, HALF_LENGTH - CORNER)];
    let mut walls = vec![(side, at(1.0, 0.0))];
    for sign in [-1.0, 1.0] {
        let corner = [at(sign * bend, HALF_LENGTH), at(sign * HALF_WIDTH, HALF_LENGTH - CORNER)];
        walls.push((corner, at(sign, 1.0).normalize()));
        // The end wall is as deep as the goal, and so is its side too.
        let wall = [at(sign * post, HALF_LENGTH), at(sign * (bend + THICKNESS), HALF_LENGTH)];
        pieces.push(slab(wall, outwards * (GOAL[2] + THICKNESS), [0.0, HEIGHT], PANES));
        pieces.push(bank(wall, -outwards, BANK[0]));
    }
    for ([from, to], outwards) in walls {
        // Each runs on behind its neighbours, so that no seam is open.
        let overlap = (to - from).normalize() * THICKNESS;
        let wall = [from - overlap, to + overlap];
        pieces.extend([slab(wall, outwards * THICKNESS, [0.0, HEIGHT], PANES), bank(wall, -outwards, 0.0)]);
    }
    pieces
}

/// An upright block whose face stands on a line.
fn slab(line: [Vec3; 2], depth: Vec3, heights: [f32; 2], surface: SurfaceId) -> PieceDef {
    let footprint = line.into_iter().flat_map(|end| [end, end + depth]);
    hull(footprint.flat_map(|corner| heights.map(|y| corner.with_y(y))).collect(), surface)
}

/// A wedge along the foot of a wall. It rises over `taper` metres from the line's start, so that a car can drive onto it there.
fn bank([from, to]: [Vec3; 2], inwards: Vec3, taper: f32) -> PieceDef {
    let (rise, toe, top) = ((to - from).normalize() * taper, inwards * BANK[0], Vec3::Y * BANK[1]);
    hull(vec![from, from + rise + toe, from + rise + top, to, to + toe, to + top], BOARDS)
}

fn hull(points: Vec<Vec3>, surface: SurfaceId) -> PieceDef {
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    let points_m = points.into_iter().map(|point| (point - middle).into()).collect();
    def!(PieceDef { shape: Shape::Hull { points_m }, at_m: middle.as_dvec3().into(), surface })
}
