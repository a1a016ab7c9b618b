//! What a client is told of when things come into view.

use fullcircle::sim::car::CarControls;
use fullcircle::sim::joint::{Anchor, JointDef, JointEnd};
use fullcircle::sim::{Body, EntityId, Input, Vec3};
use fullcircle::{Client, MAX_DATAGRAM_BYTES, ServerConfig};
use fullcircle_lab::{Link, Rig, Transport};

use crate::setup::*;

/// A saloon and its trailer.
fn train(rig: &mut Rig, x: f64) -> [EntityId; 2] {
    let setting = rig.setting();
    let [front, back] = ["saloon", "trailer"].map(|name| {
        setting.kind(setting.kind_named(name).unwrap()).unwrap().definition().model.body().unwrap()
    });
    let hitch = front.couplings.iter().position(|coupling| coupling.joint == JointDef::Hitch).unwrap();
    let behind = front.couplings[hitch].at_m[2] - back.drawbar_m.unwrap()[2];
    let pair = [stand(rig, "saloon", [x, 0.0, 0.0]), stand(rig, "trailer", [x, 0.0, behind.into()])];
    rig.server.attach(pair[0], hitch, Anchor::Entity(pair[1])).unwrap();
    pair
}

/// From the ball to the eye, if the pair is drawn hitched.
fn hitch_gap(client: &Client, pair: [EntityId; 2]) -> Option<f64> {
    let (tower, trailer) = (client.view().get(pair[0])?, client.view().get(pair[1])?);
    let joint = client.setting()?.kind(tower.kind)?.joints(&tower.state).next()?;
    let JointEnd::Entity(held, eye) = joint.to else { return None };
    let point = |body: Body, arm: Vec3| body.position + (body.rotation * arm).as_dvec3();
    (held == trailer.id).then(|| point(tower.body, joint.from).distance(point(trailer.body, eye)))
}

fn in_circles(tick: u64) -> Input {
    CarControls { steer: 0.3 + 0.01 * (tick % 7) as f32, throttle: 0.25, ..CarControls::default() }.into()
}

#[test]
fn a_towing_pair_comes_and_goes_together_and_hitched() {
    // The edge is in each band of distance in turn, since rates and precision differ between them.
    for (view_distance, loss) in [(150.0, 0.0), (500.0, 0.05), (1500.0, 0.05)] {
        let mut config = ServerConfig::default();
        config.view_distance = view_distance;
        let (world, link) = (world_of(car_park()), Link::new(100.0, 10.0, loss));
        let mut rig = Rig::configured(world, config, link, Transport::Virtual, 1).unwrap();
        let (watcher, pair) = (join(&mut rig, on_the_brakes), train(&mut rig, view_distance));
        rig.add_player(Some(pair[0]), in_circles).unwrap();
        rig.run(3.0).unwrap();
        let (mut appearances, mut was_shown, mut speed) = (0, true, 0.0);
        for _ in 0..60 * 60 {
            // The edge of view sweeps to and fro across the pair, far enough to beat any hysteresis.
            let beyond = 0.15 * (rig.now().as_secs_f64() * 0.6).sin();
            let (mut place, tower) = (body(&rig, watcher), body(&rig, pair[0]));
            (place.position.x, place.position.z) =
                (tower.position.x - view_distance * (1.0 + beyond), tower.position.z);
            rig.server.set_body(watcher, place).unwrap();
            rig.tick().unwrap();
            let (client, now) = (&rig.players[0].client, rig.now());
            let [is_shown, has_trailer] = pair.map(|id| client.view().get(id).is_some());
            assert_eq!(is_shown, has_trailer, "one without the other, at {view_distance} m and {now:?}");
            let gap = hitch_gap(client, pair);
            assert!(
                !is_shown || gap.is_some_and(|gap| gap < 0.02),
                "{gap:?} at {view_distance} m and {now:?}"
            );
            appearances += usize::from(is_shown && !was_shown);
            (was_shown, speed) = (is_shown, tower.velocity.length());
        }
        assert!(appearances >= 5 && speed > 3.0, "{appearances} times, at {speed} m/s");
    }
}

#[test]
fn a_client_that_joins_among_thousands_of_objects_has_its_own_car_first() {
    let mut rig = yard(Link::new(100.0, 10.0, 0.05));
    for index in 0..5000 {
        stand(
            &mut rig,
            "crate",
            [f64::from(index % 70) * 3.0 - 230.0, 0.0, f64::from(index / 70) * 3.0 - 100.0],
        );
    }
    rig.run(2.0).unwrap();
    let car = join(&mut rig, weave);
    let known = |rig: &Rig| rig.players[0].client.view().entities().len();
    while rig.players[0].id.is_none() && rig.now().as_secs() < 10 {
        rig.tick().unwrap();
    }
    rig.run(0.6).unwrap();
    let mut shoves = 0;
    while known(&rig) <= 5000 && shoves < 60 {
        assert!(is_exact(&rig), "starved after {shoves} shoves, knowing {}", known(&rig));
        rig.server.push(car, Vec3::X * 1000.0, None).unwrap();
        rig.run(0.6).unwrap();
        shoves += 1;
    }
    assert!(shoves >= 2 && known(&rig) == 5001, "it knew {} after {shoves} shoves", known(&rig));
    let figures = rig.finish().unwrap();
    assert!(figures.max_datagram_bytes <= MAX_DATAGRAM_BYTES && figures.converged, "{figures:#?}");
}

#[test]
fn a_run_converges_without_what_lies_beyond_a_short_view() {
    let mut config = ServerConfig::default();
    config.view_distance = 60.0;
    let (world, link) = (world_of(car_park()), Link::new(100.0, 0.0, 0.0));
    let mut rig = Rig::configured(world, config, link, Transport::Virtual, 1).unwrap();
    join(&mut rig, on_the_brakes);
    let far = stand(&mut rig, "saloon", [200.0, 0.0, 0.0]);
    rig.run(3.0).unwrap();
    assert!(rig.players[0].client.view().get(far).is_none());
    assert!(rig.finish().unwrap().converged);
}
