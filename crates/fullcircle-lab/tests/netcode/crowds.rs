//! Many players at once. The scenarios run at small sizes.

use std::time::Duration;

use fullcircle::ClientId;
use fullcircle::sim::Threads;
use fullcircle::tamper::Puppet;
use fullcircle_lab::{Link, Options, Scenario};
use fullcircle_sandbox::Sandbox;

use crate::setup::*;

fn sized(players: usize, props: usize, seconds: f64) -> Options {
    let mut options = options(Link::new(100.0, 10.0, 0.03), 1);
    (options.players, options.props, options.seconds) = (Some(players), Some(props), Some(seconds));
    options
}

#[test]
fn a_convoy_counts_the_bytes_of_its_one_measured_player() {
    let report = sound_run("convoy", &sized(33, 0, 5.0));
    let figures = &report.figures;
    let for_cars = 24.0 * figures.watched_bytes_per_vehicle_s + 8.0 * figures.predicted_bytes_per_vehicle_s;
    assert!((0.5..1.0).contains(&(for_cars / figures.down_bytes_per_s)), "{report:#?}");
}

#[test]
fn a_watched_car_in_a_convoy_costs_at_most_80_bytes_a_second() {
    let figures = sound_run("convoy", &options(Link::new(100.0, 10.0, 0.03), chosen_seed())).figures;
    assert!(figures.watched_bytes_per_vehicle_s <= 80.0, "{figures:#?}");
}

#[test]
fn a_battle_fails_unless_its_players_meet() {
    let battle = Scenario::named("battle").unwrap();
    let failures = |options| battle.run(&options, |_, _| {}).unwrap().failures;
    assert_eq!(failures(sized(16, 30, 15.0)), [""; 0]);
    assert!(failures(sized(8, 0, 0.5)).iter().any(|failure| failure.contains("too few players met")));
}

#[test]
fn a_crowd_is_the_same_on_any_number_of_threads() {
    let mut options = sized(6, 100, 10.0);
    let alone = sound_run("crowd", &options);
    options.threads = Threads::new(3).unwrap();
    let shared = sound_run("crowd", &options);
    assert_eq!(alone.figures.state_hash, shared.figures.state_hash);
    assert_eq!(alone.figures.down_bytes_per_s, shared.figures.down_bytes_per_s);
}

#[test]
fn players_start_along_the_route_once_the_spawns_are_taken() {
    let def = options(Link::default(), 1).setting;
    let count = def.level.spawns.len() + 10;
    let (mut server, mut sandbox) = (rig_in(def, Link::default(), 1).server, Sandbox::default());
    for client in (0..count as u64).map(ClientId) {
        Puppet::greeting().into_iter().for_each(|packet| server.handle(client, packet, Duration::ZERO));
        while let Some(event) = server.poll_event() {
            sandbox.on_event(&mut server, event).unwrap();
        }
    }
    assert_eq!(server.players().filter(|(_, vehicle)| vehicle.is_some()).count(), count);
}
