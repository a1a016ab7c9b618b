//! Each other architecture works, and shows the weakness that it is known for.

use fullcircle_lab::{Link, Netcode, Options, Report, Scenario, Settling};

use crate::setup::*;

fn clean_link() -> Link {
    Link::new(150.0, 0.0, 0.0)
}

fn lasting(seconds: f64, mut options: Options) -> Options {
    options.seconds = Some(seconds);
    options
}

fn under(netcode: Netcode, name: &str, options: &Options) -> Report {
    let mut options = options.clone();
    options.netcode = netcode;
    let report = Scenario::named(name).unwrap().run(&options, |_, _| {}).unwrap();
    assert!(report.failures.is_empty() && report.figures.disconnects == 0, "{report:#?}");
    report
}

/// Theirs, and then ours.
fn beside_ours(netcode: Netcode, name: &str, options: &Options) -> [Report; 2] {
    [netcode, Netcode::Fullcircle].map(|netcode| under(netcode, name, options))
}

#[test]
fn every_architecture_laps_the_level_smoothly_and_runs_the_same_twice() {
    let options = lasting(15.0, options(bad_link(), 1));
    for &netcode in Netcode::ALL {
        let [first, second] = [(); 2].map(|()| under(netcode, "solo", &options).figures);
        assert!(first.distance_m > 100.0 && first.jump_m.p95 < 0.1, "{netcode}: {first:#?}");
        assert_eq!((first.state_hash, first.jump_m), (second.state_hash, second.jump_m), "{netcode}");
    }
}

#[test]
fn only_client_authority_lets_the_cheat_through() {
    for &netcode in Netcode::ALL {
        let report = under(netcode, "cheat", &options(clean_link(), 2));
        assert_eq!(report.notes["cheat_worked"], netcode == Netcode::ClientAuthority, "{netcode}");
    }
}

#[test]
fn only_server_only_and_echo_make_an_input_wait_a_round_trip() {
    for rtt in [100.0, 250.0] {
        for &netcode in Netcode::ALL {
            let report = under(netcode, "solo", &lasting(10.0, options(Link::new(rtt, 0.0, 0.0), 3)));
            let delay_ms = report.figures.input_delay_ticks.unwrap() as f64 * 1000.0 / 60.0;
            match netcode {
                Netcode::ServerOnly | Netcode::Echo => {
                    assert!((rtt..rtt + 150.0).contains(&delay_ms), "{netcode}: {delay_ms} ms at {rtt}")
                }
                _ => assert_eq!(delay_ms, 0.0, "{netcode}"),
            }
        }
    }
}

#[test]
fn snap_pulls_back_on_a_clean_link() {
    let [snap, ours] = beside_ours(Netcode::Snap, "solo", &lasting(30.0, options(clean_link(), 4)));
    assert!(snap.figures.pull_back_m.p95 > 0.002 && snap.figures.exact_share < 0.01, "{snap:#?}");
    assert_eq!((ours.figures.pull_back_m.max, ours.figures.exact_share), (0.0, 1.0));
}

#[test]
fn delta_vector_is_exact_until_a_shove_and_never_again() {
    let exact_ticks = |netcode: Netcode| {
        let mut rig = rig(clean_link());
        rig.use_netcode(netcode, Settling::Ours).unwrap();
        let car = join(&mut rig, weave);
        let count_after = |rig: &mut fullcircle_lab::Rig, seconds: f64| {
            rig.run(seconds).unwrap();
            let is_exact = |_: &u32| {
                rig.tick().unwrap();
                let world = rig.server.world();
                rig.players[0].screen().predicted_own(world.tick()) == world.get(car)
            };
            (0..600).filter(is_exact).count()
        };
        let before = count_after(&mut rig, 3.0);
        let mut shoved = body(&rig, car);
        shoved.velocity.x += 3.0;
        shoved.angular_velocity.y += 0.5;
        rig.server.set_body(car, shoved).unwrap();
        [before, count_after(&mut rig, 0.5)]
    };
    assert_eq!(exact_ticks(Netcode::DeltaVector), [600, 0]);
    assert_eq!(exact_ticks(Netcode::Fullcircle), [600, 600]);
}

#[test]
fn own_replay_burrows_when_corrected_on_its_roof() {
    // How deep it goes depends on when its corrections come, so on the seed.
    let burrows = |seed: u64| {
        let [theirs, ours] = beside_ours(Netcode::OwnReplay, "roof", &options(bad_link(), seed));
        assert!(ours.figures.replay_penetration_m <= 0.05 && ours.figures.penetration_m <= 0.05, "{ours:#?}");
        println!(
            "seed {seed}: {} and {} m",
            theirs.figures.replay_penetration_m, theirs.figures.penetration_m
        );
        theirs.figures.replay_penetration_m > 0.3 && theirs.figures.penetration_m > 0.2
    };
    assert!([5, 6, 7].map(burrows).contains(&true));
}

#[test]
fn own_replay_rebounds_off_a_car_as_off_a_wall() {
    let [theirs, ours] = beside_ours(Netcode::OwnReplay, "tbone", &options(bad_link(), 6))
        .map(|report| report.notes["rebound_m_s"].as_f64().unwrap());
    assert!(theirs > 5.0 && ours < 0.5, "{theirs} and {ours} m/s");
}

#[test]
fn a_client_under_world_rollback_pays_for_props_that_it_never_meets() {
    let steps = |netcode: Netcode| {
        [0, 100, 1000].map(|props| {
            let mut options = lasting(8.0, options(bad_link(), 7));
            (options.players, options.props) = (Some(2), Some(props));
            under(netcode, "solo", &options).figures.replay_steps.p95
        })
    };
    let (theirs, ours) = (steps(Netcode::WorldRollback), steps(Netcode::Fullcircle));
    assert!(theirs[1] > 2.0 * theirs[0] && theirs[2] > 5.0 * theirs[1], "{theirs:?}");
    assert!(ours[2] < theirs[2] / 10.0, "{ours:?} against {theirs:?}");
}

#[test]
fn our_errors_are_a_small_part_of_own_replays() {
    let options = options(bad_link(), 8);
    for name in ["tbone", "crates"] {
        let [theirs, ours] = beside_ours(Netcode::OwnReplay, name, &options)
            .map(|report| report.figures.prediction_error_m.p99);
        assert!(theirs > 0.1 && ours <= theirs / 5.0, "{name}: {ours} against {theirs}");
    }
    let [theirs, ours] =
        beside_ours(Netcode::OwnReplay, "abreast", &options).map(|report| report.figures.remote_error_m.p95);
    assert!(ours > 0.0 && ours <= theirs / 20.0, "{ours} against {theirs}");
}

#[test]
fn the_table_marks_another_architecture_where_it_is_better() {
    let mut options = lasting(8.0, options(bad_link(), 9));
    let mut comparison = fullcircle_lab::Comparison::new(&options.link);
    for netcode in [Netcode::Snap, Netcode::ServerOnly, Netcode::Fullcircle] {
        options.netcode = netcode;
        comparison.add(Scenario::named("solo").unwrap().start(&options).unwrap(), |_| {}).unwrap();
    }
    let row = |figure: &str| comparison.rows().into_iter().find(|row| row.figure == figure).unwrap().cells;
    let best = |figure: &str| row(figure).iter().map(|cell| cell.1).collect::<Vec<_>>();
    assert_eq!(best("up_bytes_per_s"), [true, false, false]);
    assert_eq!(best("input_delay_ticks"), [true, false, true]);
    assert_eq!(row("exact_share")[1..], [("-".into(), false), ("1".into(), true)]);
}
