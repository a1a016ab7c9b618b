//! A connection from its first message until it is ready to play.

use std::time::Duration;

use crate::packet::printable;
use crate::wire::message::{self, CHUNK_BYTES, Hello, ToClient, ToServer, Versions};

/// The setting, as clients download it.
pub(super) struct Download {
    packed: Vec<u8>,
    hash: [u8; 32],
}

impl Download {
    pub fn new(packed: Vec<u8>) -> Self {
        Self { hash: message::hash(&packed), packed }
    }

    pub fn welcome(&self) -> ToClient {
        ToClient::Welcome { setting_hash: self.hash, setting_bytes: self.packed.len() }
    }
}

pub(super) struct Joining {
    pub hello: Hello,
    pub last_heard: Duration,
    chunks_sent: usize,
}

pub(super) enum Progress {
    Reply(ToClient),
    Ready,
}

const NOT_UNDERSTOOD: &str = "the server could not understand this client";

impl Joining {
    /// An error is the reason for refusing.
    pub fn greet(bytes: &[u8], now: Duration) -> Result<Self, String> {
        let (theirs, rest) = Versions::split(bytes).map_err(|_| "this is a Fullcircle server")?;
        let ours = Versions::OURS;
        for (what, server, client) in
            [("protocol", ours.protocol, theirs.protocol), ("physics", ours.physics, theirs.physics)]
        {
            if server != client {
                let older = if server < client { "server" } else { "client" };
                return Err(format!(
                    "the server has {what} version {server} and the client has {what} version {client}; \
                     update the {older}"
                ));
            }
        }
        let mut hello: Hello = message::decode(rest).map_err(|_| NOT_UNDERSTOOD)?;
        (hello.name, hello.vehicle) = (printable(&hello.name), hello.vehicle.as_deref().map(printable));
        Ok(Self { hello, last_heard: now, chunks_sent: 0 })
    }

    /// Each chunk goes once, so a connection can draw no more than one copy of the setting.
    pub fn handle(&mut self, bytes: &[u8], download: &Download, now: Duration) -> Result<Progress, String> {
        self.last_heard = now;
        match message::decode(bytes).map_err(|_| NOT_UNDERSTOOD)? {
            ToServer::Ready => Ok(Progress::Ready),
            ToServer::Request { .. } => Err(NOT_UNDERSTOOD.into()),
            ToServer::Fetch => {
                let chunk =
                    download.packed.chunks(CHUNK_BYTES).nth(self.chunks_sent).ok_or(NOT_UNDERSTOOD)?;
                self.chunks_sent += 1;
                Ok(Progress::Reply(ToClient::Chunk(chunk.to_vec())))
            }
        }
    }
}
