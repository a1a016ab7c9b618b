//! What a client's handle stands for.

use std::io::{Read, Seek};

use fullcircle::recording::Playback;
use fullcircle::{Client, ClientEvent, ViewSource};

use crate::error::{Failure, FcResult, Outcome};

/// A recording in a file or in memory.
pub trait Reader: Read + Seek + Send {}

impl<R: Read + Seek + Send> Reader for R {}

pub type AnyPlayback = Playback<Box<dyn Reader>>;

pub enum Source {
    Live(Box<Client>),
    Recorded(Box<AnyPlayback>),
}

impl Source {
    /// For whatever needs a connection.
    pub fn live(&mut self) -> Outcome<&mut Client> {
        match self {
            Self::Live(client) => Ok(client),
            Self::Recorded(_) => Err(Self::belongs_to_playback()),
        }
    }

    pub fn shown(&mut self) -> &mut dyn ViewSource {
        match self {
            Self::Live(client) => &mut **client,
            Self::Recorded(playback) => &mut **playback,
        }
    }

    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        match self {
            Self::Live(client) => client.poll_event(),
            Self::Recorded(playback) => playback.poll_event(),
        }
    }

    pub fn belongs_to_playback() -> Failure {
        let message =
            "this client belongs to a playback, and has no connection; see the `fc_playback` functions";
        Failure::new(FcResult::FcErrorRefused, message)
    }
}
