//! Fine steering and telemetry, over a link.

use fullcircle::sim::car::{CarControls, CarForces};
use fullcircle::sim::model::Telemetry;
use fullcircle::sim::{Input, ModelDef, Vec3};
use fullcircle_lab::{Link, Rig};

use crate::setup::*;

fn sway(tick: u64) -> f32 {
    0.1 + 0.2 * (tick as f32 / 40.0).sin()
}

fn on_a_stick(tick: u64) -> Input {
    CarControls { steer: sway(tick), throttle: 0.4, ..CarControls::default() }.into()
}

fn on_a_wheel(tick: u64) -> Input {
    CarControls::from(on_a_stick(tick)).with_fine_steering(sway(tick)).into()
}

/// Bytes a second, up and down, of a driver whose every tick is predicted exactly.
fn traffic(is_fine: bool, wants_telemetry: bool, driver: fn(u64) -> Input) -> [u64; 2] {
    let mut def = car_park();
    let ModelDef::Car(car) = &mut def.definitions[0].model else { panic!("the first preset is a car") };
    car.steering.fine = is_fine;
    let mut rig = rig_in(def, Link::new(150.0, 0.0, 0.0), 1);
    let car = join(&mut rig, driver);
    rig.run(4.0).unwrap();
    rig.server.request_telemetry(car, wants_telemetry);
    rig.players[0].client.request_telemetry(car, wants_telemetry);
    let before = rig.players[0].client.stats();
    rig.run(5.0).unwrap();
    let after = rig.players[0].client.stats();
    assert!(is_exact(&rig) && after.corrections == before.corrections);
    [after.bytes_up - before.bytes_up, after.bytes_down - before.bytes_down].map(|bytes| bytes / 5)
}

#[test]
fn only_a_driver_who_steers_finely_pays_for_it_and_telemetry_is_free() {
    let (stick, wheel) = (traffic(false, false, on_a_stick), traffic(true, false, on_a_wheel));
    println!("up and down: {stick:?} B/s on a stick, and {wheel:?} on a wheel");
    assert_eq!(traffic(true, true, on_a_stick), stick);
    assert!((stick[0] + 1..stick[0] + 1000).contains(&wheel[0]) && wheel[1] == stick[1]);
}

#[test]
fn a_client_feels_what_the_server_applies_also_after_a_correction_and_only_in_what_it_predicts() {
    let mut rig = rig(Link::new(150.0, 0.0, 0.0));
    let (car, distant) = (join(&mut rig, weave), join(&mut rig, weave));
    rig.run(4.0).unwrap();
    rig.server.request_telemetry(car, true);
    [car, distant].into_iter().for_each(|id| rig.players[0].client.request_telemetry(id, true));
    let forces = |telemetry: Option<&Telemetry>| telemetry.unwrap().get::<CarForces>().unwrap().clone();
    let agrees = |rig: &mut Rig| {
        let client = &rig.players[0].client;
        let (tick, felt) = (client.tick().unwrap(), forces(client.telemetry(car)));
        while rig.server.world().tick() < tick {
            rig.tick().unwrap();
        }
        forces(rig.server.world().telemetry(car)) == felt
    };
    rig.run(0.1).unwrap();
    assert!(agrees(&mut rig));
    rig.server.push(car, Vec3::X * 3000.0, None).unwrap();
    assert!(!agrees(&mut rig));
    rig.run(0.3).unwrap();
    assert!(agrees(&mut rig));
    let client = &rig.players[0].client;
    assert!(client.view().get(distant).is_some() && client.telemetry(distant).is_none());
}
