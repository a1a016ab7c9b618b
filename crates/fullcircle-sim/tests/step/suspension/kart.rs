use fullcircle_sim::car::{AlignmentDef, CarForces};

use super::*;

fn kart(tick_rate: u32) -> Track {
    on_asphalt(tuned("kart", |_| {}), tick_rate)
}

/// Degrees between where it points and where it goes.
fn slide(track: &Track) -> f32 {
    track.body().velocity.angle_between(track.body().forward()).to_degrees()
}

#[test]
fn its_caster_lifts_the_inner_rear_wheel_so_that_the_locked_axle_can_turn() {
    let bend = |vehicle| {
        let mut track = on_asphalt(vehicle, 60);
        track.world.request_telemetry(track.car, true);
        circle(&mut track, 5.0, 1.0);
        let forces: &CarForces = track.world.telemetry(track.car).unwrap().get().unwrap();
        (forces.wheels[3].load, -track.speed() / track.body().angular_velocity.y)
    };
    let (load, radius) = bend(tuned("kart", |_| {}));
    let (square_load, square_radius) =
        bend(tuned("kart", |kart| kart.axles[0].alignment = AlignmentDef::default()));
    println!("{load} N and {radius} m, against {square_load} N and {square_radius} m");
    assert!(load < 20.0 && square_load > 200.0 && radius < 0.9 * square_radius);
}

#[test]
fn it_corners_hard_and_flat_and_neither_throttle_nor_lifting_off_spins_it() {
    for (tick_rate, speed) in
        [30, 60, 120].into_iter().flat_map(|rate| [8.0, 12.0, 17.0, 22.0, 28.0].map(|at| (rate, at)))
    {
        let mut track = kart(tick_rate).at_speed(speed);
        let (mut grip, mut roll, mut slid) = (0.0_f64, 0.0_f32, 0.0_f32);
        for second in 0..6 {
            for _ in 0..tick_rate {
                let throttle = if second < 5 { 0.5 * (speed - track.speed()) } else { 0.0 };
                track.step(CarControls { steer: 1.0, throttle, ..RELEASED });
                (roll, slid) =
                    (roll.max((track.body().rotation * Vec3::X).y.to_degrees()), slid.max(slide(&track)));
            }
            grip = if second == 4 { cornering(&track) / G } else { grip };
        }
        println!("{speed} m/s at {tick_rate} Hz: {grip:.2} g, {roll:.1}° of roll, {slid:.1}° of slide");
        assert!(grip > 1.2 && roll < 1.5 && slid < 12.0);
    }
}

#[test]
fn it_stops_straight_on_its_rear_brake_and_sleeps_at_its_height() {
    for tick_rate in [30, 60, 120] {
        let mut track = kart(tick_rate).at_speed(28.0);
        track.drive(0.2, CarControls { steer: 0.2, ..RELEASED });
        let seconds = track.drive_until(CarControls { brake: 1.0, ..RELEASED }, |track| {
            assert!(slide(track) < 3.0);
            track.speed() < 1.0
        });
        assert_near(27.0 / seconds / G, 0.75, 0.1);
        assert!(track.drive_until(PARKED, Track::is_asleep) < 3.0);
        assert_near(track.body().position.y, 0.26, 5e-4);
    }
}
