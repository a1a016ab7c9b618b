//! The ball game, played by real clients. The ball must be predicted, touches exact, and the score the same for all.

mod observer;
mod touches;

use fullcircle::sim::EntityId;
use fullcircle_sandbox::ball::{self, Ball, BallBot, BallError, Scoreboard, Settings};
use observer::{Log, Observer};
use touches::Touches;

use super::stage::Stage;
use super::{Report, Scenario, Script, Started};
use crate::{LabError, Netcode, Rig};

pub(super) const SCENARIO: Scenario = Scenario {
    name: "ball",
    about: "Three a side chase a ball, and score. One joins late",
    seconds: 240.0,
    players: (6, 6..=6),
    props: (0, 0..=0),
    start,
};

/// The last player joins after the first goal, or else when this share of the run is over.
const LATEST_JOIN: f64 = 0.6;

struct Match {
    rules: Ball,
    ball: EntityId,
    logs: Vec<Log>,
    /// The late joiner's seed, and the tick by which they join.
    latecomer: Option<(u64, u64)>,
    goals_before_join: u32,
    score: [u32; 2],
    goals: u32,
    touches: Touches,
    /// For how many ticks each player has had another score than the server's, and the most for any.
    behind: Vec<u64>,
    most_behind: u64,
}

impl From<BallError> for LabError {
    fn from(error: BallError) -> Self {
        Self::Unsuitable(error.to_string())
    }
}

fn start(mut stage: Stage) -> Started {
    if stage.options.netcode != Netcode::Fullcircle {
        let problem =
            format!("ball needs replicated properties, which the lab's {} lacks", stage.options.netcode);
        return Err(LabError::Unsuitable(problem));
    }
    (stage.options.setting.level, stage.options.setting.definitions) = (ball::arena(), ball::kinds());
    let mut rig = stage.open()?;
    let mut settings = Settings::default();
    settings.match_s = 3600.0;
    let rules = Ball::start(&mut rig.server, settings)?;
    let mut game = Match {
        rules,
        ball: Scoreboard::read(rig.server.properties()).map(|board| board.ball).unwrap_or_default(),
        logs: Vec::new(),
        latecomer: Some((stage.random.u64(..), rig.setting().ticks_in(LATEST_JOIN * stage.seconds))),
        goals_before_join: 0,
        score: [0; 2],
        goals: 0,
        touches: Touches::default(),
        behind: vec![0; stage.players],
        most_behind: 0,
    };
    (1..stage.players).try_for_each(|_| game.join(&mut rig, stage.random.u64(..)))?;
    Ok((rig, Box::new(game)))
}

impl Match {
    fn join(&mut self, rig: &mut Rig, seed: u64) -> Result<(), LabError> {
        let log = self.logs.push_mut(Log::default()).clone();
        rig.add_player(None, Observer { bot: BallBot::new(seed), ball: self.ball, log }).map(drop)
    }

    fn scores(rig: &Rig) -> impl Iterator<Item = Option<[u32; 2]>> {
        rig.players.iter().map(|player| Scoreboard::read(player.client.properties()).map(|board| board.score))
    }
}

impl Script for Match {
    fn after_tick(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        // Before the rules, which may move the ball.
        if let Some(board) = Scoreboard::read(rig.server.properties()) {
            self.touches.observe(rig, &board, &self.logs);
        }
        while let Some(event) = rig.events.pop_front() {
            self.rules.on_event(&mut rig.server, event)?;
        }
        self.rules.on_tick(&mut rig.server)?;
        self.score = Scoreboard::read(rig.server.properties()).map_or(self.score, |board| board.score);
        self.goals = self.score.iter().sum();
        for ((score, behind), player) in Self::scores(rig).zip(&mut self.behind).zip(&rig.players) {
            *behind = if player.client.id().is_some() && score != Some(self.score) { *behind + 1 } else { 0 };
            self.most_behind = self.most_behind.max(*behind);
        }
        let now = rig.server.world().tick();
        if let Some((seed, _)) = self.latecomer.take_if(|(_, latest)| self.goals > 0 || now >= *latest) {
            self.goals_before_join = self.goals;
            self.join(rig, seed)?;
        }
        Ok(())
    }

    fn judge(&mut self, rig: &Rig, report: &mut Report) -> Result<(), LabError> {
        let counts = self.logs.iter().map(|log| (log.borrow().frames, log.borrow().predicted_frames));
        let (frames, predicted) = counts.fold((0, 0), |sum, each| (sum.0 + each.0, sum.1 + each.1));
        let is_same = Self::scores(rig).all(|score| score == Some(self.score));
        report.note("ball_predicted_share", predicted as f64 / frames as f64);
        report.note("goals", self.goals);
        report.note("score", self.score.to_vec());
        report.note("same_score", is_same);
        report.note("score_delay_ms", 1000.0 * self.most_behind as f64 * rig.setting().tick_seconds());
        report.note("goals_before_late_join", self.goals_before_join);
        self.touches.report(report);
        let has_played = self.latecomer.is_none() && self.logs.iter().all(|log| log.borrow().frames > 0);
        report.require(has_played, "a player never had a car");
        report.require(self.goals > 0, "no goal was scored");
        report.require(frames > 0 && predicted == frames, "the ball was not predicted in every frame");
        report.require(is_same, "a player ended with another score than the server's");
        Ok(())
    }
}
