//! A recording plays the match again, and says where it cannot.

use std::sync::LazyLock;
use std::time::Duration;

use fastrand::Rng;
use fullcircle::recording::{FORMAT_VERSION, RecordingError, Replay};
use fullcircle::sim::level::{LevelEdit, TerrainChange};
use fullcircle::sim::{BlastDef, KindId, ModelDef, Vec3, def};
use fullcircle::tamper::Stored;
use fullcircle::{Cause, CauseCounts};
use fullcircle_lab::{Inspection, Link, Scenario};

use crate::setup::*;

const PREAMBLE: usize = 12;
const HEAD: usize = 12;

/// A match in which the game makes every sort of edit.
struct Match {
    bytes: Vec<u8>,
    first: u64,
    /// From the first tick on.
    hashes: Vec<u64>,
    corrections: CauseCounts,
}

static MATCH: LazyLock<Match> = LazyLock::new(|| {
    let mut rig = yard(Link::new(120.0, 10.0, 0.05));
    let cars = [(); 2].map(|()| join(&mut rig, weave));
    let stack = [0.0, 0.8, 1.6].map(|height| stand(&mut rig, "crate", [100.0, height, 0.0]));
    let hollow = |depth| LevelEdit::Terrain {
        centre_m: [0.0; 2],
        radius_m: 900.0,
        change: TerrainChange::Lower(depth),
    };
    rig.server.edit_level(hollow(0.01)).unwrap();
    rig.run(3.0).unwrap();
    let (first, before) = (rig.server.world().tick(), rig.server.stats().corrections);
    rig.server.start_recording(Duration::from_secs(2));
    let (mut bytes, mut hashes) = (Vec::new(), vec![rig.server.world().hash()]);
    for tick in 0..500 {
        let server = &mut rig.server;
        match tick {
            0 => server.push(cars[0], Vec3::X * 3000.0, None).unwrap(),
            60 => server.remove(stack[0]).unwrap(),
            100 => _ = stand(&mut rig, "boat", [120.0, 1.0, 0.0]),
            150 => server.edit_level(hollow(0.2)).unwrap(),
            200 => {
                let mut model = server.world().setting().def().definitions[0].model.clone();
                let ModelDef::Car(car) = &mut model else { panic!() };
                car.axles.push(car.axles[1].clone());
                car.axles[1].ahead_m = -0.8;
                server.redefine(KindId(0), model).unwrap();
            }
            260 => {
                let centre = server.world().get(stack[1]).unwrap().state.position() + 1.0;
                server
                    .explode(centre, &def!(BlastDef { radius_m: 9.0, impulse_n_s_m2: 300.0, damage: 9.0 }))
                    .unwrap();
            }
            300 => server.damage(cars[1], 100.0).unwrap(),
            360 => rig.players[1].client.disconnect("done"),
            _ => {}
        }
        rig.tick().unwrap();
        hashes.push(rig.server.world().hash());
        bytes.extend(rig.server.take_recording());
    }
    bytes.extend(rig.server.stop_recording());
    let (after, mut corrections) = (rig.server.stats().corrections, CauseCounts::default());
    for &cause in Cause::ALL {
        (before.of(cause)..after.of(cause)).for_each(|_| corrections.add(cause));
    }
    Match { bytes, first, hashes, corrections }
});

/// The replay where it stopped, and why if that was an error.
fn play(bytes: &[u8]) -> Result<(Replay<&[u8]>, Option<RecordingError>), RecordingError> {
    let mut replay = Replay::open(bytes, Default::default())?;
    let error =
        std::iter::repeat_with(|| replay.step()).find(|step| !matches!(step, Ok(true))).unwrap().err();
    Ok((replay, error))
}

/// Where each block starts, and where the last ends.
fn block_starts(bytes: &[u8]) -> Vec<usize> {
    let next =
        |&start: &usize| Some(start + HEAD + u32::from_le_bytes(*bytes[start..].first_chunk()?) as usize);
    std::iter::successors(Some(PREAMBLE), next).collect()
}

/// Changes what one block holds, and gives it the checksums that go with that.
fn forged(number: usize, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let (bytes, starts) = (&MATCH.bytes, block_starts(&MATCH.bytes));
    let (start, end) = (starts[number], starts[number + 1]);
    let mut plain = miniz_oxide::inflate::decompress_to_vec(&bytes[start + HEAD..end]).unwrap();
    change(&mut plain);
    let packed = miniz_oxide::deflate::compress_to_vec(&plain, 1);
    let fields = [packed.len() as u32, crc32fast::hash(&packed)].map(u32::to_le_bytes).concat();
    let check = crc32fast::hash(&[&fields[..], &(number as u64).to_le_bytes()].concat());
    [&bytes[..start], &fields, &check.to_le_bytes(), &packed, &bytes[end..]].concat()
}

#[test]
fn every_tick_comes_out_the_same_through_every_sort_of_edit() {
    let mut replay = Replay::open(MATCH.bytes.as_slice(), Default::default()).unwrap();
    let (mut hashes, mut corrections) = (vec![replay.world().hash()], CauseCounts::default());
    while replay.step().unwrap() {
        hashes.push(replay.world().hash());
        let misses = replay.players().iter().filter_map(|player| player.miss);
        misses.for_each(|miss| corrections.add(miss.origin.cause));
    }
    assert!(replay.is_verified() && replay.is_complete() && replay.hashes_verified() == 10);
    assert!(hashes == MATCH.hashes);
    assert!(corrections == MATCH.corrections && corrections.of(Cause::ServerEdit) >= 4, "{corrections:?}");
}

#[test]
fn scenarios_with_seats_shells_joints_and_craters_verify() {
    for name in ["swap", "gunner", "trailer", "crater", "walk"] {
        let mut run =
            Scenario::named(name).unwrap().start(&options(Link::new(150.0, 10.0, 0.03), 2)).unwrap();
        run.rig.server.start_recording(Duration::from_secs(5));
        while run.step().unwrap() {}
        let bytes = run.rig.server.stop_recording();
        let (replay, error) = play(&bytes).unwrap();
        assert!(error.is_none() && replay.is_verified(), "{name}: {error:?} {:?}", replay.mismatch());
        assert_eq!(replay.world().hash(), run.rig.server.world().hash(), "{name}");
    }
}

#[test]
fn one_that_was_cut_short_plays_up_to_its_last_whole_block() {
    let starts = block_starts(&MATCH.bytes);
    for (block, &start) in starts.iter().enumerate().take(starts.len() - 1).skip(2) {
        for cut in [start, start + 1, start + HEAD, starts[block + 1] - 1] {
            let (replay, error) = play(&MATCH.bytes[..cut]).unwrap();
            let ticks = (60 * (block - 2)).min(500);
            assert!(error.is_none() && replay.is_verified() && !replay.is_complete(), "cut at {cut}");
            assert_eq!(replay.world().hash(), MATCH.hashes[ticks], "cut at {cut}");
        }
    }
    for cut in [PREAMBLE, starts[1] - 1, starts[1], starts[2] - 1] {
        assert!(matches!(play(&MATCH.bytes[..cut]), Err(RecordingError::NoStart(at)) if at == cut as u64));
    }
}

#[test]
fn any_flipped_bit_is_reported_with_its_block_and_all_before_it_plays() {
    let (starts, mut random) = (block_starts(&MATCH.bytes), Rng::with_seed(1));
    for (number, ends) in starts.windows(2).enumerate() {
        for at in [ends[0] + random.usize(..HEAD), random.usize(ends[0] + HEAD..ends[1])] {
            let mut bytes = MATCH.bytes.clone();
            bytes[at] ^= 1 << random.u8(..8);
            let error = play(&bytes).map_or_else(Some, |(_, error)| error);
            let Some(RecordingError::Corrupt { block, offset, tick, .. }) = error else {
                panic!("{error:?}")
            };
            let played = number.checked_sub(2).map(|spans| MATCH.first + (60 * spans as u64).min(500));
            assert_eq!((block, offset), (number as u64, ends[0] as u64));
            assert!(number == 1 || tick == played, "block {number} follows {tick:?}");
        }
    }
}

#[test]
fn a_block_that_has_gone_missing_is_noticed() {
    let starts = block_starts(&MATCH.bytes);
    let bytes = [&MATCH.bytes[..starts[4]], &MATCH.bytes[starts[5]..]].concat();
    assert!(matches!(play(&bytes).unwrap().1, Some(RecordingError::Corrupt { block: 4, .. })));
}

#[test]
fn a_forged_span_is_refused_for_its_size_before_it_is_read() {
    let (blocks, vast) = (Stored::Recording.unseal(&MATCH.bytes), vec![0; (128 << 20) + 1]);
    let bytes = Stored::Recording.seal([&blocks[0][..], &blocks[1], &vast]);
    let error = play(&bytes).map_or_else(Some, |(_, error)| error);
    assert!(matches!(error, Some(RecordingError::Corrupt { block: 2, .. })), "{error:?}");
    assert!(error.unwrap().to_string().contains("128 MiB"));
}

#[test]
fn other_files_and_later_versions_are_told_apart() {
    assert!(matches!(play(b"tick,entity,x,y,z\n"), Err(RecordingError::NotARecording)));
    assert!(matches!(play(b""), Err(RecordingError::NotARecording)));
    let mut later = MATCH.bytes.clone();
    later[PREAMBLE - 2] += 1;
    assert!(matches!(play(&later), Err(RecordingError::TooNew(version)) if version == FORMAT_VERSION + 1));
}

#[test]
fn other_physics_fails_to_verify_names_a_field_and_is_put_back_by_keyframes() {
    let heavier = forged(0, |plain| {
        let key = plain.windows(7).position(|bytes| bytes == b"mass_kg").unwrap();
        // The top of the number's fraction, after its type and its exponent.
        plain[key + 9] ^= 0x20;
    });
    let (replay, error) = play(&heavier).unwrap();
    let mismatch = replay.mismatch().unwrap();
    assert!(error.is_none() && !replay.is_verified() && replay.is_complete(), "{error:?}");
    assert_eq!((mismatch.last_right, mismatch.tick), (MATCH.first, MATCH.first + 60));
    assert!(mismatch.to_string().contains("position[0] of entity"), "{mismatch}");
    assert_eq!(Some(&replay.world().hash()), MATCH.hashes.last());
}

#[test]
fn nonsense_with_the_right_checksums_never_panics() {
    let (blocks, mut random, mut noticed) = (block_starts(&MATCH.bytes).len() - 1, Rng::with_seed(2), 0);
    for _ in 0..150 {
        let bytes = forged(random.usize(..blocks), |plain| {
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..plain.len());
                plain[at] = [0, 0x7f, 0xff, random.u8(..)][random.usize(..4)];
            }
        });
        let mut inspection = Inspection::new(0..=u64::MAX);
        let inspect = |mut replay: Replay<&[u8]>| {
            while inspection.observe(&replay) && replay.step()? {}
            Ok(replay.is_verified())
        };
        noticed +=
            usize::from(!matches!(Replay::open(&bytes[..], Default::default()).and_then(inspect), Ok(true)));
    }
    assert!(noticed > 75, "only {noticed} were noticed");
}
