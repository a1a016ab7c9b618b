//! One car in a race: who drives it, and putting it back on the track.

use fullcircle::sim::car::CarControls;
use fullcircle::sim::parts::BoostControls;
use fullcircle::sim::{Body, Entity, EntityId, Kind, KindId, Setting};
use fullcircle::{ClientId, Seat, Server, ServerError};
use serde::{Deserialize, Serialize};

use super::course::{Course, VERGE};
use super::dressing::{BOOST, CHARGE};
use super::progress::Progress;
use crate::Racer;

/// A car is put back once it has been overturned, wrecked, stuck or off the road for this many seconds.
const PATIENCE: f64 = 3.0;
/// A bot first tries to free itself, for this long.
const BOT_PATIENCE: f64 = 8.0;
/// A car is stuck if its throttle gives it less than this, in metres a second.
const CRAWL: f32 = 0.5;
/// The least time from a car being put on the track until its player can ask again, in seconds.
const PAUSE: f64 = 2.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Entrant {
    pub name: String,
    pub player: Option<ClientId>,
    /// Only a bot has one. An entrant with neither this nor a player has finished and left.
    pub skill: Option<f32>,
    /// The kind that was asked for.
    pub vehicle: Option<String>,
    pub slot: u32,
    pub car: Option<EntityId>,
    pub progress: Progress,
    pub position: u32,
    pub resets: u32,
    /// It is to be put back as soon as there is room.
    is_stranded: bool,
    /// Its car has been removed, and what boost that had is not known.
    has_lost_car: bool,
    troubled_ticks: u64,
    placed_at: u64,
    #[serde(skip)]
    racer: Option<Racer>,
}

impl Entrant {
    pub fn person(player: ClientId, name: &str, vehicle: Option<String>) -> Self {
        Self { name: name.into(), player: Some(player), vehicle, ..Self::default() }
    }

    pub fn bot(name: String, skill: f32) -> Self {
        Self { name, skill: Some(skill), ..Self::default() }
    }

    fn kind<'a>(&self, setting: &'a Setting, course: &Course) -> (KindId, &'a Kind) {
        let is_wanted =
            |kind: &Kind| self.vehicle.as_ref().is_some_and(|it| kind.name().eq_ignore_ascii_case(it));
        let index =
            setting.kinds().iter().position(|kind| is_wanted(kind) && course.admits(kind)).unwrap_or(0);
        (KindId(index as u16), &setting.kinds()[index])
    }

    pub fn line_up(&mut self, server: &mut Server, course: &Course, slot: u32) -> Result<(), ServerError> {
        let (world, (along, across)) = (server.world(), course.slot(slot));
        let place = course.line.stand(world.level(), self.kind(world.setting(), course).1, along, across);
        self.slot = slot;
        self.place(server, course, along, place)
    }

    /// Puts its car down as new, but for the boost that it had.
    fn place(
        &mut self,
        server: &mut Server,
        course: &Course,
        along: f64,
        place: Body,
    ) -> Result<(), ServerError> {
        let setting = server.world().setting().clone();
        let own = self.car.and_then(|car| server.world().get(car));
        if let Some((own, kind)) = own.and_then(|own| Some((own, setting.kind(own.kind)?))) {
            let (car, charge) = (own.id, kind.value(&own.state, CHARGE));
            server.set_state(car, kind.state_at(place)?)?;
            charge.map_or(Ok(()), |charge| server.set_field(car, CHARGE, charge))?;
            self.resets += 1;
        } else {
            let car = server.spawn(self.kind(&setting, course).0, place)?;
            self.car = Some(car);
            // So that nobody takes over a bot's car, or tows a rival's.
            server.set_locked(car, true)?;
            if std::mem::take(&mut self.has_lost_car) {
                self.resets += 1;
                // It may have no boost.
                _ = server.set_field(car, CHARGE, 0.0);
            }
        }
        self.progress.put(along, place.position);
        (self.is_stranded, self.troubled_ticks, self.racer) = (false, 0, None);
        self.placed_at = server.world().tick();
        Ok(())
    }

    pub fn remove_car(&mut self, server: &mut Server) -> Result<(), ServerError> {
        let car = self.car.take().filter(|&car| server.world().get(car).is_some());
        car.map_or(Ok(()), |car| server.remove(car))
    }

    pub fn ask_for_reset(&mut self, server: &Server) {
        let world = server.world();
        self.is_stranded |= world.tick() >= self.placed_at + world.setting().ticks_in(PAUSE);
    }

    /// Puts its car on the track, if that needs it and there is room.
    pub fn rescue(
        &mut self,
        server: &mut Server,
        course: &Course,
        has_fallen: bool,
    ) -> Result<(), ServerError> {
        if self.player.is_none() && self.skill.is_none() {
            return Ok(());
        }
        let world = server.world();
        let own = self.car.and_then(|car| world.get(car));
        let is_troubled = own.is_some_and(|own| self.is_in_trouble(server, course, own));
        self.troubled_ticks = if is_troubled { self.troubled_ticks + 1 } else { 0 };
        self.is_stranded |= own.is_none()
            || has_fallen
            || self.troubled_ticks > world.setting().ticks_in(PATIENCE)
            || self.progress.has_missed_a_checkpoint(course)
            || self.racer.as_ref().is_some_and(|racer| racer.seconds_without_headway() > BOT_PATIENCE);
        self.has_lost_car |= self.car.is_some() && own.is_none();
        self.car = own.map(|own| own.id);
        let (kind, from) = (self.kind(world.setting(), course).1, self.progress.earned(course));
        match self.is_stranded.then(|| course.room(world, kind, self.car, from)).flatten() {
            Some((along, place)) => self.place(server, course, along, place),
            None => Ok(()),
        }
    }

    fn is_in_trouble(&self, server: &Server, course: &Course, own: &Entity) -> bool {
        let (body, kind) = (own.state.body(), server.world().setting().kind(own.kind));
        let is_wrecked = kind.is_some_and(|kind| {
            kind.is_wreck(&own.state)
                || kind.schema().read(&own.state, "engine_damage").any(|damage| damage >= 1.0)
        });
        let input = self.player.and_then(|player| server.input(player));
        let is_trying = input.is_some_and(|input| CarControls::from(input).throttle > 0.5);
        // On a loop or a wall, a fast car may be any way up.
        is_wrecked
            || (body.up().y < 0.4 && body.velocity.length() < 10.0 * CRAWL)
            || (is_trying && body.velocity.length() < CRAWL)
            || !course.is_within(body.position, self.progress.along, VERGE)
    }

    /// Keeps its player at the wheel, or gives its bot's input for the next tick.
    pub fn drive(
        &mut self,
        server: &mut Server,
        course: &Course,
        start_tick: u64,
    ) -> Result<(), ServerError> {
        let world = server.world();
        let Some(own) = self.car.and_then(|car| world.get(car)) else { return Ok(()) };
        let car = own.id;
        if let Some(skill) = self.skill {
            let racer = self.racer.get_or_insert_with(|| Racer::new(skill).along(course.line.clone()));
            racer.hold_until(start_tick);
            let input = racer.drive(world, car);
            let controls = CarControls::from(input);
            let boost = controls.throttle > 0.95 && controls.steer.abs() < 0.1 && !racer.is_recovering();
            let kind = world.setting().kind(own.kind);
            let boosted = kind
                .and_then(|kind| kind.with_part(input, BOOST, BoostControls { boost, ..Default::default() }));
            return server.drive(car, boosted.unwrap_or(input));
        }
        if let Some(player) = self.player.filter(|&player| server.seat_of(player) != Some(Seat::driver(car)))
        {
            // It fails for a player whose id has changed, until that event has been handled.
            _ = server.seat(player, Some(car));
        }
        Ok(())
    }
}
