//! The models that have been changed in play, and so differ from those in the download.

use std::collections::BTreeMap;

use fullcircle_sim::{KindId, ModelDef};

use crate::Packet;
use crate::wire::blob::CHUNK_BYTES;
use crate::wire::message::{self, ToClient};

#[derive(Default)]
pub struct Redefinitions {
    /// As they are sent.
    models: BTreeMap<KindId, Vec<u8>>,
    count: u16,
    /// What the game loaded, for each kind whose model a save must keep.
    loaded: BTreeMap<KindId, ModelDef>,
}

impl Redefinitions {
    pub fn insert(&mut self, kind: KindId, encoded: Vec<u8>) {
        self.models.insert(kind, encoded);
        self.count = self.count.wrapping_add(1);
    }

    /// Only the first model that a kind loses is the one that the game loaded.
    pub fn note_replaced(&mut self, kind: KindId, model: ModelDef) {
        self.loaded.entry(kind).or_insert(model);
    }

    /// The kind's present model is the one that the game loads.
    pub fn note_reloaded(&mut self, kind: KindId) {
        self.loaded.remove(&kind);
    }

    pub fn loaded(&self) -> &BTreeMap<KindId, ModelDef> {
        &self.loaded
    }

    /// How many changes there have been. It wraps.
    pub fn count(&self) -> u16 {
        self.count
    }

    /// What gives a client one kind's model.
    pub fn messages(&self, kind: KindId) -> impl Iterator<Item = Packet> {
        let parts = self.models.get(&kind).map_or(&[][..], Vec::as_slice).chunks(CHUNK_BYTES);
        let total = parts.len();
        parts.enumerate().map(move |(index, part)| {
            let count = (index + 1 == total).then_some(self.count);
            message::packet(&ToClient::Redefine { kind: kind.0, part: part.to_vec(), count })
        })
    }

    /// What a client is sent as it joins.
    pub fn join_messages(&self) -> impl Iterator<Item = Packet> {
        self.models.keys().flat_map(|&kind| self.messages(kind))
    }
}
