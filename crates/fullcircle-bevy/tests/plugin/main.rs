//! The plugins, with no window.

#[cfg(feature = "host")]
mod dedicated;
mod hosting;
mod level_changes;
mod mirroring;
mod replays;
mod rules;
mod setup;
mod smoothness;

/// Bevy shares crates with the physics, and turns on features of theirs.
#[test]
fn beside_bevy_the_physics_gives_the_pinned_hashes() {
    let report = fullcircle_pinned::Report::of(fullcircle_pinned::RUNS);
    assert!(report.passed(), "{report}");
}
