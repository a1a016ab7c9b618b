//! Files that are old, cut short, damaged or failing.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use fullcircle::ViewSource;
use fullcircle::recording::{Playback, PlaybackError, RecordingError, Replay};

use crate::setup::*;

#[test]
fn a_first_release_recording_seeks_to_what_a_replay_steps_to() {
    let file =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../fullcircle-cli/tests/samples/1/match.fcr"))
            .unwrap();
    let mut replay = Replay::open(file.as_slice(), Default::default()).unwrap();
    let mut hashes = vec![(replay.world().tick(), replay.world().hash())];
    while replay.step().unwrap() {
        hashes.push((replay.world().tick(), replay.world().hash()));
    }
    *hashes.last_mut().unwrap() = (replay.world().tick(), replay.world().hash());
    let mut playback = Playback::from_bytes(file.clone(), Default::default()).unwrap();
    assert_eq!((replay.format_version(), playback.ticks()), (1, hashes[0].0..=replay.world().tick()));
    let mut most_seated = 0;
    for &(tick, hash) in hashes.iter().rev().step_by(hashes.len() / 5) {
        playback.seek(tick).unwrap();
        assert_eq!(playback.world().hash(), hash, "at {tick}");
        (0..3).for_each(|frame| _ = playback.update(time(frame)).unwrap());
        assert!(playback.seated().all(|(client, _)| playback.name_of(client).is_some()));
        most_seated = most_seated.max(playback.seated().count());
    }
    assert_eq!(most_seated, 2);
}

#[test]
fn a_file_that_was_cut_short_plays_to_its_last_whole_block() {
    let mut ends = Vec::new();
    for length in (0..MATCH.file.len()).rev().step_by(MATCH.file.len() / 25) {
        match Playback::from_bytes(MATCH.file[..length].to_vec(), models()) {
            Ok(mut playback) => {
                let last = *playback.ticks().end();
                playback.seek(last).unwrap();
                (0..3).for_each(|frame| assert_eq!(playback.update(time(frame)).unwrap(), 0));
                assert!(!playback.is_complete() && playback.is_at_end());
                assert!(last == MATCH.last || playback.world().hash() == MATCH.moments[&last].world.hash());
                ends.push(last);
            }
            Err(error) => {
                assert!(matches!(error, RecordingError::NoStart(_) | RecordingError::NotARecording))
            }
        }
    }
    ends.dedup();
    assert!(ends.len() > 3, "{ends:?}");
}

#[test]
fn damage_is_an_error_that_says_how_much_is_sound() {
    let mut rescued = 0;
    for place in (0..MATCH.file.len()).step_by(MATCH.file.len() / 40) {
        let mut file = MATCH.file.clone();
        file[place] ^= 0x10;
        let error = Playback::from_bytes(file.clone(), models()).unwrap_err();
        if let RecordingError::Corrupt { offset, block: 2.., tick, .. } = error {
            file.truncate(offset as usize);
            assert_eq!(Some(*Playback::from_bytes(file, models()).unwrap().ticks().end()), tick);
            rescued += 1;
        }
    }
    assert!(rescued > 3);
}

struct Disk<'a>(Cursor<Vec<u8>>, &'a Cell<bool>);

impl Read for Disk<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.1.get() { Err(io::Error::other("unplugged")) } else { self.0.read(into) }
    }
}

impl Seek for Disk<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_reader_that_fails_pauses_it_and_it_can_go_on() {
    // The recording need not be at the start of its reader.
    let (is_failing, mut bytes) = (Cell::new(false), Cursor::new([&[7; 100], &MATCH.file[..]].concat()));
    bytes.set_position(100);
    let mut playback = Playback::open(Disk(bytes, &is_failing), models()).unwrap();
    playback.seek(MATCH.first + 180).unwrap();
    playback.update(time(0)).unwrap();
    is_failing.set(true);
    assert!(matches!(playback.update(time(2)), Err(PlaybackError::Recording(RecordingError::Read(_)))));
    assert!(playback.is_paused() && playback.seek(MATCH.first + 95).is_err());
    is_failing.set(false);
    playback.set_paused(false);
    (3..10).for_each(|frame| _ = playback.update(time(frame)).unwrap());
    assert!(playback.world().tick() > MATCH.first + 93);
    assert_eq!(playback.world().hash(), MATCH.moments[&playback.world().tick()].world.hash());
    assert_eq!(playback.view().entities().len(), playback.world().entities().len());
}
