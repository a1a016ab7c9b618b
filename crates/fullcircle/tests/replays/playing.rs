//! What a viewer sees as a recording plays.

use fullcircle::recording::{Playback, PlaybackError};
use fullcircle::sim::car::{CarForces, CarSignals};
use fullcircle::sim::{Condition, EntityId};
use fullcircle::{Tier, ViewEvent, ViewSource};

use crate::seeking::assert_is_as_on_the_server;
use crate::setup::*;

/// Each event, with the tick of the update that gave it.
fn play_to_end(playback: &mut Playback) -> Vec<(u64, ViewEvent)> {
    let mut events = Vec::new();
    for frame in 0..2000 {
        playback.update(time(frame)).unwrap();
        assert_is_as_on_the_server(playback);
        events.extend(playback.view().events().iter().map(|&event| (playback.world().tick(), event)));
        if playback.is_at_end() {
            assert_eq!(playback.update(time(frame + 9)).unwrap(), 0);
            assert!(playback.view().events().is_empty());
            return events;
        }
    }
    panic!("it never ended")
}

#[test]
fn each_event_fires_once_at_any_speed_and_again_after_a_seek_back() {
    let beeps: Vec<u64> =
        MATCH.moments.iter().filter(|(_, it)| it.emitted > 0).map(|(&tick, _)| tick).collect();
    assert_eq!(beeps.len(), 6);
    let (mut playback, mut ids) = (MATCH.open(), Vec::new());
    for speed in [0.7, 9.0] {
        playback.seek(MATCH.first).unwrap();
        playback.set_speed(speed).unwrap();
        let (mut heard, mut landings) = (Vec::new(), Vec::new());
        for (tick, event) in play_to_end(&mut playback) {
            match event {
                ViewEvent::Emitted(id, emitted) if emitted.name == "beep" => (ids.push(id), heard.push(tick)),
                ViewEvent::Impact(id, impact) if impact.entity == EntityId(2) => {
                    (ids.push(id), landings.push(tick))
                }
                ViewEvent::Impact(id, _) => (ids.push(id), ()),
                other => panic!("{other:?}"),
            };
        }
        assert!(
            heard.len() == 6 && heard.iter().zip(&beeps).all(|(heard, beep)| heard - beep <= speed as u64)
        );
        assert_eq!(landings.len(), 2, "the crate is dropped twice: {landings:?}");
    }
    assert!(ids.is_sorted_by(|a, b| a < b) && playback.mismatch().is_none());
}

#[test]
fn slow_motion_moves_evenly_between_ticks_and_a_teleport_is_not_blended() {
    let (mut playback, tick) = (MATCH.open(), MATCH.first + 130);
    playback.seek(tick).unwrap();
    playback.set_speed(0.2).unwrap();
    playback.follow(Some(CAR));
    playback.update(time(1000)).unwrap();
    let [from, to] = [tick, tick + 1].map(|tick| MATCH.body(CAR, tick).position);
    assert!(from.distance(to) > 0.02);
    for frame in 1..5 {
        playback.update(time(1000 + frame)).unwrap();
        let (view, share) = (playback.view(), frame as f64 / 5.0);
        assert!(view.own().unwrap().body.position.distance(from.lerp(to, share)) < 1e-6);
        assert!((view.own().unwrap().tick - tick as f64 - share).abs() < 1e-6);
        assert_eq!(view.get(EntityId(2)).unwrap().body, MATCH.body(EntityId(2), tick + 1));
        assert_eq!(view.get(EntityId(3)).unwrap().tier, Tier::Silent);
        assert_eq!(view.moving().map(|drawn| drawn.id).collect::<Vec<_>>(), [CAR, EntityId(2)]);
    }
}

#[test]
fn a_pause_holds_the_picture_and_a_fast_speed_keeps_to_the_budget() {
    let mut playback = MATCH.open();
    playback.update(time(0)).unwrap();
    playback.set_paused(true);
    assert_eq!((playback.update(time(600)).unwrap(), playback.position()), (0, MATCH.first as f64));
    playback.set_paused(false);
    playback.set_speed(64.0).unwrap();
    assert_eq!(playback.update(time(601)).unwrap(), 16);
    playback.set_tick_budget(3).unwrap();
    assert_eq!(playback.update(time(9000)).unwrap(), 3);
    // Nothing is owed for the time that was dropped, and a clock that goes back plays nothing.
    assert_eq!([9000, 5].map(|frame| playback.update(time(frame)).unwrap()), [0, 0]);
    for speed in [-1.0, 64.5, f64::NAN, f64::INFINITY] {
        assert!(matches!(playback.set_speed(speed), Err(PlaybackError::Speed(_))));
    }
    assert!(playback.set_tick_budget(0).is_err() && playback.speed() == 64.0);
}

/// Drawing code that knows nothing of where its picture comes from.
fn dials(source: &dyn ViewSource) -> (i32, usize, usize) {
    let car = source.view().own().unwrap();
    let kind = source.setting().unwrap().kind(car.kind).unwrap();
    let signals = CarSignals::new(kind, &car.state, &source.probe(car)).unwrap();
    let forces: &CarForces = source.telemetry(car.id).unwrap().get().unwrap();
    let grounded = signals.wheels.iter().filter(|wheel| wheel.is_grounded && wheel.spin != 0.0).count();
    assert_eq!(
        source.seated().map(|(client, seat)| (client, seat.entity)).collect::<Vec<_>>(),
        [(ADA, car.id)]
    );
    (signals.gear, grounded, forces.wheels.iter().filter(|wheel| wheel.load > 0.0).count())
}

#[test]
fn the_same_drawing_code_works_on_a_client_and_on_a_playback() {
    let (mut server, mut client) = start();
    let mut playback = MATCH.open();
    playback.follow(Some(CAR));
    for source in [&mut client as &mut dyn ViewSource, &mut playback] {
        source.request_telemetry(CAR, true);
    }
    playback.seek(MATCH.first + 180).unwrap();
    playback.seek(MATCH.first).unwrap();
    for number in 0..10 {
        frame(&mut server, &mut client);
        playback.update(time(number)).unwrap();
    }
    assert_eq!([dials(&client), dials(&playback)], [(1, 4, 4); 2]);
}

#[test]
fn a_playback_knows_what_was_coming_from_when_it_was_scheduled() {
    let mut playback = MATCH.open();
    let (rain, value) = (Condition::Wetness(0.8), Condition::Value(3, 7.0));
    let cases =
        [(179, Some((1, value))), (70, None), (71, Some((11, rain))), (81, Some((1, rain))), (82, None)];
    for (tick, expected) in cases {
        playback.seek(MATCH.first + tick).unwrap();
        let coming = playback.coming().map(|(seconds, change)| ((seconds * 60.0).round() as u64, change));
        assert_eq!(coming.collect::<Vec<_>>(), Vec::from_iter(expected), "{tick}");
    }

    let mut server = empty_server();
    server.schedule(600, fullcircle::Scheduled::Hold(false)).unwrap();
    server.start_recording(std::time::Duration::from_millis(100));
    while server.tick(time(40)) {}
    let mut playback = Playback::from_bytes(server.stop_recording(), models()).unwrap();
    playback.seek(30).unwrap();
    assert_eq!(playback.coming().collect::<Vec<_>>(), [(9.5, Condition::Hold(false))]);
}
