//! Drivers that see only what their own client draws.

mod flinch;
mod gears;
mod line;
mod wander;

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use fullcircle::sim::car::{CarControls, CarDef};
use fullcircle::sim::{Body, Input, Kind, ModelDef, Setting};
use fullcircle::{Client, View, ViewEntity};

pub(crate) use flinch::Flinch;
pub(crate) use gears::Gears;
pub use line::Line;
use wander::Wander;

/// A bot that makes no headway for this many seconds backs away, for the second.
const STUCK: f64 = 2.5;
const BACKING: f64 = 2.5;

/// Whoever is at the controls.
pub trait Driver {
    /// Called once a frame, before the client updates.
    fn look(&mut self, _client: &mut Client, _now: Duration) {}

    /// Called once for each tick that the client then steps.
    fn input(&mut self, tick: u64) -> Input;
}

impl<F: FnMut(u64) -> Input> Driver for F {
    fn input(&mut self, tick: u64) -> Input {
        self(tick)
    }
}

/// Follows a line as a lively player on a gamepad does, so its input changes on most ticks.
pub struct Bot {
    line: Option<Arc<Line>>,
    top_speed: f64,
    minds_traffic: bool,
    /// The tick at which it should be at the start of its line, and the speed that it should keep from there.
    schedule: Option<(u64, f64)>,
    along: Option<f64>,
    steering: Wander,
    throttle: Wander,
    gears: Gears,
    stuck_for: f64,
    looked_at: Option<Duration>,
    controls: CarControls,
}

impl Bot {
    /// Laps the level's first route as fast as it safely can. On a level with none, it drives ahead.
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self {
            line: None,
            top_speed: f64::INFINITY,
            minds_traffic: true,
            schedule: None,
            along: None,
            steering: Wander::new(random.fork()),
            throttle: Wander::new(random.fork()),
            gears: Gears::default(),
            stuck_for: 0.0,
            looked_at: None,
            controls: CarControls::default(),
        }
    }

    /// Follows this line instead.
    pub fn along(self, line: impl Into<Arc<Line>>) -> Self {
        Self { line: Some(line.into()), ..self }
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

    fn drive(&mut self, line: &Line, setting: &Setting, view: &View, seconds: f64) -> Option<()> {
        let (own, kind) = view.own().and_then(|own| Some((own, setting.kind(own.kind)?)))?;
        let ModelDef::Car(car) = &kind.definition().model else { return None };
        let body = &own.body;
        let speed = body.velocity.dot(body.forward());
        let near = self.along.filter(|&along| line.point(along).distance(body.position) < 40.0);
        let along = *self.along.insert(line.locate(body.position, near));
        let off_line = (line.point(along) - body.position).with_y(0.0).length();
        let steer =
            steer_towards(body, car, line.point(along + 5.0 + 0.45 * f64::from(speed.abs()) + off_line));

        let reaction = 0.35 * f64::from(speed);
        let mut target = line.speed(along).min(line.speed(along + reaction)).min(self.top_speed);
        if let Some((tick, pace)) = self.schedule {
            let behind = (own.tick - tick as f64) * setting.tick_seconds() * pace - along;
            target = target.min(pace + behind.clamp(-3.0, 3.0));
        }
        if off_line > 5.0 {
            target = target.min(14.0);
        }
        if self.minds_traffic {
            target = target.min(speed_in_traffic(setting, view, own, kind));
        }
        let shortfall = target as f32 - speed;
        // Cornering takes grip that the driven wheels would need.
        let throttle = (0.4 + 0.5 * shortfall).clamp(0.0, 1.0 - 0.6 * (steer.abs() - 0.3).clamp(0.0, 1.0));
        let brake = if target < 0.5 { 0.5 } else { (-0.25 * (shortfall + 0.8)).clamp(0.0, 0.65) };
        self.controls = CarControls { steer, throttle, brake, ..CarControls::default() };

        let is_backing = self.stuck_for > STUCK && self.stuck_for < STUCK + BACKING;
        let is_stuck = self.stuck_for <= STUCK && speed < 0.7 && target > 1.0;
        self.stuck_for = if is_backing || is_stuck { self.stuck_for + seconds } else { 0.0 };
        if is_backing {
            self.controls =
                CarControls { steer: -steer, throttle: 0.6, reverse: true, ..CarControls::default() };
        }
        self.controls.steer += self.steering.after(seconds);
        self.controls.throttle += self.throttle.after(seconds);
        self.gears.work(&mut self.controls, kind, &own.state, seconds);
        Some(())
    }
}

impl Driver for Bot {
    fn look(&mut self, client: &mut Client, now: Duration) {
        let seconds = self.looked_at.replace(now).map_or(0.0, |then| now.saturating_sub(then).as_secs_f64());
        let (Some(setting), Some(own)) = (client.setting(), client.view().own()) else { return };
        let ahead =
            || Line::straight(own.body.position, own.body.position + own.body.forward().as_dvec3() * 1000.0);
        let line =
            self.line.get_or_insert_with(|| Line::of_level(setting).unwrap_or_else(ahead).into()).clone();
        self.drive(&line, setting, client.view(), seconds);
    }

    fn input(&mut self, _: u64) -> Input {
        self.controls.into()
    }
}

/// The stick that puts the car on an arc through a point.
fn steer_towards(body: &Body, car: &CarDef, aim: fullcircle::sim::DVec3) -> f32 {
    let offset = body.rotation.inverse() * (aim - body.position).as_vec3();
    if offset.z > 0.0 {
        return offset.x.signum();
    }
    let speed = body.velocity.length();
    let curvature = 2.0 * offset.x / (offset.x * offset.x + offset.z * offset.z).max(1.0);
    // Turning less than the arc needs asks for more lock, and a slide asks for less.
    let missing_turn = curvature * speed + body.angular_velocity.dot(body.up());
    let angle =
        (curvature * car.wheelbase()).atan() + 0.0015 * curvature * speed * speed + 0.08 * missing_turn;
    (angle / car.steering_lock(speed).max(1e-3)).clamp(-1.0, 1.0)
}

/// The speed from which it could still stop behind any vehicle that is moving in its way.
fn speed_in_traffic(setting: &Setting, view: &View, own: &ViewEntity, kind: &Kind) -> f64 {
    let others = view.moving().filter(|other| {
        other.id != own.id && setting.kind(other.kind).is_some_and(|kind| kind.schema().is_driven())
    });
    let limits = others.filter_map(|other| {
        let offset = own.body.rotation.inverse() * (other.body.position - own.body.position).as_vec3();
        let (gap, speed) =
            (-offset.z - 3.0 * kind.radius(), other.body.velocity.dot(own.body.forward()).max(0.0));
        let is_in_the_way = offset.z < 0.0 && offset.x.abs() < 3.0 - 0.3 * offset.z;
        is_in_the_way.then(|| f64::from((speed * speed + 6.0 * (gap - 0.5 * speed)).max(0.0).sqrt()))
    });
    limits.fold(f64::INFINITY, f64::min)
}
