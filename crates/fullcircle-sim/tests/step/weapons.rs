//! Parts, projectiles and movers, for tests to fit and fire.

use fullcircle_sim::model::{CustomModel, PartDef};
use fullcircle_sim::mover::{MoverDef, Travel};
use fullcircle_sim::parts::{Boost, BoostDef, Fuel, FuelDef, Turret, TurretDef};
use fullcircle_sim::projectile::ProjectileDef;
use fullcircle_sim::{BlastDef, Body, Definition, EntityId, ModelDef, Shape, Vec3, def};

use crate::fleet::*;
use crate::yard::at;

pub fn blast() -> BlastDef {
    def!(BlastDef { radius_m: 8.0, impulse_n_s_m2: 1500.0, damage: 40.0 })
}

pub fn gun() -> TurretDef {
    def!(TurretDef {
        at_m: [0.0, 2.2, 0.0],
        traverse_deg_s: 60.0,
        elevate_deg_s: 30.0,
        elevation_deg: [-10.0, 45.0],
        reload_s: 0.5,
        muzzle_m_s: 200.0,
        recoil: 1.0,
        rounds: None,
        shell: def!(ProjectileDef { mass_kg: 10.0, damage: 25.0, blast: Some(blast()) }),
    })
}

fn part<M: CustomModel<Settings: serde::Serialize>>(name: &str, settings: M::Settings) -> PartDef {
    PartDef::new::<M>(name, &settings).unwrap()
}

pub fn turret(seat: u8, def: TurretDef) -> PartDef {
    def!(PartDef { seat, ..part::<Turret>("gun", def) })
}

pub fn boost(thrust_n: f32) -> PartDef {
    part::<Boost>("rocket", def!(BoostDef { thrust_n, burn_s: 2.0, recharge_s: Some(4.0) }))
}

pub fn fuel(lasts_s: f32) -> PartDef {
    part::<Fuel>("tank", def!(FuelDef { lasts_s }))
}

pub fn fitted(name: &str, parts: impl IntoIterator<Item = PartDef>) -> Definition {
    changed(name, |model| model.body_mut().unwrap().parts = parts.into_iter().collect())
}

pub fn shell(def: ProjectileDef) -> Definition {
    Definition::new("shell", ModelDef::Projectile(def))
}

/// A slab 12 m square and 0.2 m thick, which waits for 1 s at each stop.
pub fn platform(travel: Travel, path_m: &[[f32; 3]], change: impl FnOnce(&mut MoverDef)) -> Definition {
    let slab = MoverDef::new(Shape::Box { size_m: [12.0, 0.2, 12.0] }, path_m.into());
    let mut def = def!(MoverDef { travel, pause_s: 1.0, ..slab });
    change(&mut def);
    Definition::new("platform", ModelDef::Mover(def.into()))
}

impl Fleet {
    pub fn launch(&mut self, name: &str, [x, y, z]: [f64; 3], velocity: Vec3) -> EntityId {
        let kind = self.0.setting().kind_named(name).unwrap();
        self.0.spawn(kind, Body { velocity, ..at(x, y, z) }).unwrap()
    }

    pub fn value(&self, id: EntityId, path: &str) -> f64 {
        self.kind(id).value(self.state(id), path).unwrap()
    }

    pub fn damage(&self, id: EntityId) -> f32 {
        self.kind(id).damage(self.state(id)).unwrap()
    }
}
