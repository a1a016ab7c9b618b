//! A server as a save, and a save as a server.

use std::time::Duration;

use fullcircle_sim::{Entity, EntityId, KindId, Setting, World};

use super::connections::{Profile, Stage};
use super::current_match::{Departure, Match};
use super::replication::Replication;
use super::seats::{Stowed, exists};
use super::{Server, ServerConfig, ServerError};
use crate::ClientId;
use crate::save::format::{Contents, SavedEntity, SavedPlayer, SavedWalker, level_hash};
use crate::save::{Save, SaveError, Unsaved};
use crate::storage::layouts::Translation;
use crate::wire::message::MAX_EDITS;

/// No server counts so far, and what counts on from a save must not overflow.
const MOST_IDS: u64 = 1 << 48;
const MISFIT: SaveError = SaveError::Damaged("its parts do not fit each other");
const RESTARTED: &str = "the server was restarted";

impl Server {
    /// Copies what a [save](crate::save) needs. It only copies, so it can be called between any two ticks.
    pub fn save(&self) -> Unsaved {
        let Match { world, seats, inputs, level_edits, replication, .. } = &self.current;
        let setting = world.setting().clone();
        let saved = |entity: &Entity| SavedEntity {
            id: entity.id,
            kind: entity.kind,
            values: entity.state.values().into(),
        };
        let walker = |stowed: &Stowed| SavedWalker {
            entity: saved(&stowed.entity),
            seat: stowed.seat,
            client: stowed.client,
        };
        let player = |client: ClientId| {
            let profile = self.connections.profile(client)?;
            let (name, credentials) = (profile.name.clone(), profile.credentials.clone());
            Some(SavedPlayer { client, name, credentials, seat: self.seat_of(client) })
        };
        let contents = Contents {
            tick: world.tick(),
            tick_rate: setting.tick_rate(),
            next_id: world.next_id(),
            level_name: setting.def().level.name.clone(),
            level_hash: None,
            level_edits: level_edits.all().to_vec(),
            kinds: Vec::new(),
            layouts: Vec::new(),
            entities: world.entities().map(saved).collect(),
            stowed: seats.all_stowed().map(walker).collect(),
            players: self.connections.at(Stage::Playing).chain(self.absent()).filter_map(player).collect(),
            orders: inputs.orders().collect(),
            locked: seats.locked().collect(),
            audiences: replication.audiences().iter().map(|(id, audience)| (id, audience.clone())).collect(),
            game_data: Vec::new(),
        };
        Unsaved { setting, contents }
    }

    /// Carries on from a save. `world` gives the setting and the threads, and its entities are dropped.
    ///
    /// For each player that the save has, the first events say that they are [away](super::ServerEvent::Away), or that
    /// they have left if their seat cannot be kept. Take those events before handling any packet.
    pub fn from_save(
        mut world: World,
        Save(save): Save,
        config: ServerConfig,
        now: Duration,
    ) -> Result<Self, SaveError> {
        let setting = world.setting().clone();
        if save.tick_rate != setting.tick_rate() {
            return Err(SaveError::TickRateChanged(save.tick_rate));
        }
        if save.level_hash.is_some_and(|hash| hash != level_hash(&setting.def().level)) {
            return Err(SaveError::LevelChanged(save.level_name));
        }
        if save.next_id.0 > MOST_IDS || save.level_edits.len() > MAX_EDITS {
            return Err(MISFIT);
        }
        world.reset(save.tick);
        world.skip_ids_to(save.next_id);
        let mut current = Match::new(world, &config, now)?;
        current.level_edits.restore(&mut current.world, &save.level_edits)?;

        let kinds = Kinds::new(&setting, &save);
        for entity in &save.entities {
            current.world.restore(kinds.entity(entity)?).map_err(ServerError::from)?;
        }
        current.replication = Replication::new(&current.world);
        let is_there = |id: &EntityId| current.world.get(*id).is_some();
        save.locked.iter().copied().filter(is_there).for_each(|id| current.seats.set_locked(id, true));
        for (id, audience) in save.audiences.iter().filter(|(id, _)| is_there(id)) {
            current.replication.audiences_mut().set(*id, audience.clone());
        }
        for &(seat, order) in save.orders.iter().filter(|&&(seat, _)| exists(&current.world, seat)) {
            current.inputs.order(seat, order);
        }
        for walker in &save.stowed {
            let (entity, seat, client) = (kinds.entity(&walker.entity)?, walker.seat, walker.client);
            let is_walker = setting.kind(entity.kind).is_some_and(|kind| kind.is_walker());
            if !is_walker
                || current.world.get(entity.id).is_some()
                || current.world.get(seat.entity).is_none()
            {
                return Err(MISFIT);
            }
            current.seats.stow(Stowed { entity, seat, client });
        }
        let mut server = Self::around(current, config)?;
        server.restore_players(save.players, now)?;
        server.evict(|world, seat| !exists(world, seat))?;
        Ok(server)
    }

    fn restore_players(&mut self, players: Vec<SavedPlayer>, now: Duration) -> Result<(), SaveError> {
        // New ids for them must not be ones that the save still uses.
        let away = players.iter().filter_map(|player| player.client.0.checked_sub(ClientId::FIRST_AWAY.0));
        self.connections
            .skip_away_ids(away.filter(|&number| number < MOST_IDS).max().map_or(0, |last| last + 1));
        if players.len() > 1 << 16 {
            return Err(MISFIT);
        }
        for SavedPlayer { client, name, credentials, seat } in players {
            let seat = seat.filter(|&seat| exists(&self.current.world, seat));
            seat.inspect(|&seat| self.current.inputs.order(seat, None));
            let profile = Profile { name, credentials, ..Profile::default() };
            let departure = Departure { seat, place: None, messages: Vec::new() };
            self.see_off((client, profile), departure, RESTARTED.into(), self.grace_from(now));
            self.current.replication.audiences_mut().renumber(client, None);
        }
        Ok(())
    }
}

/// The save's kinds, as today's of the same names.
struct Kinds<'a> {
    setting: &'a Setting,
    names: &'a [String],
    translation: Translation,
}

impl<'a> Kinds<'a> {
    fn new(setting: &'a Setting, save: &'a Contents) -> Self {
        let layout =
            |name: &str| save.layouts.get(save.kinds.iter().position(|saved| saved == name)?).cloned();
        let layouts = setting.kinds().iter().map(|kind| layout(kind.name()).unwrap_or_default()).collect();
        Self { setting, names: &save.kinds, translation: Translation::new(setting, &layouts) }
    }

    fn entity(&self, saved: &SavedEntity) -> Result<Entity, SaveError> {
        let name = self.names.get(usize::from(saved.kind.0)).ok_or(MISFIT)?;
        let kind: KindId =
            self.setting.kind_named(name).ok_or_else(|| SaveError::UnknownKind(name.clone()))?;
        let is_an_id = saved.id.maker().unwrap_or(saved.id).0 < MOST_IDS;
        self.translation
            .entity(self.setting, saved.id, kind, &saved.values)
            .filter(|_| is_an_id)
            .ok_or(MISFIT)
    }
}
