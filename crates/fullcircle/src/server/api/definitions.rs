//! Changing a definition while people play.

use fullcircle_sim::{KindId, ModelDef};

use crate::kinds::schema_of;
use crate::server::seats::exists;
use crate::wire::message::{self, MAX_MODEL_BYTES};
use crate::{Server, ServerError};

impl Server {
    /// Gives a kind another model from the next tick on, for every client and for those who join later.
    ///
    /// Its entities keep whatever of their state still has a place. Whoever sat in a seat that has gone
    /// is left with none. A client that lacks a custom model or part which this brings in is disconnected, and told
    /// which. If the model cannot work, nothing changes.
    ///
    /// A [save](crate::save) keeps the new model, for as long as the game loads the same definition that this replaced.
    pub fn redefine(&mut self, kind: KindId, model: ModelDef) -> Result<(), ServerError> {
        let bytes = Some(message::encode(&model)).filter(|bytes| bytes.len() <= MAX_MODEL_BYTES);
        let bytes = bytes.ok_or(ServerError::SettingTooLarge)?;
        // One that is in a seat must still be able to get out.
        if let Some(stowed) = self.current.seats.all_stowed().find(|stowed| stowed.entity.kind == kind)
            && !matches!(model, ModelDef::Character(_) | ModelDef::Proxy(_))
        {
            return Err(ServerError::NotAWalker(stowed.entity.id));
        }
        let (old, current) = (self.current.world.setting().clone(), &mut self.current);
        current.world.redefine(kind, model)?;
        current.scheduled.resolve_again(&current.world);
        current.required_models.add(current.world.setting());
        current.redefinitions.insert(kind, bytes);
        current.redefinitions.note_replaced(kind, old.def().definitions[usize::from(kind.0)].model.clone());
        current.replication.redefine(&current.world, kind, current.redefinitions.count());
        current.recorder.iter_mut().for_each(|recorder| recorder.note_redefinition(&current.world, kind));
        for packet in current.redefinitions.messages(kind) {
            self.transmits.broadcast(current.replication.clients(), &packet);
        }
        let schemas = [&old, current.world.setting()].map(|setting| schema_of(setting, kind));
        current.seats.redefine(kind, schemas).into_iter().for_each(|client| self.send_stowed(Some(client)));
        self.evict(|world, seat| !exists(world, seat))?;
        let unseated: Vec<_> =
            self.seated().filter(|&(_, seat)| !exists(&self.current.world, seat)).collect();
        unseated.into_iter().try_for_each(|(client, _)| self.seat(client, None))?;
        self.drop_those_who_lack_models();
        Ok(())
    }

    /// As [`redefine`](Self::redefine), for a model that comes from where the game loads that kind, such as its file after an
    /// edit. A save does not keep it: at the next start, the kind is whatever the game loads then.
    pub fn reload_definition(&mut self, kind: KindId, model: ModelDef) -> Result<(), ServerError> {
        self.redefine(kind, model).map(|()| self.current.redefinitions.note_reloaded(kind))
    }
}
