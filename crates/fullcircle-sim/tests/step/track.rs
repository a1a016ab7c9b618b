//! A car on plain ground, for tests to drive.

use fullcircle_assets::{preset, surfaces};
use fullcircle_sim::car::{CarControls, CarDef};
use fullcircle_sim::level::{LevelDef, PieceDef, Spawn, SurfaceId, TerrainDef};
use fullcircle_sim::{Body, Definition, EntityId, KindId, ModelDef, Setting, SettingDef, Shape, World, def};

pub const FULL_THROTTLE: CarControls = CarControls { throttle: 1.0, ..RELEASED };
pub const COASTING: CarControls = CarControls { clutch: 1.0, ..RELEASED };
pub const PARKED: CarControls = CarControls { brake: 1.0, handbrake: 1.0, ..COASTING };
pub const RELEASED: CarControls = CarControls::RELEASED;

pub fn bare_level() -> LevelDef {
    def!(LevelDef { name: "test".into(), surfaces: surfaces::all() })
}

/// Ground of 200 by 200 cells around the origin.
pub fn ground(cell: f32, shape: impl FnMut(f64, f64) -> (f64, SurfaceId)) -> LevelDef {
    let corner = -100.0 * f64::from(cell);
    def!(LevelDef {
        terrains: vec![TerrainDef::sample([corner, 0.0, corner], cell, [201, 201], shape)],
        ..bare_level()
    })
}

pub fn flat(surface: SurfaceId) -> LevelDef {
    ground(100.0, |_, _| (0.0, surface))
}

pub fn piece(shape: Shape, at_m: [f64; 3]) -> PieceDef {
    def!(PieceDef { shape, at_m, surface: surfaces::ASPHALT })
}

/// Flat asphalt with one piece on it.
pub fn with_piece(piece: PieceDef) -> LevelDef {
    def!(LevelDef { pieces: vec![piece], ..flat(surfaces::ASPHALT) })
}

pub fn tuned(name: &str, tune: impl FnOnce(&mut CarDef)) -> Definition {
    let mut definition = preset(name).unwrap();
    let ModelDef::Car(car) = &mut definition.model else { panic!("{name} is not a car") };
    tune(car);
    definition
}

pub fn hatchback() -> Definition {
    tuned("hatchback", |_| {})
}

pub struct Track {
    pub world: World,
    pub car: EntityId,
}

impl Track {
    pub fn new(level: LevelDef, vehicle: Definition) -> Self {
        Self::in_setting(SettingDef::new(level, vec![vehicle]))
    }

    pub fn on_asphalt(vehicle: Definition) -> Self {
        Self::new(flat(surfaces::ASPHALT), vehicle)
    }

    pub fn in_setting(def: SettingDef) -> Self {
        let setting = Setting::new(def).unwrap();
        let start = setting.level().stand(&setting.kinds()[0], &Spawn { at_m: [0.0; 3], heading_deg: 0.0 });
        let mut world = World::new(setting);
        let car = world.spawn(KindId(0), start).unwrap();
        Self { world, car }
    }

    pub fn body(&self) -> Body {
        self.world.get(self.car).unwrap().state.body()
    }

    pub fn place(&mut self, body: Body) {
        self.world.set_body(self.car, body).unwrap();
    }

    pub fn speed(&self) -> f32 {
        self.body().velocity.dot(self.body().forward())
    }

    pub fn is_asleep(&self) -> bool {
        self.world.get(self.car).unwrap().state.is_asleep()
    }

    pub fn read(&self, field: &str) -> Vec<f64> {
        self.world.setting().kinds()[0]
            .schema()
            .read(&self.world.get(self.car).unwrap().state, field)
            .collect()
    }

    pub fn rpm(&self) -> f64 {
        self.read("engine_speed")[0] * 60.0 / std::f64::consts::TAU
    }

    pub fn step(&mut self, controls: CarControls) {
        self.world.step(&[(self.car, controls.into())]);
    }

    pub fn drive(&mut self, seconds: f64, controls: CarControls) {
        (0..self.world.setting().ticks_in(seconds)).for_each(|_| self.step(controls));
    }

    /// Returns the seconds that it took, which must be under 200.
    pub fn drive_until(&mut self, controls: CarControls, is_done: impl Fn(&Self) -> bool) -> f64 {
        let start = self.world.tick();
        while !is_done(self) {
            assert!(self.world.tick() - start < self.world.setting().ticks_in(200.0), "it never happened");
            self.step(controls);
        }
        (self.world.tick() - start) as f64 * self.world.setting().tick_seconds()
    }

    pub fn at_speed(mut self, speed: f32) -> Self {
        self.drive_until(FULL_THROTTLE, |track| track.speed() >= speed);
        self
    }
}

#[track_caller]
pub fn assert_near(value: impl Into<f64>, expected: f64, tolerance: f64) {
    let value = value.into();
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
