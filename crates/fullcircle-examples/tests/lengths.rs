//! The docs promise how little code these take.

#[test]
fn a_server_and_a_client_take_under_60_lines() {
    let lines = include_str!("../examples/hello.rs").lines().count();
    assert!(lines < 60, "{lines}");
}

#[test]
fn the_hovercraft_takes_under_150_lines_and_uses_only_the_physics() {
    let source = include_str!("../examples/hovercraft/model.rs");
    assert!(source.lines().count() < 150, "{}", source.lines().count());
    assert_eq!(source.matches("fullcircle").count(), source.matches("fullcircle::sim::").count());
}

#[test]
fn a_studios_whole_crate_takes_under_150_lines() {
    let files = [
        include_str!("../studio/Cargo.toml"),
        include_str!("../studio/src/main.rs"),
        include_str!("../studio/src/race.rs"),
        include_str!("../studio/src/wing.rs"),
    ];
    let lines: usize = files.iter().map(|file| file.lines().count()).sum();
    assert!(lines < 150, "{lines}");
}
