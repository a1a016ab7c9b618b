//! Recording the match.

use std::time::Duration;

use crate::recording::{Opening, Recorder};
use crate::{ClientId, Correction, Server};

impl Server {
    /// Starts a [recording](crate::recording) of the world as it is, in the place of any that is under way.
    ///
    /// A keyframe costs about 100 bytes for each entity that has moved since the last. 5 s suits a match. This call
    /// packs the level, which takes seconds for a large one, so make it before players join.
    pub fn start_recording(&mut self, between_keyframes: Duration) {
        let opening = self.start_recording_unpacked(between_keyframes).into_bytes();
        if let Some(recorder) = &mut self.current.recorder {
            recorder.prepend(opening);
        }
    }

    /// As [`start_recording`](Self::start_recording), but it leaves the packing of the level to the caller, so that a new
    /// file can begin while people play. The file is the opening's bytes, and then all that is taken from the server.
    pub fn start_recording_unpacked(&mut self, between_keyframes: Duration) -> Opening {
        let ticks = self.current.world.setting().ticks_in(between_keyframes.as_secs_f64());
        self.current.commit_properties();
        let mut recorder = Recorder::new(&self.current.world, self.properties(), ticks);
        for (client, _) in self.players() {
            recorder.note_name(client, self.name_of(client).unwrap_or_default());
        }
        self.current.scheduled.conditions().for_each(|(tick, change)| recorder.note_announced(tick, change));
        (self.current.recorder, self.ended_recording) = (Some(recorder), Vec::new());
        Opening::new(&self.current.world)
    }

    /// The bytes that are ready, to add to the recording's file. They come in whole blocks, at least every 60 ticks,
    /// and pile up until they are taken. With over 1 GiB waiting the recording ends, as if it had been cut short.
    pub fn take_recording(&mut self) -> Vec<u8> {
        self.current
            .recorder
            .as_mut()
            .map_or_else(|| std::mem::take(&mut self.ended_recording), Recorder::take)
    }

    /// Ends the recording, and returns the rest of its bytes. After a [change of level](Self::change_level) has ended
    /// one, this returns the rest of that.
    pub fn stop_recording(&mut self) -> Vec<u8> {
        self.current.commit_properties();
        let Some(mut recorder) = self.current.recorder.take() else { return self.take_recording() };
        recorder.note_edited(self.current.changes.changed());
        recorder.finish(&self.current.world)
    }

    /// Adds a client's own report of a correction to the recording, if there is one.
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
