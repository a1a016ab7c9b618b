//! Fetching blobs from the cache, or else from the server.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::de::DeserializeOwned;

use super::fetch_window::{Asked, FetchWindow};
use super::{Connection, NOT_UNDERSTOOD};
use crate::Cache;
use crate::wire::blob::{self, CHUNK_BYTES, Hash, MAX_BLOB_BYTES, MAX_TOTAL_BYTES, RULES};
use crate::wire::message::ToServer;

struct Transfer {
    hash: Hash,
    packed: Vec<u8>,
    /// Of chunks. The count is taken to be 1 until the first has come.
    count: usize,
    asked: usize,
    received: usize,
}

/// A blob that has come whole.
pub struct Arrival {
    pub number: usize,
    hash: Hash,
    packed: Vec<u8>,
}

pub struct Download {
    cache: Cache,
    /// In the order in which they were wanted.
    wanted: VecDeque<usize>,
    transfers: BTreeMap<usize, Transfer>,
    /// The blob of each chunk that is on its way.
    asked: VecDeque<(usize, Asked)>,
    pub window: FetchWindow,
    /// The blobs that have been opened, and their size. One that is opened again counts once.
    opened: BTreeSet<usize>,
    unpacked_bytes: u64,
    /// Of the level, as sent.
    level_bytes: u64,
}

impl Download {
    pub fn new(cache: Cache) -> Self {
        Self {
            cache,
            wanted: VecDeque::new(),
            transfers: BTreeMap::new(),
            asked: VecDeque::new(),
            opened: BTreeSet::new(),
            window: FetchWindow::default(),
            unpacked_bytes: 0,
            level_bytes: 0,
        }
    }

    /// Gives up all that is on its way, since the server has another level.
    pub fn restart(&mut self) {
        self.wanted.clear();
        self.transfers.clear();
        self.asked.clear();
        self.opened.clear();
        self.unpacked_bytes = 0;
    }

    pub fn level_bytes(&self) -> u64 {
        self.level_bytes
    }

    pub fn add_level_bytes(&mut self, count: usize) {
        self.level_bytes += count as u64;
    }

    pub fn is_fetching(&self, number: usize) -> bool {
        self.transfers.contains_key(&number)
    }

    /// How many blobs are on their way.
    pub fn backlog(&self) -> usize {
        self.transfers.len()
    }

    /// Returns the blob if the cache has it whole, and otherwise starts to fetch it.
    pub fn want<T: DeserializeOwned>(&mut self, number: usize, hash: Hash) -> Result<Option<T>, String> {
        let cached = self.cache.0.get(&hash).and_then(|packed| blob::open(&packed, &hash).ok());
        if cached.is_none() {
            self.transfers
                .insert(number, Transfer { hash, packed: Vec::new(), count: 1, asked: 0, received: 0 });
            self.wanted.push_back(number);
        }
        cached.map(|opened| self.count(number, opened)).transpose()
    }

    /// Asks for chunks until at least so many are on their way, and more if the link has room.
    pub fn ask(&mut self, least: usize, connection: &mut Connection) {
        let window = self.window.size(least);
        for &blob in &self.wanted {
            let Some(transfer) = self.transfers.get_mut(&blob) else { continue };
            while transfer.asked < transfer.count && self.asked.len() < window {
                connection.send_message(&ToServer::Fetch { blob, chunk: transfer.asked });
                self.asked.push_back((blob, self.window.ask()));
                transfer.asked += 1;
            }
        }
    }

    /// An error is the reason for giving up.
    pub fn take_chunk(&mut self, count: usize, bytes: &[u8]) -> Result<Option<Arrival>, String> {
        let (number, asked) = self.asked.pop_front().ok_or(NOT_UNDERSTOOD)?;
        self.window.receive(asked, bytes.len());
        let transfer = self.transfers.get_mut(&number).ok_or(NOT_UNDERSTOOD)?;
        if !(1..=MAX_BLOB_BYTES / CHUNK_BYTES).contains(&count) || bytes.len() > CHUNK_BYTES {
            return Err(format!(
                "the server sent a part of its level that is over the limit of {MAX_BLOB_BYTES} bytes"
            ));
        }
        self.level_bytes += if number == RULES { 0 } else { bytes.len() as u64 };
        transfer.packed.extend(bytes);
        (transfer.count, transfer.received) =
            (if transfer.received == 0 { count } else { transfer.count }, transfer.received + 1);
        if transfer.received < transfer.count {
            return Ok(None);
        }
        self.wanted.retain(|&other| other != number);
        Ok(self.transfers.remove(&number).map(|Transfer { hash, packed, .. }| Arrival {
            number,
            hash,
            packed,
        }))
    }

    pub fn open<T: DeserializeOwned>(
        &mut self,
        Arrival { number, hash, packed }: Arrival,
    ) -> Result<T, String> {
        let opened = blob::open(&packed, &hash)
            .map_err(|_| "the level or definitions do not match the hash that the server gave")?;
        // The rules hold the seed, so they are seldom the same twice.
        if number != RULES {
            self.cache.0.put(&hash, &packed);
        }
        self.count(number, opened)
    }

    fn count<T>(&mut self, number: usize, (value, size): (T, usize)) -> Result<T, String> {
        self.unpacked_bytes += if self.opened.insert(number) { size as u64 } else { 0 };
        match self.unpacked_bytes <= MAX_TOTAL_BYTES {
            true => Ok(value),
            false => Err(format!("the server's level is over the limit of {MAX_TOTAL_BYTES} bytes")),
        }
    }
}
