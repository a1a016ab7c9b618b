//! Choosing the entities that one client predicts.

use std::cmp::Reverse;

use fullcircle_sim::{Body, Entity, EntityId, Kind, Setting, World};

/// The most entities that one client predicts, and the most of them that are awake.
const MOST: usize = 96;
pub(super) const MOST_AWAKE: usize = 64;
/// Entities whose bounds come this close to a followed one's, in metres, are followed with it.
const ISLAND_MARGIN: f32 = 0.4;
/// A followed entity is kept out to this multiple of the distance at which it was taken up.
const HYSTERESIS: f32 = 1.4;

/// How far ahead to look, in seconds, and how near something must come in that time, in metres.
/// A moving thing needs time to blend from the past to the present. A sleeper is the same in both.
fn interest(setting: &Setting, entity: &Entity) -> (f32, f32) {
    match (entity.state.is_asleep(), setting.is_vehicle(entity.kind)) {
        (true, _) => SLEEPER,
        (false, true) => (3.0, 30.0),
        (false, false) => (3.0, 12.0),
    }
}

const SLEEPER: (f32, f32) = (1.5, 3.0);

#[derive(Clone, Default, PartialEq)]
pub(super) struct Following {
    /// In order.
    pub ids: Vec<EntityId>,
    /// Whether a limit cut through an island.
    pub is_partial: bool,
}

struct Own<'a> {
    setting: &'a Setting,
    body: Body,
    radius: f32,
}

impl<'a> Own<'a> {
    fn new(setting: &'a Setting, entity: &Entity) -> Self {
        Self {
            setting,
            body: entity.state.body(),
            radius: setting.kind(entity.kind).map_or(0.0, |kind| kind.radius()),
        }
    }

    /// With its limits multiplied by `scale`.
    fn could_meet(&self, other: &Entity, scale: f32) -> bool {
        let (seconds, gap) = interest(self.setting, other);
        self.closest(other, seconds * scale) < gap * scale
    }

    /// The least gap between the two within `seconds`, if both keep their velocities.
    fn closest(&self, other: &Entity, seconds: f32) -> f32 {
        let body = other.state.body();
        let (offset, velocity) =
            ((body.position - self.body.position).as_vec3(), body.velocity - self.body.velocity);
        let time = (-offset.dot(velocity) / velocity.length_squared().max(1e-6)).clamp(0.0, seconds);
        (offset + velocity * time).length()
            - self.radius
            - self.setting.kind(other.kind).map_or(0.0, |kind| kind.radius())
    }

    /// Lower is more pressing. What is about to be hit counts for more than what is merely near.
    fn rank(&self, other: &Entity) -> f32 {
        self.closest(other, 0.0) + 2.0 * self.closest(other, 0.6)
    }
}

impl Following {
    pub fn contains(&self, id: EntityId) -> bool {
        self.ids.binary_search(&id).is_ok()
    }

    /// Whether a new projectile should be followed at once.
    pub fn wants(&self, setting: &Setting, own: &Entity, projectile: &Entity) -> bool {
        projectile.id.maker().is_some_and(|maker| self.contains(maker))
            || Own::new(setting, own).could_meet(projectile, 1.0)
    }

    /// The own entity, whatever could touch it soon, and the rest of their islands. Past a limit, the nearest.
    pub fn next(&self, world: &World, entity: &Entity, most_awake: usize, most: usize) -> Self {
        let (setting, most) = (world.setting(), most.min(MOST));
        let own = Own::new(setting, entity);
        let is_wanted = |other: &&Entity| {
            other.id != entity.id
                && own.could_meet(other, if self.contains(other.id) { HYSTERESIS } else { 1.0 })
        };
        let reach = (own.body.velocity.length() * SLEEPER.0 + SLEEPER.1) * HYSTERESIS + own.radius;
        let sleepers = world.asleep_within(entity.bounds(setting).grown(reach));
        let mut chosen: Vec<&Entity> =
            [entity].into_iter().chain(world.awake().chain(sleepers).filter(is_wanted)).collect();
        let is_whole = complete_islands(world, &mut chosen, 2 * most);

        let rank =
            |other: &Entity| if are_bound(setting, entity, other) { f32::MIN } else { own.rank(other) };
        let mut ranked: Vec<_> =
            chosen[1..].iter().map(|other| (rank(other), other.id, other.state.is_asleep())).collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut awake = 1;
        let within_limits = ranked.iter().take(most - 1).take_while(|(_, _, is_asleep)| {
            awake += usize::from(!is_asleep);
            awake <= most_awake
        });
        let mut ids: Vec<EntityId> = within_limits.map(|&(_, id, _)| id).chain([entity.id]).collect();
        ids.sort_unstable();
        let mut next = Self { is_partial: !is_whole || ids.len() < chosen.len(), ids };
        next.add_projectiles(
            world,
            self,
            entity.id,
            most_awake.saturating_sub(awake).min(most - next.ids.len()),
        );
        next
    }

    /// Adds up to `room` projectiles: those that followed entities fire, and those that have been
    /// followed so far. One that was dropped would be drawn in the past again, and so fly by twice.
    fn add_projectiles(&mut self, world: &World, last: &Self, own: EntityId, room: usize) {
        let is_projectile =
            |entity: &&Entity| world.setting().kind(entity.kind).is_some_and(Kind::is_projectile);
        let is_wanted = |&id: &EntityId| {
            !self.contains(id) && (last.contains(id) || id.maker().is_some_and(|maker| self.contains(maker)))
        };
        let mut wanted: Vec<_> =
            world.awake().filter(is_projectile).map(|entity| entity.id).filter(is_wanted).collect();
        wanted.sort_unstable_by_key(|&id| (id.maker() != Some(own), Reverse(id)));
        self.ids.extend(wanted.into_iter().take(room));
        self.ids.sort_unstable();
    }
}

/// Whether one holds or carries the other.
fn are_bound(setting: &Setting, a: &Entity, b: &Entity) -> bool {
    [(a, b), (b, a)].into_iter().any(|(holder, held)| {
        let mut joints = setting.kind(holder.kind).into_iter().flat_map(|kind| kind.joints(&holder.state));
        held.state.carrier() == Some(holder.id) || joints.any(|joint| joint.held() == Some(held.id))
    })
}

/// Adds whatever is joined to the chosen by bounds. Returns false if it gave up at `limit`.
fn complete_islands<'a>(world: &'a World, chosen: &mut Vec<&'a Entity>, limit: usize) -> bool {
    let setting = world.setting();
    let mut known: std::collections::BTreeSet<EntityId> = chosen.iter().map(|entity| entity.id).collect();
    let mut awake: Vec<_> = world
        .awake()
        .filter(|other| !known.contains(&other.id))
        .map(|other| (other, other.bounds(setting)))
        .collect();
    let mut next = 0;
    while let Some(entity) = chosen.get(next).filter(|_| chosen.len() <= limit) {
        let region = entity.bounds(setting).grown(ISLAND_MARGIN);
        let near = awake.extract_if(.., |(_, bounds)| bounds.overlaps(&region)).map(|(other, _)| other);
        chosen.extend(near.chain(world.asleep_within(region)).filter(|other| known.insert(other.id)));
        next += 1;
    }
    chosen.len() <= limit
}
