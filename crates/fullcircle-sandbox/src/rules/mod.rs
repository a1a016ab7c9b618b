//! The plainest game: everyone who joins gets a vehicle, and nobody is left stranded.

mod command;
mod props;
mod respawn;

use std::collections::{BTreeMap, BTreeSet};

pub use command::Command;
use fullcircle::sim::{DVec3, EntityId, Kind, KindId};
use fullcircle::{ClientId, Seat, Server, ServerError, ServerEvent};
use props::Props;
use respawn::Respawn;
use serde::{Deserialize, Serialize};

use crate::start_near;

/// A vehicle that is wrecked, overturned or falling for this many seconds is put back, as new.
const STRANDED: f64 = 6.0;
/// No car falls this fast, in metres a second, unless it has left a level whose floor is far below or missing.
const FALLING: f32 = 30.0;

/// Seats players, clears up after them, and puts overturned vehicles back on the road. A player who falls out of the
/// level gets a vehicle again, and the props that [`place_props`](fullcircle::sim::World::place_props) added are put back.
///
/// It can be kept with a save, and then takes the events of the server that is made from that.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sandbox {
    #[serde(skip)]
    stranded_ticks: BTreeMap<EntityId, u64>,
    /// The vehicle that each player was given, whatever they sit in now.
    given: BTreeMap<ClientId, EntityId>,
    /// Those whose players have left. Each goes once nobody is in it, on it or tied to it.
    orphans: BTreeSet<EntityId>,
    #[serde(skip)]
    on_foot_since: BTreeMap<ClientId, u64>,
    trailers: BTreeMap<ClientId, EntityId>,
    /// The tick of each player's last command.
    #[serde(skip)]
    last_commands: BTreeMap<ClientId, u64>,
    respawns: BTreeMap<ClientId, Respawn>,
    props: Props,
}

impl Sandbox {
    /// Acts on one of the server's events.
    pub fn on_event(&mut self, server: &mut Server, event: ServerEvent) -> Result<(), ServerError> {
        match event {
            // One who was in the last match stays, even if this level has no place for their vehicle, or none yet.
            ServerEvent::Joined { client, vehicle, again: true, .. } => {
                match seat(server, client, vehicle.as_deref()).or_else(|_| seat(server, client, None)) {
                    Ok(entity) => _ = self.given.insert(client, entity),
                    Err(_) => self.note_unseated(client, false),
                }
            }
            ServerEvent::Joined { client, vehicle, .. } => match seat(server, client, vehicle.as_deref()) {
                Ok(entity) => _ = self.given.insert(client, entity),
                Err(reason) => server.disconnect(client, &reason),
            },
            // What a player who is loading has asked for was meant for the last match.
            ServerEvent::Message { client, bytes, .. } if server.loading().all(|other| other != client) => {
                if let Some(Err(reason)) =
                    Command::read(&bytes).map(|command| self.run(server, client, command))
                {
                    // It may have left since.
                    _ = server.send(client, reason.as_bytes());
                }
            }
            ServerEvent::Left { client, entity, .. } => {
                self.orphans
                    .extend(self.given.remove(&client).into_iter().chain(self.trailers.remove(&client)));
                self.orphans.extend(entity.filter(|&id| kind_of(server, id).is_some_and(Kind::is_walker)));
                self.last_commands.remove(&client);
                self.respawns.remove(&client);
                self.clear_up(server)?;
            }
            ServerEvent::Away { client, was, .. } | ServerEvent::Returned { client, was, .. } => {
                self.renumber(was, client);
            }
            ServerEvent::Fell { entity, kind, body, .. } => self.note_fall(server, entity, kind, body),
            ServerEvent::Unseated { client, walker, .. } => self.note_unseated(client, walker.is_some()),
            _ => {}
        }
        Ok(())
    }

    fn renumber(&mut self, was: ClientId, client: ClientId) {
        for owned in [&mut self.given, &mut self.trailers] {
            let entity = owned.remove(&was);
            owned.extend(entity.map(|entity| (client, entity)));
        }
        let respawn = self.respawns.remove(&was);
        self.respawns.extend(respawn.map(|respawn| (client, respawn)));
        self.last_commands.remove(&was);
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
                .seated()
                .map(|(_, seat)| seat.entity)
                .all(|other| other != id && !holds(id, other) && !holds(other, id))
        };
        for id in self.orphans.extract_if(.., is_empty).collect::<Vec<_>>() {
            // It may have removed itself.
            if server.world().get(id).is_some() {
                server.remove(id)?;
            }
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
                take_any_seat(server, client, entity);
            }
        }
    }

    /// Call after each tick.
    pub fn on_tick(&mut self, server: &mut Server) -> Result<(), ServerError> {
        self.clear_up(server)?;
        self.respawn(server);
        self.rescue(server);
        self.props.put_back(server)?;
        let driven: BTreeSet<EntityId> = server.players().filter_map(|(_, entity)| entity).collect();
        self.stranded_ticks.retain(|id, _| driven.contains(id));
        for id in driven {
            let world = server.world();
            let Some(entity) = world.get(id) else { continue };
            let (body, ticks) = (entity.state.body(), self.stranded_ticks.entry(id).or_default());
            let is_wrecked = kind_of(server, id).is_some_and(|kind| {
                kind.is_wreck(&entity.state)
                    || kind.schema().read(&entity.state, "engine_damage").any(|damage| damage >= 1.0)
            });
            *ticks =
                if is_wrecked || body.up().y < 0.4 || body.velocity.y < -FALLING { *ticks + 1 } else { 0 };
            let kind =
                world.setting().kind(entity.kind).filter(|_| *ticks > world.setting().ticks_in(STRANDED));
            if let Some((kind, place)) =
                kind.and_then(|kind| Some((kind, start_near(world, kind, Some(body.position))?)))
            {
                server.set_state(id, kind.state_at(place)?)?;
            }
        }
        Ok(())
    }
}

/// Whether a player may ask for it as their vehicle.
pub fn is_on_offer(kind: &Kind) -> bool {
    !kind.seats().is_empty() && !kind.is_walker()
}

fn kind_of(server: &Server, id: EntityId) -> Option<&Kind> {
    server.world().setting().kind(server.world().get(id)?.kind)
}

/// Says whether one was free.
fn take_any_seat(server: &mut Server, client: ClientId, entity: EntityId) -> bool {
    (0..64).any(|index| server.seat_in(client, Some(Seat { entity, index })).is_ok())
}

/// An error is the reason to give the client.
fn seat(server: &mut Server, client: ClientId, vehicle: Option<&str>) -> Result<EntityId, String> {
    let entity = provide(server, vehicle, None)?;
    // It may have left again since it joined.
    server
        .seat(client, Some(entity))
        .or_else(|error| server.remove(entity).and(Err(error)))
        .map_err(|error| error.to_string())?;
    Ok(entity)
}

/// Makes a vehicle by name, or else one of the first kind.
fn provide(server: &mut Server, vehicle: Option<&str>, near: Option<DVec3>) -> Result<EntityId, String> {
    let setting = server.world().setting().clone();
    let vehicles = || (0..).map(KindId).zip(setting.kinds()).filter(|(_, kind)| is_on_offer(kind));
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
    let place = start_near(server.world(), kind, near).ok_or_else(|| {
        format!("the level has no free place for a {} to start", kind.definition().model.name())
    })?;
    server.spawn(id, place).map_err(|error| error.to_string())
}
