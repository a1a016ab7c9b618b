//! Neighbours and props that a client derives from inputs alone.

use std::collections::BTreeMap;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Body, DVec3, Entity, EntityId, Input, Vec3};
use fullcircle_lab::{Link, Rig};

use crate::setup::*;

/// Straight on, with another input in every tick.
fn fidget(tick: u64) -> Input {
    let steer = if tick.is_multiple_of(2) { 0.05 } else { -0.05 };
    CarControls { steer, throttle: 0.2 + 0.01 * (tick % 7) as f32, ..CarControls::default() }.into()
}

/// Two players side by side, the second of whom pushes a crate.
fn pair(link: Link, driver: fn(u64) -> Input) -> (Rig, [EntityId; 2]) {
    let mut rig = yard(link);
    let cars = [0.0, 8.0].map(|x| park(&mut rig, x, 0.0));
    cars.into_iter().for_each(|car| _ = board(&mut rig, car, 0, driver));
    let load = stand(&mut rig, "crate", [8.0, 0.0, -2.5]);
    rig.run(4.0).unwrap();
    (rig, [cars[1], load])
}

/// Whether the first player comes to hold the server's states of these, in every bit. Its prediction of the server's
/// present cannot show that, since a neighbour's latest inputs are still on their way.
fn derives(rig: &mut Rig, ids: [EntityId; 2]) -> bool {
    let mut history = BTreeMap::new();
    for _ in 0..20 {
        let world = rig.server.world();
        history.insert(world.tick(), ids.map(|id| world.get(id).unwrap().clone()));
        rig.tick().unwrap();
    }
    ids.into_iter().all(|id| {
        let (tick, held) = rig.players[0].client.confirmed(id).unwrap();
        // Nothing new is confirmed while all of it sleeps.
        let real = history.get(&tick).or(history.values().next().filter(|_| held.state.is_asleep()));
        real.is_some_and(|real| real.contains(held))
    })
}

#[test]
fn a_neighbour_and_what_it_pushes_need_no_state() {
    let (mut rig, [car, load]) = pair(Link::new(100.0, 10.0, 0.0), fidget);
    let (before, start) = (rig.server.stats(), body(&rig, load).position);
    rig.run(5.0).unwrap();
    assert!(derives(&mut rig, [car, load]));
    let after = rig.server.stats();
    assert!(
        body(&rig, load).position.distance(start) > 3.0
            && body(&rig, load).position.distance(body(&rig, car).position) < 4.0
    );
    assert_eq!((after.snapshots, after.repairs), (before.snapshots, before.repairs));
    assert_eq!(rig.players[0].client.predicted(rig.server.world().tick()).count(), 3);
}

#[test]
fn a_vehicle_that_the_game_drives_needs_no_state_either() {
    let mut rig = yard(Link::new(100.0, 0.0, 0.0));
    let (_, other) = (join(&mut rig, fidget), park(&mut rig, 8.0, 0.0));
    let mut snapshots = 0;
    for tick in 0..600 {
        rig.server.drive(other, fidget(tick)).unwrap();
        rig.tick().unwrap();
        snapshots = if tick == 240 { rig.server.stats().snapshots } else { snapshots };
    }
    assert_eq!((rig.server.stats().snapshots, rig.server.stats().repairs), (snapshots, 0));
    assert!(
        body(&rig, other).velocity.length() > 2.0
            && rig.players[0].client.view().get(other).unwrap().tier == fullcircle::Tier::Predicted
    );
}

#[test]
fn a_corrupted_client_heals_within_two_round_trips() {
    let cases = [100.0, 200.0].into_iter().flat_map(|rtt| (0..8).map(move |case| (rtt, case)));
    for (rtt, case) in cases {
        let (is_moving, is_deep, which) = (case & 1 == 0, case & 2 == 0, case >> 2);
        let (mut rig, ids) = pair(Link::new(rtt, 0.0, 0.0), if is_moving { fidget } else { on_the_brakes });
        (0..case).for_each(|_| rig.tick().unwrap());
        let (setting, client) = (rig.setting(), &mut rig.players[0].client);
        let real =
            client.predicted(client.tick().unwrap()).find(|entity| entity.id == ids[which]).unwrap().clone();
        assert_eq!(real.state.is_asleep(), !is_moving);
        let mut values = real.state.values().to_vec();
        values[0] += 20_000;
        let forged =
            Entity { state: setting.kind(real.kind).unwrap().schema().state(&values).unwrap(), ..real };
        if is_deep {
            client.overwrite_history(&forged)
        } else {
            client.overwrite_prediction(&forged)
        }

        let is_off = |rig: &Rig| {
            let (client, real) = (&rig.players[0].client, body(rig, forged.id));
            let held =
                client.predicted(client.tick().unwrap()).find(|entity| entity.id == forged.id).unwrap();
            (held.state.position().x - real.position.x).abs() > 0.15
        };
        assert!(is_off(&rig));
        (0..(2.0 * rtt * 60.0 / 1e3) as u32).for_each(|_| rig.tick().unwrap());
        assert!(!is_off(&rig), "{rtt} ms, case {case}");
        assert!(derives(&mut rig, ids), "{rtt} ms, case {case}");
    }
}

#[test]
fn what_an_unpredicted_body_does_to_a_neighbour_is_sent_unasked() {
    let (mut rig, [car, load]) = pair(Link::new(100.0, 0.0, 0.0), fidget);
    let rock = stand(&mut rig, "rock", [0.0; 3]);
    rig.server.set_audience(rock, fullcircle::Audience::Only([].into())).unwrap();
    let (target, repairs) = (body(&rig, car), rig.server.stats().repairs);
    let thrown = Body {
        position: target.position + DVec3::X * 3.0,
        velocity: target.velocity + Vec3::NEG_X * 8.0,
        ..target
    };
    rig.server.set_body(rock, thrown).unwrap();
    rig.run(3.0).unwrap();
    assert!((body(&rig, car).position.x - target.position.x).abs() > 0.1);
    assert!(derives(&mut rig, [car, load]));
    assert_eq!(rig.server.stats().repairs, repairs);
}
