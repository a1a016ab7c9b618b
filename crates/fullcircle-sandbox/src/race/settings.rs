//! What an operator can choose about a race.

use std::fmt::Display;
use std::ops::RangeInclusive;

use fullcircle::sim::DefError;
use serde::{Deserialize, Serialize};

/// The most cars on a grid.
const MOST_PLACES: u32 = 64;

/// The `[settings]` of a server in the mode `race`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// From 1 to 1,000.
    pub laps: u32,
    /// The cars on the grid, from 1 to 64. No more people than this can race at once.
    pub places: u32,
    /// Whether bots fill the places that people do not.
    pub bots: bool,
    /// The skill of the slowest bot and of the fastest, each from 0 to 1.
    pub bot_skill: [f32; 2],
    /// The people that a race waits for. With 0, the bots race by themselves.
    pub min_players: u32,
    /// Whether someone who joins in mid-race starts from the back. Otherwise they watch.
    pub late_start: bool,
    /// Whether everyone gets the server's first vehicle, whichever they ask for.
    pub same_vehicle: bool,
    /// Whether cars get a boost, and the level gets pads and refills.
    pub boost: bool,
    /// The share of its drag that a car is spared right behind another, from 0 to 1.
    pub slipstream: f32,
    /// How long the grid waits for others, once it has enough people.
    pub wait_s: f64,
    /// From then until the start signal.
    pub countdown_s: f64,
    /// How long the others have to finish after the winner.
    pub finish_s: f64,
    /// How long the results are shown.
    pub results_s: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            laps: 3,
            places: 8,
            bots: true,
            bot_skill: [0.2, 0.8],
            min_players: 1,
            late_start: true,
            same_vehicle: false,
            boost: true,
            slipstream: 0.4,
            wait_s: 3.0,
            countdown_s: 3.0,
            finish_s: 30.0,
            results_s: 10.0,
        }
    }
}

impl Settings {
    /// An error names the first key that is out of range.
    pub fn check(&self) -> Result<(), DefError> {
        within("laps", self.laps, 1..=1000)?;
        within("places", self.places, 1..=MOST_PLACES)?;
        within("bot_skill", self.bot_skill[0], 0.0..=1.0)?;
        within("bot_skill", self.bot_skill[1], self.bot_skill[0]..=1.0)?;
        within("min_players", self.min_players, u32::from(!self.bots)..=self.places)?;
        within("slipstream", self.slipstream, 0.0..=1.0)?;
        within("wait_s", self.wait_s, 0.0..=600.0)?;
        // With less, a slow link would hear of the signal too late to predict it.
        within("countdown_s", self.countdown_s, 1.0..=60.0)?;
        within("finish_s", self.finish_s, 0.0..=3600.0)?;
        within("results_s", self.results_s, 1.0..=600.0)
    }
}

fn within<T: PartialOrd + Display + Copy>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), DefError> {
    DefError::unless_within(&format!("settings.{key}"), value, range).map(drop)
}
