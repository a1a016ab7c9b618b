//! The course of a match: kick-offs, goals, the clock, overtime and the result.

use fullcircle::sim::{Body, EntityId, KindId, ModelDef, Quat, Vec3, World};
use fullcircle::{Scheduled, Server, ServerEvent};
use serde::{Deserialize, Serialize};

use super::pitch::Pitch;
use super::teams::{Teams, car_kind, put};
use super::{BALL, BallError, Goal, Phase, Scoreboard, Settings, Team};
use crate::restocking::restock;

/// A ball that stays within a metre of one place for this many seconds is dead, and there is a new kick-off.
const DEAD_BALL: f64 = 20.0;

/// The rules of the ball game. They play one match after another, with bots in the cars that nobody has.
///
/// It can be kept with a save, and then takes the events of the server that is made from that. The default does nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ball {
    settings: Settings,
    next_settings: Settings,
    teams: Teams,
    ball: Option<EntityId>,
    phase: Phase,
    phase_ends: u64,
    /// The tick of the latest start signal that has been scheduled.
    signal: u64,
    /// Seconds of play in this match, or in its overtime.
    played_s: f64,
    is_overtime: bool,
    score: [u32; 2],
    last_goal: Option<Goal>,
    /// Each team's last car to touch the ball since the kick-off.
    touched: [Option<EntityId>; 2],
    /// Where on the pitch the ball has been lying, and since which tick.
    lying: ([f32; 3], u64),
}

/// The ball's kind, and its radius.
fn ball_kind(world: &World) -> Result<(KindId, f32), BallError> {
    let id = world.setting().kind_named(BALL);
    let found = id.and_then(|id| Some((id, world.setting().kind(id)?)));
    let found = found.filter(|(_, kind)| matches!(kind.definition().model, ModelDef::Prop(_)));
    found.map(|(id, kind)| (id, kind.corners()[1].y)).ok_or(BallError::NoKind(BALL))
}

impl Ball {
    /// Puts the cars and the ball out, and begins the countdown. Call it for each new world. If the settings, the level or
    /// the kinds do not suit, nothing changes.
    pub fn start(server: &mut Server, settings: Settings) -> Result<Self, BallError> {
        settings.check()?;
        let pitch = Pitch::of(server.world().level())?;
        pitch.check_ground(server.world())?;
        car_kind(server.world())?;
        ball_kind(server.world())?;
        let mut rules = Self { next_settings: settings, ..Self::default() };
        let now = server.world().tick();
        rules.hold_after(server, now, settings.countdown_s)?;
        rules.new_match(server, &pitch)?;
        rules.on_tick(server).map(|()| rules)
    }

    /// Changes the settings from the next match on.
    pub fn set_next_settings(&mut self, settings: Settings) -> Result<(), BallError> {
        settings.check().map(|()| self.next_settings = settings)
    }

    /// Where the match has got to.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// Acts on one of the server's events.
    pub fn on_event(&mut self, server: &mut Server, event: ServerEvent) -> Result<(), BallError> {
        match event {
            ServerEvent::Joined { client, .. } | ServerEvent::Unseated { client, .. } => {
                self.teams.enqueue(client);
                // They may have left again.
                _ = server.set_place(client, Pitch::of(server.world().level())?.to_world(Vec3::ZERO));
            }
            ServerEvent::Left { client, entity, .. } => self.teams.forget(client, entity),
            ServerEvent::Away { client, was, .. } | ServerEvent::Returned { client, was, .. } => {
                self.teams.renumber(was, client);
            }
            _ => {}
        }
        Ok(())
    }

    /// Call after each tick, once its events have been handled.
    pub fn on_tick(&mut self, server: &mut Server) -> Result<(), BallError> {
        let Some(ball) = self.ball else { return Ok(()) };
        let pitch = Pitch::of(server.world().level())?;
        self.teams.rescue(server, &pitch)?;
        match self.phase {
            Phase::Play => self.referee(server, &pitch, ball)?,
            _ if server.world().tick() < self.phase_ends => {}
            Phase::KickOff => (self.phase, self.lying.1) = (Phase::Play, server.world().tick()),
            Phase::Goal | Phase::Draw => self.kick_off(server, &pitch)?,
            Phase::Results => {
                restock(server)?;
                self.new_match(server, &pitch)?;
            }
        }
        self.teams.seat_queue(server);
        let clock_s = if self.is_overtime { self.played_s } else { self.seconds_left().ceil() };
        let board = Scoreboard {
            phase: self.phase,
            phase_ends: self.phase_ends,
            score: self.score,
            clock_s: clock_s as u32,
            is_overtime: self.is_overtime,
            ball: self.ball.unwrap_or(ball),
            last_goal: self.last_goal.clone(),
            players: self.teams.players(server),
        };
        self.teams.drive(server, &pitch, board.ball, &board.players)?;
        Ok(board.publish(server)?)
    }

    /// It allows for the rounding in a sum of ticks.
    fn seconds_left(&self) -> f64 {
        self.settings.match_s - self.played_s - 1e-6
    }

    fn new_match(&mut self, server: &mut Server, pitch: &Pitch) -> Result<(), BallError> {
        self.settings = self.next_settings;
        (self.played_s, self.is_overtime, self.score, self.last_goal) = (0.0, false, [0; 2], None);
        self.teams.renew(server, self.settings.team_size)?;
        self.kick_off(server, pitch)
    }

    /// The start signal was scheduled when play stopped.
    fn kick_off(&mut self, server: &mut Server, pitch: &Pitch) -> Result<(), BallError> {
        let (kind, radius) = ball_kind(server.world())?;
        (self.phase, self.phase_ends, self.touched) = (Phase::KickOff, self.signal, [None; 2]);
        let spot = Body::at(pitch.to_world(Vec3::Y * radius), Quat::IDENTITY);
        put(server, self.ball.get_or_insert_default(), kind, spot)?;
        self.teams.line_up(server, pitch)
    }

    fn hold_after(&mut self, server: &mut Server, tick: u64, countdown_s: f64) -> Result<(), BallError> {
        server.schedule(tick + 1, Scheduled::Hold(true))?;
        self.signal = tick + server.world().setting().ticks_in(countdown_s);
        Ok(server.schedule(self.signal, Scheduled::Hold(false))?)
    }

    fn referee(&mut self, server: &mut Server, pitch: &Pitch, ball: EntityId) -> Result<(), BallError> {
        let (world, (_, radius)) = (server.world(), ball_kind(server.world())?);
        self.played_s += world.setting().tick_seconds();
        self.note_touches(world, ball);
        let body = world.get(ball).map(|ball| ball.state.body());
        let is_goal = |team: &Team| body.is_some_and(|body| pitch.for_team(*team).is_goal(&body, radius));
        let scored = Team::BOTH.into_iter().find(is_goal);
        if let Some(team) = scored {
            self.award(server, team);
        }
        let is_time = if self.is_overtime { scored.is_some() } else { self.seconds_left() <= 0.0 };
        if is_time && self.score[0] != self.score[1] {
            self.stop_play(server, Phase::Results)
        } else if is_time {
            (self.is_overtime, self.played_s) = (true, 0.0);
            self.stop_play(server, if scored.is_some() { Phase::Goal } else { Phase::Draw })
        } else if scored.is_some() {
            self.stop_play(server, Phase::Goal)
        } else if body.is_none_or(|body| self.is_dead(world, pitch, &body)) {
            let now = world.tick();
            self.hold_after(server, now, self.settings.countdown_s)?;
            self.kick_off(server, pitch)
        } else {
            Ok(())
        }
    }

    fn note_touches(&mut self, world: &World, ball: EntityId) {
        for pair in world.impacts().iter().filter_map(|impact| Some([impact.entity, impact.other?])) {
            for car in pair.into_iter().filter(|_| pair.contains(&ball)) {
                self.teams.team_of(car).inspect(|&team| self.touched[team as usize] = Some(car));
            }
        }
    }

    fn is_dead(&mut self, world: &World, pitch: &Pitch, ball: &Body) -> bool {
        let at = pitch.point(ball.position);
        if at.distance(self.lying.0.into()) > 1.0 {
            self.lying = (at.into(), world.tick());
        }
        pitch.is_out(ball) || world.tick().saturating_sub(self.lying.1) > world.setting().ticks_in(DEAD_BALL)
    }

    fn award(&mut self, server: &Server, team: Team) {
        let (ours, theirs) = (self.touched[team as usize], self.touched[team.other() as usize]);
        self.score[team as usize] += 1;
        ours.inspect(|&car| self.teams.credit(car));
        let scorer =
            self.teams.players(server).into_iter().find(|player| Some(player.car) == ours.or(theirs));
        let scorer = scorer.map(|player| player.name).unwrap_or_default();
        self.last_goal = Some(Goal { team, scorer, is_own_goal: ours.is_none() && theirs.is_some() });
    }

    /// The next kick-off is known from here, so every client has its start signal in good time.
    fn stop_play(&mut self, server: &mut Server, phase: Phase) -> Result<(), BallError> {
        let (pause_s, countdown_s) = match phase {
            Phase::Results => (self.settings.results_s, self.next_settings.countdown_s),
            _ => (self.settings.pause_s, self.settings.countdown_s),
        };
        (self.phase, self.phase_ends) =
            (phase, server.world().tick() + server.world().setting().ticks_in(pause_s));
        self.hold_after(server, self.phase_ends, countdown_s)
    }
}
