//! What the rules tell clients, and how a HUD reads it.

use fullcircle::sim::EntityId;
use fullcircle::{Owner, Properties, Server, ServerError, Value, ViewSource};
use serde::{Deserialize, Serialize};

use crate::Mode;

/// One of the two sides. As a number, it is an index for [`Scoreboard::score`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Team {
    /// In the arena, it defends the goal at +Z.
    Blue,
    /// The other.
    Orange,
}

impl Team {
    /// In order.
    pub const BOTH: [Self; 2] = [Self::Blue, Self::Orange];

    /// `blue` or `orange`.
    pub fn name(self) -> &'static str {
        ["blue", "orange"][self as usize]
    }

    /// The name of the zone that is the goal which it defends.
    pub fn goal(self) -> &'static str {
        ["blue goal", "orange goal"][self as usize]
    }

    /// Its opponents.
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    fn named(name: &str) -> Option<Self> {
        Self::BOTH.into_iter().find(|team| team.name() == name)
    }
}

/// Where a match has got to. The clock runs only in `Play`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// The cars are held for the countdown.
    #[default]
    KickOff,
    /// The ball is in play.
    Play,
    /// The pause after a goal.
    Goal,
    /// The pause between a draw and overtime.
    Draw,
    /// The match is over.
    Results,
}

impl Phase {
    const ALL: [Self; 5] = [Self::KickOff, Self::Play, Self::Goal, Self::Draw, Self::Results];

    /// As the property `ball.phase` has it.
    pub fn name(self) -> &'static str {
        ["kick-off", "play", "goal", "draw", "results"][self as usize]
    }
}

/// A goal that was scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Goal {
    /// Whom it counts for.
    pub team: Team,
    /// The last of that team to touch the ball since the kick-off, or else the last of the other. Empty if nobody did.
    pub scorer: String,
    /// Whether the scorer is of the other team.
    pub is_own_goal: bool,
}

/// One car, and whoever has it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Player {
    /// The car.
    pub car: EntityId,
    /// Its side.
    pub team: Team,
    /// The person's name, or the bot's.
    pub name: String,
    /// Whether a bot is driving, as it also does for a person who is away.
    pub is_bot: bool,
    /// The goals that they have scored for their team in this match.
    pub goals: u32,
}

/// All that a HUD shows of a match.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scoreboard {
    /// Where it has got to.
    pub phase: Phase,
    /// The tick at which that phase ends. It means nothing in `Play`.
    pub phase_ends: u64,
    /// Blue's goals, and orange's.
    pub score: [u32; 2],
    /// Whole seconds left, or in overtime those played.
    pub clock_s: u32,
    /// Whether the next goal wins.
    pub is_overtime: bool,
    /// The ball.
    pub ball: EntityId,
    /// The latest goal of this match.
    pub last_goal: Option<Goal>,
    /// In the order of their cars' ids.
    pub players: Vec<Player>,
}

impl Scoreboard {
    /// Reads it from the properties of a client, a playback or a server. It is `None` in another game, or until they arrive.
    pub fn read(properties: &Properties) -> Option<Self> {
        let text = |owner: Owner, name: &str| properties.get(owner, name)?.as_text();
        let flag = |owner: Owner, name: &str| properties.get(owner, name)?.as_bool();
        let whole = |owner: Owner, name: &str| properties.get(owner, name)?.as_int();
        let count = |owner: Owner, name: &str| u32::try_from(whole(owner, name)?).ok();
        let player = |(owner, team): (Owner, &Value)| {
            let Owner::Entity(car) = owner else { return None };
            Some(Player {
                car,
                team: Team::named(team.as_text()?)?,
                name: text(owner, "ball.name")?.into(),
                is_bot: flag(owner, "ball.is_bot")?,
                goals: count(owner, "ball.goals")?,
            })
        };
        let last_goal = || {
            Some(Goal {
                team: Team::named(text(Owner::Match, "ball.scored")?)?,
                scorer: text(Owner::Match, "ball.scorer")?.into(),
                is_own_goal: flag(Owner::Match, "ball.is_own_goal")?,
            })
        };
        let phase = text(Owner::Match, "ball.phase").filter(|_| Mode::of(properties) == Mode::Ball)?;
        Some(Self {
            phase: Phase::ALL.into_iter().find(|known| known.name() == phase)?,
            phase_ends: whole(Owner::Match, "ball.phase_ends")? as u64,
            score: [count(Owner::Match, "ball.blue")?, count(Owner::Match, "ball.orange")?],
            clock_s: count(Owner::Match, "ball.clock_s")?,
            is_overtime: flag(Owner::Match, "ball.is_overtime")?,
            ball: EntityId(whole(Owner::Match, "ball.entity")? as u64),
            last_goal: last_goal(),
            players: properties.named("ball.team").filter_map(player).collect(),
        })
    }

    /// Seconds until the phase ends for this viewer, or `None` in `Play`. At a kick-off it is zero as their car is let go.
    pub fn countdown_s(&self, source: &dyn ViewSource) -> Option<f64> {
        let ticks = self.phase_ends.saturating_sub(source.tick()?);
        (self.phase != Phase::Play).then_some(ticks as f64 * source.setting()?.tick_seconds())
    }

    /// Who has won, once the match is over.
    pub fn winner(&self) -> Option<Team> {
        (self.phase == Phase::Results).then_some(Team::BOTH[usize::from(self.score[1] > self.score[0])])
    }

    /// Whoever has a car.
    pub fn player(&self, car: EntityId) -> Option<&Player> {
        self.players.iter().find(|player| player.car == car)
    }

    pub(super) fn publish(&self, server: &mut Server) -> Result<(), ServerError> {
        let goal = self.last_goal.as_ref();
        let of_match: [(&str, Value); 11] = [
            (Mode::PROPERTY, Mode::Ball.name().into()),
            ("ball.phase", self.phase.name().into()),
            ("ball.phase_ends", (self.phase_ends as i64).into()),
            ("ball.blue", self.score[0].into()),
            ("ball.orange", self.score[1].into()),
            ("ball.clock_s", self.clock_s.into()),
            ("ball.is_overtime", self.is_overtime.into()),
            ("ball.entity", (self.ball.0 as i64).into()),
            ("ball.scored", goal.map_or("", |goal| goal.team.name()).into()),
            ("ball.scorer", goal.map_or("", |goal| &goal.scorer).into()),
            ("ball.is_own_goal", goal.is_some_and(|goal| goal.is_own_goal).into()),
        ];
        of_match.into_iter().try_for_each(|(name, value)| server.set_property(Owner::Match, name, value))?;
        for player in &self.players {
            server.set_property(player.car, "ball.team", player.team.name())?;
            server.set_property(player.car, "ball.name", player.name.as_str())?;
            server.set_property(player.car, "ball.is_bot", player.is_bot)?;
            server.set_property(player.car, "ball.goals", player.goals)?;
        }
        Ok(())
    }
}
