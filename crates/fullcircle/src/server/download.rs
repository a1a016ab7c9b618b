//! The level and the definitions, on their way to clients.

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle_sim::Setting;

use super::{Server, ServerConfig};
use crate::wire::blob::{
    Blob, CHUNK_BYTES, FIRST_TILE, INDEX, MAX_BLOB_BYTES, MAX_TOTAL_BYTES, RULES, Rules,
};
use crate::wire::message::{self, ToClient};
use crate::{Bucket, ClientId, Packet};

/// Twice what an honest client asks for at once.
const MOST_WAITING: usize = 64;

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

    fn chunks_of(&self, blob: usize) -> std::slice::Chunks<'_, u8> {
        self.blobs.get(blob).map_or(&[][..], |blob| &blob.packed).chunks(CHUNK_BYTES)
    }
}

/// What one connection has asked for.
pub(super) struct Fetches {
    /// Each a blob and a chunk.
    waiting: VecDeque<(usize, usize)>,
    count: usize,
    pace: Bucket,
}

impl Fetches {
    pub fn new(config: &ServerConfig) -> Self {
        let per_second = f64::from(config.download_bytes_per_second).max(CHUNK_BYTES as f64);
        Self { waiting: VecDeque::new(), count: 0, pace: Bucket::new(per_second, 1.0) }
    }

    /// Says whether an honest client could have asked. One asks for no more than one copy of the setting.
    pub fn ask(&mut self, download: &Download, blob: usize, chunk: usize) -> bool {
        let is_sound = chunk < download.chunks_of(blob).len()
            && self.count < download.chunks
            && self.waiting.len() < MOST_WAITING;
        self.waiting.extend(is_sound.then_some((blob, chunk)));
        self.count += 1;
        is_sound
    }

    /// The answers that its pace allows by now.
    pub fn answer(&mut self, download: &Download, now: Duration) -> impl Iterator<Item = Packet> {
        std::iter::from_fn(move || {
            let &(blob, chunk) = self.waiting.front()?;
            let bytes = download.chunks_of(blob).nth(chunk)?;
            self.waiting.pop_front_if(|_| self.pace.take(bytes.len() as f64, now))?;
            Some(message::packet(&ToClient::Chunk(download.chunks_of(blob).len(), bytes.into())))
        })
    }
}

impl Server {
    /// Takes a fetch from a client that is joining or playing, and says whether it was sound.
    pub(super) fn take_fetch(
        &mut self,
        client: ClientId,
        (blob, chunk): (usize, usize),
        now: Duration,
    ) -> bool {
        let joining = self.joining.get_mut(&client).map(|joining| &mut joining.fetches);
        let Some(fetches) = joining.or(self.players.get_mut(&client).map(|player| &mut player.fetches))
        else {
            return false;
        };
        let is_sound = fetches.ask(&self.download, blob, chunk);
        self.transmits.extend(fetches.answer(&self.download, now).map(|packet| (client, packet)));
        is_sound
    }

    pub(super) fn answer_fetches(&mut self, now: Duration) {
        let joining = self.joining.iter_mut().map(|(&client, joining)| (client, &mut joining.fetches));
        let playing = self.players.iter_mut().map(|(&client, player)| (client, &mut player.fetches));
        for (client, fetches) in joining.chain(playing) {
            self.transmits.extend(fetches.answer(&self.download, now).map(|packet| (client, packet)));
        }
    }
}

#[cfg(feature = "tamper")]
#[doc(hidden)]
impl Server {
    /// What clients download, unpacked: the rules, the level's index, and each tile.
    pub fn offered(&self) -> Vec<Vec<u8>> {
        let unpack = |blob: &Blob| miniz_oxide::inflate::decompress_to_vec(&blob.packed).unwrap_or_default();
        self.download.blobs.iter().map(unpack).collect()
    }

    /// Offers other bytes as one of those, under hashes that are right, as a dishonest server could.
    pub fn offer(&mut self, number: usize, bytes: &[u8]) {
        use crate::wire::blob::Index;

        let (index, blobs) = (message::decode::<Index>(&self.offered()[INDEX]), &mut self.download.blobs);
        blobs[number] = Blob::of_bytes(bytes);
        if let (Ok(index), FIRST_TILE..) = (index, number) {
            let tiles = blobs[FIRST_TILE..].iter().map(|blob| blob.hash).collect();
            blobs[INDEX] = Blob::of(&Index { tiles, ..index });
        }
    }
}
