//! Adding and changing definitions while people play.

use fullcircle_sim::{Definition, EntityId, KindId, ModelDef};

use crate::kinds::schema_of;
use crate::server::redefinitions::new_kinds;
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
        current.scheduled.resolve_again(&current.world, &current.seats);
        current.required_models.add(current.world.setting());
        current.redefinitions.insert(kind, bytes);
        current.redefinitions.note_appended(&old, current.world.setting());
        current.redefinitions.note_replaced(kind, old.def().definitions[usize::from(kind.0)].model.clone());
        let messages = |count| current.redefinitions.messages(kind, count);
        current.replication.redefine(&current.world, kind, &mut self.transmits, messages);
        current.recorder.iter_mut().for_each(|recorder| recorder.note_redefinition(&current.world, kind));
        let schemas = [&old, current.world.setting()].map(|setting| schema_of(setting, kind));
        current.seats.redefine(kind, schemas).into_iter().for_each(|client| self.send_stowed(Some(client)));
        self.empty_lost_seats()?;
        self.drop_those_who_lack_models();
        Ok(())
    }

    /// As [`redefine`](Self::redefine), for a model that comes from where the game loads that kind, such as its file after an
    /// edit. A save does not keep it: at the next start, the kind is whatever the game loads then.
    pub fn reload_definition(&mut self, kind: KindId, model: ModelDef) -> Result<(), ServerError> {
        self.redefine(kind, model).map(|()| self.current.redefinitions.note_reloaded(kind))
    }

    /// Adds a kind, for every client and for those who join later. No other kind's id changes. Saves and recordings keep
    /// it.
    ///
    /// Its name must be new, except that adding the very same definition again gives the id that it has. A client that
    /// lacks a custom model or part which this brings in is disconnected, and told which.
    pub fn add_kind(&mut self, definition: Definition) -> Result<KindId, ServerError> {
        let (old, current) = (self.current.world.setting().clone(), &mut self.current);
        if let Some(known) = old.def().definitions.iter().position(|known| *known == definition) {
            return Ok(KindId(known as u16));
        }
        if !current.redefinitions.has_room_for(&definition) {
            return Err(ServerError::AddedKindsTooLarge);
        }
        current.world.add_kinds(vec![definition])?;
        current.scheduled.resolve_again(&current.world, &current.seats);
        let kind = KindId(old.kinds().len() as u16);
        current.required_models.add(current.world.setting());
        current.redefinitions.note_added(kind);
        let gained = current.redefinitions.note_appended(&old, current.world.setting());
        current
            .replication
            .redefine(&current.world, kind, &mut self.transmits, |count| new_kinds(gained, count));
        current.recorder.iter_mut().for_each(|recorder| recorder.note_new_kind(&current.world, kind));
        self.drop_those_who_lack_models();
        Ok(kind)
    }

    /// Makes one entity another kind from the next tick on, as for an upgrade that adds a part.
    ///
    /// It keeps its id, its properties, its players and whatever of its state still has a place. Whoever sat in a seat
    /// that has gone is left with none. Each client that is told is sent all that moves in its view afresh, so do not call
    /// this often. One from which the entity is [hidden](Self::set_audience) is told nothing until it may see it.
    pub fn change_kind(&mut self, entity: EntityId, kind: KindId) -> Result<(), ServerError> {
        let current = &mut self.current;
        if current.find(entity)?.kind == kind {
            return Ok(());
        }
        current.world.change_kind(entity, kind)?;
        current.scheduled.resolve_again(&current.world, &current.seats);
        current.changes.note_edit(entity);
        current.replication.change_kind(&current.world, entity, &mut self.transmits);
        self.empty_lost_seats()
    }

    fn empty_lost_seats(&mut self) -> Result<(), ServerError> {
        self.evict(|world, seat| !exists(world, seat))?;
        self.current.weigh_all();
        let unseated: Vec<_> =
            self.seated().filter(|&(_, seat)| !exists(&self.current.world, seat)).collect();
        unseated.into_iter().try_for_each(|(client, _)| self.seat(client, None))
    }
}
