//! Rapier's raycast vehicles, which have no engine, gearbox or tyre model.

use std::time::Duration;

use cpu_time::ThreadTime;
use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;

use crate::course::{CELL, REPLAY, SAMPLES, Scene, height};

const SIZE: f64 = (SAMPLES - 1) as f64 * CELL;

pub struct Fleet {
    scene: Scene,
    tick: usize,
    world: PhysicsWorld,
    cars: Vec<DynamicRayCastVehicleController>,
    /// The cars, then the crates that they push.
    moving: Vec<RigidBodyHandle>,
    saved: PhysicsWorld,
}

impl Fleet {
    pub fn new(scene: Scene) -> Self {
        let mut world = PhysicsWorld::new();
        // Nothing here is fast enough to tunnel.
        world.integration_parameters.max_ccd_substeps = 0;
        let at = |index: usize| index as f64 * CELL - SIZE / 2.0;
        let heights = Array2::from_fn(SAMPLES, SAMPLES, |row, column| height(at(column), at(row)) as f32);
        let (size, seamless) =
            (Vector::new(SIZE as f32, 1.0, SIZE as f32), HeightFieldFlags::FIX_INTERNAL_EDGES);
        world.insert_collider(
            ColliderBuilder::heightfield_with_flags(heights, size, seamless).friction(0.6),
            None,
        );
        let cars: Vec<_> = scene.starts().map(|place| car(&mut world, place)).collect();
        let mut moving: Vec<_> = cars.iter().map(|car| car.chassis).collect();
        let mut add_crate = |place, is_asleep| {
            let shape = ColliderBuilder::cuboid(0.4, 0.4, 0.4).mass(25.0).friction(0.6);
            world.insert(standing(place, 0.4).sleeping(is_asleep), shape).0
        };
        moving.extend(scene.crates().map(|place| add_crate(place, false)));
        let sleepers: Vec<_> = scene.sleepers().map(|place| add_crate(place, true)).collect();
        let mut fleet = Self { scene, tick: 0, world, cars, moving, saved: PhysicsWorld::new() };
        for _ in 0..scene.warm_up_ticks() {
            fleet.step();
            // Finding their first contacts wakes them, and a few would never settle.
            for &sleeper in &sleepers {
                if !fleet.world.bodies[sleeper].is_sleeping() {
                    fleet.world.bodies[sleeper].sleep();
                }
            }
        }
        fleet
    }

    /// Returns the time taken by the physics alone.
    pub fn step(&mut self) -> Duration {
        let world = &mut self.world;
        for (index, car) in self.cars.iter_mut().enumerate() {
            let body = &world.bodies[car.chassis];
            let [steer, throttle] =
                self.scene.controls(self.tick, index, body.translation().x.into(), body.linvel().into());
            for wheel in &mut car.wheels_mut()[..2] {
                (wheel.engine_force, wheel.steering) = (2000.0 * throttle, -0.147 * steer);
            }
        }
        self.tick += 1;
        let started = ThreadTime::now();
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

    /// Restores a copy held in memory, and replays. Saving that copy, which a client does each tick, is free.
    pub fn correct(&mut self) -> Duration {
        copy(&self.world, &mut self.saved);
        let (cars, tick) = (self.cars.clone(), self.tick);
        self.step();
        let started = ThreadTime::now();
        copy(&self.saved, &mut self.world);
        self.cars.clone_from(&cars);
        self.tick = tick;
        started.elapsed() + (0..REPLAY).map(|_| self.step()).sum()
    }

    pub fn check(&self) {
        let speeds: Vec<f32> =
            self.moving.iter().map(|&body| self.world.bodies[body].linvel().length()).collect();
        self.scene.check(&speeds, self.world.bodies.iter().filter(|(_, body)| body.is_sleeping()).count());
    }
}

/// All that changes. Shapes are shared, not copied.
fn copy(from: &PhysicsWorld, to: &mut PhysicsWorld) {
    to.islands.clone_from(&from.islands);
    to.broad_phase.clone_from(&from.broad_phase);
    to.narrow_phase.clone_from(&from.narrow_phase);
    to.bodies.clone_from(&from.bodies);
    to.colliders.clone_from(&from.colliders);
}

fn standing([x, y, z]: [f64; 3], above: f32) -> RigidBodyBuilder {
    let slope =
        |along: f64, across: f64| (height(x - along, z - across) - height(x + along, z + across)) as f32;
    let up = Vector::new(slope(0.5, 0.0), 1.0, slope(0.0, 0.5)).normalize();
    let place = Vector::new(x as f32, y as f32, z as f32) + up * above;
    RigidBodyBuilder::dynamic().pose(Pose::from_parts(place, Rotation::from_rotation_arc(Vector::Y, up)))
}

fn car(world: &mut PhysicsWorld, [x, _, z]: [f64; 3]) -> DynamicRayCastVehicleController {
    let tuning = WheelTuning {
        suspension_stiffness: 20.0,
        suspension_compression: 1.5,
        suspension_damping: 1.5,
        max_suspension_force: 30_000.0,
        ..WheelTuning::default()
    };
    // One box, where ours has two. Its bumper is where ours is.
    let (place, shape) = ([x, height(x, z + 0.33), z + 0.33], ColliderBuilder::cuboid(0.835, 0.33, 2.1));
    let (chassis, _) =
        world.insert(standing(place, 0.57).can_sleep(false), shape.mass(1226.0).friction(0.45));
    let mut car = DynamicRayCastVehicleController::new(chassis);
    car.index_forward_axis = 2;
    for (x, z) in [(-0.7, -1.2), (0.7, -1.2), (-0.7, 1.2), (0.7, 1.2)] {
        car.add_wheel(Vector::new(x, 0.0, z), -Vector::Y, Vector::X, 0.39, 0.3, &tuning);
    }
    car
}
