//! What the step reads that is the same for every entity, and that a game may change.

use serde::{Deserialize, Serialize};

use super::World;
use crate::DefError;
use crate::check::{Under, in_range};
use crate::level::{Level, WindDef};

/// The weather, the start signal, and some values of the game's own. They are an input to the step, as the players' are.
///
/// A change wakes nothing, so that it joins no islands. What is asleep feels it once something else has woken it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Conditions {
    /// How the air moves.
    pub wind: WindDef,
    /// From 0, dry, to 1, soaked. A surface that has a wetness of its own keeps that.
    pub wetness: f32,
    /// Whether every vehicle and character is [held](crate::model::TickContext::is_held), as on a starting grid.
    pub is_held: bool,
    /// For the game's own [models](crate::model::TickContext::value) and zones. Each is within a billion of zero.
    pub values: [f32; Self::VALUES],
}

/// A change to one of the [`Conditions`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Condition {
    /// The wind.
    Wind(WindDef),
    /// The wetness.
    Wetness(f32),
    /// Whether everyone is held. `false` is the start signal.
    Hold(bool),
    /// The game's value that has this number.
    Value(u8, f32),
}

impl Conditions {
    /// How many values of its own a game has.
    pub const VALUES: usize = 16;

    /// Those that a match on a level starts with.
    pub fn of(level: &Level) -> Self {
        let (wind, wetness) = (level.atmosphere().wind(), level.wetness(None));
        Self { wind, wetness, is_held: false, values: [0.0; Self::VALUES] }
    }

    /// Makes a change. One that fails its [check](Condition::check) does nothing.
    pub fn apply(&mut self, change: Condition) {
        match change {
            _ if change.check().is_err() => {}
            Condition::Wind(wind) => self.wind = wind,
            Condition::Wetness(wetness) => self.wetness = wetness,
            Condition::Hold(is_held) => self.is_held = is_held,
            Condition::Value(index, value) => self.values[usize::from(index)] = value,
        }
    }

    /// The changes that turn any conditions into these.
    pub fn changes(&self) -> impl Iterator<Item = Condition> + use<> {
        let values = (0..).zip(self.values).map(|(index, value)| Condition::Value(index, value));
        [Condition::Wind(self.wind), Condition::Wetness(self.wetness), Condition::Hold(self.is_held)]
            .into_iter()
            .chain(values)
    }
}

impl Condition {
    /// Finds a value that is out of its range.
    pub fn check(&self) -> Result<(), DefError> {
        match *self {
            Self::Wind(wind) => wind.check().under("wind"),
            Self::Wetness(wetness) => in_range("wetness", wetness, 0.0..=1.0),
            Self::Hold(_) => Ok(()),
            Self::Value(index, value) => in_range("index", usize::from(index), 0..=Conditions::VALUES - 1)
                .and(in_range("value", value, -1e9..=1e9)),
        }
    }

    /// A number for what it changes. Of two changes with the same, the later undoes the earlier.
    pub fn slot(&self) -> u16 {
        match *self {
            Self::Wind(_) => 0,
            Self::Wetness(_) => 1,
            Self::Hold(_) => 2,
            Self::Value(index, _) => 3 + u16::from(index),
        }
    }
}

impl World {
    /// What the next step reads. They start as the level's.
    pub fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    /// Sets them from the next step on.
    pub fn set_conditions(&mut self, conditions: Conditions) -> Result<(), DefError> {
        // A replay sets them in every tick.
        if conditions != self.conditions {
            conditions.changes().try_for_each(|change| change.check())?;
            self.atmosphere = self.atmosphere.with_wind(conditions.wind)?;
            self.conditions = conditions;
        }
        Ok(())
    }
}
