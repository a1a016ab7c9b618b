//! A character that mantles on to ledges and vehicles, and climbs ladders.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::character::CharacterControls;
use fullcircle_sim::level::{LevelDef, Surface, SurfaceId};
use fullcircle_sim::{Vec3, def};

use crate::track::{assert_near, flat};
use crate::walker::*;

fn climb(way: Vec3) -> CharacterControls {
    CharacterControls { climb: true, ..walk(way) }
}

fn wall(height: f32) -> [[f32; 3]; 2] {
    [[1.0, -1.0, -20.0], [20.0, height, 20.0]]
}

/// A wall of 4 m, with a ladder against it.
fn tower() -> LevelDef {
    let mut level = with_blocks([wall(4.0), [[0.9, 0.0, -0.4], [1.0, 4.0, 0.4]]]);
    level.pieces[1].surface = SurfaceId(level.surfaces.len() as u8);
    level.surfaces.push(def!(Surface { name: "rungs".into(), ladder: true }));
    level
}

#[test]
fn it_mantles_on_to_a_ledge_up_to_the_set_height() {
    for (height, way) in [(0.6, Vec3::X), (1.6, Vec3::X), (1.2, Vec3::new(0.7, 0.0, 0.7))] {
        for (mut fleet, id) in on_foot(with_blocks([wall(height)]), [0.0; 3]) {
            let mut has_mantled = false;
            fleet.watch(2.5, id, climb(way), |fleet| {
                has_mantled |= fleet.signals(id).is_mantling;
                assert!(fleet.place(id).y < height + 0.05 && fleet.count("landed") == 0);
            });
            let (feet, signals) = (fleet.place(id), fleet.signals(id));
            assert!(
                has_mantled && signals.is_grounded && feet.x > 1.5,
                "{} Hz {height} {feet}",
                fleet.rate()
            );
            assert_near(feet.y, height.into(), 0.01);
        }
    }
}

#[test]
fn it_does_not_mantle_too_high_or_where_there_is_no_room() {
    for blocks in [vec![wall(1.7)], vec![wall(1.0), [[1.0, 2.0, -9.0], [9.0, 2.2, 9.0]]]] {
        for (mut fleet, id) in on_foot(with_blocks(blocks.clone()), [0.0; 3]) {
            fleet.watch(1.5, id, climb(Vec3::X), |fleet| assert!(fleet.place(id).y < 0.01));
        }
    }
}

#[test]
fn it_mantles_on_to_a_car_and_leaves_that_where_it_was() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [-2.0, 0.0, 0.0]) {
        let car = fleet.stand("hatchback", [0.0; 3]);
        for _ in 0..4 * fleet.rate() {
            let controls = if fleet.place(id).x < -0.2 { climb(Vec3::X) } else { still() };
            fleet.0.step(&[(id, controls.into())]);
        }
        assert!(fleet.state(id).carrier() == Some(car) && fleet.place(id).y > 1.2, "{}", fleet.place(id));
        assert!(fleet.signals(id).is_grounded && fleet.place(car).with_y(0.0).length() < 0.1);
    }
}

#[test]
fn it_goes_up_a_ladder_and_off_the_top_and_down_again() {
    for back in [walk(Vec3::NEG_X), run(Vec3::NEG_X)] {
        for (mut fleet, id) in on_foot(tower(), [0.0; 3]) {
            fleet.drive(1.5, id, walk(Vec3::X));
            assert_near(fleet.body(id).velocity.y, 1.5, 0.01);
            assert_near(fleet.place(id).y, 1.8, 0.1);
            fleet.drive(1.5, id, still());
            assert!(fleet.signals(id).is_on_ladder && fleet.is_all_asleep(), "{} Hz", fleet.rate());
            fleet.drive(2.5, id, walk(Vec3::X));
            assert!(fleet.signals(id).is_grounded && fleet.place(id).x > 1.5, "{}", fleet.place(id));
            assert_near(fleet.place(id).y, 4.0, 0.01);
            fleet.watch(4.5, id, back, |fleet| {
                assert!(
                    fleet.body(id).velocity.y > -1.6 && fleet.place(id).y > -0.05,
                    "{:?}",
                    fleet.body(id)
                );
            });
            assert!(fleet.signals(id).is_grounded && fleet.place(id).x < 0.0 && fleet.place(id).y < 0.01);
        }
    }
}

#[test]
fn it_jumps_off_a_ladder_and_falls_off_when_dead_and_cannot_climb_the_wall_beside() {
    for (mut fleet, id) in on_foot(tower(), [0.0; 3]) {
        let beside = fleet.stand("person", [0.0, 0.0, 3.0]);
        fleet.watch(1.0, beside, climb(Vec3::X), |fleet| assert!(fleet.place(beside).y < 0.01));
        fleet.drive(1.2, id, walk(Vec3::X));
        fleet.drive(0.1, id, jump());
        fleet.drive(1.5, id, still());
        assert!(fleet.signals(id).is_grounded && fleet.place(id).x < -1.5);
        fleet.drive(3.0, id, walk(Vec3::X));
        assert!(fleet.signals(id).is_on_ladder);
        fleet.0.damage(id, 1e3).unwrap();
        fleet.wait(4.0);
        assert!(fleet.signals(id).is_fallen && fleet.place(id).y < 0.3);
    }
}
