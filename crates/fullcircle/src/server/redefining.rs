//! Changing a definition while people play.

use fullcircle_sim::{KindId, ModelDef};

use super::{Server, ServerError};
use crate::Packet;
use crate::kinds::schema_of;
use crate::wire::blob::CHUNK_BYTES;
use crate::wire::message::{self, MAX_MODEL_BYTES, ToClient};

impl Server {
    /// Gives a kind another model from the next tick on, for every client and for those who join later.
    ///
    /// Its entities keep whatever of their state still has a place. Whoever sat in a seat that has gone
    /// is left with none. If the model cannot work, nothing changes.
    pub fn redefine(&mut self, kind: KindId, model: ModelDef) -> Result<(), ServerError> {
        let bytes = Some(message::encode(&model)).filter(|bytes| bytes.len() <= MAX_MODEL_BYTES);
        let bytes = bytes.ok_or(ServerError::SettingTooLarge)?;
        // One that is in a seat must still be able to get out.
        if let Some(stowed) = self.stowed.values().find(|stowed| stowed.entity.kind == kind)
            && !matches!(model, ModelDef::Character(_) | ModelDef::Proxy(_))
        {
            return Err(ServerError::NotAWalker(stowed.entity.id));
        }
        let old = self.world.setting().clone();
        self.world.redefine(kind, model)?;
        self.catalogue.redefine(&self.world, kind);
        self.recorder.iter_mut().for_each(|recorder| recorder.note_redefinition(&self.world, kind));
        self.redefinitions = self.redefinitions.wrapping_add(1);
        for (&client, player) in &mut self.players {
            player.redefine(self.world.tick() + 1, self.redefinitions);
            self.transmits
                .extend(model_messages(kind, &bytes, self.redefinitions).map(|packet| (client, packet)));
        }
        self.redefined.insert(kind, bytes);
        let new = self.world.setting().clone();
        self.adopt_stowed(kind, [&old, &new].map(|setting| schema_of(setting, kind)));
        self.evict(|server, seat| server.perch(seat).is_err())?;
        let unseated: Vec<_> = self.seated().filter(|&(_, seat)| self.perch(seat).is_err()).collect();
        unseated.into_iter().try_for_each(|(client, _)| self.seat(client, None))
    }
}

pub(super) fn model_messages(kind: KindId, model: &[u8], count: u16) -> impl Iterator<Item = Packet> {
    let last = model.len().div_ceil(CHUNK_BYTES) - 1;
    model.chunks(CHUNK_BYTES).enumerate().map(move |(index, part)| {
        let message =
            ToClient::Redefine { kind: kind.0, part: part.to_vec(), count: (index == last).then_some(count) };
        message::packet(&message)
    })
}
