//! Why a prediction was wrong.

use std::fmt;
use std::ops::RangeInclusive;

use fullcircle_sim::{EntityId, Field, Schema, State};
use serde::{Deserialize, Serialize};

/// What a client did not know when it predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The player's own input missed its tick, so the server used another.
    LateInput,
    /// Another player's input, or that of the server's own driver, was not what the client guessed.
    WrongGuess,
    /// The vehicle met something that the client did not have yet, or had no room to simulate.
    UnknownEntity,
    /// The server's game changed an entity, a seat, a definition or the level, or decided a request otherwise.
    ServerEdit,
    /// None of those: the same state and inputs gave another result. That is a bug or a cheat.
    Divergence,
}

impl Cause {
    /// Every cause.
    pub const ALL: &[Self] =
        &[Self::LateInput, Self::WrongGuess, Self::UnknownEntity, Self::ServerEdit, Self::Divergence];

    /// Its name in JSON and in metrics, such as `late_input`.
    pub fn key(self) -> &'static str {
        match self {
            Self::LateInput => "late_input",
            Self::WrongGuess => "wrong_guess",
            Self::UnknownEntity => "unknown_entity",
            Self::ServerEdit => "server_edit",
            Self::Divergence => "divergence",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LateInput => "own input late",
            Self::WrongGuess => "another driver's input guessed wrong",
            Self::UnknownEntity => "an entity not yet known",
            Self::ServerEdit => "an edit by the server",
            Self::Divergence => "true divergence",
        })
    }
}

/// A count for each cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CauseCounts([u64; Cause::ALL.len()]);

impl CauseCounts {
    /// The count for one.
    pub fn of(&self, cause: Cause) -> u64 {
        self.0[cause as usize]
    }

    /// The sum of them all.
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// Counts one more of a cause.
    pub fn add(&mut self, cause: Cause) {
        self.0[cause as usize] += 1;
    }
}

impl std::ops::AddAssign for CauseCounts {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(count, more)| *count += more);
    }
}

/// As a map from each cause's [key](Cause::key).
impl Serialize for CauseCounts {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Cause::ALL.iter().map(|&cause| (cause.key(), self.of(cause))))
    }
}

/// Where a wrong prediction began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// Why.
    pub cause: Cause,
    /// The first tick that differs.
    pub tick: u64,
    /// The entity that it differs in. This is often not the player's own, but something that then touched it.
    pub entity: EntityId,
}

impl Origin {
    pub(crate) fn new(cause: Cause, tick: u64, entity: EntityId) -> Self {
        Self { cause, tick, entity }
    }

    pub(crate) fn is_explained(&self) -> bool {
        self.cause != Cause::Divergence
    }
}

/// One field in which a prediction was wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// Which.
    pub field: Field,
    /// What the client had, in the field's unit.
    pub predicted: f64,
    /// What it should have had.
    pub actual: f64,
}

impl Difference {
    /// Every field that differs between two states of one schema. Inputs come first, since the rest may only follow from them.
    pub fn between(schema: &Schema, predicted: &State, actual: &State) -> Vec<Self> {
        let inputs = &schema.fields()[schema.input_fields()];
        let all = schema.diff(predicted, actual).map(|(&field, predicted, actual)| Self {
            field,
            predicted,
            actual,
        });
        let mut all: Vec<Self> = all.collect();
        all.sort_by_key(|difference| !inputs.contains(&difference.field));
        all
    }

    /// The equal parts of each input angle, and of the rotation, that has a part among `differences`. A part
    /// alone cannot be read as an angle, so a tool shows these beside it.
    pub fn unchanged_parts(schema: &Schema, actual: &State, differences: &[Self]) -> Vec<Self> {
        let is_wanted = |place: usize, field: &Field| {
            (schema.input_fields().contains(&place) || field.name() == "rotation")
                && field.part().is_some()
                && differences.iter().any(|one| one.field.name() == field.name())
                && differences.iter().all(|one| one.field != *field)
        };
        let fields = schema.fields().iter().zip(actual.values()).enumerate();
        fields
            .filter(|(place, (field, _))| is_wanted(*place, field))
            .map(|(_, (&field, &steps))| Self {
                field,
                predicted: field.value(steps),
                actual: field.value(steps),
            })
            .collect()
    }
}

/// A replay that changed the player's own entity. It prints as one line for a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Correction {
    /// Its cause, and the first tick and entity that differ.
    pub origin: Origin,
    /// The fields that differ, the likeliest culprit first. Never empty.
    pub differences: Vec<Difference>,
    /// The entity and the tick that those fields are of. They are the origin's, unless the news of that
    /// tick was lost or the client did not have that entity.
    pub compared: (EntityId, u64),
    /// The ticks that were replaced or stepped again.
    pub replayed: RangeInclusive<u64>,
    /// How far the own entity's present position moved, in metres.
    pub distance: f64,
    /// The parts that do not differ, of an angle or a rotation that does. A part alone cannot be read.
    pub(crate) unchanged: Vec<Difference>,
}

impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Origin { cause, tick, entity } = self.origin;
        write!(f, "moved {:.3} m by {cause}: entity {entity} at tick {tick}", self.distance)?;
        self.differences.first().map_or(Ok(()), |Difference { field, predicted, actual }| {
            write!(f, "; {field} was {actual}, not {predicted}")
        })
    }
}
