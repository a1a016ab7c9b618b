//! The scenario `ball`.

use fullcircle::sim::Vec3;
use fullcircle_lab::{Report, Scenario};
use fullcircle_sandbox::ball::Scoreboard;

use crate::setup::*;

#[test]
fn the_ball_is_always_predicted_touches_are_exact_and_all_have_the_score() {
    let mut run = Scenario::named("ball").unwrap().start(&options(bad_link(), chosen_seed())).unwrap();
    // The last player joins after the first goal, whenever that comes.
    while run.rig.players.len() < 6 && run.step().unwrap() {}
    (0..1200).for_each(|_| _ = run.step().unwrap());
    let Report { notes, failures, .. } = run.finish().unwrap();
    assert!(failures.is_empty(), "{failures:?}, {notes:#?}");
    assert!(notes["ball_predicted_share"] == 1.0 && notes["same_score"] == true, "{notes:#?}");
    assert!(notes["touches_wrong"] == 0 && notes["touches_clear"].as_u64().unwrap() >= 5, "{notes:#?}");
    assert!(notes["goals_before_late_join"] == 1, "{notes:#?}");
}

#[test]
fn a_ball_that_the_server_nudges_unannounced_makes_touches_wrong() {
    let mut options = options(bad_link(), 1);
    options.seconds = Some(20.0);
    let mut run = Scenario::named("ball").unwrap().start(&options).unwrap();
    let ball = Scoreboard::read(run.rig.server.properties()).unwrap().ball;
    while run.step().unwrap() {
        run.rig.server.push(ball, Vec3::Y * 0.5, None).unwrap();
    }
    let report = run.finish().unwrap();
    assert!(report.notes["touches_wrong"] != 0 && report.notes["touches_exact"] == 0, "{:#?}", report.notes);
    assert!(report.failures.iter().any(|failure| failure.contains("mispredicted")));
}
