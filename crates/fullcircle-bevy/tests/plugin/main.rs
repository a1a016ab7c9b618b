//! The plugins, with no window.

mod hosting;
mod mirroring;
mod setup;
mod smoothness;

/// Bevy shares crates with the physics, and turns on features of theirs.
#[test]
fn beside_bevy_the_physics_gives_the_pinned_hashes() {
    let report = fullcircle_pinned::Report::of(fullcircle_pinned::RUNS);
    assert!(report.passed(), "{report}");
}
