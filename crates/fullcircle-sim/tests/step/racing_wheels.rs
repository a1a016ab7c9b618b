//! Fine steering, and the telemetry that force feedback is made from.

use fullcircle_assets::{parse_vehicle, preset, presets, surfaces};
use fullcircle_sim::car::{CarControls, CarForces, WheelSignals};
use fullcircle_sim::parts::BoostControls;
use fullcircle_sim::{
    Body, DVec3, Definition, GRAVITY, Input, KindId, PropDef, Quat, SettingDef, Shape, Vec3,
};

use crate::track::*;

fn measured(mut track: Track) -> Track {
    track.world.request_telemetry(track.car, true);
    track
}

fn forces(track: &Track) -> &CarForces {
    track.world.telemetry(track.car).unwrap().get().unwrap()
}

fn extended(text: &str) -> Definition {
    parse_vehicle("car.toml".as_ref(), text.as_bytes()).unwrap()
}

/// Pulls away, weaves harder and harder, and brakes in a bend.
fn slalom(seconds: f32) -> CarControls {
    let (steer, is_braking) = (0.15 * seconds * (2.0 * seconds).sin(), seconds > 5.0);
    CarControls { steer, throttle: f32::from(!is_braking), brake: f32::from(is_braking), ..RELEASED }
}

#[test]
fn fine_steering_has_64517_even_steps_and_its_coarse_part_is_a_sticks() {
    for step in -32_258..=32_258 {
        let steer = step as f32 / 32_258.0;
        let read = CarControls::from(Input::from(RELEASED.with_fine_steering(steer)));
        assert_near(read.steering() * 32_258.0, step.into(), 0.01);
        assert_near(read.steer, steer.into(), 0.501 / 127.0);
    }
    let wild = [f32::NAN, f32::INFINITY, -7.0].map(|steer| RELEASED.with_fine_steering(steer).steering());
    assert_eq!(wild, [0.0, 1.0, -1.0]);
}

#[test]
fn a_car_answers_steering_finer_than_a_sticks_step_only_if_its_file_asks() {
    for is_fine in [true, false] {
        let car = tuned("saloon", |car| (car.steering.fine, car.steering.full_input_g) = (is_fine, None));
        let track = Track::on_asphalt(car).at_speed(20.0);
        let drift = |steer: f32| {
            let mut track = Track { world: track.world.clone(), car: track.car };
            track.drive(2.0, COASTING.with_fine_steering(steer));
            track.body().position.x
        };
        // All three round to the same step of a stick.
        let [low, middle, high] = [0.022, 0.023, 0.024].map(drift);
        match is_fine {
            true => {
                assert!((middle / low - 23.0 / 22.0).abs() < 0.01 && (high / low - 24.0 / 22.0).abs() < 0.01)
            }
            false => assert!(low == middle && middle == high && low > 1.0),
        }
    }
}

#[test]
fn a_car_that_does_not_ask_leaves_its_parts_controls_where_they_were() {
    let text = "extends = 'saloon'\nbody.parts = [{ name = 'nitro', behaviour = 'boost', settings = { thrust_n = 5000, burn_s = 2 } }]";
    let track = Track::on_asphalt(extended(text));
    let kind = &track.world.setting().kinds()[0];
    let boosting = kind.with_part(RELEASED, "nitro", BoostControls { boost: true, ..Default::default() });
    assert_eq!(boosting, Some(Input { buttons: 1 << 9, ..Input::default() }));
    let read = kind.schema().relevant(0, Input { axes: [1; 8], buttons: 0 });
    assert_eq!(read.axes, [1, 1, 1, 1, 1, 0, 0, 0]);
}

#[test]
fn the_wheels_forces_are_what_moved_the_car_and_measuring_changes_no_bit() {
    for (name, tick_rate) in [("hatchback", 30), ("saloon", 60), ("truck", 120)] {
        let car = tuned(name, |car| car.body.drag_area_m2 = 0.0);
        let mut def = SettingDef::new(flat(surfaces::GRAVEL), vec![car]);
        def.tick_rate = tick_rate;
        let (mut plain, mut track) = (Track::in_setting(def.clone()), measured(Track::in_setting(def)));
        let (mass, mut worst, mut hardest) = (track.world.setting().kinds()[0].mass(), 0.0_f32, 0.0_f32);
        for tick in 0..6 * tick_rate {
            let before = track.body().velocity;
            let controls = slalom(tick as f32 / tick_rate as f32);
            plain.step(controls);
            track.step(controls);
            let felt = (track.body().velocity - before) * tick_rate as f32 + Vec3::Y * GRAVITY;
            let told = forces(&track).wheels.iter().map(|wheel| wheel.force).sum::<Vec3>() / mass;
            (worst, hardest) = (worst.max(felt.distance(told)), hardest.max(told.with_y(0.0).length()));
            assert_eq!(plain.world.hash(), track.world.hash());
        }
        println!("{name}: within {worst} of up to {hardest} m/s2");
        assert!(worst < 0.05 && hardest > 3.0 && plain.world.telemetry(plain.car).is_none());
    }
}

#[test]
fn each_wheel_tells_what_it_stands_on() {
    let verge = ground(1.0, |x, _| (0.0, if x < 0.0 { surfaces::GRASS } else { surfaces::ASPHALT }));
    let deck = Definition::prop("deck", PropDef::new(Shape::Box { size_m: [4.0, 0.4, 7.0] }, 2000.0));
    let mut track = measured(Track::in_setting(SettingDef::new(verge, vec![hatchback(), deck])));
    let grounds = |track: &Track| -> Vec<_> {
        forces(track).wheels.iter().map(|wheel| (wheel.surface, wheel.entity, wheel.load > 0.0)).collect()
    };
    track.drive(0.2, PARKED);
    let sides = [surfaces::GRASS, surfaces::ASPHALT].map(|surface| (Some(surface), None, true));
    assert_eq!(grounds(&track), [sides, sides].concat());

    track.place(Body { position: track.body().position + DVec3::Y, ..track.body() });
    track.step(PARKED);
    assert_eq!(grounds(&track), [(None, None, false); 4]);

    let deck = track.world.spawn(KindId(1), Body::at(DVec3::Y * 0.2, Quat::IDENTITY)).unwrap();
    track.drive(2.0, PARKED);
    assert_eq!(grounds(&track), [(None, Some(deck), true); 4]);
}

/// A plain car has a quicker substep of its own, which telemetry takes it out of.
#[test]
fn telemetry_changes_no_bit_of_any_preset() {
    for vehicle in presets() {
        let mut unasked = Track::on_asphalt(vehicle);
        let mut asked = measured(Track { world: unasked.world.clone(), car: unasked.car });
        for tick in 0..400 {
            [&mut unasked, &mut asked].into_iter().for_each(|track| track.step(slalom(tick as f32 / 60.0)));
            assert_eq!(
                asked.world.hash(),
                unasked.world.hash(),
                "{}",
                asked.world.setting().kinds()[0].name()
            );
        }
    }
}

#[test]
fn a_sleeper_keeps_its_telemetry_until_the_request_or_the_entity_ends() {
    for name in ["hatchback", "tank", "plane"] {
        let mut track = measured(Track::on_asphalt(preset(name).unwrap()));
        (0..600).for_each(|_| track.world.step(&[]));
        let weight = track.world.setting().kinds()[0].mass() * GRAVITY;
        assert!(track.is_asleep() && track.world.telemetry(track.car).unwrap().tick() < 600);
        assert_near(forces(&track).wheels.iter().map(|wheel| wheel.load).sum::<f32>() / weight, 1.0, 0.01);

        let mut unasked = track.world.clone();
        unasked.request_telemetry(track.car, false);
        track.world.remove(track.car).unwrap();
        assert!(unasked.telemetry(track.car).is_none() && track.world.telemetry(track.car).is_none());
    }
}

#[test]
fn the_wheel_centres_by_its_trail_and_goes_light_before_the_grip_runs_out() {
    // The sideways force of the front tyres, the torque, and the force across the body, which rolls. The wheel is slowly
    // wound on to the right.
    let sweep = |keys: &str| -> Vec<[f32; 3]> {
        let text = format!("extends = 'hatchback'\nwithout = ['steering.full_input_g']\n{keys}");
        let mut track = measured(Track::on_asphalt(extended(&text)).at_speed(25.0));
        let wind_on = |tick: u16| {
            track.step(CarControls { steer: f32::from(tick) / 600.0, ..COASTING });
            let CarForces { steering_torque, wheels, .. } = forces(&track);
            let across = (wheels[0].force + wheels[1].force).dot(track.body().rotation * Vec3::X);
            [wheels[0].lateral + wheels[1].lateral, *steering_torque, across]
        };
        (0..180).map(wind_on).collect()
    };
    let plain = sweep("steering.ratio = 10");
    let most_grip = plain.iter().map(|[side, ..]| *side).fold(0.0, f32::max);
    let heaviest = *plain.iter().min_by(|a, b| a[1].total_cmp(&b[1])).unwrap();
    let at_limit = *plain.iter().find(|[side, ..]| *side == most_grip).unwrap();
    println!("side force and torque: {heaviest:?} at its heaviest, and {at_limit:?} at the limit");
    assert!(heaviest[1] < -3.0 && heaviest[0] < 0.9 * most_grip && at_limit[1] > 0.5 * heaviest[1]);

    let trailing = sweep("steering.ratio = 20\naxles.0.alignment.trail_m = 0.04");
    for ([_, bare, across], [_, torque, _]) in plain.into_iter().zip(trailing).skip(10) {
        assert_near((10.0 * bare - 20.0 * torque) / across, 0.04, 0.001);
    }
}

#[test]
fn wheels_are_drawn_as_the_step_turned_and_leaned_them() {
    let keys = "axles.0.alignment = { camber_deg = -3, camber_deg_m = -30, toe_deg = 1, caster_deg = 8 }";
    for car in [
        extended(&format!("extends = 'saloon'\n{keys}")),
        preset("kart").unwrap(),
        preset("motorcycle").unwrap(),
    ] {
        let mut track = measured(Track::on_asphalt(car).at_speed(5.0));
        track.drive(2.0, CarControls { steer: 0.6, throttle: 0.1, ..RELEASED });
        let (kind, state) = (&track.world.setting().kinds()[0], &track.world.get(track.car).unwrap().state);
        let probes = kind.probe(&state.body(), track.world.level(), std::iter::empty());
        let (drawn, applied) = (WheelSignals::all(kind, state, &probes), &forces(&track).wheels);
        assert!(drawn[0].steering > 0.03 && drawn[0].camber.abs() > 0.005, "{}: {:?}", kind.name(), drawn[0]);
        for (drawn, applied) in drawn.iter().zip(applied) {
            assert_near(drawn.steering, applied.steering.into(), 0.005);
            assert_near(drawn.camber, applied.camber.into(), 0.005);
        }
    }
}
