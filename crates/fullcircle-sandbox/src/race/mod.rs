//! The mode `race`: a grid, a countdown, laps, results, and then the next race.
//!
//! [`dress`] prepares a level, [`Race`] is the rules, and [`Standings`] is what a HUD reads.

mod course;
mod dressing;
mod entrant;
mod field;
mod hosted;
mod progress;
mod settings;
mod standings;

use course::Course;
pub use dressing::{BOOST, PAD, REFILL, dress};
use entrant::Entrant;
use field::Person;
use fullcircle::{Owner, Scheduled, Server, ServerError, ServerEvent};
use fullcircle_host::RulesError;
pub(crate) use hosted::game;
use serde::{Deserialize, Serialize};
pub use settings::Settings;
pub use standings::{Entry, Phase, Standings};

use crate::restocking::restock;
use crate::{Command, Mode, Slipstream};

/// The grid waits this many seconds longer for players who are still loading the level.
const LOADING: f64 = 20.0;
/// A race that nobody finishes ends when it could have been driven at this many metres a second.
const SLOWEST: f64 = 3.0;
/// The length of a slipstream, in metres.
const WAKE: f32 = 40.0;

/// The rules of a race. Give it each of the server's events, and call [`on_tick`](Self::on_tick) after each tick. It runs
/// one race after another, in the setting's first vehicle, and tells clients everything as [`Standings`]. A player can send
/// [`Command::Reset`].
///
/// It can be kept with a save, and then takes the events of the server that is made from that.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Race {
    settings: Settings,
    /// Whether a race has been set up in this world.
    is_started: bool,
    number: u32,
    phase: Phase,
    /// Since when the grid has had enough people.
    ready_tick: Option<u64>,
    start_tick: Option<u64>,
    end_tick: Option<u64>,
    /// In the order in which they get places.
    people: Vec<Person>,
    entrants: Vec<Entrant>,
    #[serde(skip)]
    course: Option<Course>,
    #[serde(skip)]
    slipstream: Option<Slipstream>,
    #[serde(skip)]
    published: Option<Standings>,
}

impl Race {
    /// With other settings than the default.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Lines up a grid in a new world. Call it after each change of level; the first `on_tick` calls it if you have not.
    /// It fails if a setting is out of range, the level has no lap, or the first vehicle is not a car.
    pub fn start(&mut self, server: &mut Server) -> Result<(), RulesError> {
        // The ids of the last world's cars mean nothing in this one.
        self.clear_field();
        (self.is_started, self.course, self.end_tick) = (false, None, None);
        for (client, _) in server.players() {
            self.join(client, server.name_of(client).unwrap_or_default().into(), None);
        }
        let course = self.course(server)?;
        server.set_property(Owner::Match, Mode::PROPERTY, Mode::Race.name())?;
        self.next_race(server, &course)?;
        self.is_started = true;
        Ok(self.publish(server, &course)?)
    }

    /// Whether the results have been shown for long enough. The next `on_tick` lines up again on the same level, so this
    /// is the time to change it.
    pub fn is_over(&self, server: &Server) -> bool {
        self.phase == Phase::Results && self.end_tick.is_some_and(|end| server.world().tick() >= end)
    }

    /// Acts on one of the server's events.
    pub fn on_event(&mut self, server: &mut Server, event: ServerEvent) -> Result<(), ServerError> {
        match event {
            ServerEvent::Joined { client, name, vehicle, .. } => self.join(client, name, vehicle),
            ServerEvent::Left { client, .. } => self.leave(server, client)?,
            ServerEvent::Away { client, was, .. } | ServerEvent::Returned { client, was, .. } => {
                self.renumber(was, client);
            }
            ServerEvent::Message { client, bytes, .. }
                if self.phase >= Phase::Racing && bytes == Command::Reset.to_bytes() =>
            {
                self.entrant_of(client).into_iter().for_each(|entrant| entrant.ask_for_reset(server));
            }
            _ => {}
        }
        Ok(())
    }

    /// Call after every tick, once its events have been handled.
    pub fn on_tick(&mut self, server: &mut Server) -> Result<(), RulesError> {
        if !self.is_started {
            self.start(server)?;
        }
        let course = self.course(server)?;
        match self.phase {
            Phase::Waiting | Phase::Countdown => self.wait(server, &course)?,
            Phase::Results if self.is_over(server) => {
                restock(server)?;
                self.next_race(server, &course)?;
            }
            Phase::Racing | Phase::Results => self.race(server, &course)?,
        }
        for entrant in &mut self.entrants {
            entrant.drive(server, &course, self.start_tick.unwrap_or(u64::MAX))?;
        }
        self.move_watchers(server);
        Ok(self.publish(server, &course)?)
    }

    /// It is measured from the level, and so is not in a save.
    fn course(&mut self, server: &Server) -> Result<Course, RulesError> {
        if let Some(course) = &self.course {
            return Ok(course.clone());
        }
        self.settings.check()?;
        Ok(self.course.insert(Course::new(server.world().setting(), self.settings.places)?).clone())
    }

    fn next_race(&mut self, server: &mut Server, course: &Course) -> Result<(), ServerError> {
        self.clear_field().iter_mut().try_for_each(|entrant| entrant.remove_car(server))?;
        (self.number, self.phase, self.slipstream) = (self.number.wrapping_add(1), Phase::Waiting, None);
        (self.ready_tick, self.start_tick, self.end_tick) = (None, None, None);
        server.schedule(server.world().tick() + 1, Scheduled::Hold(true))?;
        self.fill_grid(server, course)?;
        self.rank(course);
        Ok(())
    }

    fn wait(&mut self, server: &mut Server, course: &Course) -> Result<(), ServerError> {
        self.fill_grid(server, course)?;
        self.rank(course);
        let (now, setting) = (server.world().tick(), server.world().setting().clone());
        if let Some(start) = self.start_tick {
            self.phase = if now >= start { Phase::Racing } else { Phase::Countdown };
            return Ok(());
        }
        let has_enough = server.players().count() >= self.settings.min_players as usize;
        self.ready_tick = has_enough.then(|| self.ready_tick.unwrap_or(now));
        let wait = self.settings.wait_s + if server.loading().next().is_some() { LOADING } else { 0.0 };
        if self.ready_tick.is_some_and(|ready| now >= ready + setting.ticks_in(wait)) {
            let start = now + setting.ticks_in(self.settings.countdown_s);
            server.schedule(start + 1, Scheduled::Hold(false))?;
            (self.phase, self.start_tick) = (Phase::Countdown, Some(start));
        }
        Ok(())
    }

    /// The cars drive on during the results, but nothing counts.
    fn race(&mut self, server: &mut Server, course: &Course) -> Result<(), ServerError> {
        let (world, is_timed) = (server.world(), self.phase == Phase::Racing);
        let tick_s = world.setting().tick_seconds();
        let now_s = world.tick().saturating_sub(self.start_tick.unwrap_or(0)) as f64 * tick_s;
        for Entrant { car, progress, .. } in &mut self.entrants {
            let lap = car.and_then(|car| progress.advance(course, world.get(car)?.state.position()));
            if let Some(share) = lap.filter(|_| is_timed && progress.time_s.is_none()) {
                progress.time_lap(now_s - (1.0 - share) * tick_s, progress.laps + 1 >= self.settings.laps);
            }
        }
        if is_timed {
            if self.settings.late_start && self.end_tick.is_none() {
                self.enter_latecomers(course, now_s);
            }
            self.rank(course);
            self.flag(server, course, now_s);
        }
        let fallen = server.world().fallen();
        for entrant in &mut self.entrants {
            entrant.rescue(server, course, entrant.car.is_some_and(|car| fallen.contains(&car)))?;
        }
        self.slipstream.get_or_insert_with(|| Slipstream::new(self.settings.slipstream, WAKE)).update(server)
    }

    /// Starts the time to finish once there is a winner, and ends the race.
    fn flag(&mut self, server: &Server, course: &Course, now_s: f64) {
        let (now, setting) = (server.world().tick(), server.world().setting());
        let finished = self.entrants.iter().filter(|entrant| entrant.progress.time_s.is_some()).count();
        if finished > 0 {
            self.end_tick.get_or_insert(now + setting.ticks_in(self.settings.finish_s));
        }
        let is_hopeless = now_s * SLOWEST > f64::from(self.settings.laps) * course.line.length();
        if finished == self.entrants.len() || self.end_tick.map_or(is_hopeless, |end| now >= end) {
            (self.phase, self.end_tick) =
                (Phase::Results, Some(now + setting.ticks_in(self.settings.results_s)));
        }
    }

    /// Those who have finished by their times, and then the rest by their distances.
    fn rank(&mut self, course: &Course) {
        let key = |it: &Entrant| (it.progress.time_s.unwrap_or(f64::INFINITY), -it.progress.credit(course));
        let mut order: Vec<_> = self.entrants.iter_mut().collect();
        order.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
        order.into_iter().zip(1..).for_each(|(entrant, position)| entrant.position = position);
    }

    fn publish(&mut self, server: &mut Server, course: &Course) -> Result<(), ServerError> {
        let entry = |entrant: &Entrant| Entry {
            position: entrant.position,
            name: entrant.name.clone(),
            player: entrant.player,
            car: entrant.car,
            laps: entrant.progress.laps,
            checkpoint: entrant.progress.passed % course.checkpoints,
            lap_start_s: entrant.progress.lap_start_s,
            last_lap_s: entrant.progress.last_lap_s,
            best_lap_s: entrant.progress.best_lap_s,
            time_s: entrant.progress.time_s,
            resets: entrant.resets,
        };
        let standings = Standings {
            number: self.number,
            phase: self.phase,
            laps: self.settings.laps,
            start_tick: self.start_tick,
            end_tick: self.end_tick,
            checkpoints: (0..course.checkpoints)
                .map(|it| course.line.middle(course.checkpoint(it)).0)
                .collect(),
            entries: self.entrants.iter().map(entry).collect(),
        };
        if self.published.as_ref() != Some(&standings) {
            standings.write(server)?;
            self.published = Some(standings);
        }
        Ok(())
    }
}
