//! The replication cache: what every client needs to know of each entity.
//! It is worked out once a tick, for those that have changed.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use fullcircle_sim::{Bounds, DVec3, Entity, EntityId, Kind, KindId, Vec3, World};

use super::always_predicted::AlwaysPredicted;
use super::interest::{Grid, Place, distance};
use super::interpolated::{EntityUpdate, UpdateMode};
use crate::timeline::SEND_INTERVAL;
use crate::wire::coarse::Codec;

/// One that is put over this many metres away cannot wait to be found by a search.
const JUMP: f64 = 50.0;

pub struct Entry {
    pub id: EntityId,
    pub kind: KindId,
    /// The lowest id among all that it is joined to, rides on or carries. They come into view, and are sent, as one.
    pub leader: EntityId,
    pub is_grouped: bool,
    pub is_driven: bool,
    pub is_projectile: bool,
    pub is_sensor: bool,
    pub is_asleep: bool,
    pub radius: f32,
    pub update: EntityUpdate,
    pub position: DVec3,
    pub velocity: Vec3,
    pub bounds: Bounds,
    pub hash: u64,
    /// The last tick that changed it.
    pub changed_at: u64,
    /// Among the members of that tick's islands, unless it was alone.
    island: Range<u32>,
}

impl Entry {
    /// Whether it is more than a loose object.
    pub fn matters(&self) -> bool {
        self.is_driven || self.is_projectile || self.is_grouped
    }
}

pub struct ReplicationCache {
    codec: Codec,
    send_interval: u64,
    /// By slot. A vacant slot keeps its last entry until it is reused.
    entries: Vec<Entry>,
    /// By slot: where its leader is, or `None` if it is vacant.
    places: Vec<Option<Place>>,
    slots: HashMap<EntityId, u32>,
    vacant: Vec<u32>,
    awake: Grid,
    asleep: Grid,
    dirty: Vec<u32>,
    island_members: Vec<EntityId>,
    always_predicted: AlwaysPredicted,
    has_had_sensors: bool,
}

impl ReplicationCache {
    pub fn new(world: &World) -> Self {
        let mut cache = Self {
            codec: Codec::new(world.setting()),
            send_interval: world.setting().ticks_in(SEND_INTERVAL),
            entries: Vec::new(),
            places: Vec::new(),
            slots: HashMap::default(),
            vacant: Vec::new(),
            awake: Grid::default(),
            asleep: Grid::default(),
            dirty: Vec::new(),
            island_members: Vec::new(),
            always_predicted: AlwaysPredicted::default(),
            has_had_sensors: false,
        };
        let leaders = leaders(world, world.entities());
        world.entities().for_each(|entity| cache.note(world, entity, &leaders));
        cache
    }

    pub fn codec(&self) -> &Codec {
        &self.codec
    }

    /// In ticks.
    pub fn send_interval(&self) -> u64 {
        self.send_interval
    }

    pub fn always_predicted(&self) -> &AlwaysPredicted {
        &self.always_predicted
    }

    pub fn always_predicted_mut(&mut self) -> &mut AlwaysPredicted {
        &mut self.always_predicted
    }

    /// Until it has, nobody need search for them.
    pub fn has_had_sensors(&self) -> bool {
        self.has_had_sensors
    }

    pub fn awake(&self) -> &Grid {
        &self.awake
    }

    pub fn asleep(&self) -> &Grid {
        &self.asleep
    }

    /// The slots that each client must look at in this tick: new, woken, fallen asleep, put far away, or removed.
    pub fn dirty(&self) -> &[u32] {
        &self.dirty
    }

    pub fn slot(&self, id: EntityId) -> Option<u32> {
        self.slots.get(&id).copied()
    }

    pub fn get(&self, id: EntityId) -> Option<&Entry> {
        self.slot(id).map(|slot| self.at(slot))
    }

    pub fn at(&self, slot: u32) -> &Entry {
        &self.entries[slot as usize]
    }

    pub fn place(&self, slot: u32) -> Option<Place> {
        self.places[slot as usize]
    }

    /// All that shared an island with an entry in this tick, itself included, unless it was alone.
    pub fn island(&self, entry: &Entry, tick: u64) -> &[EntityId] {
        let Range { start, end } = entry.island;
        self.island_members
            .get(start as usize..end as usize)
            .filter(|_| entry.changed_at == tick)
            .unwrap_or_default()
    }

    /// Call after each step, with the entities that the game changed before it.
    pub fn update(&mut self, world: &World, edited: &[EntityId]) {
        // Every client has now seen the last tick's removals, so their slots can be used again.
        let removed = self.dirty.drain(..).filter(|&slot| self.places[slot as usize].is_none());
        self.vacant.extend(removed);
        let mut ids: Vec<EntityId> = world.stepped().chain(edited.iter().copied()).collect();
        ids.sort_unstable();
        ids.dedup();
        let entities: Vec<_> = ids.iter().map(|&id| world.get(id).ok_or(id)).collect();
        let leaders = leaders(world, entities.iter().flatten().copied());
        for entity in entities {
            match entity {
                Ok(entity) => self.note(world, entity, &leaders),
                Err(id) => self.remove(id),
            }
        }
        self.island_members.clear();
        for island in world.islands().filter(|island| island.len() > 1) {
            let start = self.island_members.len();
            self.island_members.extend(island);
            for slot in self.island_members[start..].iter().filter_map(|id| self.slots.get(id)) {
                self.entries[*slot as usize].island = start as u32..self.island_members.len() as u32;
            }
        }
        let foci = self.always_predicted.find(world, self);
        self.always_predicted.replace(foci).into_iter().for_each(|id| self.mark_dirty(id));
    }

    /// Makes clients look at an entity again in this tick.
    fn mark_dirty(&mut self, id: EntityId) {
        self.dirty.extend(self.slot(id));
    }

    /// Others may see it now, and with it whatever is in view only for its sake.
    pub fn note_new_audience(&mut self, id: EntityId) {
        self.mark_dirty(id);
        let members = self.always_predicted.focus(id).into_iter().flat_map(|focus| &focus.members);
        self.dirty.extend(members.map(|member| member.1));
    }

    /// The entities of a kind have another layout of their states: its definition has changed, or one has become it.
    pub fn redefine(&mut self, world: &World, kind: KindId) {
        self.codec = Codec::new(world.setting());
        world
            .entities()
            .filter(|entity| entity.kind == kind)
            .for_each(|entity| self.note_new_kind(world, entity));
    }

    /// An entity is of another kind, or its kind has another model.
    pub fn note_new_kind(&mut self, world: &World, entity: &Entity) {
        if let Some((slot, new)) = self.slot(entity.id).zip(world.setting().kind(entity.kind)) {
            let entry = &mut self.entries[slot as usize];
            (entry.kind, entry.is_driven, entry.is_projectile) =
                (entity.kind, new.is_driven(), new.is_projectile());
            entry.update = EntityUpdate::first(world.tick(), entity);
            self.always_predicted.set_by_kind(entity.id, new.is_always_predicted());
        }
    }

    fn remove(&mut self, id: EntityId) {
        if let Some(slot) = self.slots.remove(&id) {
            self.places[slot as usize] = None;
            self.always_predicted.set_by_kind(id, false);
            self.awake.file(slot, None);
            self.asleep.file(slot, None);
            self.dirty.push(slot);
        }
    }

    fn note(&mut self, world: &World, entity: &Entity, leaders: &BTreeMap<EntityId, EntityId>) {
        let (setting, tick, state) = (world.setting(), world.tick(), &entity.state);
        let (Some(kind), body, known) = (setting.kind(entity.kind), state.body(), self.slot(entity.id))
        else {
            return;
        };
        let (group, is_asleep) = (leaders.get(&entity.id).copied(), state.is_asleep());
        let leader = group.unwrap_or(entity.id);
        let anchor = group
            .and_then(|leader| world.get(leader))
            .map_or(body.position, |leader| leader.state.position());
        let place = [anchor.x, anchor.z];
        let slot = known.unwrap_or_else(|| self.add(world, entity, kind));
        let was_at = self.places[slot as usize].replace(place);
        let entry = &mut self.entries[slot as usize];
        let is_dirty =
            entry.is_asleep || is_asleep || was_at.is_none_or(|was_at| distance(was_at, place) > JUMP);
        if known.is_some() {
            // Cargo is drawn from its carrier, so it must be known as well as that is.
            let always_streams = entry.is_driven || entry.is_projectile || group.is_some();
            let is_send_tick = tick.wrapping_add(leader.0).is_multiple_of(self.send_interval);
            entry.update.refresh(tick, kind, (state, &body), always_streams, is_send_tick);
        }
        debug_assert!(!is_asleep || entry.update.mode == UpdateMode::Asleep);
        (entry.leader, entry.is_grouped, entry.is_asleep) = (leader, group.is_some(), is_asleep);
        (entry.position, entry.velocity, entry.radius) = (body.position, body.velocity, kind.radius());
        (entry.bounds, entry.hash) = (entity.bounds(setting), state.hash());
        (entry.changed_at, entry.island) = (tick, 0..0);
        self.awake.file(slot, (!is_asleep).then_some(place));
        self.asleep.file(slot, is_asleep.then_some(place));
        self.dirty.extend(is_dirty.then_some(slot));
    }

    /// Gives a new entity a slot, with all that never changes filled in.
    fn add(&mut self, world: &World, entity: &Entity, kind: &Kind) -> u32 {
        let entry = Entry {
            id: entity.id,
            kind: entity.kind,
            leader: entity.id,
            is_grouped: false,
            is_driven: kind.is_driven(),
            is_projectile: kind.is_projectile(),
            is_sensor: kind.is_sensor(),
            is_asleep: false,
            radius: 0.0,
            update: EntityUpdate::first(world.tick(), entity),
            position: DVec3::ZERO,
            velocity: Vec3::ZERO,
            bounds: entity.bounds(world.setting()),
            hash: 0,
            changed_at: 0,
            island: 0..0,
        };
        self.has_had_sensors |= entry.is_sensor;
        let slot = self.vacant.pop().unwrap_or(self.entries.len() as u32);
        if let Some(old) = self.entries.get_mut(slot as usize) {
            *old = entry;
        } else {
            self.entries.push(entry);
            self.places.push(None);
        }
        self.slots.insert(entity.id, slot);
        self.always_predicted.set_by_kind(entity.id, kind.is_always_predicted());
        slot
    }
}

/// For each of some entities that is joined to another, rides on one or carries one, the lowest id of them all.
fn leaders<'a>(world: &World, entities: impl Iterator<Item = &'a Entity>) -> BTreeMap<EntityId, EntityId> {
    fn root(links: &BTreeMap<EntityId, EntityId>, mut id: EntityId) -> EntityId {
        while let Some(&lower) = links.get(&id).filter(|&&lower| lower != id) {
            id = lower;
        }
        id
    }
    let mut links = BTreeMap::new();
    for entity in entities {
        let joints =
            world.setting().kind(entity.kind).into_iter().flat_map(|kind| kind.joints(&entity.state));
        for other in joints.filter_map(|joint| joint.held()).chain(entity.state.carrier()) {
            if world.get(other).is_some() {
                let roots = [entity.id, other].map(|id| root(&links, id));
                links.extend(
                    [entity.id, other].into_iter().chain(roots).map(|id| (id, roots[0].min(roots[1]))),
                );
            }
        }
    }
    links.keys().map(|&id| (id, root(&links, id))).collect()
}
