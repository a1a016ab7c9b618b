//! A short run through tyres, the driveline, contacts of each sort of shape, the solver and water.

use crate::car::CarControls;
use crate::level::{LevelDef, Surface, SurfaceId, TerrainDef, WaterDef, WaveDef};
use crate::numeric::random::fold;
use crate::{
    Body, DVec3, Definition, KindId, ModelDef, PropDef, Quat, Setting, SettingDef, Shape, Vec3, World,
};

const TICKS: u64 = 60;

/// `None` if the machine is so far out that the run cannot be set up.
pub(super) fn hash() -> Option<u64> {
    let mut world = World::new(Setting::new(setting()?).ok()?);
    let start = Body { velocity: Vec3::NEG_Z * 9.0, ..Body::at(DVec3::new(0.0, 0.6, 0.0), Quat::IDENTITY) };
    let car = world.spawn(KindId(0), start).ok()?;
    let tilt = Quat::from_xyzw(0.25, 0.5, 0.0, 1.0).normalize();
    for (kind, place) in (1..).zip([[-0.5, 0.7, -5.0], [0.5, 0.7, -5.5], [8.0, 0.5, 8.0]]) {
        world.spawn(KindId(kind), Body::at(place.into(), tilt)).ok()?;
    }
    let controls = CarControls { steer: 0.25, throttle: 1.0, ..CarControls::default() };
    Some((0..TICKS).fold(0, |hash, _| {
        world.step(&[(car, controls.into())]);
        fold(hash, world.hash())
    }))
}

fn setting() -> Option<SettingDef> {
    let ground = |x: f64, z: f64| ((x * z) % 3.0 / 64.0, SurfaceId(0));
    let waves = vec![WaveDef { height_m: 0.25, length_m: 5.0, heading_deg: 30.0 }];
    let level = LevelDef {
        name: "check".into(),
        surfaces: vec![Surface { roughness_m: 0.01, ..Surface::asphalt() }],
        terrains: vec![TerrainDef::sample([-16.0, 0.0, -16.0], 4.0, [9, 9], ground)],
        waters: vec![WaterDef {
            min_m: [6.0, -1.0, 6.0],
            max_m: [12.0, 0.75, 12.0],
            current_m_s: [0.5, 0.0],
            waves,
        }],
        ..LevelDef::default()
    };
    let car = ModelDef::Car(serde_json::from_str(include_str!("car.json")).ok()?);
    let props = [
        ("box", Shape::Box { size_m: [0.75; 3] }),
        ("cylinder", Shape::Cylinder { radius_m: 0.25, length_m: 0.75 }),
        ("ball", Shape::Sphere { radius_m: 0.25 }),
    ];
    let props = props.map(|(name, shape)| Definition::prop(name, PropDef::new(shape, 30.0)));
    Some(SettingDef::new(level, [Definition::new("car", car)].into_iter().chain(props).collect()))
}
