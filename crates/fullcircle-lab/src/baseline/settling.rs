//! Ways to let loose objects come to rest, and to decide when watchers hear of them.

use std::collections::{BTreeMap, BTreeSet};

use fullcircle::sim::{Body, Entity, EntityId, World};

use super::pose::{apart, posed};

/// A body is still while no point of it moves faster than this, in metres a second, as in our own physics.
const STILL_SPEED: f32 = 0.03;
const SECONDS_TO_STOP: f64 = 1.0;
/// A heartbeat comes every so many seconds, and lasts for the second.
const HEARTBEAT: (f64, f64) = (1.0, 0.05);
const CENTIMETRE: f64 = 0.01;
/// A body's own count of rest is started again this often, in seconds, so that the physics never puts it to sleep.
const PRODDING: f64 = 0.3;

/// A way to settle loose objects. `docs/choosing.md` describes each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Settling {
    /// Every body is simulated and sent, all the time.
    Always,
    /// A still body stops, and is simulated for a moment once a second.
    Heartbeat,
    /// A still body stops, and any contact starts it again.
    WakeOnCollision,
    /// A still body stops, until the ground under it changes.
    OnAndOff,
    /// A body is sent whenever it is 1 cm from where it was last sent.
    PositionDelta,
    /// Bodies that touch sleep together, and their resting state is sent exactly. All the netcodes do this by default.
    #[default]
    Ours,
}

impl Settling {
    /// Every one, with ours last.
    pub const ALL: &[Self] = &[
        Self::Always,
        Self::Heartbeat,
        Self::WakeOnCollision,
        Self::OnAndOff,
        Self::PositionDelta,
        Self::Ours,
    ];

    /// What it is called in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Always => "always",
            Self::Heartbeat => "heartbeat",
            Self::WakeOnCollision => "wake-on-collision",
            Self::OnAndOff => "on-and-off",
            Self::PositionDelta => "position-delta",
            Self::Ours => "ours",
        }
    }
}

/// What watchers are told of an entity in a tick.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    /// Its pose, of which more will follow.
    Moving,
    /// Its pose, which must arrive.
    Still,
    /// Its whole state, or that it has gone.
    Exact,
}

/// One loose object.
#[derive(Clone, Copy, Default)]
struct Loose {
    still_ticks: u64,
    /// The tick at which it was stopped, while it is.
    stopped_at: Option<u64>,
    /// Where it was last sent.
    sent: Body,
}

pub(super) struct Settler {
    method: Settling,
    loose: BTreeMap<EntityId, Loose>,
}

impl Settler {
    pub fn new(method: Settling) -> Self {
        Self { method, loose: BTreeMap::new() }
    }

    /// All that has no player in it is loose.
    pub fn before_step(&mut self, world: &mut World, manned: &BTreeSet<EntityId>) {
        if self.method == Settling::Ours {
            return;
        }
        let (tick, setting) = (world.tick(), world.setting().clone());
        let mut changes: Vec<(Entity, bool)> = Vec::new();
        for entity in world.entities().filter(|entity| !manned.contains(&entity.id)) {
            let (is_new, is_asleep) = (!self.loose.contains_key(&entity.id), entity.state.is_asleep());
            let fresh =
                || Loose { still_ticks: 0, stopped_at: is_asleep.then_some(tick), sent: entity.state.body() };
            let loose = self.loose.entry(entity.id).or_insert_with(fresh);
            let is_beating = self.method == Settling::Heartbeat
                && loose.stopped_at.is_some_and(|then| is_beating(world, then));
            // The game has edited it, or the ground under it.
            let is_restarted = loose.stopped_at.take_if(|_| !is_asleep && !is_beating).is_some();
            let is_woken = match self.method {
                Settling::PositionDelta => false,
                _ if is_restarted => true,
                Settling::Always if is_asleep => true,
                Settling::Heartbeat if is_beating => is_asleep,
                _ => !is_asleep && tick.is_multiple_of(setting.ticks_in(PRODDING)),
            };

            if is_woken {
                let state =
                    posed(&setting.kinds()[usize::from(entity.kind.0)], &entity.state, entity.state.body());
                changes.push((Entity { state, ..*entity }, false));
            }
            if is_new && is_asleep && self.method == Settling::OnAndOff {
                changes.push((entity.clone(), true));
            }
        }
        for (entity, is_fixed) in changes {
            _ = if is_fixed { world.restore_kinematic(entity) } else { world.restore(entity) };
        }
    }

    pub fn after_step(
        &mut self,
        world: &mut World,
        manned: &BTreeSet<EntityId>,
        edited: &[EntityId],
        (is_send_tick, has_newcomer): (bool, bool),
    ) -> Vec<(EntityId, Status)> {
        let eventful =
            world.made().iter().chain(world.ended()).map(|entity| entity.id).chain(edited.iter().copied());
        let mut words: BTreeMap<EntityId, Status> = eventful.map(|id| (id, Status::Exact)).collect();
        for id in world.stepped().collect::<Vec<_>>() {
            let Some(is_asleep) = world.get(id).map(|entity| entity.state.is_asleep()) else { continue };
            let status = match self.method {
                Settling::Ours | Settling::Always => {
                    Some(if is_asleep { Status::Exact } else { Status::Moving })
                }
                _ if manned.contains(&id) => Some(if is_asleep { Status::Exact } else { Status::Moving }),
                // A newcomer is sent velocities, and must be told not to go by them.
                Settling::PositionDelta => self.has_strayed(world, id, has_newcomer).then_some(Status::Still),
                _ => self.stop_if_still(world, id),
            };
            if let Some(status) = status.filter(|&status| is_send_tick || status != Status::Moving) {
                words.entry(id).or_insert(status);
            }
        }
        words.into_iter().collect()
    }

    fn has_strayed(&mut self, world: &World, id: EntityId, is_forced: bool) -> bool {
        let Some((entity, loose)) = world.get(id).zip(self.loose.get_mut(&id)) else { return false };
        let (body, radius) =
            (entity.state.body(), world.setting().kinds()[usize::from(entity.kind.0)].radius());
        let has_strayed = is_forced || apart(&body, &loose.sent, radius) > CENTIMETRE;
        if has_strayed {
            loose.sent = body;
        }
        has_strayed
    }

    /// Each body stops by itself, whatever it touches.
    fn stop_if_still(&mut self, world: &mut World, id: EntityId) -> Option<Status> {
        let (entity, loose) = (world.get(id)?.clone(), self.loose.get_mut(&id)?);
        let (body, radius) = (entity.state.body(), world.setting().kind(entity.kind)?.radius());
        let is_still = body.velocity.length() + body.angular_velocity.length() * radius < STILL_SPEED;
        let status = match (self.method, loose.stopped_at) {
            (Settling::OnAndOff, Some(_)) => None,
            // Nobody is told of a heartbeat that comes to nothing, or of a neighbour's.
            (Settling::Heartbeat, Some(then)) if is_still && is_beating(world, then) => return None,
            (Settling::Heartbeat, Some(_)) if is_still => None,
            (_, stopped_at) => {
                loose.still_ticks = if is_still && stopped_at.is_none() { loose.still_ticks + 1 } else { 0 };
                loose.stopped_at = None;
                if loose.still_ticks < world.setting().ticks_in(SECONDS_TO_STOP) {
                    return Some(Status::Moving);
                }
                (loose.still_ticks, loose.stopped_at) = (0, Some(world.tick()));
                Some(Status::Still)
            }
        };
        // A kinematic proxy that has no speed is asleep and cannot be moved. Restored again, it is only asleep.
        world.restore_kinematic(Entity { state: entity.state.stilled(), ..entity }).ok()?;
        if self.method != Settling::OnAndOff {
            world.restore(world.get(id)?.clone()).ok()?;
        }
        status
    }
}

/// Whether the next tick is part of a heartbeat, for a body that stopped at a tick.
fn is_beating(world: &World, stopped_at: u64) -> bool {
    let [interval, length] = [HEARTBEAT.0, HEARTBEAT.1].map(|seconds| world.setting().ticks_in(seconds));
    (world.tick() - stopped_at).checked_sub(interval).is_some_and(|since| since % interval < length)
}
