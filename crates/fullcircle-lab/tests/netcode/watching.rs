//! Other vehicles, as a client draws them.

use fullcircle::sim::{Body, DVec3, SettingDef, Vec3, def};
use fullcircle::{ServerConfig, Tier};
use fullcircle_lab::{Link, Netcode, Rig, Settling, Transport};

use crate::setup::*;

#[test]
fn other_players_are_drawn_smoothly_and_where_they_were() {
    let mut rig = rig(def!(Link { duplication: 0.05, reordering: 0.02, ..Link::new(150.0, 10.0, 0.05) }));
    let (_, other) = (join(&mut rig, weave), join(&mut rig, weave));
    rig.run(30.0).unwrap();
    assert_eq!(rig.players[0].client.view().get(other).unwrap().tier, Tier::Watched);
    let figures = rig.finish().unwrap();
    assert!(figures.watched_error_m.p99 < 0.02 && figures.watched_error_m.max > 0.0, "{figures:#?}");
    assert!(rig.players.iter().all(|player| player.client.stats().bad_packets == 0));
}

#[test]
fn a_sleeper_is_known_exactly_and_comes_and_goes_with_the_view() {
    let mut rig = rig(Link::new(100.0, 20.0, 0.2));
    let own = join(&mut rig, |_| Default::default());
    let parked = park(&mut rig, 1000.0, 0.0);
    for (x, is_in_view) in [(0.0, true), (-900.0, false), (0.0, true), (-900.0, false), (100.0, true)] {
        rig.server.set_body(own, Body::at(DVec3::new(x, 0.56, 0.0), Default::default())).unwrap();
        rig.run(4.0).unwrap();
        let drawn = rig.players[0].client.view().get(parked).map(|drawn| (drawn.tier, &drawn.state));
        assert_eq!(
            drawn,
            is_in_view.then_some((Tier::Silent, &rig.server.world().get(parked).unwrap().state))
        );
    }
}

#[test]
fn a_crowd_is_sent_within_the_budget_and_nobody_starves() {
    let mut rig = rig(Link::new(100.0, 0.0, 0.0));
    join(&mut rig, weave);
    rig.run(4.0).unwrap();
    let crowd: Vec<_> = (0..400)
        .map(|index| park(&mut rig, 200.0 + f64::from(index % 20) * 8.0, f64::from(index / 20) * 8.0))
        .collect();
    for _ in 0..6 {
        for &car in &crowd {
            rig.server.set_body(car, Body { angular_velocity: Vec3::ONE, ..body(&rig, car) }).unwrap();
        }
        rig.run(0.5).unwrap();
    }
    assert_eq!(rig.players[0].client.view().entities().len(), 401);
    let figures = rig.finish().unwrap();
    assert!((25_000..=32_000).contains(&figures.peak_down_bytes_per_s), "{figures:#?}");
    assert!(figures.converged && figures.exact_share == 1.0, "{figures:#?}");
}

fn rig_with(tick_rate: u32, tune: impl FnOnce(&mut ServerConfig)) -> Rig {
    let (world, mut config) =
        (world_of(def!(SettingDef { tick_rate, ..car_park() })), ServerConfig::default());
    tune(&mut config);
    Rig::configured(world, config, Link::new(100.0, 0.0, 0.0), Transport::Virtual, 1).unwrap()
}

#[test]
fn what_closes_in_from_beyond_the_view_leaves_no_ghost() {
    let mut rig = rig_with(60, |config| config.view_distance = 60.0);
    join(&mut rig, |_| Default::default());
    rig.run(2.0).unwrap();
    for (x, is_removed) in [(150.0, true), (150.0, false), (50.0, false)] {
        let other = park(&mut rig, x, 0.0);
        rig.server.set_body(other, Body { velocity: Vec3::NEG_X * 50.0, ..body(&rig, other) }).unwrap();
        rig.run(0.12).unwrap();
        let far_away = Body::at(DVec3::new(5000.0, 0.56, x), Default::default());
        if is_removed { rig.server.remove(other) } else { rig.server.set_body(other, far_away) }.unwrap();
        rig.run(2.0).unwrap();
        assert!(rig.players[0].client.view().get(other).is_none(), "from {x} m");
    }
}

#[test]
fn another_architecture_follows_things_as_far_as_the_server_sees() {
    let is_followed = [60.0, 200.0].map(|view_distance| {
        let mut rig = rig_with(60, |config| config.view_distance = view_distance);
        rig.use_netcode(Netcode::ServerOnly, Settling::Ours).unwrap();
        join(&mut rig, |_| Default::default());
        let other = park(&mut rig, 100.0, 0.0);
        rig.add_player(Some(other), flat_out).unwrap();
        rig.run(6.0).unwrap();
        let truth = body(&rig, other).position;
        rig.players[0].screen().view().get(other).is_some_and(|it| it.body.position.distance(truth) < 10.0)
    });
    assert_eq!(is_followed, [false, true]);
}

#[test]
fn the_smallest_budget_still_delivers() {
    let mut rig = rig_with(120, |config| config.bytes_per_second = 2400);
    join(&mut rig, |_| Default::default());
    (0..10).for_each(|index| _ = park(&mut rig, 100.0 + 10.0 * f64::from(index), 333.3));
    rig.run(15.0).unwrap();
    let figures = rig.finish().unwrap();
    assert!(figures.converged && figures.peak_down_bytes_per_s <= 2400, "{figures:#?}");
}

#[test]
fn thick_props_converge_on_a_link_that_reorders_heavily() {
    for seed in [16, 32] {
        let mut options = options(def!(Link { reordering: 0.4, ..Link::new(150.0, 70.0, 0.0) }), seed);
        (options.props, options.players, options.seconds) = (Some(1200), Some(2), Some(12.0));
        options.client.replay_budget = 400;
        assert!(sound_run("solo", &options).figures.impacts > 0);
    }
}
