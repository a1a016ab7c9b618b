//! A character on the level: paces, jumps, steps, slopes, falls and water.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::character::CharacterControls;
use fullcircle_sim::level::{LevelDef, MeshDef, WaveDef};
use fullcircle_sim::{Quat, Vec3, def};

use crate::fleet::*;
use crate::track::*;
use crate::walker::*;

#[test]
fn it_walks_and_runs_at_its_speeds_stops_dead_and_sleeps() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
        for (controls, speed) in
            [(walk(Vec3::X), 2.0), (walk(Vec3::Z / 2.0), 1.0), (run(Vec3::ONE * 9.0), 6.0)]
        {
            fleet.drive(1.0, id, controls);
            assert_near(fleet.speed(id), speed, 0.02);
            assert_near(fleet.body(id).forward().dot(fleet.body(id).velocity.normalize()), 1.0, 1e-4);
            assert_near(fleet.place(id).y, 0.0, 0.001);
        }
        let from = fleet.place(id);
        fleet.drive(0.35, id, still());
        assert_eq!(fleet.speed(id), 0.0);
        assert_near(fleet.place(id).distance(from), 0.9, 0.03);
        fleet.wait(0.6);
        assert!(fleet.is_all_asleep() && fleet.signals(id).is_grounded);
    }
}

#[test]
fn it_faces_where_it_is_told_to_whichever_way_it_goes() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
        for heading in [1.0, -3.1, 3.1, 0.0] {
            fleet.drive(0.1, id, CharacterControls { face: true, heading, ..walk(Vec3::X) });
            assert!(fleet.body(id).forward().distance(Quat::from_rotation_y(heading) * Vec3::NEG_Z) < 1e-3);
        }
        fleet.drive(1.0, id, CharacterControls { face: true, heading: 2.0, ..still() });
        let rested = fleet.state(id).clone();
        fleet.wait(1.0);
        assert!(rested.is_asleep() && *fleet.state(id) == rested);
    }
}

#[test]
fn it_jumps_its_height_and_lands_once() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
        fleet.0.step(&[(id, jump().into())]);
        assert_eq!(fleet.count("jumped"), 1);
        let (mut highest, mut lowest, mut landings) = (0.0_f32, 0.0_f32, 0);
        fleet.watch(2.0, id, still(), |fleet| {
            (highest, lowest) = (highest.max(fleet.place(id).y), lowest.min(fleet.place(id).y));
            landings += fleet.count("landed");
        });
        assert_near(highest, 1.0, 0.02);
        assert!(lowest > -0.08 && landings == 1, "{lowest} {landings}");
        assert!(fleet.is_all_asleep() && fleet.signals(id).damage == 0.0);
    }
}

#[test]
fn holding_jump_hops_and_never_gains_height() {
    for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
        let (mut highest, mut jumps) = (0.0_f32, 0);
        fleet.watch(9.5, id, CharacterControls { jump: true, ..run(Vec3::X) }, |fleet| {
            highest = highest.max(fleet.place(id).y);
            jumps += fleet.count("jumped");
            assert!(fleet.body(id).velocity.x < 6.05);
        });
        assert!(highest < 1.03 && (11..=12).contains(&jumps), "{highest} {jumps}");
    }
}

/// Straight on, and at angles that put no leg first.
fn approaches() -> impl Iterator<Item = CharacterControls> {
    [0.0, 0.4, 1.0].into_iter().flat_map(|aside| {
        let way = Vec3::new(1.0, 0.0, aside).normalize();
        let askew = CharacterControls { face: true, heading: 0.8, ..walk(way) };
        [walk(way * 0.3), walk(way), run(way), askew]
    })
}

#[test]
fn it_takes_a_step_of_35_cm_up_and_down_in_its_stride() {
    for controls in approaches() {
        for (mut fleet, id) in on_foot(with_blocks([[[1.5, -1.0, -90.0], [4.0, 0.35, 90.0]]]), [0.0; 3]) {
            let (pace, mut highest) = (controls.move_x * if controls.run { 6.0 } else { 2.0 }, 0.0_f32);
            fleet.watch(f64::from(7.0 / pace), id, controls, |fleet| {
                highest = highest.max(fleet.place(id).y);
                assert!(
                    fleet.signals(id).is_grounded,
                    "{} Hz {controls:?} {}",
                    fleet.rate(),
                    fleet.place(id)
                );
            });
            let end = fleet.place(id);
            assert!((0.34..0.37).contains(&highest), "{} Hz {controls:?} {highest}", fleet.rate());
            assert!(end.x > 5.6 && end.y.abs() < 0.01, "{} Hz {controls:?} {end}", fleet.rate());
        }
    }
}

#[test]
fn a_ledge_of_60_cm_stops_it_unless_it_jumps_and_is_a_drop_from_above() {
    for controls in approaches() {
        for (mut fleet, id) in on_foot(with_blocks([[[1.5, -1.0, -90.0], [4.0, 0.6, 90.0]]]), [0.0; 3]) {
            fleet.watch(4.0, id, controls, |fleet| assert!(fleet.place(id).y.abs() < 0.02));
            assert_near(fleet.place(id).x, 1.2, 0.02);
            assert!(fleet.signals(id).damage == 0.0 && !fleet.signals(id).is_down);
            fleet.drive(0.1, id, CharacterControls { jump: true, ..walk(Vec3::X) });
            fleet.drive(1.2, id, walk(Vec3::X));
            assert_near(fleet.place(id).y, 0.6, 0.01);
            let mut landings = 0;
            fleet.watch(2.0, id, walk(Vec3::X), |fleet| landings += fleet.count("landed"));
            assert_eq!(landings, 1);
        }
    }
}

#[test]
fn it_runs_up_and_down_stairs_and_never_leaves_them() {
    let stair = |index: u8| {
        let index = f32::from(index);
        [[2.0 + 0.28 * index, -1.0, -9.0], [22.0 - 0.28 * index, 0.18 * (index + 1.0), 9.0]]
    };
    for (controls, seconds) in [(run(Vec3::X), 5.0), (walk(Vec3::X), 13.0)] {
        for (mut fleet, id) in on_foot(with_blocks((0..20).map(stair)), [0.0; 3]) {
            let mut highest = 0.0_f32;
            fleet.watch(seconds, id, controls, |fleet| {
                highest = highest.max(fleet.place(id).y);
                assert!(fleet.signals(id).is_grounded, "{} Hz {}", fleet.rate(), fleet.place(id));
            });
            assert_near(highest, 3.6, 0.02);
            assert!(fleet.place(id).x > 23.0, "{} Hz {}", fleet.rate(), fleet.place(id));
        }
    }
}

fn hill(degrees: f64) -> LevelDef {
    ground(1.0, |x, _| (x.clamp(0.0, 20.0) * degrees.to_radians().tan(), ASPHALT))
}

#[test]
fn it_stands_on_40_degrees_without_sliding_and_keeps_its_pace_up_and_down() {
    for (mut fleet, id) in on_foot(hill(40.0), [5.0, 4.2, 0.0]) {
        let start = fleet.place(id);
        fleet.wait(1.0);
        assert!(fleet.is_all_asleep() && fleet.place(id).distance(start) < 0.001);
        for (controls, speed) in [(walk(Vec3::X), 2.0), (run(Vec3::X), 6.0), (run(Vec3::NEG_X), 6.0)] {
            fleet.watch(1.5, id, controls, |fleet| assert!(fleet.signals(id).is_grounded));
            assert_near(fleet.speed(id), speed, 0.05);
        }
        // Over the crest.
        fleet.watch(6.0, id, run(Vec3::X), |fleet| assert!(fleet.signals(id).is_grounded));
        assert!(fleet.place(id).x > 22.0);
    }
}

#[test]
fn it_cannot_run_or_hop_up_55_degrees_and_slides_down_them() {
    for (jump, most) in [(false, 0.7), (true, 2.6)] {
        for (mut fleet, id) in on_foot(hill(55.0), [-3.0, 0.0, 0.0]) {
            fleet.watch(10.0, id, CharacterControls { jump, ..run(Vec3::X) }, |fleet| {
                assert!(fleet.place(id).y < most, "{} Hz {}", fleet.rate(), fleet.place(id));
            });
        }
    }
    for (mut fleet, id) in on_foot(hill(55.0), [2.0, 2.9, 0.0]) {
        fleet.wait(4.0);
        assert!(fleet.is_all_asleep() && fleet.place(id).y < 0.01, "{}", fleet.place(id));
    }
}

#[test]
fn it_can_jump_out_of_a_cleft() {
    let cleft = ground(0.5, |x, _| (if x == 0.0 { -0.9 } else { 0.0 }, ASPHALT));
    for (mut fleet, id) in on_foot(cleft, [0.0; 3]) {
        fleet.wait(3.0);
        assert!(fleet.is_all_asleep() && !fleet.signals(id).is_grounded);
        fleet.drive(2.0, id, CharacterControls { jump: true, ..walk(Vec3::X) });
        assert!(fleet.place(id).x > 1.0, "{} Hz {}", fleet.rate(), fleet.place(id));
    }
}

/// A floor of half-metre squares, with a wall of them along Z = -1.
fn corridor() -> LevelDef {
    let mut mesh = def!(MeshDef { surface: ASPHALT });
    for (along, across) in (-4..80_i8).flat_map(|along| (0..60_i8).map(move |across| (along, across))) {
        let corner = Vec3::new(along.into(), 0.0, -2.0) / 2.0;
        for side in [Vec3::Z, Vec3::Y].into_iter().filter(|side| side.y == 0.0 || across < 6) {
            let first = mesh.vertices_m.len() as u32;
            let square = [Vec3::ZERO, side, Vec3::X + side, Vec3::X];
            mesh.vertices_m
                .extend(square.map(|at| (corner + (at + side * f32::from(across)) / 2.0).to_array()));
            mesh.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|face| face.map(|at| first + at)));
        }
    }
    def!(LevelDef { meshes: vec![mesh], ..bare_level() })
}

#[test]
fn no_seam_of_a_mesh_or_a_heightfield_snags_it() {
    for level in [corridor(), ground(0.5, |_, _| (0.0, ASPHALT))] {
        // Along a seam, along the diagonals, and rubbing the wall.
        for way in [Vec3::X, Vec3::new(1.0, 0.0, 1.0), Vec3::new(1.0, 0.0, -0.5)].map(Vec3::normalize) {
            for (mut fleet, id) in on_foot(level.clone(), [0.0; 3]) {
                fleet.drive(1.5, id, run(way));
                fleet.watch(3.0, id, run(way), |fleet| {
                    assert_near(fleet.body(id).velocity.x, f64::from(6.0 * way.x), 0.05);
                    assert!(fleet.signals(id).is_grounded && fleet.place(id).y.abs() < 0.001);
                });
            }
        }
    }
}

#[test]
fn a_short_fall_is_free_a_long_one_hurts_and_a_longer_one_kills() {
    for (height, least, most) in [(4.1, 0.0, 0.0), (9.0, 0.58, 0.75), (12.0, 1.0, 1.0), (400.0, 1.0, 1.0)] {
        // Where in a tick it meets the ground must not matter much.
        for extra in [0.0, 0.1, 0.2, 0.3, 0.4] {
            for (mut fleet, id) in on_foot(flat(ASPHALT), [0.0; 3]) {
                fleet.throw(id, height + extra, Vec3::ZERO);
                fleet.wait(13.0);
                let damage = fleet.signals(id).damage;
                assert!((least..=most).contains(&damage), "{} Hz {height} {extra} {damage}", fleet.rate());
                // The dead lie on their backs or their sides, which lifts the point between their feet.
                let heights: &[f32] = if damage < 1.0 { &[0.0] } else { &[0.15, 0.24] };
                let is_on_ground = heights.iter().any(|height| (fleet.place(id).y - height).abs() < 0.01);
                assert!(fleet.is_all_asleep() && is_on_ground, "{}", fleet.place(id));
                fleet.drive(1.0, id, walk(Vec3::X));
                assert_eq!(fleet.speed(id) > 1.0, damage < 1.0);
            }
        }
    }
}

/// The water is at 0, and the ground falls by 1 in 5 along X.
fn beach(waves: &[WaveDef]) -> LevelDef {
    def!(LevelDef { waters: lake(1.0, waves).waters, ..ground(1.0, |x, _| (-x / 5.0, ASPHALT)) })
}

#[test]
fn it_wades_swims_floats_and_walks_out_at_a_beach() {
    for (mut fleet, id) in on_foot(beach(&[]), [-4.0, 0.8, 0.0]) {
        fleet.watch(8.0, id, run(Vec3::X), |fleet| {
            let (x, signals) = (fleet.place(id).x, fleet.signals(id));
            if (4.0..5.0).contains(&x) {
                assert!(signals.is_grounded && (2.0..4.9).contains(&fleet.speed(id)), "{}", fleet.speed(id));
            }
            assert!(x < 7.0 || (signals.is_swimming && !signals.is_grounded));
        });
        assert_near(fleet.speed(id), 1.5, 0.02);
        fleet.drive(3.0, id, still());
        assert!(fleet.is_all_asleep());
        assert_near(fleet.place(id).y, -1.296, 0.02);
        fleet.drive(14.0, id, walk(Vec3::NEG_X));
        assert!(fleet.place(id).y > 0.5 && fleet.signals(id).is_grounded && !fleet.signals(id).is_swimming);
    }
}

#[test]
fn it_rides_waves_with_its_head_out_and_gets_ashore_through_them() {
    let waves = [def!(WaveDef { height_m: 1.0, length_m: 12.0, heading_deg: 70.0 })];
    for (mut fleet, id) in on_foot(beach(&waves), [25.0, -1.3, 0.0]) {
        fleet.wait(5.0);
        let mut heights = [f32::MAX, f32::MIN];
        fleet.watch(10.0, id, still(), |fleet| {
            let (feet, now) = (fleet.body(id).position, fleet.0.tick() as f64 / f64::from(fleet.rate()));
            let depth = fleet.0.level().water_at(feet, now).unwrap().height - feet.y;
            assert!(depth < 1.65 && fleet.signals(id).is_swimming, "{depth}");
            heights = [heights[0].min(feet.y as f32), heights[1].max(feet.y as f32)];
        });
        assert!(heights[1] - heights[0] > 0.6, "{heights:?}");
        fleet.drive(25.0, id, walk(Vec3::NEG_X));
        assert!(fleet.place(id).y > 1.0);
    }
}

#[test]
fn deep_water_breaks_a_fall() {
    for (mut fleet, id) in on_foot(lake(6.0, &[]), [0.0, 15.0, 0.0]) {
        fleet.wait(12.0);
        assert!(fleet.is_all_asleep() && fleet.signals(id).damage == 0.0);
        assert_near(fleet.place(id).y, -1.296, 0.02);
    }
}
