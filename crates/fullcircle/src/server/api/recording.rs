//! Recording the match.

use std::time::Duration;

use crate::recording::Recorder;
use crate::{ClientId, Correction, Server};

impl Server {
    /// Starts a [recording](crate::recording) of the world as it is, in the place of any that is under way.
    ///
    /// A keyframe costs about 100 bytes for each entity that has moved since the last. 5 s suits a match. This call
    /// packs the level, which takes seconds for a large one, so make it before players join.
    pub fn start_recording(&mut self, between_keyframes: Duration) {
        let ticks = self.current.world.setting().ticks_in(between_keyframes.as_secs_f64());
        let mut recorder = Recorder::new(
            &self.current.world,
            self.current.level_edits.all().iter().map(|edit| edit.1).collect(),
            ticks,
        );
        for (client, _) in self.players() {
            recorder.note_name(client, self.name_of(client).unwrap_or_default());
        }
        self.current.recorder = Some(recorder);
    }

    /// The bytes that are ready, to add to the recording's file. They come in whole blocks, at least every 60 ticks,
    /// and pile up until they are taken.
    pub fn take_recording(&mut self) -> Vec<u8> {
        self.current.recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    /// Ends the recording, and returns the rest of its bytes.
    pub fn stop_recording(&mut self) -> Vec<u8> {
        let Some(mut recorder) = self.current.recorder.take() else { return Vec::new() };
        recorder.note_edited(self.current.changes.changed());
        recorder.finish(&self.current.world)
    }

    /// Adds a client's own account of a correction to the recording, if there is one.
    ///
    /// The inspector can estimate a correction from the match, but only the client knows how far it moved and what it
    /// held. Clients do not send these, so this is for those in the same process. Give all of a client's or none: the
    /// inspector lists them in the place of its own estimates.
    pub fn record_correction(&mut self, client: ClientId, correction: &Correction) {
        if let Some(recorder) = &mut self.current.recorder {
            recorder.note_correction(&self.current.world, client, correction, true);
        }
    }

    /// As [`record_correction`](Self::record_correction), for one that your own figures leave out, as in a warm-up.
    /// The inspector counts those apart, so that the rest agree with your figures.
    pub fn record_uncounted_correction(&mut self, client: ClientId, correction: &Correction) {
        if let Some(recorder) = &mut self.current.recorder {
            recorder.note_correction(&self.current.world, client, correction, false);
        }
    }
}
