//! ABS, traction control, the handbrake on a slope, many axles, and tracks.

use fullcircle_assets::surfaces::{ASPHALT, GRASS};
use fullcircle_sim::car::{AxleDef, CarControls, CarSignals};
use fullcircle_sim::level::Spawn;
use fullcircle_sim::{KindId, Vec3, def};

use crate::fleet::Fleet;
use crate::track::*;

#[test]
fn abs_stops_shorter_and_still_steers() {
    let stop = |abs: bool, steer: f32| {
        let mut track = Track::new(flat(GRASS), tuned("hatchback", |car| car.aids.abs = abs)).at_speed(22.0);
        let start = track.body();
        track.drive_until(CarControls { brake: 1.0, steer, ..RELEASED }, |track| track.speed() < 0.05);
        start.rotation.inverse() * (track.body().position - start.position).as_vec3()
    };
    assert!(stop(true, 0.0).length() < 0.9 * stop(false, 0.0).length());
    assert!(
        stop(true, 0.6).x > 15.0 && stop(false, 0.6).x.abs() < 2.0,
        "{}, {}",
        stop(true, 0.6),
        stop(false, 0.6)
    );
}

#[test]
fn traction_control_keeps_the_wheels_from_spinning_and_pulls_away_faster() {
    let launch = |is_on: bool| {
        let mut track =
            Track::new(flat(GRASS), tuned("saloon", |car| car.aids.traction_control = is_on)).at_speed(0.5);
        track.drive(2.0, FULL_THROTTLE);
        (track.read("wheel_spin")[3] as f32 * 0.344 - track.speed(), track.speed())
    };
    let ((spin_on, speed_on), (spin_off, speed_off)) = (launch(true), launch(false));
    assert!(
        spin_on < 2.0 && spin_off > 5.0 && speed_on > speed_off,
        "{spin_on}, {spin_off}; {speed_on}, {speed_off}"
    );
}

#[test]
fn the_handbrake_alone_holds_on_a_30_percent_slope_until_it_sleeps() {
    for name in ["hatchback", "saloon", "roadster", "offroader", "truck", "apc"] {
        for heading_deg in [0.0, 45.0, 90.0, 180.0] {
            let mut track = Track::new(
                ground(10.0, |_, z| (-0.3 * z, ASPHALT)),
                fullcircle_assets::preset(name).unwrap(),
            );
            let setting = track.world.setting().clone();
            let start = setting
                .level()
                .stand(setting.kind(KindId(0)).unwrap(), &Spawn { at_m: [0.0; 3], heading_deg });
            track.place(start);
            track.drive(10.0, CarControls { handbrake: 1.0, ..RELEASED });
            assert!(
                track.is_asleep() && track.body().position.distance(start.position) < 0.3,
                "{name} at {heading_deg}"
            );
        }
    }
}

#[test]
fn sixteen_axles_drive_and_steer_as_defined() {
    let mut track = Track::on_asphalt(tuned("truck", |truck| {
        let like = truck.axles[2].clone();
        // Each points round one centre, so the last steers against the first.
        let axle = |index: u8| {
            let ahead_m = 7.5 - f32::from(index);
            def!(AxleDef { ahead_m, steer: ahead_m / 7.5, drive: f32::from(index % 2), ..like.clone() })
        };
        truck.axles = (0..16).map(axle).collect();
        (truck.body.mass_kg, truck.body.inertia_kg_m2, truck.steering.full_input_g) = (30_000.0, None, None);
    }))
    .at_speed(3.0);
    track.drive(6.0, CarControls { steer: 0.25, throttle: 0.35, ..RELEASED });
    let radius = track.speed() / -track.body().angular_velocity.y;
    assert_near(radius, 7.5 / 10_f64.to_radians().tan(), 3.0);
    let signals =
        CarSignals::new(&track.world.setting().kinds()[0], &track.world.get(track.car).unwrap().state, &[])
            .unwrap();
    assert!(
        signals.wheels.len() == 32 && signals.wheels[0].steering > 0.1 && signals.wheels[31].steering < -0.1
    );
}

#[test]
fn tracks_turn_on_the_spot_by_running_against_each_other() {
    let mut fleet = Fleet::on_asphalt();
    let apc = fleet.stand("apc", [0.0; 3]);
    fleet.drive(8.0, apc, CarControls { steer: 1.0, start_engine: true, ..RELEASED });
    let (body, wheels) =
        (fleet.body(apc), CarSignals::new(fleet.kind(apc), fleet.state(apc), &[]).unwrap().wheels);
    assert!(body.angular_velocity.y < -0.3 && body.position.with_y(0.0).length() < 0.3, "{body:?}");
    assert!(wheels[0].spin > 1.0 && wheels[12].spin == wheels[0].spin);
    assert_near(wheels[0].spin + wheels[1].spin, 0.0, 0.05);

    fleet.drive(6.0, apc, FULL_THROTTLE);
    let heading = fleet.body(apc).forward();
    fleet.drive(2.0, apc, CarControls { steer: -1.0, ..FULL_THROTTLE });
    assert!(heading.cross(fleet.body(apc).forward()).dot(Vec3::Y) > 0.4 && fleet.speed(apc) > 2.0);
}
