//! A server as a save, and a save as a server.

use std::time::Duration;

use fullcircle_sim::{Entity, EntityId, KindId, Setting, World};

use super::absence::Absence;
use super::boarding::Stowed;
use super::catalogue::Catalogue;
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
        let (world, setting) = (&self.world, self.world.setting().clone());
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
        let player = |&client: &ClientId| {
            let (name, credentials) = (self.name_of(client)?.into(), self.credentials_of(client)?.clone());
            Some(SavedPlayer { client, name, credentials, seat: self.seat_of(client) })
        };
        let contents = Contents {
            tick: world.tick(),
            tick_rate: setting.tick_rate(),
            next_id: world.next_id(),
            level_name: setting.def().level.name.clone(),
            level_hash: None,
            level_edits: self.edits.clone(),
            kinds: Vec::new(),
            layouts: Vec::new(),
            entities: world.entities().map(saved).collect(),
            stowed: self.stowed.values().map(walker).collect(),
            players: self.players.keys().chain(self.absent.keys()).filter_map(player).collect(),
            orders: self.orders.iter().map(|(&seat, &order)| (seat, order)).collect(),
            locked: self.locked.iter().copied().collect(),
            audiences: self.audiences.iter().map(|(&id, audience)| (id, audience.clone())).collect(),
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
        let mut server = Self::new(world, config, now)?;
        for &(tick, edit) in &save.level_edits {
            let (level, _) =
                server.world.level().edited(edit).map_err(|error| ServerError::World(error.into()))?;
            server.world.restore_level(level);
            server.edits.push((tick.min(save.tick + 1), edit));
        }
        server.edits_sent = server.edits.len();

        let kinds = Kinds::new(&setting, &save);
        for entity in &save.entities {
            server.world.restore(kinds.entity(entity)?).map_err(ServerError::from)?;
        }
        server.catalogue = Catalogue::new(&server.world);
        let is_there = |id: &EntityId| server.world.get(*id).is_some();
        server.locked = save.locked.iter().copied().filter(is_there).collect();
        server.audiences = save.audiences.iter().filter(|(id, _)| is_there(id)).cloned().collect();
        let orders = save.orders.iter().copied().filter(|&(seat, _)| server.perch(seat).is_ok());
        server.orders = orders.collect();
        for walker in &save.stowed {
            let (entity, seat, client) = (kinds.entity(&walker.entity)?, walker.seat, walker.client);
            let is_walker = setting.kind(entity.kind).is_some_and(|kind| kind.is_walker());
            if !is_walker || server.world.get(entity.id).is_some() || server.world.get(seat.entity).is_none()
            {
                return Err(MISFIT);
            }
            server.stowed.insert(entity.id, Stowed { entity, seat, client });
        }
        server.restore_players(save.players, now)?;
        server.evict(|server, seat| server.perch(seat).is_err())?;
        Ok(server)
    }

    fn restore_players(&mut self, players: Vec<SavedPlayer>, now: Duration) -> Result<(), SaveError> {
        // New ids for them must not be ones that the save still uses.
        let away = players.iter().filter_map(|player| player.client.0.checked_sub(ClientId::FIRST_AWAY.0));
        self.next_away.0 += away.filter(|&number| number < MOST_IDS).max().map_or(0, |last| last + 1);
        if players.len() > 1 << 16 {
            return Err(MISFIT);
        }
        for SavedPlayer { client, name, credentials, seat } in players {
            let seat = seat.filter(|&seat| self.perch(seat).is_ok());
            self.orders.extend(seat.map(|seat| (seat, None)));
            match self.grace_from(now).filter(|_| credentials.are_any()) {
                Some(since) => self.send_away(
                    client,
                    Absence { name, credentials, seat, place: None, since },
                    RESTARTED.into(),
                ),
                None => self.see_off(client, seat, RESTARTED.into()),
            }
            self.audiences.values_mut().for_each(|audience| audience.replace(client, None));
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
