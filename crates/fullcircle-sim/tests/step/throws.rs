//! Anything, thrown at any floor or wall, stays on its side and gains no energy.
//!
//! `THROWS=100000 THROWS_SEED=7 cargo test --test step throws` runs more cases, or others.

use std::path::Path;

use fastrand::Rng;
use fullcircle_assets::{load_vehicle, presets, props};
use fullcircle_sim::car::ArcadeDef;
use fullcircle_sim::{
    Body, DVec3, Definition, GRAVITY, Kind, KindId, ModelDef, Quat, Setting, SettingDef, Vec3, World, def,
};

use crate::paving::*;
use crate::walker::RATES;
use crate::yard::any_rotation;

const THROWS_A_ROOM: u64 = 25;
const SECONDS: f64 = 1.5;

/// Models whose hulls lie far from their origins, at several sizes.
pub fn fitted_models() -> Vec<Definition> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models");
    ["small-kart.toml", "large-kart.toml", "hot-rod.toml"]
        .map(|file| load_vehicle(&folder.join(file)).unwrap())
        .into()
}

fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

fn any_direction(random: &mut Rng) -> Vec3 {
    any_rotation(random) * Vec3::Y
}

/// A floor and up to two walls, which meet at the origin.
fn any_room(random: &mut Rng) -> Vec<Face> {
    let (heading, corner) = (between(random, -180.0, 180.0), between(random, 50.0, 130.0));
    let tilts = [
        [between(random, -25.0, 25.0) * f32::from(random.bool()), between(random, -180.0, 180.0)],
        [between(random, 60.0, 110.0), heading],
        [between(random, 60.0, 110.0), heading + corner],
    ];
    let faces = tilts.map(|tilt_deg| Face {
        paving: PAVINGS[random.usize(..PAVINGS.len())],
        tilt_deg,
        tile_m: between(random, 0.4, 5.0),
        thickness_m: between(random, 0.02, 1.0),
    });
    let room = &faces[..random.usize(1..=3)];
    // Nothing could start clear of all sides of a narrower wedge.
    let inwards = room.iter().map(Face::normal).sum::<Vec3>().normalize();
    if room.iter().all(|face| face.normal().dot(inwards) > 0.3) { room.into() } else { any_room(random) }
}

/// From clear of every face, towards some point near the origin.
fn any_throw(room: &[Face], kind: &Kind, random: &mut Rng) -> Body {
    let clearance = kind.radius() + 0.05;
    let is_clear = |place: &Vec3| room.iter().all(|face| face.normal().dot(*place) > clearance);
    let mut places =
        std::iter::repeat_with(|| any_direction(random) * between(random, clearance, 4.0 * clearance + 5.0));
    let place = places.find(is_clear).unwrap();
    let speed = if random.bool() { between(random, 1.0, 60.0) } else { 60.0 };
    let upright = Quat::from_rotation_y(between(random, -3.2, 3.2));
    let mut body =
        Body::at(place.as_dvec3(), if random.u8(..3) == 0 { upright } else { any_rotation(random) });
    body.velocity = (any_direction(random) * between(random, 0.0, 3.0) - place).normalize() * speed;
    body.angular_velocity =
        any_direction(random) * between(random, -10.0, 10.0).max(0.0) / clearance.max(1.0);
    body
}

/// Measures the energy of a kind's bodies.
struct Scales {
    /// The inverse of its inertia for each kilogram, by rows in its own axes.
    turning: [Vec3; 3],
}

impl Scales {
    /// A kind tells only its moments, so its products of inertia are found by pushing it.
    fn new(world: &mut World, kind: KindId) -> Self {
        let known = world.setting().kind(kind).unwrap();
        let (mass, size) = (known.mass(), known.inertia().min_element());
        let turning = [0, 1, 2].map(|axis| {
            let id = world.spawn(kind, Body::default()).unwrap();
            world.push(id, Vec3::AXES[(axis + 2) % 3] * size, Some(DVec3::AXES[(axis + 1) % 3])).unwrap();
            world.remove(id).unwrap().state.body().angular_velocity * (mass / size)
        });
        Self { turning }
    }

    /// In joules for each kilogram.
    fn energy(&self, body: &Body) -> f32 {
        let ([a, b, c], spin) = (self.turning, body.rotation.inverse() * body.angular_velocity);
        let momentum = (b.cross(c) * spin.x + c.cross(a) * spin.y + a.cross(b) * spin.z) / a.dot(b.cross(c));
        (body.velocity.length_squared() + spin.dot(momentum)) / 2.0 + GRAVITY * body.position.y as f32
    }
}

/// Whether it met the level, or what went wrong.
fn throw(world: &mut World, room: &[Face], kind: KindId, start: Body) -> Result<bool, String> {
    world.reset(0);
    let scales = Scales::new(world, kind);
    let (id, is_prop) =
        (world.spawn(kind, start).unwrap(), !world.setting().kind(kind).unwrap().is_vehicle());
    let (mut least, mut has_hit) = (scales.energy(&start), false);
    for tick in 0..world.setting().ticks_in(SECONDS) {
        world.step(&[]);
        has_hit |= !world.impacts().is_empty();
        let body = world.get(id).ok_or("it left the world")?.state.body();
        let height =
            room.iter().map(|face| face.normal().dot(body.position.as_vec3())).fold(f32::MAX, f32::min);
        if height < 0.0 {
            return Err(format!("it is {} m through, in tick {tick}", -height));
        }
        // A twentieth of a metre of height, and rounding.
        let (energy, allowed) = (scales.energy(&body), 0.05 * GRAVITY + 1e-3 * least.abs());
        if energy > least + allowed {
            return Err(format!("its energy rose from {least} to {energy} J/kg, in tick {tick}"));
        }
        // A vehicle's springs and wheels hold energy for a while, so it is held to what it began with.
        least = if is_prop { least.min(energy) } else { least };
    }
    Ok(has_hit)
}

#[test]
fn nothing_passes_a_mesh_or_gains_energy() {
    let number = |name, default: u64| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (throws, first_seed) = (number("THROWS", 600), number("THROWS_SEED", 1) << 32);
    let mut definitions = [presets(), props(), fitted_models()].concat();
    // Arcade handling does work on a car by design, if only to level it.
    for definition in &mut definitions {
        if let ModelDef::Car(car) = &mut definition.model {
            car.arcade = ArcadeDef::default();
        }
    }
    let (mut faults, mut hits) = (Vec::new(), 0);
    for seed in first_seed..first_seed + throws / THROWS_A_ROOM {
        let mut random = Rng::with_seed(seed);
        let (room, tick_rate) = (any_room(&mut random), RATES[seed as usize % 3]);
        let def = def!(SettingDef { tick_rate, ..SettingDef::new(paved(&room, seed), definitions.clone()) });
        let setting = Setting::new(def).unwrap();
        let mut world = World::new(setting.clone());
        for number in 0..THROWS_A_ROOM {
            let id = KindId(random.u16(..definitions.len() as u16));
            let kind = setting.kind(id).unwrap();
            let start = any_throw(&room, kind, &mut random);
            match throw(&mut world, &room, id, start) {
                Ok(has_hit) => hits += u64::from(has_hit),
                Err(fault) => {
                    let pavings: Vec<_> = room.iter().map(|face| face.paving).collect();
                    faults.push(format!(
                        "{seed}/{number}: {} at {tick_rate} Hz on {pavings:?}: {fault}",
                        kind.name()
                    ));
                }
            }
        }
    }
    println!("{throws} throws, of which {hits} hit something and {} went wrong", faults.len());
    assert!(faults.is_empty(), "{}", faults[..faults.len().min(40)].join("\n"));
    assert!(hits > throws * 3 / 4, "only {hits} hit anything");
}
