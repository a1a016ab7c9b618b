//! A connection from its first message until it is ready to play.

use std::time::Duration;

use fullcircle_sim::Setting;
use fullcircle_sim::model::Models;

use crate::packet::printable;
use crate::wire::blob::{
    Blob, CHUNK_BYTES, FIRST_TILE, INDEX, MAX_BLOB_BYTES, MAX_TOTAL_BYTES, RULES, Rules,
};
use crate::wire::message::{self, Hello, ToClient, ToServer, Versions};

/// The setting, as clients download it.
pub(super) struct Download {
    blobs: Vec<Blob>,
    chunks: usize,
}

impl Download {
    /// `None` if it is past a limit.
    pub fn new(setting: &Setting) -> Option<Self> {
        let def = setting.def();
        let rules = Blob::of(&Rules {
            tick_rate: def.tick_rate,
            seed: def.seed,
            definitions: def.definitions.clone(),
            layouts: setting.kinds().iter().map(|kind| kind.schema().layout_hash()).collect(),
        });
        let blobs: Vec<Blob> = [rules].into_iter().chain(Blob::of_level(&def.level).ok()?).collect();
        let fits = blobs.iter().all(|blob| blob.size.max(blob.packed.len()) <= MAX_BLOB_BYTES)
            && blobs.iter().map(|blob| blob.size as u64).sum::<u64>() <= MAX_TOTAL_BYTES;
        fits.then(|| Self {
            chunks: blobs.iter().map(|blob| blob.packed.len().div_ceil(CHUNK_BYTES)).sum(),
            blobs,
        })
    }

    pub fn welcome(&self) -> ToClient {
        let level_bytes = self.blobs[FIRST_TILE..].iter().map(|blob| blob.packed.len() as u64).sum();
        ToClient::Welcome { rules: self.blobs[RULES].hash, index: self.blobs[INDEX].hash, level_bytes }
    }

    /// `sent` counts one connection's chunks, so that it can draw no more than one copy of the setting.
    pub fn chunk(&self, blob: usize, chunk: usize, sent: &mut usize) -> Result<ToClient, &'static str> {
        let mut chunks = self
            .blobs
            .get(blob)
            .filter(|_| *sent < self.chunks)
            .ok_or(NOT_UNDERSTOOD)?
            .packed
            .chunks(CHUNK_BYTES);
        *sent += 1;
        Ok(ToClient::Chunk(chunks.len(), chunks.nth(chunk).ok_or(NOT_UNDERSTOOD)?.to_vec()))
    }
}

pub(super) struct Joining {
    pub hello: Hello,
    pub last_heard: Duration,
    pub chunks_sent: usize,
}

pub(super) enum Progress {
    Reply(ToClient),
    Ready,
}

const NOT_UNDERSTOOD: &str = "the server could not understand this client";

impl Joining {
    /// An error is the reason for refusing.
    pub fn greet(bytes: &[u8], models: &Models, now: Duration) -> Result<Self, String> {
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
        check_models(models, &std::mem::take(&mut hello.models))?;
        (hello.name, hello.vehicle) = (printable(&hello.name), hello.vehicle.as_deref().map(printable));
        Ok(Self { hello, last_heard: now, chunks_sent: 0 })
    }

    pub fn handle(&mut self, bytes: &[u8], download: &Download, now: Duration) -> Result<Progress, String> {
        self.last_heard = now;
        match message::decode(bytes).map_err(|_| NOT_UNDERSTOOD)? {
            ToServer::Ready => Ok(Progress::Ready),
            ToServer::Request { .. } | ToServer::Game { .. } => Err(NOT_UNDERSTOOD.into()),
            ToServer::Fetch { blob, chunk } => {
                Ok(Progress::Reply(download.chunk(blob, chunk, &mut self.chunks_sent)?))
            }
        }
    }
}

/// An error is the reason for refusing. A client may have more models than the server.
fn check_models(ours: &Models, theirs: &[(String, u32)]) -> Result<(), String> {
    ours.versions().try_for_each(|(name, server)| match theirs.iter().find(|model| model.0 == name) {
        None => Err(format!("the client lacks the model {name:?}, of which the server has version {server}")),
        Some(&(_, client)) if client != server => Err(format!(
            "the server has version {server} of the model {name:?}, and the client has version {client}"
        )),
        Some(_) => Ok(()),
    })
}
