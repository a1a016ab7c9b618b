//! A fleet of Rapier's raycast vehicles, which have no engine, gearbox or tyre model.

use std::time::{Duration, Instant};

use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;

use crate::course::{CELL, SAMPLES, SIZE, SPEED, height, starts, weave};

pub struct Fleet {
    tick: u32,
    world: PhysicsWorld,
    cars: Vec<DynamicRayCastVehicleController>,
}

impl Fleet {
    /// Cars that are up to speed.
    pub fn driving(count: usize) -> Self {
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
        let mut fleet = Self { tick: 0, world, cars };
        (0..480).for_each(|_| _ = fleet.step());
        fleet
    }

    /// Returns the time taken by the physics alone.
    pub fn step(&mut self) -> Duration {
        self.tick += 1;
        let world = &mut self.world;
        for (index, car) in self.cars.iter_mut().enumerate() {
            let throttle = (SPEED + 0.3 - world.bodies[car.chassis].linvel().length()).clamp(0.0, 1.0);
            for wheel in &mut car.wheels_mut()[..2] {
                (wheel.engine_force, wheel.steering) = (2000.0 * throttle, 0.022 * weave(self.tick, index));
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
}
