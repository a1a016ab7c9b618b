//! The meter says when it measured nothing, and each figure answers to what it is named for.

use std::time::Duration;

use fullcircle::sim::{Vec3, def};
use fullcircle_lab::{Link, Netcode, Options, Report, Scenario, Settling};
use serde_json::json;

use crate::setup::*;

fn run(name: &str, seconds: f64, mut options: Options) -> Report {
    options.seconds = Some(seconds);
    Scenario::named(name).unwrap().run(&options, |_, _| {}).unwrap()
}

fn unmeasured(report: &Report) -> Vec<String> {
    let report = json!(report);
    report
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, value)| value.is_null())
        .map(|(key, _)| key.clone())
        .collect()
}

#[test]
fn a_lone_car_has_true_zeros_for_its_errors_and_nothing_for_what_it_never_met() {
    let report = run("solo", 12.0, options(Link::new(100.0, 0.0, 0.0), 1));
    let never_met = [
        "contact_correction_m",
        "contact_correction_deg",
        "settle_ms",
        "remote_error_m",
        "prop_error_m",
        "rival_error_m",
        "longest_wait_s",
        "watched_error_m",
        "watched_bytes_per_vehicle_s",
        "predicted_bytes_per_vehicle_s",
    ];
    assert_eq!(unmeasured(&report), never_met);
    for error in ["correction_m", "pull_back_m", "prediction_error_m", "prediction_error_deg"] {
        assert_eq!(
            json!(report)[error],
            json!({ "count": 0, "p50": 0.0, "p95": 0.0, "p99": 0.0, "max": 0.0 })
        );
    }
}

#[test]
fn a_client_that_predicts_nothing_has_no_figures_for_its_predictions() {
    let [mut watching, mut waiting] = [(); 2].map(|()| options(Link::new(100.0, 0.0, 0.0), 1));
    (watching.client.replay_budget, waiting.netcode) = (0, Netcode::ServerOnly);
    for options in [watching, waiting] {
        let missing = unmeasured(&run("solo", 8.0, options));
        for figure in ["correction_m", "pull_back_m", "prediction_error_m", "replay_penetration_m"] {
            assert!(missing.contains(&figure.into()), "{figure}: {missing:?}");
        }
    }
}

#[test]
fn a_run_in_which_nobody_was_measured_has_no_figure_that_could_win() {
    let report = run("tbone", 1.0, options(bad_link(), 1));
    let missing = unmeasured(&report);
    let figures = "exact_share corrections_per_min input_margin_ms correction_m jump_m penetration_m rebound_m_s \
        up_bytes_per_s down_bytes_per_s wire_up_bytes_per_s server_tick_us client_tick_us replay_steps";
    figures.split(' ').for_each(|figure| assert!(missing.contains(&figure.into()), "{figure}: {missing:?}"));
}

#[test]
fn rest_is_not_measured_where_nothing_rests() {
    let mut options = options(Link::default(), 1);
    options.seconds = Some(4.0);
    let settled = Scenario::named("solo").unwrap().settle(&options, Settling::Ours, |_| {}).unwrap();
    assert!(settled.jitter_m.is_nan() && settled.final_error_m.is_nan(), "{settled:#?}");
    options.props = Some(10);
    let missing = unmeasured(&run("parked", 1.0, options));
    assert!(["rest_motion_m", "rest_state_bytes"].iter().all(|figure| missing.contains(&figure.to_string())));
}

#[test]
fn a_teleport_is_a_jump_at_every_frame_rate_and_a_freeze_is_not() {
    for rate in [10, 30, 60, 144] {
        let [teleported, frozen] = [true, false].map(|is_teleported| {
            let mut rig = rig(Link::new(100.0, 0.0, 0.0));
            rig.frame_time = Duration::from_secs(1) / rate;
            let car = join(&mut rig, weave);
            rig.run(6.0).unwrap();
            if is_teleported {
                let mut moved = body(&rig, car);
                moved.position.x += 50.0;
                rig.server.set_body(car, moved).unwrap();
                rig.run(2.0).unwrap();
            } else {
                rig.players[0].next_frame += Duration::from_secs(2);
                // Until just after its first frame, since what it missed is then eased away.
                let thaw = rig.players[0].next_frame;
                while rig.now() <= thaw {
                    rig.tick().unwrap();
                }
            }
            rig.finish().unwrap().jump_m
        });
        assert!(
            (49.0..51.0).contains(&teleported.max) && teleported.count > 4 * u64::from(rate),
            "{rate}: {teleported:?}"
        );
        assert!(frozen.max < 0.5, "{rate}: {frozen:?}");
    }
}

#[test]
fn a_game_that_has_lost_a_player_has_not_converged() {
    let ends: [fn(&mut fullcircle_lab::Rig); 3] = [
        |_| {},
        |rig| rig.server.disconnect(rig.players[1].id.unwrap(), "kicked"),
        // It never hears that it was.
        |rig| {
            rig.players[1].next_frame = Duration::from_secs(600);
            rig.server.disconnect(rig.players[1].id.unwrap(), "kicked");
        },
    ];
    let outcomes = ends.map(|end| {
        let mut rig = rig(Link::default());
        (0..2).for_each(|_| _ = join(&mut rig, on_the_brakes));
        rig.run(5.0).unwrap();
        end(&mut rig);
        let figures = rig.finish().unwrap();
        (figures.converged, figures.disconnects)
    });
    assert_eq!(outcomes, [(true, 0), (false, 1), (false, 1)]);
    assert!(!rig(Link::default()).finish().unwrap().converged);
}

#[test]
fn not_converging_fails_our_run_and_is_a_shortfall_of_anothers() {
    let outage = Duration::from_secs(6)..Duration::from_secs(600);
    let ours = run("solo", 100.0, options(def!(Link { blackouts: vec![outage] }), 1));
    assert!(
        ours.failures.contains(&"it did not converge: 1 of 1 players ended out of the game".into()),
        "{ours:#?}"
    );
    let mut options = options(bad_link(), 1);
    options.netcode = Netcode::DeltaVector;
    let theirs = run("shove", 12.0, options);
    assert!(theirs.failures.is_empty() && theirs.shortfalls[0].contains("did not converge"), "{theirs:#?}");
}

#[test]
fn contact_corrections_are_those_that_follow_a_touch() {
    // A car is shoved by 1 m/s as it passes or hits a crate, and by 4 m/s when it has long been clear.
    let figures = |aside: f64| {
        let mut rig = yard(Link::new(150.0, 0.0, 0.0));
        let car = join(&mut rig, flat_out);
        stand(&mut rig, "crate", [aside, 0.0, -60.0]);
        let mut shove_at = |z: f64, speed: f32| {
            while body(&rig, car).position.z > z {
                rig.tick().unwrap();
            }
            let mut shoved = body(&rig, car);
            shoved.velocity += Vec3::Y * speed;
            shoved.angular_velocity.y += 0.2;
            rig.server.set_body(car, shoved).unwrap();
        };
        shove_at(-59.0, 1.0);
        shove_at(-300.0, 4.0);
        rig.run(1.0).unwrap();
        rig.finish().unwrap()
    };
    let [hit, missed] = [0.9, 10.0].map(figures);
    assert!(!missed.contact_correction_m.is_measured() && missed.correction_m.count == 2, "{missed:#?}");
    assert_eq!((hit.correction_m.count, hit.contact_correction_m.count), (2, 1), "{hit:#?}");
    assert!((0.02..hit.correction_m.max / 2.0).contains(&hit.contact_correction_m.max), "{hit:#?}");
    assert!((0.3..3.0).contains(&hit.contact_correction_deg.max), "{hit:#?}");
}

#[test]
fn a_foreseen_crash_has_no_contact_correction_and_a_hitch_is_no_contact() {
    let options = options(Link::new(150.0, 0.0, 0.0), 11);
    let crates = sound_run("crates", &options).figures;
    assert!(crates.contact_correction_m.max == 0.0 && crates.prop_error_m.count > 1000, "{crates:#?}");
    assert!(crates.prop_error_m.p50 < 0.01, "{crates:#?}");
    assert!(!run("trailer", 15.0, options).figures.contact_correction_m.is_measured());
}

#[test]
fn a_crate_that_is_drawn_at_rest_while_it_flies_is_in_error() {
    let errors = [(20.0, 10.0), (20.0, 0.0), (60.0, 10.0)].map(|(away, speed)| {
        let mut rig = yard(Link::new(200.0, 0.0, 0.0));
        join(&mut rig, on_the_brakes);
        let id = stand(&mut rig, "crate", [away, 0.0, 0.0]);
        rig.run(6.0).unwrap();
        if speed > 0.0 {
            let mut thrown = body(&rig, id);
            thrown.velocity.y = speed;
            rig.server.set_body(id, thrown).unwrap();
        }
        // The news takes longer than this to arrive.
        rig.run(0.09).unwrap();
        rig.finish().unwrap().prop_error_m
    });
    // The client is ahead by over 0.1 s too, so the crate is 0.2 to 0.25 s into its flight.
    assert!((1.6..2.4).contains(&errors[0].max), "{errors:?}");
    assert!(!errors[1].is_measured() && !errors[2].is_measured(), "{errors:?}");
}
