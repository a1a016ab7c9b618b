//! A seek is short, and exact.

use std::collections::BTreeMap;
use std::time::Duration;

use fullcircle::recording::{Playback, PlaybackError};
use fullcircle::sim::{EntityId, KindId};
use fullcircle::{ClientEvent, ViewSource};

use crate::setup::*;

pub fn assert_is_as_on_the_server(playback: &Playback) {
    let (world, tick) = (playback.world(), playback.world().tick());
    let truth = &MATCH.moments[&tick];
    assert_eq!(world.hash(), truth.world.hash(), "at {tick}");
    assert!(world.level().scenery(0) == truth.world.level().scenery(0), "at {tick}");
    assert!(world.setting().def().definitions == truth.world.setting().def().definitions, "at {tick}");
    assert_eq!(playback.conditions(), Some(*truth.world.conditions()), "at {tick}");
    assert_eq!(playback.properties(), &truth.properties, "at {tick}");
    assert_eq!(playback.seated().collect::<Vec<_>>(), truth.seated, "at {tick}");
    let drawn = playback.view().entities().map(|drawn| (drawn.id, drawn.kind, &drawn.state));
    assert!(drawn.eq(truth.world.entities().map(|it| (it.id, it.kind, &it.state))), "at {tick}");
}

#[test]
fn a_seek_steps_under_one_interval_and_lands_on_the_servers_hash() {
    let mut playback = MATCH.open();
    assert_eq!(playback.ticks(), MATCH.first..=MATCH.last);
    assert_eq!(playback.keyframes(), [0, 90, 180, 270, 300].map(|ticks| MATCH.first + ticks));
    assert_is_as_on_the_server(&playback);
    let mut random = fastrand::Rng::with_seed(1);
    let edges = [300, 0, 181, 180, 179, 91, 90, 89, 270, 300, 300, 299, 1, 231];
    for ticks in edges.into_iter().chain((0..30).map(|_| random.u64(0..=300))) {
        let stepped = playback.seek(MATCH.first + ticks).unwrap();
        assert!(stepped <= ticks % KEYFRAME_TICKS, "{stepped} to reach {ticks}");
        assert_eq!(playback.position(), (MATCH.first + ticks) as f64);
        assert_is_as_on_the_server(&playback);
        assert!(playback.view().events().is_empty());
        assert_eq!(playback.name_of(ADA), Some("Ada"));
    }
    assert!(playback.mismatch().is_none());
}

#[test]
fn a_seek_a_little_way_on_steps_only_the_ticks_between() {
    let mut playback = MATCH.open();
    assert_eq!(playback.seek(MATCH.first + 100).unwrap(), 10);
    for tick in MATCH.first + 101..MATCH.first + 105 {
        assert_eq!(playback.seek(tick).unwrap(), 1);
    }
}

#[test]
fn a_seek_tells_of_the_definitions_that_differ() {
    let mut playback = MATCH.open();
    assert_eq!(playback.poll_event(), Some(ClientEvent::Joined));
    for (ticks, differs) in [(100, true), (180, false), (10, true), (270, false)] {
        playback.seek(MATCH.first + ticks).unwrap();
        let events: Vec<_> = std::iter::from_fn(|| playback.poll_event()).collect();
        assert_eq!(events.contains(&ClientEvent::Redefined(KindId(0))), differs, "at {ticks}");
        assert!(!events.contains(&ClientEvent::Redefined(CRATE)));
    }
}

#[test]
fn events_alone_keep_a_game_up_to_date_with_properties_and_kinds() {
    let (mut playback, mut known, mut kinds) = (MATCH.open(), BTreeMap::new(), Vec::new());
    playback.set_speed(7.0).unwrap();
    for ticks in [0, 135, 270, 170, 150, 0, 300] {
        playback.seek(MATCH.first + ticks).unwrap();
        for frame in 0..6 {
            playback.update(time(frame)).unwrap();
            while let Some(event) = playback.poll_event() {
                match event {
                    ClientEvent::PropertyChanged { owner, name, value: Some(value), .. } => {
                        assert_ne!(known.insert((owner, name), value.clone()), Some(value));
                    }
                    ClientEvent::PropertyChanged { owner, name, .. } => {
                        _ = known.remove(&(owner, name)).unwrap()
                    }
                    ClientEvent::KindAdded(kind) => kinds.push((ticks, None, kind)),
                    ClientEvent::KindChanged { entity, kind, .. } => kinds.push((ticks, Some(entity), kind)),
                    _ => {}
                }
            }
            let truth = MATCH.moments[&playback.world().tick()].properties.iter();
            assert!(truth.eq(known.iter().map(|((owner, name), value)| (*owner, name.as_str(), value))));
        }
    }
    let changed = Some(EntityId(3));
    assert_eq!(kinds, [(135, None, ADDED), (135, changed, ADDED), (150, changed, ADDED), (300, None, ADDED)]);
}

#[test]
fn a_tick_that_is_not_there_is_an_error_and_changes_nothing() {
    let mut playback = MATCH.open();
    playback.seek(MATCH.first + 3).unwrap();
    for tick in [MATCH.first - 1, MATCH.last + 1, u64::MAX] {
        assert!(matches!(playback.seek(tick), Err(PlaybackError::NoSuchTick { .. })));
    }
    assert_eq!(playback.tick(), Some(MATCH.first + 3));
}

/// With a keyframe at every other tick, 50 sleeping crates, and one that is moved now and then.
fn long_match(ticks: u64) -> (Vec<u8>, Vec<u64>) {
    let mut server = empty_server();
    let mut put = |x: i32| server.spawn_asleep(CRATE, at(f64::from(x) * 3.0 - 75.0, 0.5, 0.0)).unwrap();
    let mut last = (0..50).map(&mut put).collect::<Vec<_>>()[49];
    server.start_recording(Duration::from_millis(33));
    let mut hashes = vec![server.world().hash()];
    for tick in 0..ticks {
        if tick % 7 == 0 {
            server.remove(last).unwrap();
            last = server.spawn_asleep(CRATE, at((tick % 50) as f64, 0.5, 30.0)).unwrap();
        }
        assert!(server.tick(server.next_tick_at()));
        hashes.push(server.world().hash());
    }
    (server.stop_recording(), hashes)
}

#[test]
fn the_index_of_a_long_match_grows_only_by_the_ticks_of_its_keyframes() {
    let [short, long] = [256, 2048].map(|ticks| {
        let ((file, hashes), mut playback) = (long_match(ticks), None);
        let open = || playback = Some(Playback::open(std::io::Cursor::new(&file), models()).unwrap());
        let (held, mut playback) = (allocation_counter::measure(open).bytes_current, playback.unwrap());
        for tick in (0..=ticks).rev().step_by(61) {
            assert!(playback.seek(tick).unwrap() < 2);
            assert_eq!(playback.world().hash(), hashes[tick as usize]);
        }
        held
    });
    // The list of ticks may have twice the room that it needs.
    assert!(long - short < 2 * 8 * 1024 + 4096, "{short} and {long} bytes");
}
