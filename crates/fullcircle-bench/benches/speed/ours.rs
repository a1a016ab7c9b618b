//! A fleet of our cars, with full drivetrain and tyres.

use std::time::{Duration, Instant};

use fullcircle_assets::{presets, surfaces};
use fullcircle_sim::car::CarControls;
use fullcircle_sim::level::{LevelDef, Spawn, TerrainDef};
use fullcircle_sim::{EntityId, Input, KindId, Setting, SettingDef, World};

use crate::course::{CELL, SAMPLES, SIZE, SPEED, height, starts, weave};

pub fn level() -> LevelDef {
    let (corner, samples) = ([-SIZE / 2.0, 0.0, -SIZE / 2.0], [SAMPLES as u32; 2]);
    let terrains =
        vec![TerrainDef::sample(corner, CELL as f32, samples, |x, z| (height(x, z), surfaces::ASPHALT))];
    LevelDef { name: "hills".into(), surfaces: surfaces::all(), terrains, ..LevelDef::default() }
}

pub struct Fleet {
    world: World,
    inputs: Vec<(EntityId, Input)>,
}

impl Fleet {
    /// Cars that are up to speed.
    pub fn driving(count: usize) -> Self {
        let setting = Setting::new(SettingDef::new(level(), presets())).expect("the level is sound");
        let mut world = World::new(setting.clone());
        let mut spawn = |at_m| {
            let place = setting.level().stand(&setting.kinds()[0], &Spawn { at_m, heading_deg: 0.0 });
            (world.spawn(KindId(0), place).expect("the place is sound"), Input::default())
        };
        let inputs = starts(count).map(&mut spawn).collect();
        let mut fleet = Self { world, inputs };
        (0..480).for_each(|_| _ = fleet.step());
        fleet
    }

    /// Returns the time taken by the physics alone.
    pub fn step(&mut self) -> Duration {
        for (car, (entity, input)) in self.world.entities().zip(&mut self.inputs).enumerate() {
            let throttle = SPEED + 0.3 - entity.state.body().velocity.length();
            let steer = 0.15 * weave(self.world.tick() as u32, car);
            input.1 = CarControls { steer, throttle, ..Default::default() }.into();
        }
        let started = Instant::now();
        self.world.step(&self.inputs);
        started.elapsed()
    }
}
