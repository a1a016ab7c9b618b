//! The tutorial's second part. Its program is `coins.rs`.

include!("coins.rs");

#[test]
fn the_page_shows_just_this_program() {
    let page = include_str!("../../../../docs/tutorial-rules.md").replace('\r', "");
    let blocks = page.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next());
    assert_eq!(blocks.collect::<Vec<_>>().join("\n"), include_str!("coins.rs").replace('\r', ""));
}

#[test]
fn it_runs() {
    main().unwrap();
}

#[test]
fn the_lap_is_predicted_exactly_and_its_replay_has_the_same_score() {
    let (client, recording) = play().unwrap();
    assert_eq!((shown(&client, "coins"), client.stats().corrections.total()), (Some(3), 0));
    let mut playback = watch(recording).unwrap();
    assert_eq!((shown(&playback, "coins"), shown(&playback, "laps")), (Some(3), Some(1)));

    let kart = client.own().unwrap();
    let (mut has_waited, mut has_met_the_pad, mut most_fuel) = (false, false, 0.0_f64);
    for tick in playback.ticks().skip(60) {
        playback.seek(tick).unwrap();
        let world = playback.world();
        let (kind, state) = (&world.setting().kinds()[0], &world.get(kart).unwrap().state);
        has_waited |= tick == 170 && state.body().velocity.length() < 0.1;
        has_met_the_pad |= kind.zones(state).count() > 0;
        most_fuel = most_fuel.max(kind.value(state, "nitro.fuel").unwrap());
    }
    assert!(
        has_waited && has_met_the_pad && most_fuel >= 1.0,
        "{has_waited}, {has_met_the_pad}, {most_fuel}"
    );
}
