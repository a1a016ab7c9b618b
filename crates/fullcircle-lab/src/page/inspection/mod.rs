//! A recording as a page that goes through it tick by tick.

mod corrections;
mod course;
mod hindsight;
mod player;
mod readings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;

use corrections::Scene;
use course::Course;
use fullcircle::recording::{Replay, Testimony};
use fullcircle::sim::World;
use fullcircle::{Cause, ClientId};
use hindsight::Hindsight;
use player::Player;
use serde_json::json;

use super::backdrop::backdrop;
use super::film::Film;
use super::{INSPECTOR, outlines, pack};

/// A page ends once it has so many ticks of players and moving things. That is 100 minutes of 32 players.
const MOST_SAMPLES: usize = 24_000_000;
/// What a field that a client reports costs, in those.
const SAMPLES_A_FIELD: usize = 4;
/// It also ends at so many corrections, or connections.
const MOST_CORRECTIONS: usize = 100_000;
const MOST_PLAYERS: usize = 20_000;
/// A testimony about a tick that is further ahead of the server is forged.
const MOST_LEAD: u64 = 1024;

/// [Show](Self::observe) it a [`Replay`] as that is opened and after each step, and then take the page.
pub struct Inspection {
    ticks: RangeInclusive<u64>,
    film: Option<Film>,
    hindsight: Hindsight,
    course: Course,
    /// A transport may give a client's id to another, so those who have left are kept apart.
    present: BTreeMap<ClientId, Player>,
    left: Vec<Player>,
    /// Those in format 1, which come up at the start of their span and so wait for the tick that they are about.
    waiting: Vec<Testimony>,
    has_begun: bool,
    samples: usize,
    corrections: usize,
}

impl Inspection {
    /// The page will cover these ticks.
    pub fn new(ticks: RangeInclusive<u64>) -> Self {
        let (film, hindsight, course, present, left, waiting) = Default::default();
        let (has_begun, samples, corrections) = (false, 0, 0);
        Self { ticks, film, hindsight, course, present, left, waiting, has_begun, samples, corrections }
    }

    /// Whether the page has all that it can hold.
    pub fn is_full(&self) -> bool {
        self.samples > MOST_SAMPLES || self.corrections > MOST_CORRECTIONS || self.left.len() > MOST_PLAYERS
    }

    /// Whether it has had any of its ticks.
    pub fn is_empty(&self) -> bool {
        self.film.is_none()
    }

    /// Takes in the replay's present tick, and says whether it wants more.
    pub fn observe<R>(&mut self, replay: &Replay<R>) -> bool {
        self.take_in(replay, replay.testimonies());
        replay.world().tick() < *self.ticks.end() && !self.is_full()
    }

    fn take_in<R>(&mut self, replay: &Replay<R>, testimonies: &[Testimony]) {
        let world = replay.world();
        let all = |is_wanted: bool| {
            world.entities().map(|entity| entity.id).take(if is_wanted { usize::MAX } else { 0 })
        };
        let changed = || world.stepped().chain(replay.edited().iter().copied());
        self.hindsight.observe(world, changed().chain(all(!std::mem::replace(&mut self.has_begun, true))));
        self.course.observe(replay);
        if world.tick() >= *self.ticks.start() {
            let first = all(self.film.is_none());
            let film = self.film.get_or_insert_with(|| Film::new(world.tick()));
            film.go_to(world.tick());
            for id in changed().chain(first) {
                self.samples += 1;
                match world.get(id) {
                    Some(entity) => film.note(id, entity.kind, &entity.state.body()),
                    None => film.remove(id),
                }
            }
            let seats = replay.inputs().iter().map(|(seat, _)| seat.entity);
            seats.filter_map(|id| world.get(id)).for_each(|driven| film.include(driven.state.position()));
        }
        let mut before = std::mem::take(&mut self.present);
        self.follow_players(replay, &mut before);
        self.hear(world, testimonies, &mut before);
        self.retire(world, before);
    }

    /// Moves each player of this tick from those of the tick `before` to those who are present.
    fn follow_players<R>(&mut self, replay: &Replay<R>, before: &mut BTreeMap<ClientId, Player>) {
        let (world, tick) = (replay.world(), replay.world().tick());
        let inputs: BTreeMap<_, _> = replay.inputs().iter().copied().collect();
        let mut scene = Scene {
            world,
            hindsight: &mut self.hindsight,
            is_shown: self.film.is_some(),
            is_astray: self.course.is_astray(),
            has_later_causes: replay.format_version() > 1,
        };
        for account in replay.players() {
            let client = account.client;
            // Only a forged recording has one client twice in a tick.
            let Entry::Vacant(entry) = self.present.entry(client) else { continue };
            let newcomer = || Player::new(client, replay.name_of(client).unwrap_or_default(), tick);
            let player = entry.insert(before.remove(&client).unwrap_or_else(newcomer));
            let judged = player.corrections.judged.len();
            player.corrections.follow(&mut scene, account);
            self.corrections += player.corrections.judged.len() - judged;
            if scene.is_shown {
                let input = account.seat.and_then(|seat| inputs.get(&seat));
                player.note(world, account, input.copied().unwrap_or_default());
                self.samples += 1;
            } else {
                player.skip(tick, account);
            }
        }
    }

    fn hear(&mut self, world: &World, testimonies: &[Testimony], leaving: &mut BTreeMap<ClientId, Player>) {
        let is_near = |tick: u64| tick.saturating_sub(world.tick()) < MOST_LEAD;
        for testimony in testimonies {
            let client = &testimony.client;
            let Some(player) = self.present.get_mut(client).or(leaving.get_mut(client)) else { continue };
            match testimony.replayed.clone().map(RangeInclusive::into_inner) {
                Some((first, last)) => {
                    player.corrections.is_reporting = true;
                    if self.ticks.contains(&last) && is_near(last) {
                        let fields = self.hindsight.reported(world, testimony);
                        player.corrections.report(testimony, [first, last], fields);
                        self.samples += SAMPLES_A_FIELD * testimony.differences.len();
                        self.corrections += 1;
                    }
                }
                None if self.film.is_some() && is_near(testimony.compared.1) => {
                    self.samples += SAMPLES_A_FIELD * (1 + testimony.differences.len());
                    self.waiting.push(testimony.clone());
                }
                None => {}
            }
        }
        for testimony in self.waiting.extract_if(.., |it| it.compared.1.saturating_add(2) < world.tick()) {
            if let Some(player) = self.present.get_mut(&testimony.client) {
                player.corrections.report_fields(&testimony, self.hindsight.reported(world, &testimony));
            }
        }
    }

    fn retire(&mut self, world: &World, players: BTreeMap<ClientId, Player>) {
        for mut player in players.into_values().filter(Player::is_shown) {
            player.corrections.close(world, &mut self.hindsight, false);
            self.left.push(player);
        }
    }

    /// Every player in the order of their coming, and the page's stretches in which the replay went astray.
    fn conclude(&mut self, world: &World) -> (Vec<Player>, Vec<[u64; 2]>) {
        let present = std::mem::take(&mut self.present);
        self.retire(world, present);
        let mut astray = std::mem::take(&mut self.course).finish(world.tick());
        astray.retain(|stretch| stretch[1] >= *self.ticks.start());
        let mut players = std::mem::take(&mut self.left);
        players.iter_mut().for_each(|player| player.corrections.finish(&astray, world.tick()));
        players.sort_by_key(|player| (player.first, player.client));
        (players, astray)
    }

    /// One HTML file. `remarks` are shown at its top, as text.
    pub fn page(mut self, world: &World, title: &str, remarks: &[String]) -> String {
        let ((players, astray), mut parcels) = (self.conclude(world), vec![String::new()]);
        let players: Vec<_> = players.into_iter().map(|player| player.finish(&mut parcels)).collect();
        let (setting, film) = (world.setting(), self.film.unwrap_or(Film::new(world.tick())));
        let backdrop = backdrop(world, film.extent);
        let film = film.finish(&mut parcels);
        parcels[0] = pack(&json!({
            "title": title,
            "remarks": remarks,
            "level": setting.def().level.name,
            "tickRate": setting.tick_rate(),
            "kinds": outlines(setting),
            "controls": setting.kinds().iter().map(readings::controls).collect::<Vec<_>>(),
            "causes": Cause::ALL.iter().map(|cause| (cause.key(), cause.to_string())).collect::<Vec<_>>(),
            "backdrop": backdrop,
            "film": film,
            "astray": astray,
            "players": players,
        }));
        INSPECTOR.assemble(&parcels)
    }
}
