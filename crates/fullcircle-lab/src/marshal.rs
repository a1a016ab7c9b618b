//! The plainest game: everyone who joins gets a vehicle, and nobody is left stranded.

use std::collections::{BTreeMap, BTreeSet};

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{Body, DVec3, EntityId, Kind, KindId, ModelDef, World};
use fullcircle::{ClientId, Seat, Server, ServerError, ServerEvent};

use crate::Line;

/// A vehicle that is wrecked, overturned or falling for this many seconds is put back, as new.
const STRANDED: f64 = 6.0;
/// No car falls this fast, in metres a second, unless it has left the level.
const FALLING: f32 = 30.0;
/// Nothing is put where another could be within this many seconds.
const NOTICE: f32 = 2.0;
/// Metres between the places along the route that are tried when no spawn is free, and to its side.
const ROUTE_STEP: usize = 20;
const ASIDE: [f64; 3] = [0.0, 4.0, -4.0];

/// Seats players, clears up after them, and puts overturned vehicles back on the road.
#[derive(Default)]
pub struct Marshal {
    stranded_ticks: BTreeMap<EntityId, u64>,
    /// The vehicle that each player was given, whatever they sit in now.
    given: BTreeMap<ClientId, EntityId>,
    /// Those whose players have left. Each goes once nobody is in it, on it or tied to it.
    orphans: BTreeSet<EntityId>,
    on_foot_since: BTreeMap<ClientId, u64>,
}

impl Marshal {
    /// Acts on one of the server's events, and returns a line for the log.
    pub fn handle(&mut self, server: &mut Server, event: ServerEvent) -> Result<Option<String>, ServerError> {
        match event {
            ServerEvent::Joined { client, name, vehicle } => {
                Ok(Some(match seat(server, client, vehicle.as_deref()) {
                    Ok(entity) => {
                        self.given.insert(client, entity);
                        format!("client {client} joined as {name:?}, and drives entity {entity}")
                    }
                    Err(reason) => {
                        server.disconnect(client, &reason);
                        format!("client {client} was turned away: {reason}")
                    }
                }))
            }
            ServerEvent::Left { client, reason, .. } => {
                self.orphans.extend(self.given.remove(&client));
                self.clear_up(server)?;
                Ok(Some(format!("client {client} left: {reason:?}")))
            }
            ServerEvent::Overloaded { shedding: 0 } => Ok(Some("no longer overloaded".into())),
            ServerEvent::Overloaded { shedding } => Ok(Some(format!(
                "overloaded: ticks are late, so distant updates are sent less often (level {shedding} of 3)"
            ))),
            _ => Ok(None),
        }
    }

    fn clear_up(&mut self, server: &mut Server) -> Result<(), ServerError> {
        let world = server.world();
        let holds = |holder: EntityId, held: EntityId| {
            let joints = world
                .get(holder)
                .and_then(|holder| Some(world.setting().kind(holder.kind)?.joints(&holder.state)));
            joints.into_iter().flatten().any(|joint| joint.held() == Some(held))
                || world.get(held).is_some_and(|held| held.state.carrier() == Some(holder))
        };
        let is_empty = |&id: &EntityId| {
            server
                .players()
                .filter_map(|(_, aboard)| aboard)
                .all(|other| other != id && !holds(id, other) && !holds(other, id))
        };
        for id in self.orphans.extract_if(.., is_empty).collect::<Vec<_>>() {
            self.stranded_ticks.remove(&id);
            server.remove(id)?;
        }
        Ok(())
    }

    /// Puts whoever has been out of a seat for too long back in the vehicle that they were given.
    fn rescue(&mut self, server: &mut Server) {
        self.on_foot_since
            .retain(|&client, _| server.seat_of(client).is_none() && self.given.contains_key(&client));
        let (tick, patience) = (server.world().tick(), server.world().setting().ticks_in(STRANDED));
        for (&client, &entity) in &self.given {
            if server.seat_of(client).is_none()
                && tick - *self.on_foot_since.entry(client).or_insert(tick) > patience
            {
                _ = (0..64).find(|&index| server.seat_in(client, Some(Seat { entity, index })).is_ok());
            }
        }
    }

    /// Call after each tick.
    pub fn patrol(&mut self, server: &mut Server) -> Result<(), ServerError> {
        self.clear_up(server)?;
        self.rescue(server);
        let driven: BTreeSet<EntityId> = server.players().filter_map(|(_, entity)| entity).collect();
        for id in driven {
            let world = server.world();
            let Some(entity) = world.get(id) else { continue };
            let (body, ticks) = (entity.state.body(), self.stranded_ticks.entry(id).or_default());
            let schema = world.setting().kind(entity.kind).map(Kind::schema);
            let is_wrecked = schema.is_some_and(|schema| {
                schema.read(&entity.state, "engine_damage").any(|damage| damage >= 1.0)
            });
            *ticks =
                if is_wrecked || body.up().y < 0.4 || body.velocity.y < -FALLING { *ticks + 1 } else { 0 };
            let kind =
                world.setting().kind(entity.kind).filter(|_| *ticks > world.setting().ticks_in(STRANDED));
            let distance = |place: &Body| place.position.distance(body.position);
            let nearest = kind
                .and_then(|kind| free_places(world, kind).min_by(|a, b| distance(a).total_cmp(&distance(b))));
            if let Some((kind, place)) = kind.zip(nearest) {
                server.set_state(id, kind.state_at(place)?)?;
            }
        }
        Ok(())
    }
}

/// An error is the reason to give the client.
fn seat(server: &mut Server, client: ClientId, vehicle: Option<&str>) -> Result<EntityId, String> {
    let setting = server.world().setting().clone();
    let vehicles = || (0..).map(KindId).zip(setting.kinds()).filter(|(_, kind)| !kind.seats().is_empty());
    let chosen =
        vehicles().find(|(_, kind)| vehicle.is_none_or(|name| kind.name().eq_ignore_ascii_case(name)));
    let (id, kind) = chosen.ok_or_else(|| {
        let names: Vec<&str> = vehicles().map(|(_, kind)| kind.name()).collect();
        format!(
            "the server has no vehicle {:?}; choose one of: {}",
            vehicle.unwrap_or_default(),
            names.join(", ")
        )
    })?;
    let place = free_places(server.world(), kind).next().or_else(|| place_on_route(server.world(), kind));
    let place = place.ok_or_else(|| {
        format!("the level has no free place for a {} to start", kind.definition().model.name())
    })?;
    let entity = server.spawn(id, place).map_err(|error| error.to_string())?;
    // It may have left again since it joined.
    server
        .seat(client, Some(entity))
        .or_else(|error| server.remove(entity).and(Err(error)))
        .map_err(|error| error.to_string())?;
    Ok(entity)
}

/// The spawns that nothing is on or about to reach, in the level's order.
pub(crate) fn free_places<'a>(world: &'a World, kind: &'a Kind) -> impl Iterator<Item = Body> + 'a {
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
