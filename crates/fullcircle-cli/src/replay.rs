//! `fullcircle replay`.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::{Path, PathBuf};

use fullcircle::CauseCounts;
use fullcircle::recording::{self, RecordingError};
use fullcircle::sim::{PHYSICS_VERSION, Threads};
use fullcircle_host::Game;
use serde::Serialize;

use crate::Failure;
use crate::args::threads;
use crate::output::{Progress, log, print_object};

type Player = recording::Replay<BufReader<File>>;

#[derive(clap::Args)]
pub struct Replay {
    /// From `serve --record` or `lab run --record`
    file: PathBuf,
    /// The threads that share each tick. They change nothing but timings
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    ticks: u64,
    seconds: f64,
    /// Every hash was right, and no block was damaged.
    verified: bool,
    hashes: u64,
    /// It was not cut short.
    complete: bool,
    state_hash: String,
    physics_version: u16,
    corrections: CauseCounts,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// A recording that is being played, and how that ended.
pub struct Playing<'a> {
    path: &'a Path,
    pub replay: Player,
    /// The same file, for how far it has been read.
    file: File,
    pub damage: Option<RecordingError>,
    has_ended: bool,
}

pub fn bad_file(path: &Path, error: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("{}: {error}", path.display()))
}

impl<'a> Playing<'a> {
    pub fn open(path: &'a Path, game: &Game) -> Result<Self, Failure> {
        let open = || -> Result<Self, RecordingError> {
            let file = File::open(path)?;
            let replay = Player::open(BufReader::new(file.try_clone()?), game.models().clone())?;
            Ok(Self { path, replay, file, damage: None, has_ended: false })
        };
        open().map_err(|error| bad_file(path, error))
    }

    /// Plays for as long as `wants_more` says so after each tick.
    pub fn play(&mut self, mut wants_more: impl FnMut(&Player) -> bool) {
        let (progress, length) = (Progress::new(), self.file.metadata().map_or(0, |file| file.len()));
        loop {
            match self.replay.step() {
                Ok(true) if wants_more(&self.replay) => {}
                outcome => {
                    return (self.has_ended, self.damage) = (matches!(outcome, Ok(false)), outcome.err());
                }
            }
            if self.replay.world().tick().is_multiple_of(256) {
                progress.set(self.file.stream_position().unwrap_or(0) as f64 / length.max(1) as f64);
            }
        }
    }

    pub fn mismatch(&self) -> Option<String> {
        let theirs = self.replay.physics_version();
        let why = format!(
            "; it was made with physics version {theirs}, and this is {PHYSICS_VERSION}, so only its keyframes are exact"
        );
        self.replay
            .mismatch()
            .map(|mismatch| format!("{mismatch}{}", if theirs == PHYSICS_VERSION { "" } else { &why }))
    }

    pub fn cut_short(&self) -> Option<String> {
        let tick = self.replay.world().tick();
        (self.has_ended && !self.replay.is_complete())
            .then(|| format!("the recording was cut short, and its last whole block ends at tick {tick}"))
    }
}

impl Replay {
    pub fn run(self, game: &Game) -> Result<(), Failure> {
        let mut playing = Playing::open(&self.file, game)?;
        let (first, mut corrections) = (playing.replay.world().tick(), CauseCounts::default());
        playing.replay.set_threads(self.threads);
        playing.play(|replay| {
            replay
                .players()
                .iter()
                .filter_map(|player| player.miss)
                .for_each(|miss| corrections.add(miss.origin.cause));
            true
        });
        playing.cut_short().inspect(|remark| log(format_args!("warning: {remark}")));
        let (replay, world) = (&playing.replay, playing.replay.world());
        let error = playing.damage.as_ref().map(RecordingError::to_string).or(playing.mismatch());
        let summary = Summary {
            ticks: world.tick() - first,
            seconds: (world.tick() - first) as f64 / f64::from(world.setting().tick_rate()),
            verified: error.is_none(),
            hashes: replay.hashes_verified(),
            complete: replay.is_complete(),
            state_hash: format!("{:016x}", world.hash()),
            physics_version: replay.physics_version(),
            corrections,
            error: error.clone().filter(|_| self.json),
        };
        print_object(&summary, self.json)?;
        match error {
            Some(error) if playing.damage.is_some() => Err(bad_file(playing.path, error)),
            Some(error) => Err(Failure::Other(error)),
            None => Ok(()),
        }
    }
}
