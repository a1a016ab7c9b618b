//! Guessing a driver's inputs past the last that is known.
//!
//! A steady hand is best guessed to stay where it is. One that has lately thrown the steering about is more likely to let
//! go than to turn further, so a car's steering is then guessed to fade. A guess is only ever made for ticks that the server has not
//! spoken of, and those are stepped again once it has. So no guess is left in a tick that is checked.

use std::collections::BTreeMap;

use fullcircle_sim::car::CarControls;
use fullcircle_sim::{EntityId, Input, Kind, ModelDef, Seat, Setting};

/// A driver whose steering moves by this share of full lock from one relay to the next is restless, for so many seconds.
const RESTLESS: (f32, f64) = (0.4, 1.5);
/// The time constant of the fade, in seconds.
const FADE: f32 = 0.3;
/// The most drivers that are followed, whatever a server sends.
const MOST: usize = 1024;

#[derive(Default)]
struct Driver {
    /// The newest relayed tick, how far that was ahead of the server's, and its steering.
    newest: u64,
    ahead: u64,
    steer: f32,
    restless_until: u64,
    /// The ticks after the first of these and up to the second were stepped with a guess.
    guessed: (u64, u64),
}

#[derive(Default)]
pub(super) struct Guesses {
    drivers: BTreeMap<Seat, Driver>,
    server_tick: u64,
}

impl Guesses {
    /// `inputs` run backwards from so many ticks `ahead` of the server's `tick`.
    pub fn note_relay(&mut self, setting: &Setting, seat: Seat, (tick, ahead): (u64, u64), inputs: &[Input]) {
        let steer = |input: &Input| CarControls::from(*input).steer;
        let is_followed = seat.index == 0 && (self.drivers.len() < MOST || self.drivers.contains_key(&seat));
        let Some(now) = inputs.first().map(steer).filter(|_| is_followed) else { return };
        let driver = self.drivers.entry(seat).or_insert(Driver { steer: now, ..Driver::default() });
        if tick + ahead > driver.newest {
            if inputs.iter().map(steer).chain([driver.steer]).any(|then| (now - then).abs() >= RESTLESS.0) {
                driver.restless_until = tick + ahead + setting.ticks_in(RESTLESS.1);
            }
            (driver.newest, driver.ahead, driver.steer) = (tick + ahead, ahead, now);
        }
    }

    pub fn note_server_tick(&mut self, tick: u64) {
        self.server_tick = self.server_tick.max(tick);
    }

    /// Takes up what has been noted, and returns the earliest tick whose guess that changes.
    pub fn advance(&mut self) -> Option<u64> {
        let advance = |driver: &mut Driver| {
            // An input that has not changed is not relayed, so silence is news too.
            let known = driver.newest.max(self.server_tick + driver.ahead).max(driver.guessed.0);
            let (old, new) = (driver.guessed, (known, driver.restless_until));
            driver.guessed = new;
            [old, new]
                .into_iter()
                .find(|(after, until)| old != new && after < until)
                .map(|(after, _)| after + 1)
        };
        self.drivers.values_mut().filter_map(advance).min()
    }

    /// The input for a tick that has none, after a tick that had `held`.
    pub fn after(&self, setting: &Setting, kind: &Kind, (seat, tick): (Seat, u64), held: Input) -> Input {
        let is_guessed = |driver: &Driver| driver.guessed.0 < tick && tick <= driver.guessed.1;
        if !(self.drivers.get(&seat).is_some_and(is_guessed)
            && matches!(kind.definition().model, ModelDef::Car(_)))
        {
            return held;
        }
        let (mut input, kept) = (held, 1.0 - setting.tick_seconds() as f32 / FADE);
        input.axes[0] = (f32::from(held.axes[0] as i8) * kept).round() as i8 as u8;
        input
    }

    /// The vehicles whose drivers are restless, in order.
    pub fn restless(&self) -> impl Iterator<Item = EntityId> {
        self.drivers
            .iter()
            .filter(|(_, driver)| driver.restless_until > self.server_tick)
            .map(|(seat, _)| seat.entity)
    }

    pub fn forget_before(&mut self, tick: u64) {
        self.drivers.retain(|_, driver| driver.newest.max(driver.restless_until) >= tick);
    }
}
