//! A player who follows a [`Course`] on open ground. Its inputs pass through unsmoothed, and a trim is added to keep the
//! car upright, moving, in its field, and beside its partner.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Body, DVec3, EntityId, Input, Vec3};
use fullcircle_sandbox::{Gears, Keyboard};

use super::Course;
use crate::{Driver, Screen};

/// Below the first speed it drives flat out until it has the second, in metres a second. A recording may stop or reverse.
const SPEEDS: [f32; 2] = [13.0, 18.0];
/// Farther than this from home, in metres, it turns back.
const RANGE: f64 = 900.0;
/// The second of a pair follows the course this many seconds later, as if it were reacting.
const REACTION: f64 = 0.1;
/// Once touching is due, a pair leans together for the first of these seconds, and parts for the rest of the second.
const LEANING: [f64; 2] = [3.0, 5.0];
/// It steers into a slide or a lean of over so many radians. A recording from another game would spin or roll a road car.
const SLIDE: f32 = 0.15;
const LEAN: f32 = 0.15;
/// It lets go of the handbrake once the tail has stepped out by this many, until the recording does too.
const STEPPED_OUT: f32 = 0.05;
/// A pair that is over this many metres apart leaves the course until it has met again.
const LOST: f64 = 15.0;
/// Steering within this of the recorded value counts as the recording's.
const FAITHFUL: f32 = 0.25;

/// A place beside another car.
pub(crate) struct Station {
    pub partner: EntityId,
    /// Whether it follows the course a moment after its partner.
    pub is_second: bool,
    /// Of a car, in metres.
    pub width: f64,
    /// In seconds from the start.
    pub touches_from: f64,
}

impl Station {
    /// Between the cars' sides while they keep apart, in metres.
    pub const CLEARANCE: f64 = 3.0;

    /// What to add to the steering, and to take from the pedals.
    fn trim(&self, own: &Body, partner: &Body, seconds: f64) -> [f32; 2] {
        let is_leaning =
            seconds > self.touches_from && (seconds - self.touches_from) % LEANING[1] < LEANING[0];
        let gap = (self.width + if is_leaning { -1.5 } else { Self::CLEARANCE }) as f32;
        let way = (own.forward() + partner.forward()).with_y(0.0).normalize_or(own.forward());
        let (right, apart) = (way.cross(Vec3::Y), (own.position - partner.position).as_vec3());
        let (drift, speed) = (own.velocity - partner.velocity, own.velocity.length().max(5.0));
        let misplaced = apart.dot(right) - gap.copysign(apart.dot(right));
        // Half of the damping goes by the nose, which answers the steering sooner than the path does.
        let parting = 0.5 * drift.dot(right) - speed * bearing(own, way);
        let steer = -0.09 * ((0.7 * misplaced).clamp(-6.0, 6.0) + parting);
        let lift = 0.25 * (apart.dot(way).min(10.0) + 1.2 * drift.dot(way) - 1.0);
        [steer, lift.clamp(0.0, 1.6)]
    }
}

/// Counts over every roamer's ticks.
#[derive(Default)]
pub(crate) struct Shares {
    ticks: Cell<u64>,
    faithful: Cell<u64>,
}

impl Shares {
    /// The share in which the steering was the course's, or nearly.
    pub fn recorded(&self) -> f64 {
        self.faithful.get() as f64 / self.ticks.get() as f64
    }
}

pub(crate) struct Roamer {
    course: Rc<Course>,
    station: Option<Station>,
    home: DVec3,
    start: u64,
    shares: Rc<Shares>,
    keyboard: Option<Keyboard>,
    gears: Gears,
    looked_at: Option<Duration>,
    tick_seconds: f64,
    /// What it made of its last frame.
    trim: [f32; 2],
    catch: f32,
    is_sliding: bool,
    has_let_go: bool,
    is_lost: bool,
    is_slow: bool,
    homeward: Option<f32>,
    levers: CarControls,
}

impl Roamer {
    /// It leaves `home` at the tick `start`.
    pub fn new(
        course: Rc<Course>,
        station: Option<Station>,
        (home, start): (DVec3, u64),
        shares: Rc<Shares>,
        seed: u64,
    ) -> Self {
        Self {
            keyboard: matches!(*course, Course::Road(_)).then(|| Keyboard::new(seed)),
            course,
            station,
            home,
            start,
            shares,
            gears: Gears::default(),
            looked_at: None,
            tick_seconds: 0.0,
            trim: [0.0; 2],
            catch: 0.0,
            is_sliding: false,
            has_let_go: false,
            is_lost: false,
            is_slow: false,
            homeward: None,
            levers: CarControls::default(),
        }
    }
}

impl Driver for Roamer {
    fn look(&mut self, client: &mut dyn Screen, now: Duration) {
        let elapsed = self.looked_at.replace(now).map_or(0.0, |then| now.saturating_sub(then).as_secs_f64());
        let (Some(setting), Some(own)) = (client.setting(), client.view().own()) else { return };
        let Some(kind) = setting.kind(own.kind) else { return };
        self.tick_seconds = setting.tick_seconds();
        let (body, seconds) = (&own.body, (own.tick - self.start as f64) * self.tick_seconds);
        let partner = self
            .station
            .as_ref()
            .and_then(|station| Some((station, &client.view().get(station.partner)?.body)));
        self.trim = partner.map_or([0.0; 2], |(station, partner)| station.trim(body, partner, seconds));
        (self.catch, self.is_sliding) = (catch(body), slide(body).abs() > STEPPED_OUT);
        // A pair judges by its middle, so that both decide alike.
        let other = partner.map_or(body, |(_, partner)| partner);
        self.is_lost = body.position.distance(other.position) > LOST;
        let speed = (body.velocity.length() + other.velocity.length()) / 2.0;
        self.is_slow = speed < SPEEDS[usize::from(self.is_slow)];
        let to_home = self.home - body.position.midpoint(other.position);
        let turn =
            bearing(&Body { rotation: body.rotation.slerp(other.rotation, 0.5), ..*body }, to_home.as_vec3());
        let is_astray =
            to_home.length() > RANGE && turn.abs() > if self.homeward.is_some() { 0.5 } else { 1.5 };
        self.homeward = is_astray.then(|| self.homeward.unwrap_or(0.8 * turn.signum()));
        self.levers = CarControls::default();
        self.gears.work(&mut self.levers, kind, &own.state, elapsed);
    }

    fn input(&mut self, tick: u64) -> Input {
        let is_second = self.station.as_ref().is_some_and(|station| station.is_second);
        let seconds = tick.saturating_sub(self.start) as f64 * self.tick_seconds;
        let asked = self.course.at((seconds - if is_second { REACTION } else { 0.0 }).max(0.0));
        self.has_let_go = asked.handbrake > 0.0 && (self.has_let_go || self.is_sliding);
        let (throttle, brake, handbrake) = match self.is_slow || self.is_lost {
            true => (1.0, 0.0, 0.0),
            false => (asked.throttle, asked.brake, if self.has_let_go { 0.0 } else { asked.handbrake }),
        };
        let ([trim, lift], steer) = (self.trim, self.homeward.unwrap_or(asked.steer));
        let wanted = CarControls {
            steer: (if self.is_lost { trim } else { steer + trim }).clamp(-1.0, 1.0),
            throttle: (throttle - lift).max(0.0),
            brake: brake.max(lift - 1.0),
            handbrake,
            ..self.levers
        };
        let (mut controls, catch) = match &mut self.keyboard {
            Some(keyboard) => (keyboard.press(wanted, self.tick_seconds), self.catch.round()),
            None => (wanted, self.catch),
        };
        controls.steer = controls.steer * (1.0 - catch.abs()) + catch;
        let is_faithful = (controls.steer - asked.steer).abs() <= FAITHFUL;
        self.shares.ticks.update(|ticks| ticks + 1);
        self.shares.faithful.update(|ticks| ticks + u64::from(is_faithful));
        controls.into()
    }
}

/// How far to the right of its nose a car is going, in radians.
fn slide(body: &Body) -> f32 {
    if body.velocity.dot(body.forward()) > 3.0 { bearing(body, body.velocity) } else { 0.0 }
}

/// How far to take the steering towards one lock, from -1 to 1, to save the car.
fn catch(body: &Body) -> f32 {
    let beyond = |value: f32, limit: f32| value - value.clamp(-limit, limit);
    let lean = -(body.rotation * Vec3::X).y + 0.15 * body.angular_velocity.dot(body.forward());
    (4.0 * beyond(slide(body), SLIDE) + 8.0 * beyond(lean, LEAN)).clamp(-1.0, 1.0)
}

/// How far to the right of the nose a direction lies on the level, in radians.
fn bearing(body: &Body, way: Vec3) -> f32 {
    let forward = body.forward();
    (forward.x * way.z - forward.z * way.x).atan2(forward.x * way.x + forward.z * way.z)
}
