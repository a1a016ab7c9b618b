//! Loose objects on plain ground, for tests to knock about.

use fastrand::Rng;
use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::LevelDef;
use fullcircle_sim::{
    Body, DVec3, Definition, EntityId, KindId, PropDef, Quat, Setting, SettingDef, Shape, Vec3, World,
};

use crate::track::flat;

pub fn cube(size: f32, mass: f32) -> PropDef {
    PropDef::new(Shape::Box { size_m: [size; 3] }, mass)
}

pub fn at(x: f64, y: f64, z: f64) -> Body {
    Body::at(DVec3::new(x, y, z), Quat::IDENTITY)
}

pub fn any_rotation(random: &mut Rng) -> Quat {
    Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize()
}

pub struct Yard(pub World);

impl Yard {
    /// Kinds are numbered in this order.
    pub fn new(props: impl IntoIterator<Item = PropDef>) -> Self {
        Self::on(flat(ASPHALT), props, [])
    }

    pub fn on(
        level: LevelDef,
        props: impl IntoIterator<Item = PropDef>,
        vehicles: impl IntoIterator<Item = Definition>,
    ) -> Self {
        let props =
            props.into_iter().enumerate().map(|(index, prop)| Definition::prop(&index.to_string(), prop));
        Self(World::new(Setting::new(SettingDef::new(level, props.chain(vehicles).collect())).unwrap()))
    }

    pub fn add(&mut self, kind: u16, body: Body) -> EntityId {
        self.0.spawn(KindId(kind), body).unwrap()
    }

    pub fn throw(&mut self, kind: u16, body: Body, velocity: Vec3) -> EntityId {
        self.add(kind, Body { velocity, ..body })
    }

    pub fn body(&self, id: EntityId) -> Body {
        self.0.get(id).unwrap().state.body()
    }

    pub fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.0.step(&[]));
    }

    /// Returns the seconds until everything slept, which must be under 30.
    #[track_caller]
    pub fn settle(&mut self) -> f64 {
        let ticks = (1..1800).find(|_| {
            self.0.step(&[]);
            self.0.awake().len() == 0
        });
        f64::from(ticks.expect("it never slept")) / 60.0
    }
}
