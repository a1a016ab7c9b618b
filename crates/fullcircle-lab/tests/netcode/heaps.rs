//! Driving into more loose objects than a client could replay in one frame.

use std::time::Duration;

use fullcircle_lab::{Figures, Link, Scenario};

use crate::setup::*;

fn crates(props: usize, round_trip_ms: f64, replay_budget: u32) -> Figures {
    let mut options = options(Link::new(round_trip_ms, 0.0, 0.0), 7);
    (options.props, options.client.replay_budget) = (Some(props), replay_budget);
    let figures = sound_run("crates", &options).figures;
    assert!(figures.replay_steps.max <= f64::from(replay_budget), "{figures:#?}");
    figures
}

#[test]
fn a_heap_that_nobody_else_disturbs_is_predicted_whole() {
    for (props, round_trip_ms) in [(100, 300.0), (30, 1000.0)] {
        let figures = crates(props, round_trip_ms, 1536);
        assert!(figures.exact_share > 0.99 && figures.correction_m.max < 0.01, "{figures:#?}");
    }
}

#[test]
fn a_heap_is_predicted_in_time_on_the_longest_link() {
    let figures = crates(30, 2000.0, 1536);
    assert!(figures.correction_m.max < 0.1, "{figures:#?}");
}

#[test]
fn what_is_cut_from_a_heap_gives_way() {
    let figures = crates(100, 300.0, 580);
    assert!(figures.exact_share < 0.99 && figures.correction_m.max < 0.3, "{figures:#?}");
}

/// Its late acknowledgements look like a queue, and so lower the pace.
#[test]
fn a_client_with_few_frames_still_predicts_a_whole_tower() {
    let mut options = options(bad_link(), 901);
    (options.frame_time, options.players, options.seconds) = (Duration::from_millis(50), Some(1), Some(15.0));
    let report = Scenario::named("collapse").unwrap().run(&options, |_, _| {}).unwrap();
    assert!(report.figures.impacts > 100 && report.figures.correction_m.max <= 0.3, "{report:#?}");
}
