//! The scenario in which the level changes.

use fullcircle_lab::{Comparison, LabError, Link, Netcode, Scenario};

use crate::setup::*;

#[test]
fn everyone_drives_again_within_three_seconds_of_each_change_on_a_bad_link() {
    let report = sound_run("rotation", &options(bad_link(), chosen_seed()));
    let note = |key: &str| report.notes[key].as_f64().unwrap();
    println!("{:?}, exact_share {}", report.notes, report.figures.exact_share);
    assert!((0.5..=3.0).contains(&note("rejoin_s")), "{report:#?}");
    assert!(note("level_changes") == 3.0 && note("largest_download_bytes") > 150_000.0, "{report:#?}");
    assert!(report.figures.exact_share > 0.9, "{report:#?}");
}

#[test]
fn other_architectures_and_a_comparison_refuse_it_in_words() {
    let (rotation, mut options) = (Scenario::named("rotation").unwrap(), options(Link::default(), 1));
    let compared = Comparison::new(&options.link).add(rotation.start(&options).unwrap(), |_| {}).err();
    options.netcode = Netcode::WorldRollback;
    for error in [compared, rotation.start(&options).err()] {
        assert!(matches!(error, Some(LabError::Unsuitable(problem)) if problem.contains("changes level")));
    }
}
