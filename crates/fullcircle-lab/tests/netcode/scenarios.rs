//! Each scenario meets its targets.

use fullcircle_lab::{Figures, Link, Scenario, Spread};

use crate::setup::*;

#[test]
fn without_loss_every_prediction_is_exact_and_at_once() {
    for (name, rtt) in
        ["solo", "roof", "rubble"].into_iter().flat_map(|name| [0.0, 100.0, 300.0].map(|rtt| (name, rtt)))
    {
        let mut options = options(Link::new(rtt, 0.0, 0.0), 3);
        options.seconds = Some(40.0);
        let figures = sound_run(name, &options).figures;
        assert_eq!((figures.input_delay_ticks, figures.exact_share), (Some(0), 1.0), "{name} at {rtt} ms");
        assert!(figures.input_margin_ms <= 40.0 && figures.penetration_m <= 0.05, "{name}: {figures:#?}");
    }
}

#[test]
fn the_input_delay_is_found_when_a_frame_holds_several_ticks() {
    let mut options = options(Link::default(), 1);
    (options.setting.tick_rate, options.seconds) = (120, Some(8.0));
    assert_eq!(sound_run("solo", &options).figures.input_delay_ticks, Some(0));
}

#[test]
fn heavy_loss_costs_few_corrections_and_few_bytes() {
    let figures = sound_run("solo", &options(Link::new(120.0, 10.0, 0.1), 4)).figures;
    assert!(figures.corrections_per_min <= 2.0 && figures.correction_m.max <= 0.05, "{figures:#?}");
    assert!(figures.input_margin_ms <= 90.0 && figures.up_bytes_per_s <= 2000.0, "{figures:#?}");
}

#[test]
fn a_shove_is_settled_in_a_round_trip_and_eased() {
    let figures = sound_run("shove", &options(Link::new(150.0, 0.0, 0.0), 5)).figures;
    assert!((75.0..=300.0).contains(&figures.settle_ms) && figures.penetration_m <= 0.05, "{figures:#?}");
    assert!(figures.correction_m.max > 0.3 && figures.jump_m.max < 0.12, "{figures:#?}");
    assert!((figures.corrections_per_min - 12.0).abs() < 1.0, "{figures:#?}");
}

#[test]
fn a_cheat_ends_where_an_honest_client_does() {
    for link in [Link::default(), Link::new(150.0, 10.0, 0.1)] {
        let report = sound_run("cheat", &options(link, 6));
        assert_eq!(report.notes["honest_state_hash"], report.figures.state_hash);
        assert!(report.figures.correction_m.max > 30.0 && report.figures.distance_m > 100.0);
    }
}

#[test]
fn stalls_are_recovered_from() {
    assert!(sound_run("stall", &options(Link::new(100.0, 10.0, 0.03), 7)).figures.settle_ms <= 500.0);
}

#[test]
fn a_stack_of_crates_is_exact_through_the_whole_impact() {
    let figures = sound_run("crates", &options(Link::new(150.0, 0.0, 0.0), 11)).figures;
    assert!(figures.exact_share == 1.0 && figures.impacts > 50, "{figures:#?}");
}

#[test]
fn cars_that_pass_at_speed_are_drawn_where_they_are() {
    for (name, link) in [("abreast", Link::new(200.0, 10.0, 0.03)), ("oncoming", bad_link())] {
        let figures = sound_run(name, &options(link, 12)).figures;
        assert!(!figures.contact_correction_m.is_measured(), "{name}: a near miss counts as a touch");
        assert!(
            (1e-4..=0.3).contains(&figures.remote_error_m.p95) && figures.jump_m.p99 <= 0.1,
            "{name}: {figures:#?}"
        );
    }
}

#[test]
fn without_prediction_a_crash_is_still_the_same_for_everyone() {
    let mut options = options(bad_link(), 13);
    options.client.replay_budget = 0;
    assert_eq!(sound_run("tbone", &options).notes["damage_equal"], true);
}

#[test]
fn crashes_between_players_need_only_small_corrections() {
    for (name, most) in [("tbone", 0.3), ("pileup", 0.35)] {
        let figures = sound_run(name, &options(bad_link(), 13)).figures;
        assert!(
            (1e-5..=most).contains(&figures.correction_m.p99) && figures.jump_m.p99 <= 0.1,
            "{name}: {figures:#?}"
        );
        assert!(figures.penetration_m <= 0.05, "{name}: {figures:#?}");
        assert!((1e-5..=most).contains(&figures.contact_correction_m.p99), "{name}: {figures:#?}");
    }
}

#[test]
fn what_is_parked_does_not_move_and_costs_no_bytes() {
    let mut options = options(bad_link(), 14);
    (options.props, options.seconds) = (Some(600), Some(15.0));
    let notes = sound_run("parked", &options).notes;
    assert!(notes["rest_motion_m"] == 0.0 && notes["rest_state_bytes"] == 0, "{notes:#?}");
}

#[test]
fn a_crater_leaves_nothing_floating_and_reaches_a_late_joiner() {
    let notes = sound_run("crater", &options(bad_link(), 16)).notes;
    assert!(notes["floating"] == 0 && notes["same_ground"] == true, "{notes:#?}");
}

#[test]
fn gusts_and_thin_air_are_predicted_exactly() {
    for (name, speed) in [("truck", 10.0), ("helicopter", 3.0), ("light_plane", 25.0)] {
        let mut options = options(Link::new(150.0, 0.0, 0.0), 8);
        options.setting.definitions.retain(|preset| preset.name == name);
        let level = &mut options.setting.level;
        (level.air.altitude_m, level.wind.speed_m_s, level.wind.gust_m_s) = (1200.0, 7.0, 4.0);
        (level.wind.heading_deg, options.seconds) = (120.0, Some(50.0));
        let figures = sound_run("solo", &options).figures;
        assert!(
            figures.mean_speed_m_s > speed && figures.impacts == 0 && figures.exact_share == 1.0,
            "{name}: {figures:#?}"
        );
    }
}

#[test]
fn a_bot_gets_about_in_every_preset_that_has_a_seat() {
    let slowest = [
        ("hatchback", 22.0),
        ("roadster", 22.0),
        ("saloon", 22.0),
        ("offroader", 18.0),
        ("truck", 15.0),
        ("apc", 9.0),
        ("tank", 8.0),
        ("helicopter", 9.0),
        ("boat", 11.0),
        ("ferry", 3.5),
        ("plane", 40.0),
        ("light_plane", 30.0),
    ];
    for (name, speed) in slowest {
        let mut options = options(Link::new(100.0, 0.0, 0.0), 8);
        options.setting.definitions.retain(|preset| preset.name == name);
        options.seconds = Some(80.0);
        let figures = sound_run("solo", &options).figures;
        assert!(
            figures.mean_speed_m_s > speed && figures.impacts == 0 && figures.exact_share == 1.0,
            "{name}: {figures:#?}"
        );
    }
}

#[test]
fn boats_helicopters_tracks_and_trailers_are_predicted_exactly() {
    for name in ["water", "helicopter", "tracked", "trailer"] {
        let report = sound_run(name, &options(Link::new(150.0, 0.0, 0.0), 17));
        assert!(report.figures.exact_share == 1.0, "{report:#?}");
    }
}

#[test]
fn players_who_tow_and_carry_each_other_are_corrected_little_and_drawn_together() {
    let (rope, cargo) = (("rope_stretch_share", 0.02), ("drawn_cargo_motion_m", 0.01));
    let cases = [
        ("tow", vec![rope, ("drawn_hitch_gap_m", 0.02)]),
        ("ferry", vec![cargo]),
        ("airlift", vec![rope]),
        ("airdrop", vec![cargo]),
    ];
    for (name, limits) in cases {
        let report = sound_run(name, &options(bad_link(), 18));
        let is_within = |(key, limit): (&str, f64)| report.notes[key].as_f64().unwrap() < limit;
        assert!(report.figures.correction_m.p99 <= 0.3 && limits.into_iter().all(is_within), "{report:#?}");
    }
}

#[test]
fn a_car_that_changes_hands_keeps_its_path() {
    let notes = sound_run("swap", &options(bad_link(), 19)).notes;
    assert!(notes["path_jump_m"].as_f64().unwrap() < 0.001, "{notes:#?}");
}

#[test]
fn the_same_options_give_the_same_figures_and_another_seed_does_not() {
    let figures = |seed| {
        let mut options = options(Link::new(100.0, 20.0, 0.1), seed);
        (options.players, options.seconds) = (Some(3), Some(12.0));
        let mut figures: Figures = sound_run("shove", &options).figures;
        (figures.server_tick_us, figures.client_tick_us) = (Spread::default(), Spread::default());
        figures
    };
    assert_eq!(figures(1), figures(1));
    assert_ne!(figures(1).state_hash, figures(2).state_hash);
}

#[test]
fn every_scenario_fails_if_it_is_cut_off_before_its_event() {
    let mut options = options(Link::default(), 1);
    options.seconds = Some(1.0);
    for scenario in fullcircle_lab::SCENARIOS {
        let is_large = ["parked", "battle", "crowd"].contains(&scenario.name);
        options.props = is_large.then_some(50);
        options.players = (is_large && scenario.name != "parked").then_some(8);
        let report = Scenario::run(scenario, &options, |_, _| {}).unwrap();
        assert!(report.failures.len() >= 2, "{}: {:?}", scenario.name, report.failures);
    }
}

#[test]
fn a_client_that_is_cut_off_has_not_converged_and_is_not_exact() {
    let mut rig = rig(Link::default());
    join(&mut rig, weave);
    rig.run(5.0).unwrap();
    rig.players[0].next_frame = std::time::Duration::from_secs(600);
    rig.run(2.0).unwrap();
    let figures = rig.finish().unwrap();
    assert!(!figures.converged && (figures.exact_share - 0.5).abs() < 0.05, "{figures:#?}");
}

#[test]
fn a_jump_that_clears_an_arrow_on_the_screen_clears_it_on_the_server() {
    for seed in 20..24 {
        let notes = sound_run("arrow", &options(Link::new(300.0, 0.0, 0.0), seed)).notes;
        assert!(notes["cleared_on_screen"] == 4 && notes["struck_on_screen_and_missed"] == 0, "{notes:#?}");
    }
}

#[test]
fn a_walker_is_exact_on_static_ground_and_is_drawn_still_on_a_deck() {
    // With this seed the ferry sails a long way.
    let notes = sound_run("walk", &options(Link::new(150.0, 0.0, 0.0), 9701)).notes;
    assert!(
        notes["static_exact_share"] == 1.0 && notes["drawn_deck_motion_m"].as_f64().unwrap() < 0.01,
        "{notes:#?}"
    );
}

#[test]
fn a_gunner_is_answered_at_once_and_everyone_sees_each_shot_once() {
    let notes = sound_run("gunner", &options(bad_link(), 22)).notes;
    let each_once = ["shots_shown", "shells_drawn_once"]
        .map(|key| notes[key].as_array().unwrap().iter().all(|count| *count == notes["shots"]));
    assert!(notes["turret_delay_ticks"] == 0 && each_once == [true; 2] && notes["wrecks"] != 0, "{notes:#?}");
}
