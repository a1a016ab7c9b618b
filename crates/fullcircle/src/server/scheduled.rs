//! What the game has scheduled for coming ticks. Clients are told ahead, so they predict with it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::level::WindDef;
use fullcircle_sim::{Condition, Conditions, EntityId, FieldChange, Kind, Tuning, World, WorldError};

use super::seats::Seats;
use crate::save::format::SavedSchedule;
use crate::wire::message::{self, CHANGES_A_MESSAGE, MOST_PENDING_CONDITIONS, MOST_SCHEDULED, ToClient};
use crate::{ClientId, Packet, ServerError};

/// In seconds.
const FARTHEST_AHEAD: f64 = 3600.0;
const MOST_OF_AN_ENTITY: usize = 128;
/// The field that only the server schedules.
const OCCUPANTS: &str = "tuning.occupants";

/// A value that the step reads, for [`Server::schedule`](crate::Server::schedule). Each stays until it is changed again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scheduled {
    /// The wind.
    Wind(WindDef),
    /// From 0, dry, to 1, soaked.
    Wetness(f32),
    /// Whether every vehicle and character is held where it is. `false` is the start signal.
    Hold(bool),
    /// One of the game's 16 [values](Conditions::values), which its own models and its zones can read.
    Value(u8, f32),
    /// An upgrade or a handicap, in the place of any that the entity has.
    Tuning(EntityId, Tuning),
    /// The share of its drag and downforce that a vehicle is spared, from 0 to 1 in steps of 1/64.
    Slipstream(EntityId, f32),
    /// Whether one vehicle or character is held, as for a penalty.
    HoldEntity(EntityId, bool),
    /// Any field that [`set_field`](crate::Server::set_field) can set, by its path.
    Field(EntityId, String, f64),
}

/// A change to one field.
pub struct Pending {
    pub tick: u64,
    pub change: FieldChange,
    /// Rises with each that is scheduled, so that a client's share knows which it has been sent.
    pub serial: u64,
    /// As they were given, which outlasts a change of the entity's fields.
    path: Cow<'static, str>,
    value: f64,
}

#[derive(Default)]
pub struct ScheduledValues {
    /// By tick and [slot](Condition::slot).
    conditions: BTreeMap<(u64, u16), Condition>,
    fields: BTreeMap<EntityId, Vec<Pending>>,
    due: BTreeSet<(u64, EntityId)>,
    count: usize,
    serial: u64,
    /// What has been applied for this tick.
    has_new_conditions: bool,
    fed: Vec<(EntityId, FieldChange)>,
}

impl ScheduledValues {
    /// Returns what every client must be told, if the change is not an entity's.
    pub fn add(
        &mut self,
        (world, seats): (&World, &Seats),
        tick: u64,
        value: Scheduled,
    ) -> Result<Option<Condition>, ServerError> {
        let next = world.tick() + 1;
        if tick < next {
            return Err(ServerError::TooLate { tick, next });
        }
        if tick - next > world.setting().ticks_in(FARTHEST_AHEAD) {
            return Err(ServerError::TooEarly(tick));
        }
        let one = |path: &'static str, value: f64| vec![(Cow::Borrowed(path), value)];
        let (id, values) = match value {
            Scheduled::Wind(wind) => return self.add_condition(tick, Condition::Wind(wind)),
            Scheduled::Wetness(wetness) => return self.add_condition(tick, Condition::Wetness(wetness)),
            Scheduled::Hold(is_held) => return self.add_condition(tick, Condition::Hold(is_held)),
            Scheduled::Value(index, value) => {
                return self.add_condition(tick, Condition::Value(index, value));
            }
            Scheduled::Tuning(id, tuning) => {
                (id, tuning.fields().map(|(path, value)| (path.into(), value)).into())
            }
            Scheduled::Slipstream(id, share) => (id, one(Tuning::SLIPSTREAM, share.into())),
            Scheduled::HoldEntity(id, is_held) => (id, one(Tuning::HELD, is_held.into())),
            Scheduled::Field(_, path, _) if path == OCCUPANTS => {
                return Err(WorldError::NoSuchField(path).into());
            }
            Scheduled::Field(id, path, value) => (id, vec![(path.into(), value)]),
        };
        self.add_fields((world, seats), (tick, id), values).map(|()| None)
    }

    fn add_condition(&mut self, tick: u64, condition: Condition) -> Result<Option<Condition>, ServerError> {
        condition.check().map_err(WorldError::from)?;
        let key = (tick, condition.slot());
        if self.conditions.len() == MOST_PENDING_CONDITIONS && !self.conditions.contains_key(&key) {
            return Err(ServerError::TooManyScheduled);
        }
        self.conditions.insert(key, condition);
        Ok(Some(condition))
    }

    fn add_fields(
        &mut self,
        (world, seats): (&World, &Seats),
        (tick, id): (u64, EntityId),
        values: Vec<(Cow<'static, str>, f64)>,
    ) -> Result<(), ServerError> {
        let (kind, serial) =
            (kind_of(world, seats, id).ok_or(WorldError::NoSuchEntity(id))?, self.serial + 1);
        let pending = |(path, value): (Cow<'static, str>, f64)| {
            resolve(kind, &path, value).map(|change| Pending { tick, change, serial, path, value })
        };
        let new: Vec<_> = values.into_iter().map(pending).collect::<Result<_, _>>()?;
        let stays =
            |old: &Pending| old.tick != tick || new.iter().all(|new| new.change.field != old.change.field);
        let (before, kept) = (self.of(id).len(), self.of(id).iter().filter(|old| stays(old)).count());
        let count = self.count - before + kept + new.len();
        if kept + new.len() > MOST_OF_AN_ENTITY || count > MOST_SCHEDULED {
            return Err(ServerError::TooManyScheduled);
        }
        let own = self.fields.entry(id).or_default();
        own.retain(stays);
        own.extend(new);
        self.due.insert((tick, id));
        (self.count, self.serial) = (count, serial);
        Ok(())
    }

    pub fn add_occupants(
        &mut self,
        among: (&World, &Seats),
        due: (u64, EntityId),
        mass: f32,
    ) -> Result<(), ServerError> {
        self.add_fields(among, due, vec![(OCCUPANTS.into(), mass.into())])
    }

    /// The tick of the last pending change to a vehicle's occupants, and their mass from then on.
    pub fn last_occupants(&self, id: EntityId) -> Option<(u64, f32)> {
        let changes = self.of(id).iter().filter(|pending| pending.path == OCCUPANTS);
        changes.max_by_key(|pending| pending.tick).map(|pending| (pending.tick, pending.value as f32))
    }

    /// Adds a mass to each of those changes.
    pub fn shift_occupants(&mut self, among: (&World, &Seats), id: EntityId, gain: f32) {
        let changes = self.of(id).iter().filter(|pending| pending.path == OCCUPANTS);
        for (tick, mass) in changes.map(|pending| (pending.tick, pending.value as f32)).collect::<Vec<_>>() {
            // Each takes the place of one, so there is room.
            _ = self.add_occupants(among, (tick, id), (mass + gain).max(0.0));
        }
    }

    /// What is pending for an entity, and what it was given for this tick.
    pub fn of(&self, id: EntityId) -> &[Pending] {
        self.fields.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn has_fields(&self) -> bool {
        self.count > 0
    }

    pub fn conditions(&self) -> impl Iterator<Item = (u64, Condition)> {
        self.conditions.iter().map(|(&(tick, _), &condition)| (tick, condition))
    }

    /// Call when entities' fields may have moved. What no longer fits is dropped, and the rest is sent again.
    pub fn resolve_again(&mut self, world: &World, seats: &Seats) {
        self.serial += 1;
        for (&id, own) in &mut self.fields {
            own.retain_mut(|pending| {
                let change = kind_of(world, seats, id)
                    .and_then(|kind| resolve(kind, &pending.path, pending.value).ok());
                change.map(|change| (pending.change, pending.serial) = (change, self.serial)).is_some()
            });
        }
        self.fields.retain(|_, own| !own.is_empty());
        self.count = self.fields.values().map(Vec::len).sum();
    }

    /// What a client is sent as it joins.
    pub fn join_messages(&self, world: &World) -> Vec<Packet> {
        let all: Vec<_> = changed(world).map(|change| (0, change)).chain(self.conditions()).collect();
        let parts = all.chunks(CHANGES_A_MESSAGE);
        parts.map(|part| message::packet(&ToClient::ScheduledConditions(part.to_vec()))).collect()
    }

    pub fn save(&self, world: &World) -> SavedSchedule {
        let fields = self.fields.iter().flat_map(|(&id, own)| {
            own.iter().map(move |pending| (pending.tick, id, pending.path.to_string(), pending.value))
        });
        SavedSchedule {
            changed: changed(world).collect(),
            conditions: self.conditions().collect(),
            fields: fields.collect(),
        }
    }

    /// A change to a field that today's definitions lack is left out, as that field's value is.
    pub fn restore(&mut self, saved: &SavedSchedule, world: &mut World, seats: &Seats) -> Option<()> {
        let mut conditions = Conditions::of(world.level());
        saved.changed.iter().for_each(|&change| conditions.apply(change));
        world.set_conditions(conditions).ok()?;
        saved
            .conditions
            .iter()
            .try_for_each(|&(tick, change)| self.add_condition(tick, change).ok().map(drop))?;
        for (tick, id, path, value) in saved.fields.iter().filter(|field| field.0 > world.tick()).cloned() {
            _ = self.add_fields((world, seats), (tick, id), vec![(path.into(), value)]);
        }
        Some(())
    }

    /// Gives a world what is due for its next step.
    pub fn apply(&mut self, world: &mut World) {
        let (tick, before) = (world.tick() + 1, *world.conditions());
        let mut conditions = before;
        while let Some(due) = self.conditions.first_entry().filter(|first| first.key().0 <= tick) {
            conditions.apply(due.remove());
        }
        self.has_new_conditions = conditions != before && world.set_conditions(conditions).is_ok();
        self.fed.clear();
        for &(_, id) in self.due.iter().take_while(|due| due.0 <= tick) {
            let due = self.fields.get(&id).into_iter().flatten().filter(|pending| pending.tick == tick);
            // It may be a walker in a seat.
            self.fed.extend(
                due.map(|due| (id, due.change)).filter(|&(id, change)| world.feed(id, change).is_ok()),
            );
        }
    }

    /// Gives the walkers in seats what is due for the next step. Returns their players.
    pub fn apply_to_stowed(&self, world: &World, seats: &mut Seats) -> Vec<ClientId> {
        let (tick, mut players) = (world.tick() + 1, Vec::new());
        for &(_, id) in self.due.iter().take_while(|due| due.0 <= tick) {
            let due = self.of(id).iter().filter(|pending| pending.tick == tick);
            players.extend(seats.feed_stowed(world.setting(), id, due.map(|due| due.change)));
        }
        players
    }

    /// Drops what is pending for an entity that has gone.
    pub fn forget(&mut self, id: EntityId) {
        for pending in self.fields.remove(&id).unwrap_or_default() {
            self.due.remove(&(pending.tick, id));
            self.count -= 1;
        }
    }

    pub fn has_new_conditions(&self) -> bool {
        self.has_new_conditions
    }

    /// In the order of their ids.
    pub fn fed(&self) -> &[(EntityId, FieldChange)] {
        &self.fed
    }

    /// Call once clients have been told of a tick.
    pub fn end_tick(&mut self, tick: u64) {
        while let Some(&(_, id)) = self.due.first().filter(|due| due.0 <= tick) {
            self.due.pop_first();
            if let Some(own) = self.fields.get_mut(&id) {
                self.count -= own.extract_if(.., |pending| pending.tick <= tick).count();
                own.is_empty().then(|| self.fields.remove(&id));
            }
        }
    }
}

/// Of an entity, or of a walker that is in a seat.
fn kind_of<'a>(world: &'a World, seats: &Seats, id: EntityId) -> Option<&'a Kind> {
    let entity = world.get(id).or_else(|| Some(&seats.stowed(id)?.entity))?;
    world.setting().kind(entity.kind)
}

fn resolve(kind: &Kind, path: &str, value: f64) -> Result<FieldChange, WorldError> {
    match path {
        OCCUPANTS => kind.occupants_change(value as f32).ok_or_else(|| WorldError::NoSuchField(path.into())),
        _ => kind.field_change(path, value),
    }
}

/// How a world's conditions differ from its level's.
fn changed(world: &World) -> impl Iterator<Item = Condition> {
    let both = world.conditions().changes().zip(Conditions::of(world.level()).changes());
    both.filter(|(now, first)| now != first).map(|(now, _)| now)
}
