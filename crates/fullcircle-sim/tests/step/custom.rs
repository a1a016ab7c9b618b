//! A model of a game's own, used rightly.

use fullcircle_assets::surfaces::ASPHALT;
use fullcircle_sim::level::LevelDef;
use fullcircle_sim::model::Models;
use fullcircle_sim::{EntityId, Vec3};

use crate::custom_models::*;
use crate::fleet::*;
use crate::track::*;
use crate::walker::with_blocks;

fn skimming(level: LevelDef) -> (Fleet, EntityId) {
    let mut fleet = Fleet::with(Models::default().with::<Skimmer>(), level, vec![sled("skimmer")]);
    let id = fleet.stand("sled", [0.0; 3]);
    (fleet, id)
}

#[test]
fn it_hovers_sleeps_and_answers_its_controls_until_it_is_a_wreck() {
    let (mut fleet, id) = skimming(flat(ASPHALT));
    fleet.wait(2.0);
    assert!(fleet.is_all_asleep());
    assert_near(fleet.place(id).y, 0.5, 0.001);
    let ahead = SkimmerControls { thrust: 1.0, ..Default::default() };
    fleet.drive(20.0, id, ahead);
    assert_near(fleet.body(id).velocity.z, -10.0, 0.03);
    fleet.0.damage(id, 100.0).unwrap();
    fleet.drive(20.0, id, ahead);
    assert!(fleet.is_all_asleep());
}

#[test]
fn its_ray_sees_the_level_and_sleepers_as_far_as_its_reach_and_no_further() {
    for (face, range) in [(3.0, 2.0), (5.95, 4.95), (6.05, 0.0)] {
        let (mut walled, id) = skimming(with_blocks([[[-5.0, 0.0, -9.0], [5.0, 3.0, -face]]]));
        let (mut open, _) = skimming(flat(ASPHALT));
        let seen = open.0.setting().kind_named("crate").unwrap();
        open.0.spawn_asleep(seen, crate::yard::at(0.0, 0.4, f64::from(-face) - 0.4)).unwrap();
        for (fleet, is_entity) in [(&mut walled, false), (&mut open, range > 0.0)] {
            fleet.0.step(&[]);
            let state = fleet.kind(id).read::<Skimmer>(fleet.state(id)).unwrap();
            assert_near(state.range, range, 0.001);
            assert_eq!((state.sees_entity, fleet.0.awake().len()), (is_entity, 1 + usize::from(is_entity)));
        }
    }
}

#[test]
fn it_harms_what_it_sees_emits_events_and_makes_entities() {
    let (mut fleet, id) = skimming(flat(ASPHALT));
    let car = fleet.stand("saloon", [0.0, 0.0, -5.0]);
    let mut zaps = 0;
    fleet.watch(1.0, id, SkimmerControls { zap: true, unload: true, ..Default::default() }, |fleet| {
        zaps += fleet.count("zapped");
    });
    assert_eq!((zaps, fleet.0.entities().len()), (60, 3));
    assert_near(fleet.damage(car), 0.3, 0.01);
    let made = id.made(1).unwrap();
    assert!(
        fleet.kind(made).name() == "crate" && fleet.place(made).distance(Vec3::new(0.0, 0.4, 2.2)) < 0.15
    );
}
