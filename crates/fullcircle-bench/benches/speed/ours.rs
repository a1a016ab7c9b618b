//! A fleet of our cars, with full drivetrain and tyres.

use std::time::Duration;

use cpu_time::ThreadTime;
use fullcircle_assets::{presets, props, surfaces};
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::{LevelDef, Spawn, TerrainDef};
use fullcircle_sim::{Input, KindId, Seat, Setting, SettingDef, World, def};

use crate::course::{CELL, SAMPLES, Scene, height};

/// The peer's hills, with so many samples each way around the origin.
pub fn hills(samples: u32) -> LevelDef {
    let start = -f64::from(samples - 1) * CELL / 2.0;
    let ground = |x, z| (height(x, z), surfaces::ASPHALT);
    let terrains = vec![TerrainDef::sample([start, 0.0, start], CELL as f32, [samples; 2], ground)];
    def!(LevelDef { name: "hills".into(), surfaces: surfaces::all(), terrains })
}

pub struct Fleet {
    scene: Scene,
    pub world: World,
    /// Those of the last step.
    pub inputs: Vec<(Seat, Input)>,
}

impl Fleet {
    /// Cars that are up to speed.
    pub fn new(scene: Scene) -> Self {
        let definitions = presets().into_iter().chain(props()).collect();
        let setting =
            Setting::new(SettingDef::new(hills(SAMPLES as u32), definitions)).expect("the level is sound");
        let (car, load) = (KindId(0), setting.kind_named("crate").expect("it is among the props"));
        let stand = |kind: KindId, at_m| {
            setting.level().stand(&setting.kinds()[usize::from(kind.0)], &Spawn { at_m, heading_deg: 0.0 })
        };
        let mut world = World::new(setting.clone());
        let mut spawn = |kind, at_m| world.spawn(kind, stand(kind, at_m)).expect("the place is sound");
        let inputs = scene.starts().map(|at_m| (Seat::driver(spawn(car, at_m)), Input::default())).collect();
        scene.crates().for_each(|at_m| _ = spawn(load, at_m));
        for at_m in scene.sleepers() {
            world.spawn_asleep(load, stand(load, at_m)).expect("the place is sound");
        }
        let mut fleet = Self { scene, world, inputs };
        (0..scene.warm_up_ticks()).for_each(|_| _ = fleet.step());
        fleet
    }

    /// Returns the processor time that this thread spent on the physics.
    pub fn step(&mut self) -> Duration {
        for (car, (entity, input)) in self.world.entities().zip(&mut self.inputs).enumerate() {
            let body = entity.state.body();
            let [steer, throttle] =
                self.scene.controls(self.world.tick() as usize, car, body.position.x, body.velocity.into());
            input.1 = CarControls { steer, throttle, ..Default::default() }.into();
        }
        let started = ThreadTime::now();
        self.world.step_seats(&self.inputs);
        started.elapsed()
    }

    pub fn check(&self) {
        let moving = self.world.entities().take(self.scene.cars + 3 * self.scene.pushers);
        let speeds: Vec<f32> = moving.map(|entity| entity.state.body().velocity.length()).collect();
        self.scene.check(&speeds, self.world.entities().len() - self.world.awake().len());
    }
}
