//! Bodies that keep to a course, and what they carry.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::mover::{MoverControls, Travel};
use fullcircle_sim::{Definition, EntityId, Vec3};

use crate::fleet::*;
use crate::track::*;
use crate::walker::*;
use crate::weapons::*;

const HOME: Vec3 = Vec3::new(0.0, 2.0, 0.0);
const CROOKED: [[f32; 3]; 2] = [[1.234, 0.7, 0.0], [-0.3, 2.01, 1.7]];

fn set_going(platform: Definition, rate: u32) -> (Fleet, EntityId) {
    let mut fleet = Fleet::at_rate(flat(ASPHALT), [platform, person()], rate);
    let id = fleet.launch("platform", HOME.as_dvec3().into(), Vec3::ZERO);
    (fleet, id)
}

#[test]
fn a_shuttle_and_a_loop_visit_their_stops_in_order_and_never_drift() {
    let [first, second] = CROOKED.map(|point| HOME + Vec3::from(point));
    for (travel, round) in
        [(Travel::Shuttle, vec![first, second, first, HOME]), (Travel::Loop, vec![first, second, HOME])]
    {
        for rate in RATES {
            let (mut fleet, id) = set_going(platform(travel, &CROOKED, |def| def.speed_m_s = 1.5), rate);
            let (mut stops, mut last) = (Vec::new(), fleet.body(id));
            fleet.watch(600.0, id, (), |fleet| {
                let body = fleet.body(id);
                assert!(body.velocity.length() < 1.51);
                // The last step onto a stop may be short.
                assert!(body.velocity.distance(last.velocity) * (rate as f32) < 4.2);
                if body.position == last.position && last.velocity != Vec3::ZERO {
                    stops.push(fleet.place(id));
                }
                last = body;
            });
            assert!(stops.len() > 40 * round.len());
            assert!(stops.iter().zip(&round).all(|(stop, point)| stop.distance(*point) < 1e-4));
            assert!(stops.iter().zip(&stops[round.len()..]).all(|(stop, next_time)| stop == next_time));
        }
    }
}

#[test]
fn a_called_mover_sleeps_at_either_end_and_turns_back_halfway() {
    let call = MoverControls { call: true, ..Default::default() };
    for rate in RATES {
        let (mut fleet, id) = set_going(platform(Travel::Called, &[[0.0, 10.0, 0.0]], |_| {}), rate);
        fleet.wait(1.0);
        assert!(fleet.is_all_asleep());
        fleet.drive(3.0, id, call);
        assert_near(fleet.place(id).y, 7.0, 0.05);
        fleet.drive(7.0, id, MoverControls::default());
        assert!(fleet.is_all_asleep() && fleet.place(id) == HOME);
        fleet.drive(7.0, id, call);
        assert!(fleet.is_all_asleep() && fleet.place(id).y == 12.0);
    }
}

fn load(fleet: &mut Fleet) -> [EntityId; 3] {
    [("hatchback", -3.0, 0.0), ("crate", 3.0, 2.0), ("person", 3.0, -3.0)].map(|(name, x, z)| {
        let kind = fleet.0.setting().kind_named(name).unwrap();
        let height = 2.1 + fleet.0.setting().kind(kind).unwrap().standing_height();
        fleet.launch(name, [x, height.into(), z], Vec3::ZERO)
    })
}

#[test]
fn a_lift_and_a_turntable_carry_a_car_a_crate_and_a_character() {
    let lift = platform(Travel::Shuttle, &[[0.0, 6.0, 0.0], [8.0, 6.0, 3.0]], |_| {});
    for mover in [lift, platform(Travel::Shuttle, &[], |def| def.turn_deg_s = 30.0)] {
        for rate in RATES {
            let (mut fleet, id) = set_going(mover.clone(), rate);
            let cargo = load(&mut fleet);
            fleet.drive(4.9, cargo[0], PARKED);
            let (start, mut worst) = (cargo.map(|load| fleet.place_on(load, id)), [0.0_f32; 3]);
            fleet.watch(60.0, id, (), |fleet| {
                for ((load, start), worst) in cargo.into_iter().zip(start).zip(&mut worst) {
                    *worst = worst.max(fleet.place_on(load, id).distance(start));
                    assert_eq!(fleet.state(load).carrier(), Some(id));
                }
            });
            assert!(worst[0] < 0.12 && worst[1] < 0.01 && worst[2] < 0.001, "{rate} Hz {worst:?}");
        }
    }
}

#[test]
fn a_turntable_keeps_its_rate_and_turns_whoever_stands_on_it() {
    for rate in RATES {
        let (mut fleet, id) = set_going(platform(Travel::Loop, &[], |def| def.turn_deg_s = 30.0), rate);
        let [.., walker] = load(&mut fleet);
        fleet.wait(123.0);
        assert!(fleet.place(id) == HOME && fleet.body(id).forward().distance(Vec3::NEG_X) < 0.002);
        assert!(fleet.body(walker).forward().distance(Vec3::NEG_X) < 0.03);
    }
}

#[test]
fn nothing_moves_a_mover_off_its_course() {
    let low = platform(Travel::Shuttle, &[[0.0, -1.5, 0.0], [20.0, -1.5, 0.0]], |_| {});
    let [(mut alone, id), (mut hindered, _)] = [(); 2].map(|()| set_going(low.clone(), 60));
    let obstacle = hindered.stand("crate", [9.0, 0.0, 0.0]);
    hindered.0.push(id, Vec3::Z * 1e9, None).unwrap();
    [&mut alone, &mut hindered].into_iter().for_each(|fleet| fleet.wait(14.0));
    assert_eq!(alone.body(id), hindered.body(id));
    assert!(hindered.place(obstacle).x > 26.0);
}
