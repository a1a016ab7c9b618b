//! The level and the definitions, on their way to clients.

mod packed_diffs;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use fullcircle_sim::Setting;
use fullcircle_sim::level::Level;
use packed_diffs::PackedDiffs;

use super::connections::Transmits;

use crate::wire::blob::{
    Blob, CHUNK_BYTES, FIRST_TILE, INDEX, MAX_BLOB_BYTES, MAX_FETCHES, MAX_TOTAL_BYTES, RULES, Rules,
    SMALL_LEVEL,
};
use crate::wire::diff::{self, MAX_DIFFS_ASKED};
use crate::wire::message::{self, ToClient};
use crate::{Bucket, ClientId, Packet, ServerConfig};

/// Twice what an honest client asks for at once.
const MOST_WAITING: usize = 2 * MAX_FETCHES;
/// Whatever is fetched again counts as at least this many bytes, since each answer costs some work.
const LEAST_CHARGE: usize = 2000;

/// What is on offer, and what each connection has asked for.
pub struct Downloads {
    content: Content,
    clients: BTreeMap<ClientId, Fetches>,
    /// The tiles whose diffs have been asked for, oldest first.
    diffs_asked: VecDeque<(ClientId, usize)>,
}

impl Downloads {
    pub fn new(content: Content) -> Self {
        Self { content, clients: BTreeMap::new(), diffs_asked: VecDeque::new() }
    }

    /// Offers another setting. Nobody may fetch until they are let again.
    pub fn offer(&mut self, content: Content) {
        self.content = content;
        self.clients.clear();
        self.diffs_asked.clear();
    }

    /// Lets a client fetch one copy, and tells it what there is.
    pub fn open(&mut self, client: ClientId, config: &ServerConfig, transmits: &mut Transmits) {
        self.close(client);
        self.clients.insert(client, Fetches::new(config));
        transmits.send(client, &self.content.welcome());
    }

    pub fn close(&mut self, client: ClientId) {
        self.clients.remove(&client);
        self.diffs_asked.retain(|&(asker, _)| asker != client);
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

/// The level's edits. `level` has those that have been sent.
impl Downloads {
    /// From now on a client is sent each edit. If there were some before, it is sent their index and this returns true:
    /// it has more to fetch before it can play.
    pub fn subscribe(&mut self, client: ClientId, level: &Level, transmits: &mut Transmits) -> bool {
        let Some(fetches) = self.clients.get_mut(&client) else { return false };
        let is_behind = !std::mem::replace(&mut fetches.is_subscribed, true) && level.revision() > 0;
        if is_behind {
            transmits.push_all(client, diff::messages(None, self.content.diffs.index(level)));
        }
        is_behind
    }

    pub fn subscribers(&self) -> impl Iterator<Item = ClientId> + Clone {
        self.clients.iter().filter(|(_, fetches)| fetches.is_subscribed).map(|(&client, _)| client)
    }

    /// Takes a client's request for a tile's diff, and says whether an honest client could have made it.
    pub fn fetch_diff(&mut self, client: ClientId, tile: usize, level: &Level) -> bool {
        let Some(fetches) = self.clients.get_mut(&client) else { return false };
        let is_sound = fetches.is_subscribed
            && level.tile_revision(tile) > 0
            && fetches.diffs_waiting < MAX_DIFFS_ASKED
            && (self.content.is_streamed()
                || fetches.diffs_sent + fetches.diffs_waiting < level.tile_count());
        if is_sound {
            fetches.diffs_waiting += 1;
            self.diffs_asked.push_back((client, tile));
        }
        is_sound
    }

    /// Sends the diffs that can be packed in this tick, to the clients whose pace allows.
    pub fn answer_diffs(&mut self, level: &Level, now: Duration, transmits: &mut Transmits) {
        self.content.diffs.start_tick();
        self.diffs_asked.retain(|&(client, tile)| {
            let Some(fetches) = self.clients.get_mut(&client) else { return false };
            // The size is not known until it is packed, so it is paid for afterwards.
            let is_refetch = fetches.diffs_sent >= level.tile_count();
            let is_in_credit =
                fetches.pace.take(0.0, now) && (!is_refetch || fetches.refetches.take(0.0, now));
            let Some(packed) = is_in_credit.then(|| self.content.diffs.tile(level, tile)).flatten() else {
                return true;
            };
            fetches.pace.borrow(packed.len() as f64, now);
            if is_refetch {
                fetches.refetches.borrow(packed.len().max(LEAST_CHARGE) as f64, now);
            }
            (fetches.diffs_waiting, fetches.diffs_sent) = (fetches.diffs_waiting - 1, fetches.diffs_sent + 1);
            transmits.push_all(client, diff::messages(Some(tile), packed));
            false
        });
    }
}

/// The setting, as clients download it.
pub struct Content {
    blobs: Vec<Blob>,
    chunks: usize,
    /// Of all the tiles, packed.
    level_bytes: u64,
    diffs: PackedDiffs,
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
            level_bytes: blobs[FIRST_TILE..].iter().map(|blob| blob.packed.len() as u64).sum(),
            diffs: PackedDiffs::default(),
            blobs,
        })
    }

    fn welcome(&self) -> ToClient {
        let level_bytes = self.level_bytes;
        ToClient::Welcome { rules: self.blobs[RULES].hash, index: self.blobs[INDEX].hash, level_bytes }
    }

    /// Whether clients unload tiles, and so may need one twice.
    fn is_streamed(&self) -> bool {
        self.level_bytes > SMALL_LEVEL
    }

    fn chunks_of(&self, blob: usize) -> std::slice::Chunks<'_, u8> {
        self.blobs.get(blob).map_or(&[][..], |blob| &blob.packed).chunks(CHUNK_BYTES)
    }
}

/// What one connection has asked for.
struct Fetches {
    /// Each a blob and a chunk.
    waiting: VecDeque<(usize, usize)>,
    chunks_sent: usize,
    diffs_waiting: usize,
    diffs_sent: usize,
    pace: Bucket,
    /// The slower pace of all that goes past one copy.
    refetches: Bucket,
    /// Whether it is sent the level's edits.
    is_subscribed: bool,
}

impl Fetches {
    fn new(config: &ServerConfig) -> Self {
        let per_second = f64::from(config.download_bytes_per_second).max(CHUNK_BYTES as f64);
        Self {
            waiting: VecDeque::new(),
            chunks_sent: 0,
            diffs_waiting: 0,
            diffs_sent: 0,
            pace: Bucket::new(per_second, 1.0),
            refetches: Bucket::new(f64::from(config.refetch_bytes_per_second).max(CHUNK_BYTES as f64), 4.0),
            is_subscribed: false,
        }
    }

    /// Says whether an honest client could have asked. Only one that streams the level asks for over one copy.
    fn ask(&mut self, content: &Content, blob: usize, chunk: usize) -> bool {
        let is_sound = chunk < content.chunks_of(blob).len()
            && (self.chunks_sent + self.waiting.len() < content.chunks
                || self.is_subscribed && content.is_streamed())
            && self.waiting.len() < MOST_WAITING;
        self.waiting.extend(is_sound.then_some((blob, chunk)));
        is_sound
    }

    /// The answers that its pace allows by now.
    fn answer(&mut self, content: &Content, now: Duration) -> impl Iterator<Item = Packet> {
        std::iter::from_fn(move || {
            let &(blob, chunk) = self.waiting.front()?;
            let bytes = content.chunks_of(blob).nth(chunk)?;
            let is_refetch = self.chunks_sent >= content.chunks;
            let is_in_credit = !is_refetch || self.refetches.take(0.0, now);
            self.waiting.pop_front_if(|_| is_in_credit && self.pace.take(bytes.len() as f64, now))?;
            if is_refetch {
                self.refetches.borrow(bytes.len().max(LEAST_CHARGE) as f64, now);
            }
            self.chunks_sent += 1;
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
