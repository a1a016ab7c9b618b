//! Damage by zone, and what it does.

use fullcircle_sim::{Body, Quat, Shape, Vec3};

use crate::track::*;

/// Flies into a wall, turned by `heading`, and is then put back on open ground.
fn after_crash(speed: f32, heading: f32) -> Track {
    let wall = piece(Shape::Box { size_m: [40.0, 40.0, 1.0] }, [-500.0, 10.0, -3.2]);
    let mut track = Track::new(with_piece(wall), hatchback());
    let start = track.body();
    track.place(Body {
        velocity: Vec3::NEG_Z * speed,
        ..Body::at([-500.0, 20.0, 0.0].into(), Quat::from_rotation_y(heading))
    });
    track.drive_until(RELEASED, |track| !track.world.impacts().is_empty());
    track.place(start);
    track
}

fn zones(track: &Track) -> Vec<f64> {
    ["body_damage", "engine_damage", "wheel_damage"].into_iter().flat_map(|zone| track.read(zone)).collect()
}

#[test]
fn a_nudge_is_free_and_damage_then_follows_the_energy() {
    assert_eq!(zones(&after_crash(2.8, 0.0)), [0.0; 6]);
    for speed in [8.0, 14.0, 20.0] {
        let expected = f64::from(speed * speed - 9.0) / (28.0 * 28.0 - 9.0);
        assert_near(after_crash(speed, 0.0).read("engine_damage")[0] / expected, 1.0, 0.15);
    }
}

#[test]
fn only_the_zones_that_were_hit_are_damaged() {
    let hit = |heading: f32| {
        zones(&after_crash(20.0, heading)).iter().map(|&damage| damage > 0.0).collect::<Vec<_>>()
    };
    assert_eq!(hit(0.0), [true, true, true, true, false, false]);
    assert_eq!(hit(std::f32::consts::PI), [true, false, false, false, true, true]);
    assert_eq!(hit(std::f32::consts::FRAC_PI_2), [true, true, false, true, false, true]);
}

#[test]
fn damage_slows_a_car_pulls_it_aside_and_at_last_stops_it() {
    let drive = |speed: f32, heading: f32| {
        let mut track = after_crash(speed, heading);
        track.drive(8.0, FULL_THROTTLE);
        (track.speed(), track.body().position.x.abs())
    };
    let (sound, front, side, wreck) =
        (drive(2.0, 0.0), drive(20.0, 0.0), drive(25.0, 1.57), drive(35.0, 0.0));
    assert!(front.0 < 0.8 * sound.0 && front.0 > 5.0, "{front:?} against {sound:?}");
    assert!(sound.1 < 0.05 && side.1 > 1.0, "{side:?} against {sound:?}");
    assert_near(wreck.0, 0.0, 0.01);
}
