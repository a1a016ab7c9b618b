use fullcircle_sim::car::{AlignmentDef, SolidAxleDef};

use super::*;

const UNSPRUNG: [Option<f32>; 2] = [None, Some(25.0)];

/// With tyres so stiff that nearly all of the movement is the springs'.
fn with_wheels(unsprung_kg: Option<f32>, mut change: impl FnMut(&mut AxleDef)) -> Track {
    let fit = |axle: &mut AxleDef| {
        (axle.suspension.unsprung_kg, axle.tyre.spring_n_m) = (unsprung_kg, unsprung_kg.map(|_| 4e6));
        change(axle);
    };
    on_asphalt(plain(fit), 60)
}

/// In a steady bend: radians of roll for each metre a second squared, and how far the body has risen.
fn roll(mut track: Track) -> (f64, f64) {
    circle(&mut track, 12.0, 0.1);
    (f64::from((track.body().rotation * Vec3::X).y) / cornering(&track), track.body().position.y - 0.5)
}

/// The same by the textbook, for a roll centre and a distance between the springs.
fn expected_roll(centre: f64, spring_track: f64) -> f64 {
    1000.0 * (0.5 - centre) / (25_000.0 * spring_track * spring_track - 1000.0 * G * (0.5 - centre))
}

#[test]
fn the_body_rolls_about_its_roll_centres() {
    for (unsprung, centre) in
        UNSPRUNG.into_iter().flat_map(|mass| [-0.1, 0.0, 0.25, 0.45].map(|at| (mass, at)))
    {
        let (roll, _) = roll(with_wheels(unsprung, |axle| axle.suspension.roll_centre_m = centre));
        assert_near(roll, expected_roll(centre.into(), 1.6), 0.05 * expected_roll(0.0, 1.6));
    }
}

#[test]
fn a_solid_axle_rolls_on_its_inboard_springs_and_does_not_jack_the_body_up() {
    for unsprung in UNSPRUNG {
        let with = |solid| {
            roll(with_wheels(unsprung, |axle| {
                (axle.suspension.roll_centre_m, axle.suspension.solid) = (0.3, solid)
            }))
        };
        let ((roll, rise), (_, jacked)) =
            (with(Some(def!(SolidAxleDef { spring_track_m: 1.1 }))), with(None));
        assert_near(roll / expected_roll(0.3, 1.1), 1.0, 0.06);
        assert!(rise.abs() < 4e-4 && jacked > 1e-3, "{rise}, {jacked}");
    }
}

/// How far the front and the rear springs are squashed while these controls are held, for each metre a second squared.
fn squash(mut track: Track, controls: CarControls) -> [f64; 2] {
    track.drive(1.5, controls);
    let before = track.speed();
    track.drive(0.1, controls);
    let (body, gain) = (track.body(), f64::from(track.speed() - before) / 0.1);
    [1.25, -1.25].map(|ahead| (0.5 - body.position.y - f64::from(body.forward().y * ahead)) / gain.abs())
}

#[test]
fn anti_dive_and_anti_squat_take_their_share_from_the_springs() {
    for (unsprung, share) in UNSPRUNG.into_iter().flat_map(|mass| [-0.5, 0.5, 1.0].map(|share| (mass, share)))
    {
        let braking = |share| {
            let mut track = with_wheels(unsprung, |axle| axle.suspension.anti_dive = share);
            launch(&mut track, 15.0);
            squash(track, CarControls { brake: 0.4, ..COASTING })
        };
        let driving = |share| {
            let track = with_wheels(unsprung, |axle| axle.suspension.anti_squat = share * axle.drive);
            squash(track, CarControls { throttle: 0.4, ..RELEASED })
        };
        let ([dive, lift], [free_dive, free_lift]) = (braking(share), braking(0.0));
        for left in [dive / free_dive, lift / free_lift, driving(share)[1] / driving(0.0)[1]] {
            assert_near(left, (1.0 - share).into(), 0.08);
        }
    }
}

#[test]
fn toe_scrubs_off_speed_and_bump_steer_turns_a_rolling_car() {
    let lost = |toe_deg| {
        let mut track =
            with_wheels(None, |axle| (axle.alignment.toe_deg, axle.tyre.stiffness[1]) = (toe_deg, 3.0));
        launch(&mut track, 20.0);
        track.drive(4.0, COASTING);
        f64::from(20.0 - track.speed()) / 4.0
    };
    // Each tyre slips by its toe, and the wheels add 4.4% to the mass.
    let expected = G * 3.0 * 5_f64.to_radians().powi(2) / 1.044;
    assert_near((lost(5.0) - lost(0.0)) / expected, 1.0, 0.1);

    // The outer wheel rises in a bend. If it then toes in, it steers into the bend.
    let grip = |toe_deg_m| {
        let mut track = with_wheels(None, |axle| axle.alignment.toe_deg_m = toe_deg_m * axle.steer);
        circle(&mut track, 12.0, 0.1);
        cornering(&track)
    };
    assert!(grip(10.0) > 1.03 * grip(0.0) && grip(-10.0) < 0.97 * grip(0.0));
}

fn front_axle(alignment: AlignmentDef) -> AxleDef {
    def!(AxleDef { alignment, ..car_of(&plain(|_| {})).axles[0].clone() })
}

#[test]
fn a_wheel_leans_by_its_camber_its_travel_its_caster_and_its_beam() {
    let axle = front_axle(def!(AlignmentDef {
        camber_deg: -2.0,
        camber_deg_m: -20.0,
        toe_deg: 1.0,
        caster_deg: 6.0
    }));
    let [left, right] = [0, 1].map(|side| axle.wheel_pose(side, 0.0, [0.0, 0.05]));
    for (angle, degrees) in
        [(left.lean, 2.0), (right.lean, -3.0), (left.steering, 1.0), (right.steering, -1.0)]
    {
        assert_near(angle.to_degrees(), degrees, 1e-3);
    }
    let steered = axle.wheel_pose(0, 0.3, [0.0; 2]);
    assert_near(steered.lean.to_degrees(), 2.0 + 6.0 * 0.3_f64.sin(), 0.02);

    let mut beam = front_axle(AlignmentDef::default());
    beam.suspension.solid = Some(def!(SolidAxleDef { spring_track_m: 1.0 }));
    [0, 1]
        .into_iter()
        .for_each(|side| assert_near(beam.wheel_pose(side, 0.0, [0.08, -0.08]).lean, 0.1, 1e-3));
}

#[test]
fn steering_torque_has_the_trail_the_scrub_radius_and_the_weight_in_it() {
    let axle = front_axle(def!(AlignmentDef { trail_m: Some(0.03), scrub_m: 0.05 }));
    assert_near(axle.steering_torque(1, 0.0, Vec3::X * 1000.0, -12.0), -42.0, 1e-3);
    // Braking turns each wheel outwards.
    assert_near(axle.steering_torque(0, 0.0, Vec3::Z * 1000.0, 0.0), -50.0, 1e-3);

    // The load does work on the steering as the wheel gives way to it.
    let axle = front_axle(def!(AlignmentDef {
        caster_deg: 12.0,
        kingpin_deg: 10.0,
        scrub_m: 0.08,
        camber_deg: -1.0
    }));
    for (side, angle) in [(0, -0.4), (0, 0.2), (1, 0.0), (1, 0.5)] {
        let drop = |angle: f32| {
            let pose = axle.wheel_pose(side, angle, [0.0; 2]);
            f64::from(pose.drop + (axle.tyre.radius_m - axle.tyre.width() / 2.0) * pose.lean.cos())
        };
        let slope = (drop(angle + 0.01) - drop(angle - 0.01)) / 0.02;
        assert_near(axle.steering_torque(side, angle, Vec3::Y * 1000.0, 0.0), -1000.0 * slope, 0.05);
    }
}
