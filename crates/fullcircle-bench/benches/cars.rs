//! The car's step beside Rapier's raycast vehicle controller, on one heightfield, in one run.
//!
//! Both fleets weave across the same rolling ground at the same speed. Rapier's cars have no engine,
//! gearbox or tyre model. The two take turns, so that a busy machine slows both alike.

use std::time::{Duration, Instant};

use fullcircle_assets::{presets, surfaces};
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::{LevelDef, Spawn, TerrainDef};
use fullcircle_sim::{EntityId, Input, KindId, Setting, SettingDef, World};
use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;

const SAMPLES: usize = 701;
const CELL: f64 = 2.0;
const SIZE: f64 = (SAMPLES - 1) as f64 * CELL;
const SPEED: f32 = 15.0;
const WARM_UP_TICKS: u32 = 480;
const ROUNDS: u32 = 20;
const TICKS_A_ROUND: u32 = 30;

fn height(x: f64, z: f64) -> f64 {
    1.5 * (x / 23.0).sin() + 1.2 * (z / 31.0).cos()
}

/// Far enough apart that none meets another.
fn starts(count: usize) -> impl Iterator<Item = [f64; 3]> {
    let place = |index: usize| (-600.0 + 30.0 * (index % 40) as f64, 650.0 - 35.0 * (index / 40) as f64);
    (0..count).map(place).map(|(x, z)| [x, height(x, z), z])
}

/// From -1 to 1.
fn weave(tick: u32, car: usize) -> f32 {
    (tick as f32 / 20.0 + car as f32).sin()
}

trait Fleet {
    /// Returns the time taken by the physics alone.
    fn step(&mut self, tick: u32) -> Duration;
    fn mean_speed(&self) -> f32;
}

struct Ours {
    world: World,
    inputs: Vec<(EntityId, Input)>,
}

impl Ours {
    fn new(count: usize) -> Self {
        let (corner, samples) = ([-SIZE / 2.0, 0.0, -SIZE / 2.0], [SAMPLES as u32; 2]);
        let terrains =
            vec![TerrainDef::sample(corner, CELL as f32, samples, |x, z| (height(x, z), surfaces::ASPHALT))];
        let level =
            LevelDef { name: "hills".into(), surfaces: surfaces::all(), terrains, ..LevelDef::default() };
        let setting = Setting::new(SettingDef::new(level, presets())).expect("the level is sound");
        let mut world = World::new(setting.clone());
        let mut spawn = |at_m| {
            let place = setting.level().stand(&setting.kinds()[0], &Spawn { at_m, heading_deg: 0.0 });
            (world.spawn(KindId(0), place).expect("the place is sound"), Input::default())
        };
        let inputs = starts(count).map(&mut spawn).collect();
        Self { world, inputs }
    }

    fn speeds(&self) -> impl Iterator<Item = f32> {
        self.world.entities().map(|car| car.state.body().velocity.length())
    }
}

impl Fleet for Ours {
    fn step(&mut self, tick: u32) -> Duration {
        let controls = |(car, speed)| CarControls {
            steer: 0.15 * weave(tick, car),
            throttle: SPEED + 0.3 - speed,
            ..Default::default()
        };
        let controls: Vec<CarControls> = self.speeds().enumerate().map(controls).collect();
        self.inputs.iter_mut().zip(controls).for_each(|(input, controls)| input.1 = controls.into());
        let started = Instant::now();
        self.world.step(&self.inputs);
        started.elapsed()
    }

    fn mean_speed(&self) -> f32 {
        self.speeds().sum::<f32>() / self.inputs.len() as f32
    }
}

struct Rapier {
    world: PhysicsWorld,
    cars: Vec<DynamicRayCastVehicleController>,
}

impl Rapier {
    fn new(count: usize) -> Self {
        let mut world = PhysicsWorld::new();
        let at = |index: usize| index as f64 * CELL - SIZE / 2.0;
        let heights = Array2::from_fn(SAMPLES, SAMPLES, |row, column| height(at(column), at(row)) as f32);
        world.insert_collider(
            ColliderBuilder::heightfield(heights, Vector::new(SIZE as f32, 1.0, SIZE as f32)),
            None,
        );
        let tuning = WheelTuning {
            suspension_stiffness: 20.0,
            suspension_compression: 1.5,
            suspension_damping: 1.5,
            max_suspension_force: 30_000.0,
            ..WheelTuning::default()
        };
        let mut build = |[x, y, z]: [f64; 3]| {
            let body =
                RigidBodyBuilder::dynamic().translation(Vector::new(x as f32, y as f32 + 0.7, z as f32));
            // One box, where ours has two.
            let (chassis, _) =
                world.insert(body.can_sleep(false), ColliderBuilder::cuboid(0.835, 0.33, 2.1).mass(1226.0));
            let mut car = DynamicRayCastVehicleController::new(chassis);
            car.index_forward_axis = 2;
            for (x, z) in [(-0.7, -1.2), (0.7, -1.2), (-0.7, 1.2), (0.7, 1.2)] {
                car.add_wheel(Vector::new(x, 0.0, z), -Vector::Y, Vector::X, 0.39, 0.3, &tuning);
            }
            car
        };
        let cars = starts(count).map(&mut build).collect();
        Self { world, cars }
    }
}

impl Fleet for Rapier {
    fn step(&mut self, tick: u32) -> Duration {
        let world = &mut self.world;
        for (index, car) in self.cars.iter_mut().enumerate() {
            let throttle = (SPEED + 0.3 - world.bodies[car.chassis].linvel().length()).clamp(0.0, 1.0);
            for wheel in &mut car.wheels_mut()[..2] {
                (wheel.engine_force, wheel.steering) = (2000.0 * throttle, 0.022 * weave(tick, index));
            }
        }
        let started = Instant::now();
        for car in &mut self.cars {
            let (dispatcher, others) =
                (world.narrow_phase.query_dispatcher(), QueryFilter::new().exclude_rigid_body(car.chassis));
            let queries = world.broad_phase.as_query_pipeline_mut(
                dispatcher,
                &mut world.bodies,
                &mut world.colliders,
                others,
            );
            car.update_vehicle(world.integration_parameters.dt, queries);
        }
        world.step();
        started.elapsed()
    }

    fn mean_speed(&self) -> f32 {
        self.cars.iter().map(|car| self.world.bodies[car.chassis].linvel().length()).sum::<f32>()
            / self.cars.len() as f32
    }
}

fn main() {
    println!("cars  Fullcircle µs/car  Rapier µs/car  times as fast");
    for count in [100, 1000] {
        let mut fleets: [Box<dyn Fleet>; 2] = [Box::new(Ours::new(count)), Box::new(Rapier::new(count))];
        let mut rounds = [Vec::new(), Vec::new()];
        for fleet in &mut fleets {
            (0..WARM_UP_TICKS).for_each(|tick| _ = fleet.step(tick));
        }
        for first in (0..ROUNDS).map(|round| WARM_UP_TICKS + round * TICKS_A_ROUND) {
            for (fleet, rounds) in fleets.iter_mut().zip(&mut rounds) {
                rounds.push((first..first + TICKS_A_ROUND).map(|tick| fleet.step(tick)).sum::<Duration>());
                assert!(
                    (fleet.mean_speed() - SPEED).abs() < 1.5,
                    "a fleet drove at {} m/s",
                    fleet.mean_speed()
                );
            }
        }
        let [ours, rapier] = rounds.map(|mut rounds| {
            rounds.sort();
            rounds[rounds.len() / 2].as_secs_f64() * 1e6 / f64::from(TICKS_A_ROUND) / count as f64
        });
        println!("{count:>4}  {ours:>17.2}  {rapier:>13.2}  {:>13.2}", rapier / ours);
    }
}
