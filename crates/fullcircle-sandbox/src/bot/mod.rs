//! Drivers that see only what their own client draws.

mod care;
mod detour;
mod line;
mod reflex;
mod separation;
mod traffic;

use std::sync::{Arc, Weak};
use std::time::Duration;

use care::Care;
use detour::Detour;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::{DVec3, Input, ModelDef, Setting};
use fullcircle::{View, ViewEntity};
pub use line::Line;
use reflex::Reflex;
use traffic::{is_close_behind, speed_in_street, speed_in_traffic};

use crate::Screen;
use crate::pilot::{Craft, Goal, Keyboard, Pilot};

/// How high above its line a helicopter flies, and a plane, in metres.
const HELICOPTER_HEIGHT: f64 = 45.0;
const PLANE_HEIGHT: f64 = 150.0;
/// A bot that makes no headway for this many seconds backs away, for the second.
const STUCK: f64 = 2.5;
const BACKING: f64 = 2.5;
/// How fast it backs away, in metres a second.
const BACKING_SPEED: f32 = 2.5;
/// A motorcycle must lean before it turns, so its bot looks this many seconds further ahead, or it would weave.
const LEANING: f64 = 0.6;
/// The share of its usual unsteadiness that it has in a narrow street.
const CAREFUL_WANDER: f32 = 0.3;
/// A jostling bot looks this many metres around it.
const NEAR: f64 = 100.0;

/// Whoever is at the controls. A function from a tick to an [`Input`] is one.
pub trait Driver {
    /// Called once a frame, before the client updates.
    fn look(&mut self, _client: &mut dyn Screen, _now: Duration) {}

    /// Called once for each tick that the client then steps.
    fn input(&mut self, tick: u64) -> Input;
}

impl<F: FnMut(u64) -> Input> Driver for F {
    fn input(&mut self, tick: u64) -> Input {
        self(tick)
    }
}

/// Follows a line as a lively player on a gamepad does, so its input changes on most ticks.
///
/// Give it to the lab's `Rig`, or let it drive a client of your own:
///
/// ```
/// use std::time::Duration;
///
/// use fullcircle::{Client, ClientConfig};
/// use fullcircle_sandbox::{Bot, Driver};
///
/// let now = Duration::ZERO;
/// let (mut client, mut bot) = (Client::new(ClientConfig::default(), now), Bot::new(1).at_most(20.0));
/// // In each frame:
/// bot.look(&mut client, now);
/// client.update_with(now, |tick| bot.input(tick));
/// ```
pub struct Bot {
    line: Option<Arc<Line>>,
    /// The setting that it found its line in, unless it was given the line.
    line_source: Option<Weak<Setting>>,
    detour: Detour,
    care: Care,
    top_speed: f64,
    /// The way that a plane is climbing out. Its nose would not do, since a crosswind swings that.
    runway: Option<DVec3>,
    minds_traffic: bool,
    reflex: Option<Reflex>,
    /// The tick at which it should be at the start of its line, and the speed that it should keep from there.
    schedule: Option<(u64, f64)>,
    along: Option<f64>,
    pilot: Pilot,
    keyboard: Option<Keyboard>,
    stuck_for: f64,
    looked_at: Option<Duration>,
    input: Input,
}

impl Bot {
    /// Laps the first route of the level that suits its vehicle, as fast as it safely can. An aircraft flies
    /// above it. On a level with none, it goes straight ahead.
    pub fn new(seed: u64) -> Self {
        Self {
            line: None,
            line_source: Some(Weak::new()),
            detour: Detour::default(),
            care: Care::default(),
            top_speed: f64::INFINITY,
            runway: None,
            minds_traffic: true,
            reflex: None,
            schedule: None,
            along: None,
            pilot: Pilot::lively(seed),
            keyboard: None,
            stuck_for: 0.0,
            looked_at: None,
            input: Input::default(),
        }
    }

    /// Follows this line instead.
    pub fn along(self, line: impl Into<Arc<Line>>) -> Self {
        Self { line: Some(line.into()), line_source: None, ..self }
    }

    /// Goes no faster than this, in metres a second.
    pub fn at_most(self, top_speed: f64) -> Self {
        Self { top_speed, ..self }
    }

    /// Keeps to where it would be had it left the start of its line at `tick`, at a steady `speed`.
    pub fn on_schedule(self, tick: u64, speed: f64) -> Self {
        Self { schedule: Some((tick, speed)), ..self }
    }

    /// Does not slow for other vehicles.
    pub fn heedless(self) -> Self {
        Self { minds_traffic: false, ..self }
    }

    /// Slows only for vehicles that are going its way, and flinches just before it hits any other.
    /// Two that gave way to each other would wait for ever.
    pub fn jostling(self, seed: u64) -> Self {
        Self { reflex: Some(Reflex::new(seed)), ..self }
    }

    /// Drives a land vehicle with a [`Keyboard`], which makes it about as hard to predict as a person.
    pub fn on_keyboard(self, seed: u64) -> Self {
        Self { keyboard: Some(Keyboard::new(seed)), ..self }
    }

    fn drive(&mut self, line: &Line, setting: &Setting, view: &View, seconds: f64) -> Option<()> {
        let (own, kind) = view.own().and_then(|own| Some((own, setting.kind(own.kind)?)))?;
        let body = &own.body;
        let speed = body.velocity.dot(body.forward());
        let near =
            self.along.filter(|&along| (line.point(along) - body.position).with_y(0.0).length() < 40.0);
        let along = *self.along.insert(line.locate(body.position, near));
        let off_line = (line.point(along) - body.position).with_y(0.0).length();
        // Aiming far round a tight bend would cut it.
        let sight = (5.0 + 0.45 * f64::from(speed.abs())).min(3.0 + 0.25 * line.radius(along + 3.0));
        let leans = matches!(&kind.definition().model, ModelDef::Car(car) if car.rider.is_some());
        let leaning = if leans { LEANING * f64::from(speed.abs()) } else { 0.0 };
        let aim = line.point(along + sight + leaning + off_line);
        let reaction = 0.35 * f64::from(speed);
        let mut target = line.speed(along).min(line.speed(along + reaction)).min(self.top_speed);
        if let Some((tick, pace)) = self.schedule {
            let behind = (own.tick - tick as f64) * setting.tick_seconds() * pace - along;
            target = target.min(pace + behind.clamp(-3.0, 3.0));
        }
        if off_line > 5.0 {
            target = target.min(14.0);
        }
        let others = || view.moving().filter(|other| other.id != own.id && setting.is_driven(other.kind));
        if let Some(reflex) = &mut self.reflex {
            let near: Vec<_> =
                others().filter(|other| other.body.position.distance(body.position) < NEAR).collect();
            reflex.look(setting, own, &near, seconds);
            let going_its_way =
                near.into_iter().filter(|other| other.body.forward().dot(body.forward()) > 0.7);
            target = target.min(speed_in_traffic(going_its_way, own, kind));
        } else if self.minds_traffic && line.is_narrow() {
            target =
                target.min(speed_in_street(others(), own, kind, (line, along), self.detour.line.is_some()));
        } else if self.minds_traffic {
            // One that comes the other way beside its line, as across a tight lap, would be waiting for it too.
            let matters = |other: &&ViewEntity| {
                other.body.position.distance(body.position) > NEAR / 4.0
                    || other.body.forward().dot(body.forward()) > 0.5
                    || line.leads_through(other.body.position, along, NEAR / 2.0)
            };
            target = target.min(speed_in_traffic(others().filter(matters), own, kind));
        }
        let air = setting.air_at(body.position, own.tick * setting.tick_seconds());
        let craft = Craft { kind, state: &own.state, body: *body, air };
        let ahead = |metres: f64, height: f64| line.point(along + metres) + DVec3::Y * height;
        let goal = match kind.definition().model {
            ModelDef::Boat(_) => {
                Goal { aim: ahead(15.0 + 3.0 * f64::from(kind.radius()), 0.0), speed: target.min(14.0) }
            }
            ModelDef::Character(_) => Goal { aim, speed: target },
            ModelDef::Helicopter(_) => {
                let aim = ahead(90.0, HELICOPTER_HEIGHT);
                Goal { aim, speed: if aim.y - body.position.y < 20.0 { 20.0 } else { 0.0 } }
            }
            ModelDef::Plane(_) => {
                // Straight on until it is clear of the ground. It turns too widely to do more than circle the line.
                let aim = ahead(0.0, PLANE_HEIGHT);
                let runway = self.runway.filter(|_| speed > 1.0).unwrap_or(body.forward().as_dvec3());
                self.runway = (aim.y - body.position.y >= 90.0).then_some(runway);
                let straight_on = self.runway.map(|way| (body.position + way * 1000.0).with_y(aim.y));
                let height = separation::height(own, others(), aim.y, aim.y - PLANE_HEIGHT);
                Goal { aim: straight_on.unwrap_or(aim).with_y(height), speed: 60.0 }
            }
            _ => {
                let controls = if line.is_narrow() {
                    self.care.is_blocked_behind = is_close_behind(view.moving(), own, kind);
                    let target = if self.care.is_blocked_behind { target.max(0.0) } else { target };
                    self.care.drive(craft, line, along, self.detour.speed(along, target), seconds)
                } else {
                    self.unstick(Pilot::drive(craft, Goal { aim, speed: target }), speed, target, seconds)
                };
                let controls = self.reflex.as_ref().map_or(controls, |reflex| reflex.overrule(controls));
                let wander = if line.is_narrow() { CAREFUL_WANDER } else { 1.0 };
                let (controls, wander) = self
                    .keyboard
                    .as_mut()
                    .map_or((controls, wander), |keys| (keys.press(controls, seconds), 0.0));
                self.input = self.pilot.work_with_wander(controls, craft, wander, seconds).into();
                return Some(());
            }
        };
        self.input = self.pilot.steer(craft, goal, seconds);
        Some(())
    }

    fn unstick(&mut self, controls: CarControls, speed: f32, target: f64, seconds: f64) -> CarControls {
        let is_backing = self.stuck_for > STUCK && self.stuck_for < STUCK + BACKING;
        let is_stuck = self.stuck_for <= STUCK && speed < 0.7 && target > 1.0;
        self.stuck_for = if is_backing || is_stuck { self.stuck_for + seconds } else { 0.0 };
        let throttle = (0.6 * (BACKING_SPEED + speed)).clamp(0.0, 0.6);
        let backing =
            CarControls { steer: -controls.steer, throttle, reverse: true, ..CarControls::default() };
        // An automatic stays in reverse until it has stopped, so the throttle would only take it further back.
        let is_rolling_back = speed < -1.0 && !controls.reverse;
        let stopping = CarControls { steer: backing.steer, brake: 0.5, ..CarControls::default() };
        match (is_backing, is_rolling_back) {
            (true, _) => backing,
            (false, true) => stopping,
            (false, false) => controls,
        }
    }
}

impl Driver for Bot {
    fn look(&mut self, client: &mut dyn Screen, now: Duration) {
        let seconds = self.looked_at.replace(now).map_or(0.0, |then| now.saturating_sub(then).as_secs_f64());
        if client.client().and_then(|client| client.conditions()).is_some_and(|now| now.is_held) {
            self.stuck_for = 0.0;
        }
        let (Some(setting), Some(own)) = (client.setting(), client.view().own()) else { return };
        // The server may have changed level.
        if let Some(source) =
            self.line_source.as_mut().filter(|source| source.as_ptr() != Arc::as_ptr(setting))
        {
            (*source, self.line, self.along) = (Arc::downgrade(setting), None, None);
            self.detour = Detour::default();
        }
        let ahead =
            || Line::straight(own.body.position, own.body.position + own.body.forward().as_dvec3() * 1000.0);
        let line = self
            .line
            .get_or_insert_with(|| Line::for_kind(setting, own.kind).unwrap_or_else(ahead).into())
            .clone();
        let rolls = setting
            .kind(own.kind)
            .is_some_and(|kind| matches!(kind.definition().model, ModelDef::Car(_) | ModelDef::Tracked(_)));
        if rolls
            && self.line_source.is_some()
            && self.detour.update(&line, setting, own.body.position, self.along)
        {
            (self.along, self.care) = (None, Care::default());
        }
        self.drive(&self.detour.line.clone().unwrap_or(line), setting, client.view(), seconds);
    }

    fn input(&mut self, _: u64) -> Input {
        self.input
    }
}
