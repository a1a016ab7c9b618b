//! The server's half: a grid, gates round the circuit, laps, and who finished when.

use std::collections::BTreeMap;
use std::error::Error;

use fullcircle::sim::level::Spawn;
use fullcircle::sim::{DVec3, EntityId, KindId, Quat, Shape, Volume};
use fullcircle::{ClientId, Server, ServerEvent, TriggerId};
use serde::{Deserialize, Serialize};

pub const LAPS: usize = 2;
/// They count only in order, so nobody gains by cutting across or by reversing over the line.
const GATES: usize = 4;

/// The one thing that a client says.
pub const READY: &[u8] = b"ready";

/// What the server says. A message is any bytes, and this game uses postcard.
#[derive(Serialize, Deserialize)]
pub enum News {
    Go,
    Lap(usize),
    Finished { name: String, seconds: f64 },
}

struct Entrant {
    client: ClientId,
    name: String,
    is_ready: bool,
    gates_passed: usize,
}

pub struct Race {
    /// The first is the start and finish line.
    gates: Vec<TriggerId>,
    /// The places that are still free, the foremost last.
    grid: Vec<Spawn>,
    entrants: BTreeMap<EntityId, Entrant>,
    start_tick: Option<u64>,
}

impl Race {
    pub fn new(server: &mut Server, cars: usize) -> Result<Self, Box<dyn Error>> {
        let route = server.world().setting().def().level.routes[0].points_m.clone();
        let point = |index: usize| DVec3::from(route[index % route.len()]);
        let mut gates = Vec::new();
        for index in (0..GATES).map(|gate| gate * route.len() / GATES) {
            let along = (point(index + 1) - point(index)).with_y(0.0).normalize().as_vec3();
            let (sheet, facing) = (Shape::Box { size_m: [30.0, 10.0, 0.1] }, along.x.atan2(along.z));
            gates.push(server.add_trigger(Volume::new(
                &sheet,
                point(index),
                Quat::from_rotation_y(facing),
            )?)?);
        }
        let behind_line = (1..=cars).rev().map(|row| route.len() - 2 * row);
        let grid =
            behind_line.map(|index| Spawn::facing(point(index), point(index + 1) - point(index))).collect();
        Ok(Self { gates, grid, entrants: BTreeMap::new(), start_tick: None })
    }

    pub fn handle(&mut self, server: &mut Server, event: ServerEvent) -> Result<(), Box<dyn Error>> {
        match event {
            ServerEvent::Joined { client, name, .. } => self.enter(server, client, name),
            ServerEvent::Message { client, bytes, .. } if bytes == READY => self.ready(server, client),
            ServerEvent::Entered { trigger, entity, tick, .. } => self.pass(server, entity, trigger, tick),
            _ => Ok(()),
        }
    }

    /// Whoever comes once the grid is full only watches.
    fn enter(&mut self, server: &mut Server, client: ClientId, name: String) -> Result<(), Box<dyn Error>> {
        if let Some(place) = self.grid.pop() {
            let setting = server.world().setting().clone();
            let car = server.spawn(KindId(0), setting.level().stand(&setting.kinds()[0], &place))?;
            self.entrants.insert(car, Entrant { client, name, is_ready: false, gates_passed: 0 });
        }
        Ok(())
    }

    /// Nobody has a seat until all are ready, so nobody can jump the start.
    fn ready(&mut self, server: &mut Server, client: ClientId) -> Result<(), Box<dyn Error>> {
        self.entrants.values_mut().for_each(|entrant| entrant.is_ready |= entrant.client == client);
        let all_are_ready = self.grid.is_empty() && self.entrants.values().all(|entrant| entrant.is_ready);
        if all_are_ready && self.start_tick.is_none() {
            self.start_tick = Some(server.world().tick());
            for (&car, entrant) in &self.entrants {
                server.seat(entrant.client, Some(car))?;
            }
            server.broadcast(&postcard::to_stdvec(&News::Go)?)?;
        }
        Ok(())
    }

    /// `tick` has a fraction, which settles a finish that is closer than one tick.
    fn pass(
        &mut self,
        server: &mut Server,
        car: EntityId,
        gate: TriggerId,
        tick: f64,
    ) -> Result<(), Box<dyn Error>> {
        let (Some(entrant), Some(start)) = (self.entrants.get_mut(&car), self.start_tick) else {
            return Ok(());
        };
        let laps = entrant.gates_passed / GATES;
        if gate != self.gates[entrant.gates_passed % GATES] {
            return Ok(());
        }
        entrant.gates_passed += 1;
        if gate == self.gates[0] && laps < LAPS {
            server.send(entrant.client, &postcard::to_stdvec(&News::Lap(laps + 1))?)?;
        } else if gate == self.gates[0] && laps == LAPS {
            let seconds = (tick - start as f64) * server.world().setting().tick_seconds();
            server
                .broadcast(&postcard::to_stdvec(&News::Finished { name: entrant.name.clone(), seconds })?)?;
        }
        Ok(())
    }
}
