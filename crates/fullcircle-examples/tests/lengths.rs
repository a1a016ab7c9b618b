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
