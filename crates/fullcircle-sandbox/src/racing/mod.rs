//! A driver who races.
//!
//! The [`line`] says where to drive. The car's [`limits`] turn that into a speed [`profile`], which [`steering`] and
//! [`pedals`] follow, as far as [`traffic`] and [`recovery`] let them. A [`plan`] joins these for one car.

mod engine;
mod limits;
mod line;
mod motion;
mod pedals;
mod plan;
mod profile;
mod recovery;
mod size;
mod steering;
mod traffic;
mod tyre;

use std::sync::{Arc, Weak};
use std::time::Duration;

use fullcircle::sim::car::CarSignals;
use fullcircle::sim::level::Level;
use fullcircle::sim::{Body, EntityId, Input, Kind, KindId, ModelDef, Setting, World};
use limits::Limits;
use line::Footing;
pub use line::RacingLine;
use plan::{Plan, Scene};
use size::Size;
use traffic::{Other, SIGHT};

use crate::{Craft, Driver, Gears, Screen};

/// A driver steers round a loose object that has more than this share of its own vehicle's mass.
const HEAVY: f32 = 0.05;

/// Drives a car, a kart or a motorcycle round a [`RacingLine`] at the limit of its grip. It starts from a grid, passes
/// slower vehicles, leaves room for those beside it, and turns round after a spin.
///
/// On a client it is a [`Driver`], as a [`Bot`](crate::Bot) is. On a server:
///
/// ```
/// use std::sync::Arc;
///
/// use fullcircle::sim::{KindId, Setting, SettingDef, World};
/// use fullcircle_assets::{builtin_level, preset};
/// use fullcircle_sandbox::{Racer, RacingLine};
///
/// let setting = Setting::new(SettingDef::new(builtin_level(), preset("gt3").into_iter().collect()))?;
/// let (mut world, kind) = (World::new(setting.clone()), &setting.kinds()[0]);
/// let line = Arc::new(RacingLine::of_level(&setting, kind)?);
/// let car = world.spawn(KindId(0), line.grid(world.level(), kind, 0))?;
/// let mut racer = Racer::new(0.8).along(line);
/// racer.hold_until(60);
/// for _ in 0..600 {
///     let input = racer.drive(&world, car);
///     world.step(&[(car, input)]); // or `server.drive(car, input)`
/// }
/// assert!(racer.distance() > 100.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Racer {
    skill: f64,
    given: Option<Arc<RacingLine>>,
    /// What it has planned for. There is no plan if that cannot race.
    planned_for: Option<(Weak<Setting>, KindId)>,
    plan: Option<Plan>,
    start: u64,
    gears: Gears,
    /// Where it last made headway, and the seconds since.
    headway: (f64, f64),
    looked_at: Option<Duration>,
    input: Input,
}

impl Racer {
    /// Races round the level's first route. `skill` runs from 0, which uses 55% of the tyres' grip, to 1, which uses
    /// 91%. In anything but a car, or on a level with no closed route, it leaves the controls alone.
    pub fn new(skill: f32) -> Self {
        Self {
            skill: if skill > 0.0 { skill.min(1.0).into() } else { 0.0 },
            given: None,
            planned_for: None,
            plan: None,
            start: 0,
            gears: Gears::default(),
            headway: (0.0, 0.0),
            looked_at: None,
            input: Input::default(),
        }
    }

    /// Follows this line, instead of finding its own.
    #[must_use]
    pub fn along(self, line: impl Into<Arc<RacingLine>>) -> Self {
        Self { given: Some(line.into()), planned_for: None, ..self }
    }

    /// Waits on the brakes, with the engine running and in gear, until this tick.
    pub fn hold_until(&mut self, tick: u64) {
        self.start = tick;
    }

    /// The input for one of a world's vehicles. Call it once before each tick.
    pub fn drive(&mut self, world: &World, id: EntityId) -> Input {
        let setting = world.setting();
        let Some((own, kind)) = world.get(id).and_then(|own| Some((own, setting.kind(own.kind)?))) else {
            return Input::default();
        };
        let near = world.awake().chain(world.asleep_within(own.bounds(setting).grown(SIGHT[0] as f32)));
        let others =
            near.filter(|other| other.id != id).map(|other| (other.id, other.kind, other.state.body()));
        let scene =
            scene(setting, world.level(), Craft::new(kind, &own.state), others, world.tick() < self.start);
        self.prepare(setting, world.level(), own.kind, kind);
        self.act(&scene, setting.tick_seconds())
    }

    /// Metres past the start along the racing line, counted on through the laps. It is below zero on the grid.
    pub fn distance(&self) -> f64 {
        self.plan.as_ref().and_then(|plan| plan.along).unwrap_or(0.0)
    }

    /// Whether it has spun, or is turning round or backing away from something.
    pub fn is_recovering(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| !plan.recovery.is_racing())
    }

    /// The seconds since it last gained 10 m. A vehicle that is wrecked, overturned or walled in needs the game's help.
    pub fn seconds_without_headway(&self) -> f64 {
        self.headway.1
    }

    /// The seconds that its speed profile gives for a flying lap. `None` until it has been in a car.
    pub fn planned_lap_seconds(&self) -> Option<f64> {
        self.plan.as_ref().map(Plan::lap_seconds)
    }

    /// Plans afresh when the level, the vehicle or its definition has changed.
    fn prepare(&mut self, setting: &Arc<Setting>, level: &Level, id: KindId, kind: &Kind) {
        let is_known =
            |known: &(Weak<Setting>, KindId)| known.0.as_ptr() == Arc::as_ptr(setting) && known.1 == id;
        if self.planned_for.as_ref().is_some_and(is_known) {
            return;
        }
        self.planned_for = Some((Arc::downgrade(setting), id));
        let last = self.plan.take();
        let ModelDef::Car(car) = &kind.definition().model else { return };
        let found = || RacingLine::within(setting, level, kind).ok().map(Arc::new);
        self.plan = self.given.clone().or_else(found).map(|line| {
            let limits = Limits::new(car, setting.air_at(line.point(0.0), 0.0).density, setting.models());
            Plan::new(line, limits, self.skill)
        });
        // A change of definition in mid-race must not lose its laps.
        if let Some((plan, last)) = self.plan.as_mut().zip(last)
            && plan.line.point(0.0).distance(last.line.point(0.0)) < 5.0
        {
            plan.along = last.along.map(|along| along / last.line.length() * plan.line.length());
        }
    }

    fn act(&mut self, scene: &Scene, seconds: f64) -> Input {
        let Craft { kind, state, .. } = scene.craft;
        let Some((plan, dials)) = self.plan.as_mut().zip(CarSignals::new(kind, state, &[])) else {
            return kind.safe_input();
        };
        let mut controls = plan.drive(scene, &dials, seconds);
        self.gears.work(&mut controls, kind, state, seconds);
        let (distance, (mark, waited)) = (self.distance(), self.headway);
        let has_gained = scene.is_held || !(mark - 100.0..mark + 10.0).contains(&distance);
        self.headway = if has_gained { (distance, 0.0) } else { (mark, waited + seconds) };
        controls.into()
    }
}

fn scene<'a>(
    setting: &Setting,
    level: &Level,
    craft: Craft<'a>,
    others: impl Iterator<Item = (EntityId, KindId, Body)>,
    is_held: bool,
) -> Scene<'a> {
    let (own, position) = (craft.kind, craft.body.position);
    let matters = |kind: &&Kind| kind.is_driven() || (kind.is_solid() && kind.mass() > HEAVY * own.mass());
    let near = others.filter(|(.., body)| body.position.distance(position) < SIGHT[0]);
    let others = near.filter_map(|(id, kind, body)| {
        Some(Other { id, body, size: Size::of(setting.kind(kind).filter(matters)?) })
    });
    let ground = level.ground_below(position, own.standing_height() + 1.0);
    Scene {
        craft,
        footing: ground.map(|ground| Footing::new(setting, &ground)),
        others: others.collect(),
        is_held,
    }
}

impl Driver for Racer {
    fn look(&mut self, client: &mut dyn Screen, now: Duration) {
        let seconds = self.looked_at.replace(now).map_or(0.0, |then| now.saturating_sub(then).as_secs_f64());
        let (Some(setting), Some(level), Some(own)) = (client.setting(), client.level(), client.view().own())
        else {
            return;
        };
        let Some(kind) = setting.kind(own.kind) else { return };
        // Those that are only watched may be drawn in the past.
        let others = client.view().entities().filter(|other| other.id != own.id).map(|other| {
            let late = ((own.tick - other.tick) * setting.tick_seconds()).clamp(0.0, 1.0);
            let position = other.body.position + other.body.velocity.as_dvec3() * late;
            (other.id, other.kind, Body { position, ..other.body })
        });
        let craft = Craft::new(kind, &own.state).at(own.body);
        let scene = scene(setting, level, craft, others, own.tick < self.start as f64);
        self.prepare(setting, level, own.kind, kind);
        self.input = self.act(&scene, seconds);
    }

    fn input(&mut self, _: u64) -> Input {
        self.input
    }
}
