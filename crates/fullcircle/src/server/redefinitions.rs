//! The kinds that have been added or changed in play, and so differ from those in the download.

use std::collections::BTreeMap;

use fullcircle_sim::{Definition, KindId, ModelDef, Setting};

use crate::Packet;
use crate::wire::blob::CHUNK_BYTES;
use crate::wire::message::{self, MAX_MODEL_BYTES, ToClient};

#[derive(Default)]
pub struct Redefinitions {
    /// As they are sent.
    models: BTreeMap<KindId, Vec<u8>>,
    /// Each kind that the download lacks, projectiles too, in order and as it first was.
    appended: Vec<Definition>,
    /// Those that the game has added, which a save must keep.
    added: Vec<KindId>,
    /// What the game loaded, for each kind whose model a save must keep.
    loaded: BTreeMap<KindId, ModelDef>,
}

impl Redefinitions {
    pub fn insert(&mut self, kind: KindId, encoded: Vec<u8>) {
        self.models.insert(kind, encoded);
    }

    /// Notes the kinds that a setting has gained, and returns them.
    pub fn note_appended<'a>(&mut self, old: &Setting, new: &'a Setting) -> &'a [Definition] {
        let gained = &new.def().definitions[old.kinds().len()..];
        self.appended.extend_from_slice(gained);
        gained
    }

    /// Whether a joiner could still be sent them all, with one more. The other half is for their projectiles.
    pub fn has_room_for(&self, definition: &Definition) -> bool {
        message::encode(&(&self.appended, definition)).len() <= MAX_MODEL_BYTES / 2
    }

    pub fn note_added(&mut self, kind: KindId) {
        self.added.push(kind);
    }

    pub fn added(&self) -> &[KindId] {
        &self.added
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

    /// What a joiner's count of changes starts from. Each client's goes its own way from there.
    pub fn count(&self) -> u16 {
        u16::from(!self.models.is_empty() || !self.appended.is_empty())
    }

    /// What gives a client one kind's model.
    pub fn messages(&self, kind: KindId, count: u16) -> Vec<Packet> {
        let model = self.models.get(&kind).map_or(&[][..], Vec::as_slice);
        in_parts(model, count, |part, count| ToClient::Redefine { kind: kind.0, part, count })
    }

    /// What a client is sent as it joins. New kinds come first, so that each projectile gets the id that it has here.
    pub fn join_messages(&self) -> impl Iterator<Item = Packet> {
        // With the true count, it would read datagrams before it had the rest.
        let mut messages = if self.appended.is_empty() { Vec::new() } else { new_kinds(&self.appended, 0) };
        messages.extend(self.models.keys().flat_map(|&kind| self.messages(kind, 0)));
        let count = (self.count() != 0).then(|| message::packet(&ToClient::DefinitionCount(self.count())));
        messages.into_iter().chain(count)
    }
}

/// What gives a client more kinds.
pub fn new_kinds(definitions: &[Definition], count: u16) -> Vec<Packet> {
    in_parts(&message::encode(&definitions), count, |part, count| ToClient::AddKinds { part, count })
}

/// Only the last part has the count.
fn in_parts(bytes: &[u8], count: u16, wrap: impl Fn(Vec<u8>, Option<u16>) -> ToClient) -> Vec<Packet> {
    let total = bytes.len().div_ceil(CHUNK_BYTES);
    let parts = bytes.chunks(CHUNK_BYTES).zip(1..);
    parts
        .map(|(part, number)| message::packet(&wrap(part.to_vec(), (number == total).then_some(count))))
        .collect()
}
