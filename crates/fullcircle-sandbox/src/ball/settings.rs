//! What a server's file can choose, and why a match may not start.

use std::fmt;

use fullcircle::ServerError;
use serde::{Deserialize, Serialize};

use super::Team;

/// The `[settings]` table of the server's file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Cars in each team, from 1 to 3.
    pub team_size: u8,
    /// Seconds of play before any overtime, from 1 to 3,600.
    pub match_s: f64,
    /// The countdown to each kick-off, from 1 to 60.
    pub countdown_s: f64,
    /// The pause after a goal and before overtime, from 1 to 60.
    pub pause_s: f64,
    /// How long the result stands before the next match, from 1 to 600.
    pub results_s: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { team_size: 3, match_s: 300.0, countdown_s: 3.0, pause_s: 3.0, results_s: 10.0 }
    }
}

impl Settings {
    /// Refuses any that is out of its range.
    pub fn check(&self) -> Result<(), BallError> {
        let limits = [
            ("team_size", self.team_size.into(), 3.0),
            ("match_s", self.match_s, 3600.0),
            ("countdown_s", self.countdown_s, 60.0),
            ("pause_s", self.pause_s, 60.0),
            ("results_s", self.results_s, 600.0),
        ];
        let wrong = limits.into_iter().find(|(_, value, most)| !(1.0..=*most).contains(value));
        wrong.map_or(Ok(()), |(key, value, most)| Err(BallError::Setting { key, value, most }))
    }
}

/// Why the ball game cannot be played.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum BallError {
    /// One of the [`Settings`] is out of its range.
    Setting {
        /// Which.
        key: &'static str,
        /// What it is.
        value: f64,
        /// The most that it may be. The least is 1.
        most: f64,
    },
    /// The level has no zone for this team's goal.
    NoGoal(Team),
    /// The goals do not make a pitch.
    BadGoals,
    /// The centre spot is not level with the goals' floors.
    NoGround,
    /// The setting has no suitable kind of this name. See [`kinds`](super::kinds).
    NoKind(&'static str),
    /// The server refused a change.
    Server(ServerError),
}

impl fmt::Display for BallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting { key, value, most } => {
                write!(f, "the server's [settings]: {key} is {value}, and must be from 1 to {most}")
            }
            Self::NoGoal(team) => {
                write!(
                    f,
                    "the level has no box-shaped zone called {:?}; add one, or play on \"arena\"",
                    team.goal()
                )
            }
            Self::BadGoals => {
                write!(f, "the goals must have one size and one height, and be 40 to 400 m apart")
            }
            Self::NoGround => write!(
                f,
                "the goals do not stand level with the centre spot; give each `at_m` a Y of half its height above the ground"
            ),
            Self::NoKind(name) => {
                write!(
                    f,
                    "the ball game needs a car called \"striker\" and a prop called \"football\"; check {name:?}"
                )
            }
            Self::Server(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for BallError {}

impl From<ServerError> for BallError {
    fn from(error: ServerError) -> Self {
        Self::Server(error)
    }
}
