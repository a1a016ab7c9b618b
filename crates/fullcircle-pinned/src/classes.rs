//! Each class of vehicle over ribs, a gap and a step and into a wall, in wind and rain.

use fullcircle_assets::{builtin_level, preset};
use fullcircle_sim::joint::Anchor;
use fullcircle_sim::level::{PieceDef, WindDef};
use fullcircle_sim::{Body, EntityId, Input, Setting, SettingDef, Shape, Vec3, World, def};

use crate::script::{drive, flail, fold, stand};

/// One vehicle, alone on the course.
pub fn alone(name: &str) -> u64 {
    let mut world = course(&[name]);
    let vehicle = stand(&mut world, name, [0.0; 3]);
    launch(&mut world, &[vehicle])
}

/// The tractor with its trailer on the fifth wheel.
pub fn articulated() -> u64 {
    let mut world = course(&["semi", "semi_trailer"]);
    let [tractor, trailer] = ["semi", "semi_trailer"].map(|name| preset(name).unwrap().model);
    let behind = tractor.couplings()[0].at_m[2] - trailer.body().unwrap().drawbar_m.unwrap()[2];
    let tractor = stand(&mut world, "semi", [0.0; 3]);
    let trailer = stand(&mut world, "semi_trailer", [0.0, 0.0, behind.into()]);
    world.attach(tractor, 0, Anchor::Entity(trailer)).unwrap();
    launch(&mut world, &[tractor, trailer])
}

fn course(names: &[&str]) -> World {
    let mut level = builtin_level();
    level.wetness = 0.25;
    level.wind = def!(WindDef { speed_m_s: 6.0, heading_deg: 70.0, gust_m_s: 3.0, ..level.wind });
    let ribs = (0..12).map(|rib| ([3.0, 0.02, 0.15], [-1.4, 0.0, -6.0 - 0.4 * f64::from(rib)]));
    let planks = [-14.0, -17.1].map(|z| ([8.0, 0.06, 3.0], [0.0, 0.0, z]));
    let walls = [-4.0, 4.0].map(|x| ([0.3, 0.5, 40.0], [x, 0.0, -35.0]));
    let piece = |(size_m, at_m)| def!(PieceDef { shape: Shape::Box { size_m }, at_m });
    level.pieces.extend(ribs.chain(planks).chain(walls).map(piece));
    let definitions = names.iter().map(|name| preset(name).unwrap()).collect();
    World::new(Setting::new(SettingDef::new(level, definitions)).unwrap())
}

fn launch(world: &mut World, vehicles: &[EntityId]) -> u64 {
    for &id in vehicles {
        let body = world.get(id).unwrap().state.body();
        world.set_body(id, Body { velocity: Vec3::NEG_Z * 14.0, ..body }).unwrap();
    }
    let coasting = drive(world, 1, |_, _| Input::default());
    fold(coasting, drive(world, 4, flail))
}
