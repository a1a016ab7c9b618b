//! Every correction has its true cause, on the client and on the server.

use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{LevelEdit, TerrainChange};
use fullcircle::sim::{DVec3, EntityId, Input, Vec3, def};
use fullcircle::{Audience, Cause, ClientId, Correction, ServerConfig};
use fullcircle_lab::{FRAME_TIME, Link, Rig, Scenario};

use crate::lobby::Lobby;
use crate::setup::*;

fn link() -> Link {
    Link::new(120.0, 0.0, 0.0)
}

/// A lone player who has been right so far.
fn under_way(driver: fn(u64) -> Input) -> (Rig, EntityId) {
    let mut rig = yard(link());
    let car = join(&mut rig, driver);
    rig.run(4.0).unwrap();
    assert!(is_exact(&rig));
    (rig, car)
}

/// The first player's corrections. They must all have one cause, and the server must agree.
fn corrections_by(cause: Cause, rig: &mut Rig, seconds: f64) -> Vec<Correction> {
    let counts = |rig: &Rig| [rig.players[0].client.stats().corrections, rig.server.stats().corrections];
    let (before, mut found) = (counts(rig), Vec::new());
    for _ in 0..rig.setting().ticks_in(seconds) {
        rig.tick().unwrap();
        found.extend(rig.players[0].client.correction().cloned());
    }
    assert!(!found.is_empty() && found.iter().all(|it| it.origin.cause == cause), "{found:#?}");
    for (old, new) in before.into_iter().zip(counts(rig)) {
        let count = new.of(cause) - old.of(cause);
        assert!(count > 0 && count == new.total() - old.total(), "{old:?}, then {new:?}");
    }
    found
}

#[test]
fn an_input_that_missed_its_tick_is_named() {
    let (mut rig, car) = under_way(weave);
    let (now, tick) = (rig.now(), rig.server.world().tick());
    rig.set_link(def!(Link { blackouts: vec![now..now + Duration::from_millis(120)], ..link() }));
    let first = corrections_by(Cause::LateInput, &mut rig, 2.0).remove(0);
    assert!(first.origin.entity == car && (tick + 4..tick + 12).contains(&first.origin.tick), "{first}");
    assert_eq!(first.differences[0].field.name(), "steer");
}

/// The server goes on correcting a client that it does not hear, so the outage is long past its first tick when it ends.
#[test]
fn so_are_those_of_a_long_outage_on_the_way_up() {
    for outage in [240..330, 240..440] {
        let mut lobby = Lobby::new(ServerConfig::default());
        lobby.driver = weave;
        lobby.join(1, 1, None).unwrap();
        let Lobby { server, clients, now, .. } = &mut lobby;
        let client = clients.get_mut(&1).unwrap();
        for frame in 0..600 {
            *now += FRAME_TIME;
            client.update_with(*now, weave);
            while outage.contains(&frame) && client.poll_transmit().is_some() {}
            server.exchange(ClientId(1), client, *now);
            while server.tick(*now) {}
        }
        let counts = server.stats().corrections;
        assert!(
            counts.of(Cause::LateInput) > 0 && counts.of(Cause::Divergence) == 0,
            "{outage:?}: {counts:?}"
        );
    }
}

#[test]
fn so_is_one_that_a_sleeping_car_missed() {
    fn pulling_away(tick: u64) -> Input {
        if tick < 480 { Input::default() } else { flat_out(tick) }
    }
    fn tapping(tick: u64) -> Input {
        if tick == 480 { flat_out(tick) } else { Input::default() }
    }
    let drivers: [fn(u64) -> Input; 2] = [pulling_away, tapping];
    for (driver, milliseconds) in drivers.into_iter().flat_map(|driver| [(driver, 130), (driver, 170)]) {
        let (mut rig, car) = under_way(driver);
        while rig.players[0].client.tick() < Some(476) {
            rig.tick().unwrap();
        }
        assert!(rig.server.world().get(car).unwrap().state.is_asleep());
        let now = rig.now();
        rig.set_link(def!(Link {
            blackouts: vec![now..now + Duration::from_millis(milliseconds)],
            ..link()
        }));
        assert_eq!(corrections_by(Cause::LateInput, &mut rig, 2.0)[0].origin.entity, car);
    }
}

#[test]
fn a_push_is_an_edit_with_its_tick_and_its_size() {
    let (mut rig, car) = under_way(flat_out);
    let (mass, tick) = (rig.setting().kinds()[0].mass(), rig.server.world().tick() + 1);
    rig.server.push(car, Vec3::X * 3.0 * mass, None).unwrap();
    let found = corrections_by(Cause::ServerEdit, &mut rig, 1.0);
    let [only] = found.as_slice() else { panic!("{found:#?}") };
    assert_eq!((only.origin.tick, only.origin.entity, only.compared), (tick, car, (car, tick)));
    let sideways = only.differences.iter().find(|one| one.field.to_string() == "velocity[0]").unwrap();
    assert!((sideways.actual - sideways.predicted - 3.0).abs() < 0.3, "{sideways:?}");
    assert!(*only.replayed.start() == tick && only.distance > 0.1, "{only:#?}");
    assert!(only.to_string().contains(&format!("by an edit by the server: entity {car} at tick {tick}; ")));
}

#[test]
fn new_ground_is_an_edit() {
    let mut def = car_park();
    def.level.terrains =
        vec![fullcircle::sim::level::TerrainDef::sample([-200.0, 0.0, -300.0], 2.0, [201, 201], |_, _| {
            (0.0, fullcircle_assets::surfaces::ASPHALT)
        })];
    let mut rig = rig_in(def, link(), 1);
    let car = join(&mut rig, flat_out);
    rig.run(4.0).unwrap();
    let DVec3 { x, z, .. } = body(&rig, car).position;
    let hollow = LevelEdit::Terrain { centre_m: [x, z], radius_m: 10.0, change: TerrainChange::Lower(0.3) };
    rig.server.edit_level(hollow).unwrap();
    assert_eq!(corrections_by(Cause::ServerEdit, &mut rig, 1.0)[0].origin.entity, car);
}

#[test]
fn a_crate_that_the_client_was_never_shown_is_named() {
    let (mut rig, car) = under_way(flat_out);
    let ahead = body(&rig, car).position - DVec3::Z * 40.0;
    let hidden = stand(&mut rig, "crate", [ahead.x, 0.0, ahead.z]);
    rig.server.set_audience(hidden, Audience::Only([].into())).unwrap();
    rig.run(1.0).unwrap();
    assert_eq!(corrections_by(Cause::UnknownEntity, &mut rig, 2.0)[0].origin.entity, hidden);
}

#[test]
fn so_is_one_that_was_told_of_too_late() {
    let (mut rig, car) = under_way(flat_out);
    let ahead = body(&rig, car).position + body(&rig, car).velocity.as_dvec3() * 0.12 - DVec3::Z * 2.5;
    let sudden = stand(&mut rig, "crate", [ahead.x, 0.0, ahead.z]);
    let cause = Cause::UnknownEntity;
    assert_eq!(corrections_by(cause, &mut rig, 1.0)[0].origin.entity, sudden);
}

#[test]
fn a_rival_who_does_the_unexpected_is_named_with_the_control() {
    fn nudging(tick: u64) -> Input {
        let throttle = if tick < 240 { 0.0 } else { 0.3 + 0.05 * (tick % 11) as f32 };
        CarControls { throttle, ..CarControls::default() }.into()
    }
    fn creeping(_: u64) -> Input {
        CarControls { throttle: 0.02, ..CarControls::default() }.into()
    }
    let mut rig = yard(link());
    let [own, rival] = [0.0, 14.0].map(|z| park(&mut rig, 0.0, z));
    rig.add_player(Some(own), creeping).unwrap();
    rig.add_player(Some(rival), nudging).unwrap();
    rig.run(4.0).unwrap();
    let found = corrections_by(Cause::WrongGuess, &mut rig, 12.0);
    assert!(found.iter().all(|it| it.origin.entity == rival), "{found:#?}");
    assert_eq!((found[0].compared.0, found[0].differences[0].field.name()), (rival, "throttle"));
}

#[test]
fn a_state_that_nothing_explains_is_a_divergence_with_its_field() {
    let (mut rig, car) = under_way(flat_out);
    let (setting, client) = (rig.setting(), &mut rig.players[0].client);
    let (schema, tick) = (setting.kinds()[0].schema(), client.tick().unwrap());
    let mut forged = client.predicted_own(tick).unwrap().clone();
    let mut values = forged.state.values().to_vec();
    values[0] += 1;
    forged.state = schema.state(&values).unwrap();
    client.overwrite_prediction(&forged);
    let first = corrections_by(Cause::Divergence, &mut rig, 1.0).remove(0);
    assert!(first.origin.entity == car && (tick..=tick + 1).contains(&first.origin.tick), "{first}");
    let one = first.differences[0];
    assert_eq!((one.field.to_string(), one.predicted - one.actual), ("position[0]".into(), one.field.step()));
}

#[test]
fn honest_clients_on_a_dreadful_link_are_never_said_to_diverge() {
    for name in ["shove", "tbone", "swap", "gunner", "tow", "crater"] {
        let options = options(def!(Link { burst: 3.0, ..Link::new(150.0, 30.0, 0.1) }), 1);
        let mut run = Scenario::named(name).unwrap().start(&options).unwrap();
        while run.step().unwrap() {}
        let clients = run.rig.players.iter().map(|player| player.client.stats().corrections);
        let all: Vec<_> = clients.chain([run.rig.server.stats().corrections]).collect();
        assert!(all.iter().all(|counts| counts.of(Cause::Divergence) == 0), "{name}: {all:?}");
        assert!(all.iter().filter(|counts| counts.total() > 0).count() >= 2, "{name}: {all:?}");
    }
}
