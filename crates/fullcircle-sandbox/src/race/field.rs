//! Who races: people come and go, and bots fill the places that are left.

use fullcircle::sim::DVec3;
use fullcircle::{ClientId, Server, ServerError};
use serde::{Deserialize, Serialize};

use super::course::Course;
use super::entrant::Entrant;
use super::standings::MOST_ENTRIES;
use super::{Phase, Race};

const BOT_NAMES: [&str; 16] = [
    "Apex", "Piston", "Camber", "Turbo", "Gasket", "Sprocket", "Chicane", "Dynamo", "Rivet", "Tappet",
    "Gudgeon", "Magneto", "Spoiler", "Grommet", "Shim", "Dipstick",
];

/// A player, whether they race or watch.
#[derive(Serialize, Deserialize)]
pub(super) struct Person {
    pub client: ClientId,
    name: String,
    vehicle: Option<String>,
}

impl Race {
    pub(super) fn entrant_of(&mut self, client: ClientId) -> Option<&mut Entrant> {
        self.entrants.iter_mut().find(|entrant| entrant.player == Some(client))
    }

    fn is_entered(&self, client: ClientId) -> bool {
        self.entrants.iter().any(|entrant| entrant.player == Some(client))
    }

    pub(super) fn join(&mut self, client: ClientId, name: String, vehicle: Option<String>) {
        if self.people.iter().all(|person| person.client != client) {
            self.people.push(Person { client, name, vehicle });
        }
    }

    pub(super) fn renumber(&mut self, was: ClientId, client: ClientId) {
        self.people
            .iter_mut()
            .filter(|person| person.client == was)
            .for_each(|person| person.client = client);
        self.entrant_of(was).into_iter().for_each(|entrant| entrant.player = Some(client));
    }

    /// A result stands after its driver has left.
    pub(super) fn leave(&mut self, server: &mut Server, client: ClientId) -> Result<(), ServerError> {
        self.people.retain(|person| person.client != client);
        let Some(index) = self.entrants.iter().position(|entrant| entrant.player == Some(client)) else {
            return Ok(());
        };
        let entrant = &mut self.entrants[index];
        entrant.player = None;
        let removed = entrant.remove_car(server);
        if entrant.progress.time_s.is_none() && self.phase != Phase::Results {
            self.entrants.remove(index);
        }
        removed
    }

    /// Those who had to watch come first for the next race.
    pub(super) fn clear_field(&mut self) -> Vec<Entrant> {
        let entrants = std::mem::take(&mut self.entrants);
        self.people
            .sort_by_key(|person| entrants.iter().any(|entrant| entrant.player == Some(person.client)));
        entrants
    }

    /// The first who is watching, if the race has a place for another person.
    fn next_in_line(&self) -> Option<Entrant> {
        let racing = self.entrants.iter().filter(|entrant| entrant.player.is_some()).count();
        let has_room = racing < self.settings.places as usize && self.entrants.len() < MOST_ENTRIES;
        let person =
            has_room.then(|| self.people.iter().find(|person| !self.is_entered(person.client)))??;
        let vehicle = person.vehicle.clone().filter(|_| !self.settings.same_vehicle);
        Some(Entrant::person(person.client, &person.name, vehicle))
    }

    fn free_slots(&self) -> Vec<u32> {
        (0..self.settings.places).filter(|&slot| self.entrants.iter().all(|it| it.slot != slot)).collect()
    }

    /// People line up behind the bots, of which the fastest is on the pole and the slowest gives way first.
    pub(super) fn fill_grid(&mut self, server: &mut Server, course: &Course) -> Result<(), ServerError> {
        while let Some(mut entrant) = self.next_in_line() {
            let bots = self.entrants.iter().enumerate().filter(|(_, entrant)| entrant.skill.is_some());
            if let Some((last, _)) =
                bots.max_by_key(|(_, bot)| bot.slot).filter(|_| self.free_slots().is_empty())
            {
                self.entrants.remove(last).remove_car(server)?;
            }
            let free = self.free_slots();
            let Some(&slot) = (if self.settings.bots { free.last() } else { free.first() }) else { break };
            entrant.line_up(server, course, slot)?;
            self.entrants.push(entrant);
        }
        for slot in if self.settings.bots { self.free_slots() } else { Vec::new() } {
            let [least, most] = self.settings.bot_skill;
            let skill = most + (least - most) * slot as f32 / (self.settings.places - 1).max(1) as f32;
            let mut bot = Entrant::bot(bot_name(slot as usize), skill);
            bot.line_up(server, course, slot)?;
            self.entrants.push(bot);
        }
        Ok(())
    }

    /// They start from behind the grid, and get their cars as a car that is put back does.
    pub(super) fn enter_latecomers(&mut self, course: &Course, now_s: f64) {
        while let Some(mut entrant) = self.next_in_line() {
            entrant.slot = self.settings.places;
            entrant.progress.put(course.slot(entrant.slot).0, DVec3::ZERO);
            entrant.progress.lap_start_s = now_s;
            self.entrants.push(entrant);
        }
    }

    /// Those with no car are sent what is around the leader.
    pub(super) fn move_watchers(&self, server: &mut Server) {
        let cars = self.entrants.iter().filter_map(|it| Some((it.position, server.world().get(it.car?)?)));
        let Some(place) = cars.min_by_key(|car| car.0).map(|(_, car)| car.state.position()) else { return };
        for person in self.people.iter().filter(|person| !self.is_entered(person.client)) {
            // They may be away.
            _ = server.set_place(person.client, place);
        }
    }
}

fn bot_name(slot: usize) -> String {
    match (BOT_NAMES[slot % BOT_NAMES.len()], slot / BOT_NAMES.len()) {
        (name, 0) => name.into(),
        (name, round) => format!("{name} {}", round + 1),
    }
}
