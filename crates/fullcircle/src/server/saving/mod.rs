//! A server as a save, and a save as a server.

mod props;
mod world;

use std::collections::BTreeSet;
use std::time::Duration;

use fullcircle_sim::{DefError, Entity, EntityId, World};
use world::{Entities, add_kinds, redefine};

use super::connections::{Announced, Profile, Stage};
use super::current_match::{Departure, Match};
use super::replication::Replication;
use super::seats::{Stowed, exists};
use super::triggers::Triggers;
use super::{Server, ServerConfig};
use crate::save::format::{Contents, SavedEntity, SavedPlayer, SavedWalker};
use crate::save::{Reconciled, Save, SaveError, Unsaved};
use crate::{ClientId, Owner, ServerError};

/// No server counts so far, and what counts on from a save must not overflow.
const MOST_IDS: u64 = 1 << 48;
/// No save that lists its edits has more.
const MOST_LISTED_EDITS: usize = 16_384;
const MISFIT: SaveError = SaveError::Damaged("its parts do not fit each other");
const RESTARTED: &str = "the server was restarted";

impl Server {
    /// Copies what a [save](crate::save) needs. It only copies, so it can be called between any two ticks.
    pub fn save(&self) -> Unsaved {
        let Match { world, seats, inputs, replication, properties, .. } = &self.current;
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
            let profile = self
                .connections
                .profile(client)
                .filter(|profile| profile.announced != Announced::Never || self.seat_of(client).is_some())?;
            let is_between_matches = profile.announced == Announced::EarlierMatch;
            let (name, credentials) = (profile.name.clone(), profile.credentials.clone());
            Some(SavedPlayer { client, name, credentials, seat: self.seat_of(client), is_between_matches })
        };
        let contents = Contents {
            tick: world.tick(),
            tick_rate: setting.tick_rate(),
            next_id: world.next_id(),
            level_name: setting.def().level.name.clone(),
            level_hash: None,
            level: Default::default(),
            props: None,
            level_diff: None,
            level_edits: Vec::new(),
            kinds: Vec::new(),
            layouts: Vec::new(),
            definitions: Vec::new(),
            added_kinds: (self.current.redefinitions.added().iter())
                .map(|kind| setting.def().definitions[usize::from(kind.0)].clone())
                .collect(),
            entities: world.entities().map(saved).collect(),
            stowed: seats.all_stowed().map(walker).collect(),
            players: self
                .connections
                .at(Stage::Playing)
                .chain(self.loading())
                .chain(self.absent())
                .filter_map(player)
                .collect(),
            orders: inputs.orders().collect(),
            locked: seats.locked().collect(),
            audiences: replication.audiences().iter().map(|(id, audience)| (id, audience.clone())).collect(),
            always_predicted: replication.cache().always_predicted().overrides().collect(),
            triggers: self.current.triggers.save(),
            scheduled: self.current.scheduled.save(world),
            properties: (properties.values().iter())
                .map(|(owner, name, value)| {
                    (owner, name.into(), value.clone(), properties.audience(owner, name))
                })
                .collect(),
            game_data: Vec::new(),
        };
        let (props, loaded) =
            (self.current.props.entities().map(Vec::from), self.current.redefinitions.loaded().clone());
        Unsaved { setting, edited: world.level().clone(), contents, props, loaded }
    }

    /// Carries on from a save. `world` gives the setting and the threads, and its entities are dropped. The
    /// server's own setting is another if the save has redefinitions. [`save`](crate::save) says what may have changed.
    ///
    /// For each player that the save has, the first events say that they are [away](super::ServerEvent::Away), or that
    /// they have left if their seat cannot be kept. Take those events before handling any packet.
    pub fn from_save(
        mut world: World,
        save: Save,
        config: ServerConfig,
        now: Duration,
    ) -> Result<Self, SaveError> {
        let mut report = save.check(world.setting())?;
        let contents = &save.contents;
        if contents.next_id.0.max(contents.triggers.last_id) > MOST_IDS {
            return Err(MISFIT);
        }
        world.reset(contents.tick);
        world.skip_ids_to(contents.next_id);
        let added = add_kinds(&mut world, &save)?;
        let replaced = redefine(&mut world, &save, &mut report);
        let (setting, mut current) = (world.setting().clone(), Match::new(world, &config, now)?);
        added.into_iter().for_each(|kind| current.redefinitions.note_added(kind));
        replaced.into_iter().for_each(|(kind, model)| current.redefinitions.note_replaced(kind, model));
        restore_level_edits(&mut current, contents)?;

        let entities = Entities::new(&save, &setting);
        let wakes_all = report.iter().any(|done| matches!(done, Reconciled::Woken(_)));
        current.props = entities.restore(&mut current.world, wakes_all, &mut report)?;
        (current.replication, current.reconciled) = (Replication::new(&current.world), report);
        current.triggers = Triggers::restore(&contents.triggers, &current.world).ok_or(MISFIT)?;
        restore_walkers(&mut current, contents, &entities)?;
        current.scheduled.restore(&contents.scheduled, &mut current.world, &current.seats).ok_or(MISFIT)?;
        restore_rules(&mut current, contents);
        current.weigh_all();
        restore_properties(&mut current, contents)?;

        let mut server = Self::around(current, config)?;
        server.restore_players(save.contents.players, now)?;
        server.evict(|world, seat| !exists(world, seat))?;
        Ok(server)
    }

    /// What [`from_save`](Self::from_save) did to fit its save to today's level and definitions, for the game's log. It is
    /// empty if nothing had changed, and in any later match.
    pub fn reconciled(&self) -> &[Reconciled] {
        &self.current.reconciled
    }

    fn restore_players(&mut self, players: Vec<SavedPlayer>, now: Duration) -> Result<(), SaveError> {
        // New ids for them must not be ones that the save still uses.
        let away = players.iter().filter_map(|player| player.client.0.checked_sub(ClientId::FIRST_AWAY.0));
        self.connections
            .skip_away_ids(away.filter(|&number| number < MOST_IDS).max().map_or(0, |last| last + 1));
        if players.len() > 1 << 16 {
            return Err(MISFIT);
        }
        for SavedPlayer { client, name, credentials, seat, is_between_matches } in players {
            let seat = seat.filter(|&seat| exists(&self.current.world, seat));
            seat.inspect(|&seat| self.current.inputs.order(seat, None));
            let announced = if is_between_matches { Announced::EarlierMatch } else { Announced::ThisMatch };
            let profile = Profile { name, credentials, announced, ..Profile::default() };
            let departure = Departure { seat, place: None, messages: Vec::new() };
            self.see_off((client, profile), departure, RESTARTED.into(), self.grace_from(now));
            self.current.release_id(client);
        }
        Ok(())
    }
}

fn restore_level_edits(current: &mut Match, save: &Contents) -> Result<(), SaveError> {
    let misfit = |error: DefError| ServerError::World(error.into());
    let mut level = current.world.level().clone();
    if let Some(diff) = &save.level_diff {
        level = level.patched(diff).map_err(misfit)?;
    }
    if !level.is_whole() || save.level_edits.len() > MOST_LISTED_EDITS {
        return Err(MISFIT);
    }
    save.level_edits.iter().try_for_each(|&(_, edit)| level.edit(edit).map(drop)).map_err(misfit)?;
    current.world.restore_level(level);
    current.level_edits.mark_sent(&current.world);
    Ok(())
}

/// What the game had said of the entities that are still there, in seats too: locks, audiences, prediction and inputs.
fn restore_rules(current: &mut Match, save: &Contents) {
    let stowed: BTreeSet<EntityId> = current.seats.all_stowed().map(|stowed| stowed.entity.id).collect();
    let is_there = |id: &EntityId| current.world.get(*id).is_some() || stowed.contains(id);
    save.locked.iter().copied().filter(is_there).for_each(|id| current.seats.set_locked(id, true));
    for (id, audience) in save.audiences.iter().filter(|(id, _)| is_there(id)) {
        current.replication.audiences_mut().set(*id, audience.clone());
    }
    for &(id, is_always) in save.always_predicted.iter().filter(|(id, _)| is_there(id)) {
        current.replication.always_predicted_mut().set_override(id, is_always);
    }
    for &(seat, order) in save.orders.iter().filter(|&&(seat, _)| exists(&current.world, seat)) {
        current.inputs.order(seat, order);
    }
}

/// Those whose owners are still there. An id that is none of the save's players' may be a stranger's by now.
fn restore_properties(current: &mut Match, save: &Contents) -> Result<(), ServerError> {
    let players: BTreeSet<ClientId> = save.players.iter().map(|player| player.client).collect();
    for (owner, name, value, audience) in &save.properties {
        let is_there = match *owner {
            Owner::Match => true,
            Owner::Player(client) => players.contains(&client),
            Owner::Entity(id) => current.world.get(id).is_some() || current.seats.stowed(id).is_some(),
        };
        if is_there {
            let audience = audience.clone().among(|client| players.contains(client));
            current.properties.set(*owner, name, value.clone(), Some(audience))?;
        }
    }
    Ok(())
}

fn restore_walkers(current: &mut Match, save: &Contents, entities: &Entities) -> Result<(), SaveError> {
    for walker in &save.stowed {
        let (entity, seat, client) = (entities.translate(&walker.entity)?, walker.seat, walker.client);
        let world = &current.world;
        let is_walker = world.setting().kind(entity.kind).is_some_and(|kind| kind.is_walker());
        if !is_walker || world.get(entity.id).is_some() || world.get(seat.entity).is_none() {
            return Err(MISFIT);
        }
        current.seats.stow(Stowed { entity, seat, client });
    }
    Ok(())
}
