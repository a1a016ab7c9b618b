//! Finding somewhere to put a vehicle.

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{Body, DVec3, Kind, ModelDef, World};

use crate::Line;

/// Nothing is put where another could be within this many seconds.
const NOTICE: f32 = 2.0;
/// Metres between the places along the route that are tried when no spawn is free, and to its side.
const ROUTE_STEP: usize = 20;
const ASIDE: [f64; 3] = [0.0, 4.0, -4.0];

/// The free start that is nearest to a place, or else the first.
pub fn start_near(world: &World, kind: &Kind, near: Option<DVec3>) -> Option<Body> {
    let distance = |place: &Body| near.map_or(0.0, |near| place.position.distance(near));
    // An aircraft falls back on the spawns only when its own starts are taken.
    let own_starts = match kind.definition().model {
        ModelDef::Helicopter(_) | ModelDef::Plane(_) => 1,
        _ if near.is_none() => 1,
        _ => usize::MAX,
    };
    let nearest =
        free_places(world, kind).take(own_starts).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.or_else(|| place_on_route(world, kind))
}

/// The spawns that nothing is on or about to reach, in the level's order.
pub fn free_places<'a>(world: &'a World, kind: &'a Kind) -> impl Iterator<Item = Body> + 'a {
    let spawns = world.setting().def().level.starts_for(&kind.definition().model);
    spawns.map(|spawn| world.level().stand(kind, spawn)).filter(|place| {
        is_free(world, kind, |body| {
            body.position.distance(place.position) as f32 - NOTICE * body.velocity.length()
        })
    })
}

/// Those who have just started block more spawns than they took, so a rush of players runs out of them.
fn place_on_route(world: &World, kind: &Kind) -> Option<Body> {
    let is_on_land = matches!(kind.definition().model, ModelDef::Car(_) | ModelDef::Tracked(_));
    let (line, level) = (Line::of_level(world.setting()).filter(|_| is_on_land)?, world.level());
    let place = |along: f64, aside: f64| {
        let (middle, direction) = (line.point(along) - level.origin(), line.direction(along));
        level.stand(kind, &Spawn::facing(middle + direction.cross(DVec3::Y) * aside, direction))
    };
    let steps = (0..line.length() as usize).step_by(ROUTE_STEP);
    let mut places =
        ASIDE.into_iter().flat_map(|aside| steps.clone().map(move |along| place(along as f64, aside)));
    // A busy road has no place that is far from every car, so only their paths are kept clear.
    let from_path = |body: &Body, place: &Body| {
        let (offset, path) = ((place.position - body.position).as_vec3(), NOTICE * body.velocity);
        offset.distance(path * (offset.dot(path) / path.length_squared().max(1e-6)).clamp(0.0, 1.0))
    };
    places.find(|place| is_free(world, kind, |body| from_path(body, place)))
}

/// `distance` says how near another body may soon come.
fn is_free(world: &World, kind: &Kind, distance: impl Fn(&Body) -> f32) -> bool {
    world.entities().all(|other| {
        let radius = world.setting().kind(other.kind).map_or(0.0, Kind::radius);
        distance(&other.state.body()) > 1.2 * (kind.radius() + radius)
    })
}
