//! Choosing the entities that one client predicts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fullcircle_sim::{EntityId, World};

use crate::server::replication::always_predicted::Focus;
use crate::server::replication::cache::{Entry, ReplicationCache};
use crate::wire::snapshot::MAX_ENTITIES;

/// The most entities that one client predicts, and the most of them that are awake, if it must often replay them.
pub const MOST_PREDICTED: usize = 96;
const MOST_AWAKE: usize = 64;
/// The most in a set that is whole, and that others' inputs hardly reach. A frame has room for what they fire.
const MOST_UNDISTURBED: usize = MAX_ENTITIES - 16;
/// Such a set has room for this many projectiles and sensors.
const SPARE: usize = 8;
/// The client must be able to replay this many ticks of such a set in a frame.
const TICKS_A_FRAME: usize = 6;
/// The lookaheads allow for a lag of this many seconds. Any more is added to them.
const USUAL_LAG: f32 = 0.5;
/// Entities whose bounds come this close to a predicted one's, in metres, are predicted with it.
const ISLAND_MARGIN: f32 = 0.4;
/// A predicted entity is kept out to this multiple of the distance at which it was taken up.
pub const HYSTERESIS: f32 = 1.4;
/// The [`lookahead`] of whatever is asleep.
const SLEEPER: (f32, f32) = (1.5, 3.0);
/// Players swerve at pickups, so sleeping sensors this many metres off the path are predicted too: the nearest so many.
const SENSORS: (f32, usize) = (15.0, 24);

/// How far ahead to look, in seconds, and how near something must come in that time, in metres.
/// A moving thing needs time to blend from the past to the present. A sleeper is the same in both.
fn lookahead(entry: &Entry) -> (f32, f32) {
    match (entry.is_asleep, entry.is_driven) {
        (true, _) => SLEEPER,
        (false, true) => (3.0, 30.0),
        (false, false) => (3.0, 12.0),
    }
}

/// The least gap between two entities within `seconds`, if both keep their velocities.
#[inline]
pub fn closest(own: &Entry, other: &Entry, seconds: f32) -> f32 {
    let (offset, velocity) = ((other.position - own.position).as_vec3(), other.velocity - own.velocity);
    let time = (-offset.dot(velocity) / velocity.length_squared().max(1e-6)).clamp(0.0, seconds);
    (offset + velocity * time).length() - own.radius - other.radius
}

/// With its limits multiplied by `scale`, and looking `extra` seconds further.
#[inline]
fn could_meet(own: &Entry, other: &Entry, scale: f32, extra: f32) -> bool {
    let (seconds, gap) = lookahead(other);
    closest(own, other, seconds * scale + extra) < gap * scale
}

/// What one client can bear.
pub struct Capacity {
    /// The entity steps that it can replay in a frame, and the ticks that a replay spans.
    pub replay_budget: usize,
    pub replay_ticks: u64,
    /// The most entities that its snapshots have room for.
    pub most_entities: usize,
    /// Whether it has to guess at another player's inputs to its own entity.
    pub is_crewed: bool,
}

impl Capacity {
    /// The most entities that are awake, and the most in all, if it replays them in every frame.
    fn replayed(&self) -> [usize; 2] {
        let most_awake = self.replay_budget / self.replay_ticks.max(1) as usize;
        [most_awake.min(MOST_AWAKE), self.most_entities.min(MOST_PREDICTED)]
    }

    /// The most entities if it seldom replays them, and so can spread a replay over several frames.
    fn undisturbed(&self) -> usize {
        (self.replay_budget / TICKS_A_FRAME).min(self.most_entities).min(MOST_UNDISTURBED)
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct PredictedSet {
    /// In order.
    pub ids: Vec<EntityId>,
    /// Whether a limit cut through an island.
    pub is_partial: bool,
}

impl PredictedSet {
    pub fn contains(&self, id: EntityId) -> bool {
        self.ids.binary_search(&id).is_ok()
    }

    pub fn entries<'a>(&self, cache: &'a ReplicationCache) -> Vec<&'a Entry> {
        self.ids.iter().filter_map(|&id| cache.get(id)).collect()
    }

    /// Whether a new projectile should be predicted at once.
    pub fn wants(&self, own: &Entry, projectile: &Entry) -> bool {
        projectile.id.maker().is_some_and(|maker| self.contains(maker))
            || could_meet(own, projectile, 1.0, 0.0)
    }

    /// The own entity, whatever could touch it soon, and the rest of their islands. Past a limit, the nearest.
    /// `awake` holds all that moves and could matter. `foci` bring their members, if the client `sees` them.
    pub fn next<'a>(
        &self,
        (world, cache): (&World, &'a ReplicationCache),
        own: &'a Entry,
        mut awake: Vec<&'a Entry>,
        (foci, sees): (&[&Focus], impl Fn(u32) -> bool),
        capacity: &Capacity,
    ) -> Self {
        let lag = capacity.replay_ticks as f32 * world.setting().tick_seconds() as f32;
        let extra = (lag - USUAL_LAG).max(0.0);
        let is_wanted = |other: &Entry| {
            could_meet(own, other, HYSTERESIS, extra)
                && (self.contains(other.id) || could_meet(own, other, 1.0, extra))
        };
        awake.retain(|other| other.id != own.id);
        let mut chosen: Vec<&Entry> =
            [own].into_iter().chain(awake.extract_if(.., |other| is_wanted(other))).collect();
        let path = own
            .bounds
            .swept(own.velocity * (SLEEPER.0 * HYSTERESIS + extra))
            .grown(SLEEPER.1 * HYSTERESIS + own.radius);
        let sleepers = world.asleep_within(path).filter_map(|sleeper| cache.get(sleeper.id));
        chosen.extend(sleepers.filter(|other| other.id != own.id && is_wanted(other)));
        let ([most_awake, most], most_undisturbed) = (capacity.replayed(), capacity.undisturbed());
        let is_whole =
            complete_islands((world, cache), &mut chosen, &mut awake, most_undisturbed.max(2 * most));
        for &(id, slot) in foci.iter().flat_map(|focus| &focus.members) {
            if sees(slot) && chosen.iter().all(|known| known.id != id) {
                chosen.push(cache.at(slot));
                awake.retain(|other| other.id != id);
            }
        }
        let is_whole = is_whole && foci.iter().all(|focus| !focus.is_partial);
        // A cut makes everything inexact, so a heap that needs few replays is better predicted whole. One that has
        // been cut stays so while others are about, since each change takes a large snapshot.
        let is_undisturbed = is_whole
            && chosen.len() <= most_undisturbed
            && disturbed(cache, world.tick(), &chosen, capacity.is_crewed)
                <= if self.is_partial { 0 } else { most_awake };
        let moving = 1 + chosen[1..].iter().filter(|other| !other.is_asleep).count();
        let [most_awake, most] = match is_undisturbed && (moving > most_awake || chosen.len() > most) {
            true => [most_awake.max(moving + SPARE), most.max(chosen.len() + SPARE)]
                .map(|room| room.min(most_undisturbed)),
            false => [most_awake, most],
        };

        // Lower is more pressing. What is about to be hit counts for more than what is merely near.
        let urgency = |to: &Entry, other: &Entry| closest(to, other, 0.0) + 2.0 * closest(to, other, 0.6);
        let centres: Vec<&Entry> = foci.iter().filter_map(|focus| cache.get(focus.id)).collect();
        let rank = |other: &Entry| match other.leader == own.leader {
            true => f32::MIN,
            false if centres.iter().any(|centre| centre.id == other.id) => f32::MIN.next_up(),
            // What the client itself is touching comes before what touches those.
            false => centres
                .iter()
                .map(|centre| urgency(centre, other).max(0.0))
                .fold(urgency(own, other), f32::min),
        };
        let mut ranked: Vec<_> =
            chosen[1..].iter().map(|other| (rank(other), other.id, other.is_asleep)).collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut moving = 1;
        let within_limits = ranked.iter().take(most - 1).take_while(|(_, _, is_asleep)| {
            moving += usize::from(!is_asleep);
            moving <= most_awake
        });
        let mut ids: Vec<EntityId> = within_limits.map(|&(_, id, _)| id).chain([own.id]).collect();
        ids.sort_unstable();
        let mut next = Self { is_partial: !is_whole || ids.len() < chosen.len(), ids };
        next.add_projectiles(
            &awake,
            self,
            own.id,
            most_awake.saturating_sub(moving).min(most - next.ids.len()),
        );
        next.add_sensors((world, cache), self, own, most);
        next
    }

    /// Adds spare sensors, up to `most` entities in all. They cost no steps while they sleep.
    fn add_sensors(
        &mut self,
        (world, cache): (&World, &ReplicationCache),
        last: &Self,
        own: &Entry,
        most: usize,
    ) {
        if !cache.has_had_sensors() {
            return;
        }
        let path = own
            .bounds
            .swept(own.velocity * (SLEEPER.0 * HYSTERESIS))
            .grown(SENSORS.0 * HYSTERESIS + own.radius);
        let near = world.asleep_within(path).filter_map(|sleeper| cache.get(sleeper.id));
        let is_wanted = |other: &&Entry| {
            let scale = if last.contains(other.id) { HYSTERESIS } else { 1.0 };
            other.is_sensor
                && !self.contains(other.id)
                && closest(own, other, SLEEPER.0 * scale) < SENSORS.0 * scale
        };
        let mut wanted: Vec<_> =
            near.filter(is_wanted).map(|other| (closest(own, other, 0.6), other.id)).collect();
        wanted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let room = most.saturating_sub(self.ids.len()).min(SENSORS.1);
        self.ids.extend(wanted.into_iter().take(room).map(|(_, id)| id));
        self.ids.sort_unstable();
    }

    /// Adds up to `room` projectiles: those that predicted entities fire, and those that have been
    /// predicted so far. One that was dropped would be drawn in the past again, and so fly by twice.
    fn add_projectiles(&mut self, others: &[&Entry], last: &Self, own: EntityId, room: usize) {
        let is_wanted =
            |&id: &EntityId| last.contains(id) || id.maker().is_some_and(|maker| self.contains(maker));
        let projectiles = others.iter().filter(|other| other.is_projectile).map(|other| other.id);
        let mut wanted: Vec<_> = projectiles.filter(is_wanted).collect();
        wanted.sort_unstable_by_key(|&id| (id.maker() != Some(own), Reverse(id)));
        self.ids.extend(wanted.into_iter().take(room));
        self.ids.sort_unstable();
    }
}

/// How many entities a wrong guess at an input has the client replay. The first of `chosen` is its own.
fn disturbed(cache: &ReplicationCache, tick: u64, chosen: &[&Entry], is_crewed: bool) -> usize {
    let driven = chosen[usize::from(!is_crewed)..].iter().filter(|entry| entry.is_driven && !entry.is_asleep);
    let islands: BTreeMap<EntityId, usize> = driven
        .map(|entry| (entry.id, cache.island(entry, tick)))
        .map(|(id, island)| (island.first().copied().unwrap_or(id), island.len().max(1)))
        .collect();
    islands.values().sum()
}

/// Adds whatever is joined to the chosen by bounds, from `awake` and the sleepers. Returns false if it gave up at `limit`.
pub fn complete_islands<'a>(
    (world, cache): (&World, &'a ReplicationCache),
    chosen: &mut Vec<&'a Entry>,
    awake: &mut Vec<&'a Entry>,
    limit: usize,
) -> bool {
    let (mut next, mut known) = (0, chosen.iter().map(|entry| entry.id).collect::<BTreeSet<_>>());
    while let Some(entry) = chosen.get(next).filter(|_| chosen.len() <= limit) {
        let region = entry.bounds.grown(ISLAND_MARGIN);
        chosen.extend(awake.extract_if(.., |other| other.bounds.overlaps(&region)));
        for sleeper in world.asleep_within(region) {
            if known.insert(sleeper.id) {
                chosen.extend(cache.get(sleeper.id));
            }
            if chosen.len() > limit {
                break;
            }
        }
        next += 1;
    }
    chosen.len() <= limit
}
