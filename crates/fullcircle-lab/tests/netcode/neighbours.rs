//! Other vehicles and loose objects, predicted.

use std::collections::BTreeSet;
use std::time::Duration;

use fullcircle::sim::car::{CarControls, CarSignals};
use fullcircle::sim::level::{LevelEdit, TerrainChange};
use fullcircle::sim::{Body, DVec3, EntityId, KindId, Quat, SettingDef, Vec3, def};
use fullcircle::{Tier, ViewEntity, ViewEvent};
use fullcircle_assets::props;
use fullcircle_lab::{Link, Rig};

use crate::setup::*;

fn yard_in(mut def: SettingDef, link: Link) -> (Rig, KindId) {
    def.definitions.extend(props());
    let rig = rig_in(def, link, 1);
    let kind = rig.setting().kind_named("crate").unwrap();
    (rig, kind)
}

fn yard(link: Link) -> (Rig, KindId) {
    yard_in(car_park(), link)
}

fn at(x: f64, y: f64, z: f64) -> Body {
    Body::at(DVec3::new(x, y, z), Quat::IDENTITY)
}

fn drawn(rig: &Rig, player: usize, id: EntityId) -> &ViewEntity {
    rig.players[player].client.view().get(id).unwrap()
}

/// Runs on, and gathers the first player's events. It must draw at most one frame a tick.
fn events_in(rig: &mut Rig, ticks: usize, mut each_tick: impl FnMut(&mut Rig, usize)) -> Vec<ViewEvent> {
    let events = (0..ticks).flat_map(|tick| {
        each_tick(rig, tick);
        let frame = rig.players[0].next_frame;
        rig.tick().unwrap();
        if rig.players[0].next_frame == frame {
            Vec::new()
        } else {
            rig.players[0].client.view().events().to_vec()
        }
    });
    events.collect()
}

#[test]
fn two_level_cars_look_level_to_both_drivers() {
    let mut rig = rig(Link::new(200.0, 10.0, 0.03));
    let cars = [0.0, 4.0].map(|x| park(&mut rig, x, 4000.0));
    let from_the_flag = |tick: u64| if tick < 240 { on_the_brakes(tick) } else { flat_out(tick) };
    cars.into_iter().for_each(|car| _ = rig.add_player(Some(car), from_the_flag).unwrap());
    while body(&rig, cars[0]).velocity.length() < 50.0 {
        rig.tick().unwrap();
    }
    // Each engine took its own time to start.
    let level = body(&rig, cars[0]);
    rig.server.set_body(cars[1], Body { position: level.position + DVec3::X * 4.0, ..level }).unwrap();
    rig.run(3.0).unwrap();
    for player in 0..2 {
        let gap = drawn(&rig, player, cars[0]).body.position.z - drawn(&rig, player, cars[1]).body.position.z;
        assert!(gap.abs() < 0.1, "player {player} sees a gap of {gap} m");
    }
}

#[test]
fn a_passing_car_moves_through_the_tiers_once_and_without_a_jump() {
    let mut rig = rig(Link::new(150.0, 10.0, 0.03));
    let own = join(&mut rig, on_the_brakes);
    let other = park(&mut rig, 5.0, 400.0);
    rig.add_player(Some(other), |tick| if tick < 1900 { flat_out(tick) } else { on_the_brakes(tick) })
        .unwrap();
    rig.run(3.0).unwrap();
    let mut tiers = Vec::new();
    for _ in 0..3000 {
        rig.tick().unwrap();
        let (own, other) = (drawn(&rig, 0, own), drawn(&rig, 0, other));
        assert!(
            own.body.position.distance(other.body.position) > 30.0 || (own.tick - other.tick).abs() < 0.01
        );
        tiers.push(other.tier);
    }
    tiers.dedup();
    assert_eq!(tiers, [Tier::Watched, Tier::Predicted, Tier::Watched, Tier::Silent]);
    assert!(rig.finish().unwrap().jump_m.max < 0.1);
}

#[test]
fn entities_come_and_go_inside_the_replay_window_cleanly() {
    let (mut rig, kind) =
        yard(def!(Link { duplication: 0.1, reordering: 0.1, ..Link::new(200.0, 20.0, 0.1) }));
    let own = join(&mut rig, on_the_brakes);
    rig.run(4.0).unwrap();
    let (mut random, mut alive) = (fastrand::Rng::with_seed(1), Vec::new());
    let (mut shown, mut departed) = (BTreeSet::new(), BTreeSet::new());
    for tick in 0..1200_u32 {
        if tick < 1000 && tick % 3 == 0 {
            let place = at(3.0 + f64::from(tick / 3 % 12), 0.4, f64::from(tick / 36 % 9) - 4.0);
            alive.push((rig.server.spawn(kind, place).unwrap(), tick + random.u32(1..60), place.position));
        }
        alive.extract_if(.., |(_, end, _)| *end == tick).for_each(|(id, ..)| rig.server.remove(id).unwrap());
        rig.tick().unwrap();
        let view = rig.players[0].client.view();
        let now: BTreeSet<_> = view.entities().map(|entity| entity.id).collect();
        assert!(now.is_disjoint(&departed), "tick {tick}: one came back");
        departed.extend(shown.difference(&now));
        shown = now;
        for (id, _, place) in &alive {
            assert!(view.get(*id).is_none_or(|drawn| drawn.body.position.distance(*place) < 0.02));
        }
    }
    assert!(departed.len() > 250, "{}", departed.len());
    assert_eq!(shown, BTreeSet::from([own]));
    assert_eq!(rig.finish().unwrap().exact_share, 1.0);
}

#[test]
fn an_impact_that_is_replayed_again_and_again_fires_once_and_at_once() {
    let (mut rig, kind) = yard(Link::new(300.0, 0.0, 0.0));
    let own = join(&mut rig, on_the_brakes);
    rig.run(4.0).unwrap();
    let missile =
        rig.server.spawn(kind, Body { velocity: Vec3::NEG_X * 12.0, ..at(11.0, 4.0, 0.0) }).unwrap();
    let (mut struck_at, mut fired_at) = (None, None);
    let events = events_in(&mut rig, 180, |rig, tick| {
        let is_between_them =
            |impact: &fullcircle::sim::Impact| (impact.entity, impact.other) == (own, Some(missile));
        struck_at = struck_at.or(rig.server.world().impacts().iter().any(is_between_them).then_some(tick));
        let events = rig.players[0].client.view().events();
        fired_at = fired_at.or(events
            .iter()
            .any(|event| matches!(event, ViewEvent::Impact(_, impact) if is_between_them(impact)))
            .then_some(tick));
        // Each nudge is news to the client, and moves the impact a little.
        if struck_at.is_none() {
            let nudged = body(rig, missile);
            rig.server
                .set_body(missile, Body { velocity: nudged.velocity + Vec3::X * 0.01, ..nudged })
                .unwrap();
        }
    });
    let on_the_car = events.iter().filter(
        |event| matches!(event, ViewEvent::Impact(_, impact) if impact.entity == own && impact.speed > 5.0),
    );
    assert_eq!(on_the_car.count(), 1, "{events:#?}");
    assert!(fired_at.unwrap() < struck_at.unwrap() && rig.players[0].client.stats().replayed_steps > 200);
}

#[test]
fn an_impact_that_never_happened_is_withdrawn_and_leaves_no_damage() {
    // A slow client sends few hashes, and in an outage no snapshot comes until long after the impact.
    for (ticks_a_frame, outage_ms) in [(1, 0), (6, 0), (1, 1000)] {
        mispredict_a_crash(ticks_a_frame, Duration::from_millis(outage_ms));
    }
}

fn mispredict_a_crash(ticks_a_frame: u32, outage: Duration) {
    let mut rig = rig(Link::new(300.0, 0.0, 0.0));
    rig.frame_time *= ticks_a_frame;
    let (own, obstacle) = (join(&mut rig, flat_out), park(&mut rig, 0.0, -120.0));
    let mut is_removed = false;
    let events = events_in(&mut rig, 800, |rig, _| {
        if !is_removed && body(rig, own).position.z < -113.5 {
            rig.server.remove(obstacle).unwrap();
            rig.set_link(def!(Link {
                blackouts: vec![rig.now()..rig.now() + outage],
                ..Link::new(300.0, 0.0, 0.0)
            }));
            is_removed = true;
        }
        let shown = rig.players[0]
            .client
            .view()
            .own()
            .and_then(|own| CarSignals::new(&rig.setting().kinds()[0], &own.state, &[]));
        assert!(shown.is_none_or(|signals| signals.body_damage == 0.0));
    });
    assert!(
        matches!(events[0], ViewEvent::Impact(_, impact) if impact.other == Some(obstacle) && impact.speed > 15.0)
    );
    let mut standing = BTreeSet::new();
    for event in events {
        assert!(if let ViewEvent::Impact(id, _) = event {
            standing.insert(id)
        } else {
            matches!(event, ViewEvent::Withdrawn(id) if standing.remove(&id))
        });
    }
    assert_eq!(standing, BTreeSet::new());
}

#[test]
fn a_watched_impact_fires_once_when_it_is_drawn() {
    let (mut rig, kind) = yard(def!(Link { duplication: 0.2, ..Link::new(150.0, 10.0, 0.05) }));
    join(&mut rig, on_the_brakes);
    rig.run(4.0).unwrap();
    let dropped = rig.server.spawn(kind, at(70.0, 4.0, 0.0)).unwrap();
    // This one is out of earshot.
    rig.server.spawn(kind, at(90.0, 4.0, 0.0)).unwrap();
    let mut heights = Vec::new();
    let events = events_in(&mut rig, 200, |rig, _| {
        let view = rig.players[0].client.view();
        heights.extend(
            view.events()
                .first()
                .and(view.get(dropped))
                .map(|drawn| (drawn.tier, drawn.body.position.y < 0.7)),
        );
    });
    assert!(
        matches!(events[..], [ViewEvent::Impact(_, impact)] if (impact.speed - 8.3).abs() < 0.4),
        "{events:#?}"
    );
    assert_eq!(heights, [(Tier::Watched, true)]);
}

#[test]
fn a_joiner_first_sees_cars_at_speed_in_gear_and_with_no_false_impact() {
    let mut rig = rig(Link::new(150.0, 10.0, 0.03));
    let cars = [0.0, 50.0].map(|x| park(&mut rig, x, 5000.0));
    cars.into_iter().for_each(|car| _ = rig.add_player(Some(car), flat_out).unwrap());
    rig.run(70.0).unwrap();
    for (car, lift) in cars.into_iter().zip([0.0, 25.0]) {
        rig.server.set_body(car, Body { velocity: Vec3::new(0.0, lift, -60.0), ..body(&rig, car) }).unwrap();
    }
    let joiner = rig.add_player(None, on_the_brakes).unwrap();
    while rig.players[joiner].client.view().entities().len() < 2 {
        rig.tick().unwrap();
    }
    let (client, setting) = (&rig.players[joiner].client, rig.setting());
    for (car, is_grounded) in cars.into_iter().zip([true, false]) {
        let car = drawn(&rig, joiner, car);
        let signals = CarSignals::new(&setting.kinds()[0], &car.state, &client.probe(car)).unwrap();
        assert!(
            (car.body.velocity.z + 59.5).abs() < 1.0 && signals.gear == 5 && signals.engine_rpm > 5500.0,
            "{signals:#?}"
        );
        let is_right = |wheel: &fullcircle::sim::car::WheelSignals| {
            wheel.spin > 160.0
                && wheel.is_grounded == is_grounded
                && (wheel.travel.abs() < 0.03) == is_grounded
        };
        assert!(signals.wheels.iter().all(is_right), "{signals:#?}");
    }
    for _ in 0..60 {
        assert_eq!(rig.players[joiner].client.view().events(), []);
        rig.tick().unwrap();
    }
}

#[test]
fn a_creeping_object_is_sent_each_centimetre_and_a_fast_one_streams() {
    let updates_at = |(speed, z): (f32, f64)| {
        let (mut rig, kind) = yard(Link::new(100.0, 0.0, 0.0));
        join(&mut rig, on_the_brakes);
        let id = rig.server.spawn(kind, at(-25.0, 0.4, z)).unwrap();
        rig.run(4.0).unwrap();
        let mut updates = 0;
        for _ in 0..600 {
            let Body { position, .. } = body(&rig, id);
            let moved =
                at(position.x + if speed < 0.1 { f64::from(speed) / 60.0 } else { 0.0 }, position.y, z);
            rig.server
                .set_body(id, Body { velocity: Vec3::X * if speed < 0.1 { 0.0 } else { speed }, ..moved })
                .unwrap();
            let sent = rig.server.stats().state_bits;
            rig.tick().unwrap();
            updates += usize::from(rig.server.stats().state_bits > sent);
        }
        let lag = drawn(&rig, 0, id).body.position.distance(body(&rig, id).position);
        assert!(lag < 0.015 + 0.5 * f64::from(speed), "{lag} m behind at {speed} m/s");
        assert!(rig.finish().unwrap().converged);
        updates
    };
    let [still, creeping, fast, far] =
        [(0.0005, 100.0), (0.02, 100.0), (5.0, 50.0), (5.0, 100.0)].map(updates_at);
    assert!((95..=105).contains(&far), "{far} updates");
    assert!(
        still <= 2 && (17..=24).contains(&creeping) && (195..=205).contains(&fast),
        "{still}, {creeping} and {fast} updates"
    );
}

#[test]
fn a_client_that_does_not_predict_still_drives_and_converges() {
    let mut rig = rig(Link::new(150.0, 10.0, 0.03));
    rig.client_config.replay_budget = 0;
    let own = join(&mut rig, weave);
    rig.run(15.0).unwrap();
    let (client, car) = (&rig.players[0].client, drawn(&rig, 0, own));
    assert!(
        car.tier == Tier::Watched
            && car.body.velocity.length() > 10.0
            && car.tick < rig.server.world().tick() as f64
    );
    assert_eq!((client.stats().replayed_steps, client.predicted(client.tick().unwrap()).count()), (0, 0));
    let figures = rig.finish().unwrap();
    assert!(
        figures.converged && figures.watched_error_m.p99 < 0.02 && figures.exact_share == 0.0,
        "{figures:#?}"
    );
}

#[test]
fn an_edit_under_the_car_is_exact_again_as_soon_as_it_is_heard_of() {
    let ground = fullcircle::sim::level::TerrainDef::sample([-50.0, 0.0, -150.0], 1.0, [101, 201], |_, _| {
        (0.0, Default::default())
    });
    let mut def = car_park();
    def.level.terrains = vec![ground];
    let (mut rig, kind) = yard_in(def, Link::new(200.0, 0.0, 0.0));
    let own = join(&mut rig, |_| CarControls { throttle: 0.3, ..Default::default() }.into());
    rig.run(5.0).unwrap();
    let place = body(&rig, own).position;
    rig.server.spawn_asleep(kind, at(2.5, 0.4, place.z - 3.0)).unwrap();
    rig.run(0.5).unwrap();
    let snapshots = rig.server.stats().snapshots;
    rig.server
        .edit_level(LevelEdit::Terrain {
            centre_m: [0.0, place.z - 3.0],
            radius_m: 7.0,
            change: TerrainChange::Lower(0.5),
        })
        .unwrap();
    rig.tick().unwrap();
    assert!(!is_exact(&rig) && rig.server.world().awake().len() == 2);
    rig.run(0.14).unwrap();
    for _ in 0..60 {
        assert!(is_exact(&rig) && rig.server.stats().snapshots > snapshots);
        rig.tick().unwrap();
    }
}

#[test]
fn a_slow_client_in_a_pile_up_keeps_to_its_budget() {
    for budget in [1536, 200] {
        let mut options = options(Link::new(300.0, 10.0, 0.03), 2);
        (options.frame_time, options.client.replay_budget, options.seconds) =
            (Duration::from_millis(100), budget, Some(13.0));
        options.players = Some(10);
        let figures = sound_run("pileup", &options).figures;
        // Unchecked it would replay more than the smaller budget, so that one does bind.
        assert!(budget == 200 || figures.replay_steps.max > 200.0, "{figures:#?}");
        assert!((100.0..=f64::from(budget)).contains(&figures.replay_steps.max), "{figures:#?}");
    }
}
