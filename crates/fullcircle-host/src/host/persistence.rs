//! When a host writes its save and its recording, and what it puts in the save.

use std::io;
use std::time::Duration;

use fullcircle::ServerEvent;
use fullcircle_quic::SERVER_STOPPED;
use tracing::error;

use super::{Host, HostEvent};
use crate::storage::{HostData, Saver};
use crate::{HostError, Recording};

pub(super) struct Persistence {
    pub saver: Option<Saver>,
    pub recording: Recording,
    pub game_name: &'static str,
    pub mode: Option<&'static str>,
    pub game_data: Vec<u8>,
}

impl Persistence {
    pub fn save_soon(&mut self) {
        self.saver.iter_mut().for_each(Saver::make_due);
    }
}

impl Host {
    /// For a program that is its own rules: the bytes that it keeps in the save. At first they are the save's, if this
    /// game wrote it.
    pub fn game_data(&self) -> &[u8] {
        &self.persistence.game_data
    }

    /// Changes them. It is enough to do so when [`is_save_due`](Self::is_save_due), just before [`send`](Self::send).
    pub fn set_game_data(&mut self, bytes: Vec<u8>) {
        self.persistence.game_data = bytes;
    }

    /// Whether the next [`send`](Self::send) will save, or the host is stopping and so about to.
    pub fn is_save_due(&self) -> bool {
        self.persistence.saver.as_ref().is_some_and(|saver| self.is_stopping() || saver.is_due())
    }

    pub(super) fn persist(&mut self, now: Duration) {
        self.persistence.recording.keep_up(&mut self.server).unwrap_or_else(|error| error!("{error}"));
        if self.persistence.saver.as_ref().is_some_and(Saver::is_due)
            && self.are_rules_informed()
            && let Some(mut saver) = self.persistence.saver.take()
        {
            saver.start(&self.server, self.host_data(), now);
            self.persistence.saver = Some(saver);
        }
        // Decided a turn ahead, so that what `is_save_due` has said holds until the next send.
        self.persistence.saver.iter_mut().for_each(|saver| saver.look_at_clock(now));
    }

    pub(super) fn persist_last(&mut self) -> Result<(), HostError> {
        let mut is_unstarted = false;
        if self.rules.is_some() {
            self.apply_events();
        }
        // A program that is its own rules has stopped listening, so its data knows nothing of these.
        while let Some(event) = self.poll_event() {
            match event {
                HostEvent::MatchStarted { is_resumed } => is_unstarted = !is_resumed,
                HostEvent::Server(ServerEvent::Joined { client, .. }) => {
                    self.server.disconnect(client, SERVER_STOPPED)
                }
                HostEvent::Server(_) => {}
            }
        }
        self.settle_tokens();
        self.admission.refund_newcomers();
        let data = self.host_data().map(|data| HostData { is_unstarted, ..data });
        let saver = self.persistence.saver.take();
        let saved = saver.map_or(Ok(()), |saver| saver.finish(&self.server, data));
        saved.and(self.persistence.recording.end_file(&mut self.server))
    }

    fn host_data(&self) -> io::Result<HostData> {
        let game_data = match &self.rules {
            Some(rules) => {
                rules.save().map_err(|error| io::Error::other(format!("the rules' state: {error}")))?
            }
            None => self.persistence.game_data.clone(),
        };
        Ok(HostData {
            game: self.persistence.game_name.into(),
            mode: self.persistence.mode.map(Into::into),
            level: Some(self.levels.rotation.bookmark()),
            match_start_tick: self.levels.start_tick,
            rotates: self.config.rotates(),
            is_unstarted: false,
            spent_tokens: self.admission.spent(),
            game_data,
            json_rules: None,
        })
    }
}
