//! A recording in a Bevy app.

use std::io::{Read, Seek};

use bevy::prelude::*;
use fullcircle::recording::{Playback, PlaybackError, RecordingError};
use fullcircle::sim::EntityId;
use fullcircle::sim::model::Models;

use crate::GameClient;
use crate::source::Spawned;

/// What a [`GamePlayback`] can read from, such as a `File` or a `Cursor`.
pub trait RecordingReader: Read + Seek + Send + Sync + 'static {}

impl<R: Read + Seek + Send + Sync + 'static> RecordingReader for R {}

/// A recording that drives the same components and messages as a [`GameClient`]. It derefs to the [`Playback`], to pause,
/// seek and follow. The entity that it follows is the [`Own`](crate::Own) one.
///
/// Putting another in its place, or removing it, despawns all that it made. While there is a `GameClient` too, it waits.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use fullcircle_bevy::{FullcircleClientPlugin, GamePlayback};
/// let mut playback = GamePlayback::open(std::fs::File::open("match.fcr")?, Default::default())?;
/// let first = playback.world().entities().next().map(|entity| entity.id);
/// playback.follow(first);
/// App::new().add_plugins((DefaultPlugins, FullcircleClientPlugin)).insert_resource(playback).run();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Resource, Deref, DerefMut)]
pub struct GamePlayback {
    #[deref]
    pub(crate) playback: Playback<Box<dyn RecordingReader>>,
    pub(crate) spawned: Spawned,
}

/// The recording could not be read any further, and the [`GamePlayback`] has paused.
#[derive(Message, Debug, Deref)]
pub struct PlaybackFailed(pub PlaybackError);

impl GamePlayback {
    /// As [`Playback::open`]. It starts at its first tick, playing.
    pub fn open(reader: impl RecordingReader, models: Models) -> Result<Self, RecordingError> {
        let reader: Box<dyn RecordingReader> = Box::new(reader);
        Ok(Self { playback: Playback::open(reader, models)?, spawned: Spawned::default() })
    }

    /// The Bevy entity that stands for one of the recording's, while that exists.
    pub fn entity(&self, id: EntityId) -> Option<Entity> {
        self.spawned.entities.get(&id).copied()
    }
}

pub(crate) fn play(
    mut playback: If<ResMut<GamePlayback>>,
    (client, time): (Option<Res<GameClient>>, Res<Time<Real>>),
    mut failures: MessageWriter<PlaybackFailed>,
) {
    if client.is_some() {
        playback.spawned = Spawned::default();
    } else if let Err(error) = playback.update(time.elapsed()) {
        failures.write(PlaybackFailed(error));
    }
}
