//! Who has which car: people first, bots for the rest, and a queue of those who watch.

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{Body, EntityId, Kind, KindId, ModelDef, Vec3, World};
use fullcircle::{ClientId, Seat, Server, ServerError};
use serde::{Deserialize, Serialize};

use super::bot::{Brain, Situation};
use super::pitch::Pitch;
use super::{BallError, CAR, Player, Team};

/// A car that lies overturned or out of bounds for this many seconds goes back to its start.
const STRANDED: f64 = 5.0;

/// One car of a team. The server's seats say whose it is, so a player's new id changes nothing here.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Place {
    car: EntityId,
    goals: u32,
    #[serde(skip)]
    stranded_ticks: u64,
    #[serde(skip)]
    brain: Option<Brain>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Teams {
    /// Blue's and orange's in turn.
    places: Vec<Place>,
    /// Those with no car, longest waiting first.
    queue: Vec<ClientId>,
}

fn team_of(index: usize) -> Team {
    Team::BOTH[index % 2]
}

pub(super) fn car_kind(world: &World) -> Result<(KindId, &Kind), BallError> {
    let id = world.setting().kind_named(CAR);
    let found = id.and_then(|id| Some((id, world.setting().kind(id)?)));
    found
        .filter(|(_, kind)| matches!(kind.definition().model, ModelDef::Car(_)))
        .ok_or(BallError::NoKind(CAR))
}

/// Stands an entity somewhere as new, or makes another if it has gone.
pub(super) fn put(
    server: &mut Server,
    id: &mut EntityId,
    kind: KindId,
    body: Body,
) -> Result<(), ServerError> {
    let world = server.world();
    match world.get(*id).and_then(|entity| world.setting().kind(entity.kind)) {
        Some(kind) => server.set_state(*id, kind.state_at(body)?),
        None => server.spawn(kind, body).map(|new| *id = new),
    }
}

impl Teams {
    pub fn enqueue(&mut self, client: ClientId) {
        if !self.queue.contains(&client) {
            self.queue.push(client);
        }
    }

    pub fn forget(&mut self, client: ClientId, car: Option<EntityId>) {
        self.queue.retain(|&other| other != client);
        self.places.iter_mut().filter(|place| Some(place.car) == car).for_each(|place| place.goals = 0);
    }

    pub fn renumber(&mut self, was: ClientId, client: ClientId) {
        self.queue.iter_mut().filter(|other| **other == was).for_each(|other| *other = client);
    }

    pub fn team_of(&self, car: EntityId) -> Option<Team> {
        self.places.iter().position(|place| place.car == car).map(team_of)
    }

    pub fn credit(&mut self, car: EntityId) {
        self.places.iter_mut().filter(|place| place.car == car).for_each(|place| place.goals += 1);
    }

    /// Readies them for a new match. Anyone whose car goes is next to play.
    pub fn renew(&mut self, server: &mut Server, team_size: u8) -> Result<(), ServerError> {
        let count = 2 * usize::from(team_size);
        for place in self.places.split_off(count.min(self.places.len())) {
            self.queue.splice(..0, server.occupant(Seat::driver(place.car)));
            server.remove(place.car)?;
        }
        self.places.resize_with(count, Place::default);
        self.places.iter_mut().for_each(|place| place.goals = 0);
        Ok(())
    }

    pub fn line_up(&mut self, server: &mut Server, pitch: &Pitch) -> Result<(), BallError> {
        (0..self.places.len()).try_for_each(|index| self.put_back(server, pitch, index))
    }

    fn put_back(&mut self, server: &mut Server, pitch: &Pitch, index: usize) -> Result<(), BallError> {
        let (world, at) = (server.world(), pitch.for_team(team_of(index)).start(index / 2));
        let (id, kind) = car_kind(world)?;
        let start = Spawn::facing(at - world.level().origin(), pitch.to_world(Vec3::ZERO) - at);
        let (body, place) = (world.level().stand(kind, &start), &mut self.places[index]);
        place.stranded_ticks = 0;
        Ok(put(server, &mut place.car, id, body)?)
    }

    /// Puts back cars that have gone, or cannot go on.
    pub fn rescue(&mut self, server: &mut Server, pitch: &Pitch) -> Result<(), BallError> {
        for index in 0..self.places.len() {
            let (world, place) = (server.world(), &mut self.places[index]);
            let body = world.get(place.car).map(|car| car.state.body());
            let is_stranded =
                |body: Body| pitch.is_out(&body) || body.up().y < 0.4 && body.velocity.length() < 2.0;
            place.stranded_ticks = if body.is_some_and(is_stranded) { place.stranded_ticks + 1 } else { 0 };
            if body.is_none() || place.stranded_ticks > world.setting().ticks_in(STRANDED) {
                self.put_back(server, pitch, index)?;
            }
        }
        Ok(())
    }

    /// Gives bots' cars to those who wait, each in the team that has fewer people.
    pub fn seat_queue(&mut self, server: &mut Server) {
        loop {
            let is_free = |index: &usize| server.occupant(Seat::driver(self.places[*index].car)).is_none();
            let free: Vec<usize> = (0..self.places.len()).filter(is_free).collect();
            let bots_beside =
                |index: usize| free.iter().filter(|&&other| team_of(other) == team_of(index)).count();
            let Some(&index) = free.iter().rev().max_by_key(|&&index| bots_beside(index)) else { return };
            let is_here = |client: &ClientId| server.players().any(|(other, _)| other == *client);
            let Some(next) = self.queue.iter().position(is_here) else { return };
            let place = &mut self.places[index];
            if server.seat(self.queue[next], Some(place.car)).is_err() {
                return;
            }
            place.goals = 0;
            self.queue.remove(next);
        }
    }

    pub fn players(&self, server: &Server) -> Vec<Player> {
        let player = |(index, place): (usize, &Place)| {
            let (team, person) = (team_of(index), server.occupant(Seat::driver(place.car)));
            let name = person.and_then(|person| server.name_of(person));
            Player {
                car: place.car,
                team,
                name: name.map_or_else(|| format!("{} bot {}", team.name(), index / 2 + 1), String::from),
                is_bot: person.is_none_or(|person| server.absent().any(|away| away == person)),
                goals: place.goals,
            }
        };
        self.places.iter().enumerate().map(player).collect()
    }

    /// Works the controls of each car that no person is driving.
    pub fn drive(
        &mut self,
        server: &mut Server,
        pitch: &Pitch,
        ball: EntityId,
        players: &[Player],
    ) -> Result<(), ServerError> {
        for (place, player) in self.places.iter_mut().zip(players).filter(|(_, player)| player.is_bot) {
            let world = server.world();
            let Some(situation) = Situation::on_server(world, pitch, player, ball, players) else { continue };
            let brain =
                place.brain.get_or_insert_with(|| Brain::new(world.setting().def().seed ^ place.car.0));
            server.drive(place.car, brain.input(&situation, world.setting()))?;
        }
        Ok(())
    }
}
