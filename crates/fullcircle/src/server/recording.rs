//! Recording the match.

use std::time::Duration;

use super::Server;
use crate::kinds::kind_of;
use crate::recording::{Recorder, Testimony};
use crate::{ClientId, Correction};

impl Server {
    /// Starts a [recording](crate::recording) of the world as it is, in the place of any that is under way.
    ///
    /// A keyframe costs about 100 bytes for each entity that has moved since the last. 5 s suits a match. This call
    /// packs the level, which takes seconds for a large one, so make it before players join.
    pub fn start_recording(&mut self, between_keyframes: Duration) {
        let ticks = self.world.setting().ticks_in(between_keyframes.as_secs_f64());
        let mut recorder = Recorder::new(&self.world, self.edits.iter().map(|edit| edit.1).collect(), ticks);
        self.players.values().for_each(|player| recorder.note_name(player.client, &player.name));
        self.recorder = Some(recorder);
    }

    /// The bytes that are ready, to add to the recording's file. They come in whole blocks, at least every 60 ticks,
    /// and pile up until they are taken.
    pub fn take_recording(&mut self) -> Vec<u8> {
        self.recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    /// Ends the recording, and returns the rest of its bytes.
    pub fn stop_recording(&mut self) -> Vec<u8> {
        let Some(mut recorder) = self.recorder.take() else { return Vec::new() };
        recorder.note_edited(&self.changed);
        recorder.finish(&self.world)
    }

    /// Adds a client's own account of a correction to the recording, if there is one.
    ///
    /// The inspector works out the rest from the match, but only the client knows what it held in a divergence, or
    /// what input it gave when that never arrived. Clients do not send these, so this is for those in the same process.
    pub fn record_correction(&mut self, client: ClientId, correction: &Correction) {
        let kind = kind_of(&self.world, correction.compared.0);
        if let Some((recorder, kind)) = self.recorder.as_mut().zip(kind) {
            recorder.note_testimony(Testimony::new(client, correction, kind));
        }
    }

    pub(super) fn step(&mut self) {
        let Some(recorder) = &mut self.recorder else { return self.world.step_seats(&self.inputs) };
        recorder.note_edited(&self.changed);
        recorder.step(&mut self.world, &self.inputs);
    }
}
