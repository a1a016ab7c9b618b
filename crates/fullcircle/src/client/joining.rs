//! From the first message until the server says start.

use std::collections::VecDeque;
use std::sync::Arc;

use fullcircle_sim::Setting;

use super::levels::Levels;
use crate::wire::message::{self, CHUNK_BYTES, MAX_PACKED_BYTES, ToClient, ToServer};
use crate::wire::sequence::MAX_START;
use crate::{ClientId, Packet};

/// Chunks asked for at once: enough to fill a long path, without a deep queue on a slow one.
const WINDOW: usize = 16;

pub(super) const NOT_UNDERSTOOD: &str = "the client could not understand the server";

pub(super) enum Joining {
    Greeting,
    Downloading { hash: [u8; 32], size: usize, packed: Vec<u8>, chunks_left_to_ask: usize },
    Ready(Arc<Setting>, Box<Levels>),
}

pub(super) struct Start {
    pub setting: Arc<Setting>,
    pub levels: Levels,
    pub session: u16,
    pub tick: u64,
    pub client: ClientId,
}

impl Joining {
    /// An error is the reason for giving up.
    pub fn handle(
        &mut self,
        bytes: &[u8],
        transmits: &mut VecDeque<Packet>,
    ) -> Result<Option<Start>, String> {
        let mut say = |message: ToServer| transmits.push_back(Packet::Message(message::encode(&message)));
        match (&mut *self, message::decode(bytes).map_err(|_| NOT_UNDERSTOOD)?) {
            (Self::Greeting, ToClient::Welcome { setting_hash: hash, setting_bytes: size }) => {
                if !(1..=MAX_PACKED_BYTES).contains(&size) {
                    return Err(format!(
                        "the server's level takes {size} bytes; the limit is {MAX_PACKED_BYTES}"
                    ));
                }
                let chunks = size.div_ceil(CHUNK_BYTES);
                (0..chunks.min(WINDOW)).for_each(|_| say(ToServer::Fetch));
                let chunks_left_to_ask = chunks.saturating_sub(WINDOW);
                *self = Self::Downloading { hash, size, packed: Vec::new(), chunks_left_to_ask };
            }
            (Self::Downloading { hash, size, packed, chunks_left_to_ask }, ToClient::Chunk(chunk))
                if chunk.len() == CHUNK_BYTES.min(*size - packed.len()) =>
            {
                packed.extend(chunk);
                if packed.len() == *size {
                    let setting = open(packed, hash)?;
                    let levels = Levels::new(setting.level().clone());
                    *self = Self::Ready(setting, levels.into());
                    say(ToServer::Ready);
                } else if let Some(left) = chunks_left_to_ask.checked_sub(1) {
                    *chunks_left_to_ask = left;
                    say(ToServer::Fetch);
                }
            }
            (Self::Ready(_, levels), ToClient::Edits(edits)) => {
                edits.into_iter().try_for_each(|(tick, edit)| levels.add(tick, edit))?;
            }
            (Self::Ready(setting, levels), ToClient::Start { session, tick, client })
                if tick <= 2 * MAX_START =>
            {
                return Ok(Some(Start {
                    setting: setting.clone(),
                    levels: Levels::new(levels.newest().clone()),
                    session,
                    tick,
                    client,
                }));
            }
            _ => return Err(NOT_UNDERSTOOD.into()),
        }
        Ok(None)
    }
}

fn open(packed: &[u8], hash: &[u8; 32]) -> Result<Arc<Setting>, String> {
    if message::hash(packed) != *hash {
        return Err("the level and definitions do not match the hash that the server gave".into());
    }
    let def = message::unpack(packed).map_err(|_| "the server's level and definitions cannot be read")?;
    Setting::new(def).map_err(|error| format!("the server's level or definitions cannot work: {error}"))
}
