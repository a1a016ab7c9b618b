//! Sending players off at speed along straight lines, all in one tick.

use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::Spawn;
use fullcircle::sim::{Body, DVec3, EntityId, State, World};

use super::stage::{Stage, VEHICLE, body_of, enter_idle};
use crate::script::Flinch;
use crate::{Driver, LabError, Line, Rig};
use fullcircle_sandbox::Gears;

/// How far past the end of the run a line goes on, in seconds of driving.
const RUN_ON: f64 = 30.0;
/// A player flinches in this many seconds before the crash.
const LAST_MOMENT: f64 = 0.4;

/// One player's part: to pass `mark` at `speed`, `seconds` after the launch.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// On the ground, in the level's coordinates.
    pub mark: DVec3,
    pub direction: DVec3,
    pub speed: f64,
    pub seconds: f64,
    /// Whether a crash is coming at the mark.
    pub flinches: bool,
}

impl Pass {
    fn start(&self) -> DVec3 {
        self.mark - self.direction * self.speed * self.seconds
    }
}

/// Cars wait until every player has joined. The server then gives each the state of a car that has
/// driven itself up to speed. That is over before anything is measured.
pub(super) struct Launch {
    pub stage: Stage,
    pub cars: Vec<EntityId>,
    passes: Vec<Pass>,
    /// The tick at which it happened.
    pub tick: Option<u64>,
}

impl Launch {
    pub fn prepare(stage: Stage, rig: &mut Rig, passes: Vec<Pass>) -> Result<Self, LabError> {
        let setting = rig.setting();
        let (kind, level) = (&setting.kinds()[0], setting.level());
        let park =
            |pass: &Pass| enter_idle(rig, level.stand(kind, &Spawn::facing(pass.start(), pass.direction)));
        Ok(Self { cars: passes.iter().map(park).collect::<Result<_, _>>()?, stage, passes, tick: None })
    }

    /// Call after each tick.
    pub fn poll(&mut self, rig: &mut Rig) -> Result<(), LabError> {
        if self.tick.is_some() || !rig.is_everyone_in() {
            return Ok(());
        }
        let (setting, now) = (rig.setting(), *self.tick.insert(rig.server.world().tick()));
        for (index, (&car, pass)) in self.cars.iter().zip(&self.passes).enumerate() {
            let place = body_of(rig, car);
            rig.server.set_state(car, at_speed(rig.server.world(), place, pass.speed)?)?;
            let start = setting.level().origin() + pass.start();
            let line =
                Line::straight(start, start + pass.direction * pass.speed * (self.stage.seconds + RUN_ON));
            let bot = self.stage.bot().along(line).heedless().on_schedule(now, pass.speed);
            let driver: Box<dyn Driver> = match pass.flinches {
                false => Box::new(bot),
                true => Box::new(Flinch {
                    bot,
                    from_tick: now + setting.ticks_in(pass.seconds - self.stage.between(0.0, LAST_MOMENT)),
                    swerve: [0.0, 0.0, -1.0, 1.0][self.stage.random.usize(..4)],
                    brake_from_tick: now + setting.ticks_in(pass.seconds + 0.5),
                }),
            };
            rig.players[index].driver = driver;
        }
        Ok(())
    }
}

/// Drives a car up to speed in a world of its own, putting it back at `place` in every tick.
pub(super) fn at_speed(world: &World, place: Body, speed: f64) -> Result<State, LabError> {
    let mut treadmill = World::new(world.setting().clone());
    let car = treadmill.spawn(VEHICLE, place)?;
    let mut gears = Gears::default();
    for _ in 0..world.setting().ticks_in(120.0) {
        let Some(state) = treadmill.get(car).map(|car| car.state.clone()) else { break };
        if f64::from(state.body().velocity.length()) >= speed {
            return Ok(state);
        }
        let mut controls = CarControls { throttle: 0.95, ..CarControls::default() };
        gears.work(&mut controls, &world.setting().kinds()[0], &state, world.setting().tick_seconds());
        treadmill.step(&[(car, controls.into())]);
        let body = treadmill.get(car).map_or(place, |car| car.state.body());
        let velocity = place.forward() * body.velocity.dot(place.forward());
        treadmill.set_body(car, Body { velocity, ..place })?;
    }
    Err(LabError::Unsuitable(format!("this scenario needs a vehicle that reaches {speed} m/s")))
}
