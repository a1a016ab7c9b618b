//! Helicopters and planes, worked by hand.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::helicopter::{HelicopterControls, HelicopterSignals};
use fullcircle_sim::plane::PlaneControls;
use fullcircle_sim::{EntityId, ModelDef, Shape, Vec3};

use crate::fleet::*;
use crate::track::*;

fn hovering(mut fleet: Fleet) -> (Fleet, EntityId) {
    let helicopter = fleet.stand("helicopter", [0.0; 3]);
    fleet.drive(30.0, helicopter, lever(1.0));
    fleet.drive(10.0, helicopter, lever(0.0));
    (fleet, helicopter)
}

#[test]
fn the_rotor_must_spin_up_before_it_lifts() {
    let mut fleet = Fleet::on_asphalt();
    let helicopter = fleet.stand("helicopter", [0.0; 3]);
    let (start, rpm) = (fleet.body(helicopter), |fleet: &Fleet| {
        HelicopterSignals::new(fleet.kind(helicopter), fleet.state(helicopter)).unwrap().rotor_rpm
    });
    fleet.drive(5.0, helicopter, lever(1.0));
    assert!(
        (50.0..250.0).contains(&rpm(&fleet))
            && fleet.body(helicopter).position.distance(start.position) < 0.02
    );
    fleet.drive(10.0, helicopter, lever(1.0));
    assert!(fleet.body(helicopter).position.y > 10.0);
    assert_near(rpm(&fleet), 324.0, 8.0);
}

#[test]
fn with_the_assist_keys_are_enough() {
    for tick_rate in [30, 60, 120] {
        let (mut fleet, helicopter) = hovering(Fleet::at_rate(flat(ASPHALT), [], tick_rate));
        let height = fleet.body(helicopter).position.y;
        let keys = [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (-1.0, 0.0, 0.0), (0.0, 0.0, 1.0), (1.0, -1.0, -1.0)];
        for (pitch, roll, yaw) in keys {
            let start = fleet.body(helicopter);
            fleet.watch(3.0, helicopter, HelicopterControls { pitch, roll, yaw, ..lever(0.0) }, |fleet| {
                assert!(fleet.body(helicopter).up().y > 0.85);
            });
            let (body, wanted) = (fleet.body(helicopter), start.rotation * Vec3::new(roll, 0.0, -pitch));
            assert!(
                if yaw == 0.0 {
                    body.velocity.dot(wanted) > 5.0
                } else {
                    body.angular_velocity.y * yaw < -0.2
                },
                "{body:?}"
            );
            fleet.drive(15.0, helicopter, lever(0.0));
            let body = fleet.body(helicopter);
            assert!(body.velocity.length() < 0.3 && body.angular_velocity.length() < 0.01, "{body:?}");
            assert_near(body.position.y, height, 2.0);
        }
    }
}

#[test]
fn without_pedals_the_body_turns_against_the_rotor() {
    for (clockwise, sense) in [(false, -1.0), (true, 1.0)] {
        let turned = changed("helicopter", |model| {
            let ModelDef::Helicopter(def) = model else { panic!() };
            def.rotor.clockwise = clockwise;
        });
        let (mut fleet, helicopter) = hovering(Fleet::on(flat(ASPHALT), [turned]));
        fleet.drive(1.0, helicopter, HelicopterControls { unassisted: true, ..lever(-0.1) });
        assert!(fleet.body(helicopter).angular_velocity.y * sense > 0.4);
    }
}

#[test]
fn left_alone_it_lands_shuts_down_and_sleeps() {
    let (mut fleet, helicopter) = hovering(Fleet::on_asphalt());
    fleet.drive(8.0, helicopter, HelicopterControls { pitch: 1.0, ..lever(0.0) });
    let safe = fleet.kind(helicopter).safe_input();
    fleet.drive(110.0, helicopter, safe);
    assert!(
        fleet.is_all_asleep()
            && fleet.read(helicopter, "rotor_speed") == 0.0
            && fleet.read(helicopter, "body_damage") == 0.0
    );
}

#[test]
fn with_the_engine_off_the_air_keeps_the_rotor_turning() {
    let (mut fleet, helicopter) = hovering(Fleet::on_asphalt());
    fleet.throw(helicopter, 1500.0, Vec3::NEG_Z * 30.0);
    fleet.drive(40.0, helicopter, HelicopterControls { stop_engine: true, pitch: 0.35, ..lever(-1.0) });
    assert!(fleet.read(helicopter, "rotor_speed") > 30.0 && fleet.read(helicopter, "engine_torque") == 0.0);
    assert!((-14.0..-5.0).contains(&fleet.body(helicopter).velocity.y), "{:?}", fleet.body(helicopter));
}

#[test]
fn each_of_a_planes_controls_turns_it_the_way_that_it_says() {
    let cruise = PlaneControls { throttle: 0.6, ..PlaneControls::default() };
    let cases = [
        (PlaneControls { pitch: 0.5, ..cruise }, Vec3::X),
        (PlaneControls { yaw: 0.5, ..cruise }, Vec3::Y),
        (PlaneControls { roll: 0.5, ..cruise }, Vec3::Z),
    ];
    let spin_after = |controls: PlaneControls| {
        let mut fleet = Fleet::on_asphalt();
        let plane = fleet.stand("plane", [0.0; 3]);
        fleet.throw(plane, 500.0, Vec3::NEG_Z * 75.0);
        fleet.drive(0.8, plane, controls);
        fleet.body(plane).angular_velocity
    };
    for (controls, axis) in cases {
        let turn = spin_after(controls) - spin_after(cruise);
        assert!(turn.dot(axis) < -0.08 && turn.normalize().dot(axis) < -0.8, "{turn}");
    }
}

#[test]
fn a_plane_left_alone_glides_level_and_on_the_ground_it_sleeps() {
    let mut fleet = Fleet::on_asphalt();
    let (flying, parked) = (fleet.stand("plane", [0.0; 3]), fleet.stand("plane", [200.0, 0.0, 0.0]));
    fleet.throw(flying, 1500.0, Vec3::new(4.0, 0.0, -75.0));
    fleet.watch(60.0, parked, fleet.kind(parked).safe_input(), |fleet| {
        assert!(fleet.body(flying).up().y > 0.85)
    });
    assert!(
        fleet.body(flying).position.y > 800.0 && fleet.state(parked).is_asleep(),
        "{:?}",
        fleet.body(flying)
    );
}

#[test]
fn brushing_a_wall_is_not_a_landing() {
    let shape = Shape::Box { size_m: [2.0, 900.0, 90.0] };
    let wall = piece(shape, [8.0, 0.0, 0.0]);
    let (mut fleet, helicopter) = hovering(Fleet::on(with_piece(wall), []));
    let (height, mut has_touched) = (fleet.body(helicopter).position.y, false);
    fleet.watch(20.0, helicopter, HelicopterControls { roll: 0.15, ..lever(0.0) }, |fleet| {
        let body = fleet.body(helicopter);
        has_touched |=
            !fleet.0.level().pieces_touching(fleet.kind(helicopter), body.position, body.rotation).is_empty();
    });
    assert!(has_touched);
    assert_near(fleet.body(helicopter).position.y, height, 1.0);
}
