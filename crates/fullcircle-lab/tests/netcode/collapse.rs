//! The longest test. It stands apart from the other scenarios so that it starts early.

use crate::setup::*;

#[test]
fn a_collapse_keeps_to_both_budgets_and_then_lies_still() {
    let mut options = options(bad_link(), 15);
    (options.players, options.seconds) = (Some(2), Some(45.0));
    let report = sound_run("collapse", &options);
    assert!(
        report.figures.peak_down_bytes_per_s <= 32_000 && report.figures.replay_steps.max <= 1536.0,
        "{report:#?}"
    );
    assert!(report.figures.correction_m.max <= 0.3, "{report:#?}");
    assert!(report.notes["rest_motion_m"] == 0.0 && report.notes["floating"] == 0, "{report:#?}");
}
