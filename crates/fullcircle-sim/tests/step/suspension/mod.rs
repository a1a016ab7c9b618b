//! Springs, dampers, links and alignment, each against its closed form or a reference.

mod energy;
mod geometry;
mod kart;
mod quarter_car;
mod springs;

use std::path::Path;

use fullcircle_assets::{parse_vehicle, surfaces};
use fullcircle_sim::car::{AxleDef, CarControls, CarDef, Differential, SuspensionDef};
use fullcircle_sim::level::LevelDef;
use fullcircle_sim::vehicle::InertiaDef;
use fullcircle_sim::{Body, Definition, GRAVITY, ModelDef, SettingDef, Vec3, def};

use crate::track::*;

const G: f64 = GRAVITY as f64;

/// A car in round numbers, with 250 kg on each wheel and nothing to slow it, and then a change to each axle.
fn plain(mut change: impl FnMut(&mut AxleDef)) -> Definition {
    tuned("saloon", |car| {
        (car.body.mass_kg, car.body.centre_of_mass_height_m, car.body.drag_area_m2) = (1000.0, 0.5, 0.0);
        car.body.inertia_kg_m2 = Some(InertiaDef { roll: 400.0, pitch: 1500.0, yaw: 1600.0 });
        (car.steering.full_input_g, car.damage, car.aids) = (None, None, Default::default());
        for (axle, ahead) in car.axles.iter_mut().zip([1.25, -1.25]) {
            (axle.ahead_m, axle.track_m, axle.brake_nm) = (ahead, 1.6, 600.0);
            (axle.differential, axle.tyre.rolling_resistance) = (Differential::Open, 0.0);
            (axle.tyre.radius_m, axle.tyre.inertia_kg_m2) = (0.3, 1.0);
            axle.suspension = def!(SuspensionDef {
                spring_n_m: 25_000.0,
                damper_n_s_m: 2000.0,
                bump_m: 0.15,
                droop_m: 0.15
            });
            change(axle);
        }
    })
}

fn car_of(definition: &Definition) -> &CarDef {
    let ModelDef::Car(car) = &definition.model else { panic!("it is not a car") };
    car
}

/// A vehicle from a file's text, or why it is refused.
fn parse(text: &str) -> Result<Definition, String> {
    parse_vehicle(Path::new("it"), text.as_bytes()).map_err(|error| error.to_string())
}

fn on_level(level: LevelDef, vehicle: Definition, tick_rate: u32) -> Track {
    Track::in_setting(def!(SettingDef { tick_rate, ..SettingDef::new(level, vec![vehicle]) }))
}

fn on_asphalt(vehicle: Definition, tick_rate: u32) -> Track {
    let terrain =
        fullcircle_sim::level::TerrainDef::sample([-1400.0, 0.0, -1400.0], 1000.0, [4, 4], |_, _| {
            (0.0, surfaces::ASPHALT)
        });
    on_level(def!(LevelDef { terrains: vec![terrain], ..bare_level() }), vehicle, tick_rate)
}

/// Adds to the body's velocity and spin.
fn kick(track: &mut Track, velocity: Vec3, spin: Vec3) {
    let body = track.body();
    track.place(Body {
        velocity: body.velocity + velocity,
        angular_velocity: body.angular_velocity + spin,
        ..body
    });
}

/// Sets it rolling straight ahead.
fn launch(track: &mut Track, speed: f32) {
    for _ in 0..track.world.setting().ticks_in(2.0) {
        let body = track.body();
        track.place(Body { velocity: Vec3::new(0.0, body.velocity.y, -speed), ..body });
        track.step(COASTING);
    }
}

/// Holds a speed and a steering input until the bend is steady.
fn circle(track: &mut Track, speed: f32, steer: f32) {
    for _ in 0..track.world.setting().ticks_in(10.0) {
        track.step(CarControls { steer, throttle: 0.5 * (speed - track.speed()), ..RELEASED });
    }
}

/// To the right, in metres a second squared.
fn cornering(track: &Track) -> f64 {
    f64::from(-track.body().angular_velocity.y * track.speed())
}
