//! A lap, kept and drawn again.

use fullcircle::ViewSource;
use fullcircle::recording::{Ghost, GhostError, PlaybackError};
use fullcircle::sim::car::CarSignals;
use fullcircle::sim::{EntityId, KindId, World};

use crate::setup::*;

fn lap(ticks: std::ops::RangeInclusive<u64>) -> Ghost {
    let mut ghost = Ghost::new(CAR, MATCH.first + ticks.start());
    ticks.for_each(|ticks| ghost.capture_world(&MATCH.moments[&(MATCH.first + ticks)].world).unwrap());
    ghost
}

#[test]
fn one_from_a_recording_is_the_servers_run_across_redefinitions() {
    let mut playback = MATCH.open();
    playback.seek(MATCH.first + 100).unwrap();
    let bytes = playback.ghost(CAR, MATCH.first + 60..=MATCH.first + 240).unwrap().to_bytes();
    assert_eq!(playback.world().hash(), MATCH.moments[&(MATCH.first + 100)].world.hash());
    assert_eq!(bytes, lap(60..=240).to_bytes());
    assert!(bytes.len() < 181 * 60, "{} bytes", bytes.len());

    let (ghost, setting) = (Ghost::from_bytes(&bytes).unwrap(), yard(definitions()));
    assert_eq!((ghost.seconds(), ghost.kind_name()), (3.0, Some("saloon")));
    let truth = |ticks: u64| MATCH.body(CAR, MATCH.first + 60 + ticks).position;
    let drawn = |seconds| ghost.sample(&setting, seconds).unwrap();
    for ticks in 0..180 {
        let halfway = drawn((ticks as f64 + 0.5) / 60.0).body.position;
        assert!(halfway.distance(truth(ticks).lerp(truth(ticks + 1), 0.5)) < 1e-6);
    }
    assert_eq!(drawn(3.0).state, MATCH.moments[&(MATCH.first + 240)].world.get(CAR).unwrap().state);
    assert_eq!([-1.0, f64::NAN, 1e300].map(|seconds| drawn(seconds).body.position), [0, 0, 180].map(truth));
}

#[test]
fn it_is_drawn_with_its_wheels_in_a_match_whose_kinds_have_changed() {
    let ghost = Ghost::from_bytes(&lap(0..=50).to_bytes()).unwrap();
    let (setting, playback) = (yard(vec![definitions().remove(1), saloon(TURBO)]), MATCH.open());
    let drawn = ghost.sample(&setting, 0.5).unwrap();
    let (world, kind) = (&MATCH.moments[&(MATCH.first + 30)].world, &setting.kinds()[1]);
    let car = world.get(CAR).unwrap();
    assert!(drawn.kind == KindId(1) && drawn.state.values().len() != car.state.values().len());
    let probes = kind.probe_steered(&drawn.body, &drawn.state, setting.level(), std::iter::empty());
    let ours = CarSignals::new(kind, &drawn.state, &probes).unwrap();
    let theirs = CarSignals::new(&world.setting().kinds()[0], &car.state, &probes).unwrap();
    for (ours, theirs) in ours.wheels.iter().zip(&theirs.wheels) {
        assert!(ours.is_grounded && ours.spin != 0.0);
        assert_eq!((ours.spin, ours.steering, ours.travel), (theirs.spin, theirs.steering, theirs.travel));
    }
    assert_eq!(playback.probe_level(&ghost.sample(playback.world().setting(), 0.5).unwrap()), probes);
    let without = yard(definitions().split_off(1));
    assert_eq!(ghost.sample(&without, 0.0).err(), Some(GhostError::UnknownKind("saloon".into())));
}

#[test]
fn one_from_a_client_at_30_frames_a_second_follows_the_servers_run() {
    let (mut server, mut client) = start();
    let start = client.tick().unwrap();
    let (mut seen, mut truth) = (Ghost::new(CAR, start), Ghost::new(CAR, start));
    for number in 0..120 {
        frame(&mut server, &mut client);
        truth.capture_world(server.world()).unwrap();
        if number % 2 == 0 {
            seen.capture_view(&client).unwrap();
        }
    }
    let at = |ghost: &Ghost, seconds| ghost.sample(server.world().setting(), seconds).unwrap().body.position;
    assert!(at(&truth, 0.1).distance(at(&truth, 1.7)) > 2.0);
    for seconds in (10..170).map(|hundredths| f64::from(hundredths) / 100.0) {
        assert!(at(&seen, seconds).distance(at(&truth, seconds)) < 0.005, "at {seconds} s");
    }
}

#[test]
fn misuse_is_an_error() {
    let (mut playback, mut empty) = (MATCH.open(), Ghost::new(CAR, 0));
    let setting = playback.world().setting().clone();
    assert_eq!(
        Ghost::from_bytes(&empty.to_bytes()).unwrap().sample(&setting, 0.0).err(),
        Some(GhostError::Empty)
    );
    let mut world = World::at_tick(setting, 500);
    assert_eq!(empty.capture_world(&world), Err(GhostError::NoSuchEntity(CAR)));
    assert_eq!(world.spawn(CRATE, at(0.0, 1.0, 0.0)).unwrap(), CAR);
    assert_eq!(lap(0..=1).capture_world(&world), Err(GhostError::OtherEntity));
    let absent = playback.ghost(EntityId(3), MATCH.first + 2..=MATCH.first + 30);
    assert!(matches!(absent, Err(PlaybackError::Ghost(GhostError::NoSuchEntity(_)))));
    assert!(matches!(playback.ghost(CAR, 0..=MATCH.last), Err(PlaybackError::NoSuchTick { .. })));
    assert!(playback.tick() == Some(MATCH.first) && !playback.is_paused());
}

/// A ghost's file around blocks of any content, with the right checksums.
fn file_of(blocks: &[Vec<u8>]) -> Vec<u8> {
    let mut file = b"fc-ghost\r\n\x01\x00".to_vec();
    for (number, block) in (0u64..).zip(blocks) {
        let packed = miniz_oxide::deflate::compress_to_vec(block, 1);
        let head = [packed.len() as u32, crc32fast::hash(&packed)].map(u32::to_le_bytes).concat();
        let check = crc32fast::hash(&[&head[..], &number.to_le_bytes()].concat());
        file.extend([head, check.to_le_bytes().into(), packed].concat());
    }
    file
}

#[test]
fn bad_bytes_are_an_error_or_a_ghost_that_can_be_drawn() {
    let (bytes, playback) = (lap(0..=3).to_bytes(), MATCH.open());
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x10;
        assert!(Ghost::from_bytes(&damaged).is_err() && Ghost::from_bytes(&bytes[..place]).is_err());
    }
    assert_eq!(Ghost::from_bytes(&MATCH.file).err(), Some(GhostError::NotAGhost));

    let second = 24 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let blocks = [&bytes[24..second], &bytes[second + 12..]]
        .map(|it| miniz_oxide::inflate::decompress_to_vec(it).unwrap());
    assert_eq!(Ghost::from_bytes(&file_of(&blocks)).unwrap().to_bytes(), bytes);
    let (mut random, mut drawn) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..400 {
        let mut forged = blocks.clone();
        let block = &mut forged[random.usize(..2)];
        let place = random.usize(..block.len());
        block[place] = random.u8(..);
        let sample = |ghost: Ghost| ghost.sample(playback.world().setting(), 0.025);
        if let Ok(entity) = Ghost::from_bytes(&file_of(&forged)).and_then(sample) {
            assert!(entity.body.position.is_finite() && entity.body.rotation.is_normalized());
            assert_eq!(playback.probe_level(&entity).len(), 4);
            drawn += 1;
        }
    }
    assert!((50..400).contains(&drawn), "{drawn}");
}
