//! The level and the definitions, on their way to clients.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use fullcircle_sim::Setting;

use super::connections::Transmits;
use crate::wire::blob::{
    Blob, CHUNK_BYTES, FIRST_TILE, INDEX, MAX_BLOB_BYTES, MAX_TOTAL_BYTES, RULES, Rules,
};
use crate::wire::message::{self, ToClient};
use crate::{Bucket, ClientId, Packet, ServerConfig};

/// Twice what an honest client asks for at once.
const MOST_WAITING: usize = 64;

/// What is on offer, and what each connection has asked for.
pub struct Downloads {
    content: Content,
    clients: BTreeMap<ClientId, Fetches>,
}

impl Downloads {
    pub fn new(content: Content) -> Self {
        Self { content, clients: BTreeMap::new() }
    }

    /// Offers another setting. Nobody may fetch until they are let again.
    pub fn offer(&mut self, content: Content) {
        self.content = content;
        self.clients.clear();
    }

    /// Lets a client fetch one copy, and tells it what there is.
    pub fn open(&mut self, client: ClientId, config: &ServerConfig, transmits: &mut Transmits) {
        self.clients.insert(client, Fetches::new(config));
        transmits.send(client, &self.content.welcome());
    }

    pub fn close(&mut self, client: ClientId) {
        self.clients.remove(&client);
    }

    /// Takes a client's request for a blob's chunk, and says whether an honest client could have made it.
    pub fn fetch(
        &mut self,
        client: ClientId,
        (blob, chunk): (usize, usize),
        now: Duration,
        transmits: &mut Transmits,
    ) -> bool {
        let Some(fetches) = self.clients.get_mut(&client) else { return false };
        let is_sound = fetches.ask(&self.content, blob, chunk);
        transmits.push_all(client, fetches.answer(&self.content, now));
        is_sound
    }

    /// Sends each client the chunks that its pace allows by now.
    pub fn answer(&mut self, now: Duration, transmits: &mut Transmits) {
        for (&client, fetches) in &mut self.clients {
            transmits.push_all(client, fetches.answer(&self.content, now));
        }
    }
}

/// The setting, as clients download it.
pub struct Content {
    blobs: Vec<Blob>,
    chunks: usize,
}

impl Content {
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

    fn welcome(&self) -> ToClient {
        let level_bytes = self.blobs[FIRST_TILE..].iter().map(|blob| blob.packed.len() as u64).sum();
        ToClient::Welcome { rules: self.blobs[RULES].hash, index: self.blobs[INDEX].hash, level_bytes }
    }

    fn chunks_of(&self, blob: usize) -> std::slice::Chunks<'_, u8> {
        self.blobs.get(blob).map_or(&[][..], |blob| &blob.packed).chunks(CHUNK_BYTES)
    }
}

/// What one connection has asked for.
struct Fetches {
    /// Each a blob and a chunk.
    waiting: VecDeque<(usize, usize)>,
    count: usize,
    pace: Bucket,
}

impl Fetches {
    fn new(config: &ServerConfig) -> Self {
        let per_second = f64::from(config.download_bytes_per_second).max(CHUNK_BYTES as f64);
        Self { waiting: VecDeque::new(), count: 0, pace: Bucket::new(per_second, 1.0) }
    }

    /// Says whether an honest client could have asked. One asks for no more than one copy of the setting.
    fn ask(&mut self, content: &Content, blob: usize, chunk: usize) -> bool {
        let is_sound = chunk < content.chunks_of(blob).len()
            && self.count < content.chunks
            && self.waiting.len() < MOST_WAITING;
        self.waiting.extend(is_sound.then_some((blob, chunk)));
        self.count += 1;
        is_sound
    }

    /// The answers that its pace allows by now.
    fn answer(&mut self, content: &Content, now: Duration) -> impl Iterator<Item = Packet> {
        std::iter::from_fn(move || {
            let &(blob, chunk) = self.waiting.front()?;
            let bytes = content.chunks_of(blob).nth(chunk)?;
            self.waiting.pop_front_if(|_| self.pace.take(bytes.len() as f64, now))?;
            Some(message::packet(&ToClient::Chunk(content.chunks_of(blob).len(), bytes.into())))
        })
    }
}

#[cfg(feature = "tamper")]
impl Downloads {
    pub fn unpacked(&self) -> Vec<Vec<u8>> {
        let unpack = |blob: &Blob| miniz_oxide::inflate::decompress_to_vec(&blob.packed).unwrap_or_default();
        self.content.blobs.iter().map(unpack).collect()
    }

    pub fn replace_blob(&mut self, number: usize, bytes: &[u8]) {
        use crate::wire::blob::Index;

        let (index, blobs) = (message::decode::<Index>(&self.unpacked()[INDEX]), &mut self.content.blobs);
        blobs[number] = Blob::of_bytes(bytes);
        if let (Ok(index), FIRST_TILE..) = (index, number) {
            let tiles = blobs[FIRST_TILE..].iter().map(|blob| blob.hash).collect();
            blobs[INDEX] = Blob::of(&Index { tiles, ..index });
        }
    }
}
