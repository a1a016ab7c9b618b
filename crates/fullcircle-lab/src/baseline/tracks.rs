//! Entities that are drawn a little in the past, between the poses that the server has sent.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fullcircle::sim::{Body, Bounds, Entity, EntityId, State, World};
use fullcircle::tamper::Easing;
use fullcircle::{Tier, View};

use super::SEND_INTERVAL;
use super::client::{Ground, KEPT};
use super::pose::{Pose, between, coasted, posed};
use super::round::FAR;
use super::wire::Item;

/// An entity is drawn this many of its updates back, so that one can be lost. Ours does the same.
const UPDATES_BEHIND: f64 = 2.0;
/// The most that its time runs fast or slow, and the most seconds that it is carried on past its last pose.
const WARP: f64 = 0.24;
const COASTING: f64 = 0.25;

struct Track {
    /// With the newest signals.
    entity: Entity,
    /// In the order of their ticks. Never empty.
    poses: VecDeque<(u64, Body)>,
    /// Ticks between its updates, and how many it is drawn behind.
    interval: u64,
    delay: f64,
    drawn_at: f64,
    easing: Easing,
}

impl Track {
    fn at(&self, moment: f64, tick_seconds: f64) -> Body {
        let next = self.poses.partition_point(|pose| (pose.0 as f64) <= moment);
        let (then, from) = &self.poses[next.saturating_sub(1)];
        match self.poses.get(next).filter(|_| next > 0) {
            Some((tick, to)) => between(from, to, (moment - *then as f64) / (tick - then) as f64),
            None => coasted(*from, ((moment - *then as f64) * tick_seconds).clamp(0.0, COASTING)),
        }
    }

    /// `state` goes with it, if it is the newest.
    fn add(&mut self, ground: &Ground, tick: u64, body: Body, state: State) {
        let (seconds, (newest, last)) = (ground.setting.tick_seconds(), self.poses[self.poses.len() - 1]);
        let believed = self.at(self.drawn_at, seconds);
        // It lay where it was until just now.
        if last.velocity == Default::default() && tick > newest + 2 * self.interval {
            self.poses.push_back((tick - self.interval, last));
        }
        match self.poses.binary_search_by_key(&tick, |pose| pose.0) {
            Ok(index) => self.poses[index].1 = body,
            Err(index) => self.poses.insert(index, (tick, body)),
        }
        if tick >= newest {
            self.entity.state = state;
        }
        self.easing.absorb(&believed, &self.at(self.drawn_at, seconds));
        while self.poses.get(1).is_some_and(|pose| pose.0 + ground.setting.ticks_in(KEPT / 2.0) < tick) {
            self.poses.pop_front();
        }
    }
}

pub(super) struct Tracks {
    all: BTreeMap<EntityId, Track>,
    /// Those that have yet to be drawn at their last pose, or that have gone.
    active: BTreeSet<EntityId>,
    /// The rest, to be found by place.
    resting: World,
}

impl Tracks {
    pub fn new(ground: &Ground) -> Self {
        Self { all: BTreeMap::new(), active: BTreeSet::new(), resting: World::new(ground.setting.clone()) }
    }

    pub fn take(&mut self, ground: &Ground, tick: u64, item: Item) -> Option<()> {
        let interval = ground.setting.ticks_in(SEND_INTERVAL);
        let id = match &item {
            Item::Exact(exact) => {
                let entity = exact.entity(&ground.setting)?;
                let (id, body, state) = (entity.id, entity.state.body(), entity.state.clone());
                let (poses, delay) = ([(tick, body)].into(), UPDATES_BEHIND * interval as f64);
                let new = Track { entity, poses, interval, delay, drawn_at: 0.0, easing: Easing::default() };
                self.all.entry(id).or_insert(new).add(ground, tick, body, state);
                id
            }
            Item::Pose(id, pose) | Item::FarPose(id, pose) => {
                let track = self.all.get_mut(id)?;
                track.interval = if matches!(item, Item::FarPose(..)) { FAR.1 * interval } else { interval };
                let (kind, mut body) = (ground.kind_of(&track.entity), pose.body());
                let before = track
                    .poses
                    .iter()
                    .rfind(|pose| pose.0 < tick)
                    .filter(|_| matches!(pose, Pose::Floats(..)));
                if let Some((then, before)) = before {
                    let seconds = ((tick - then) as f64 * ground.setting.tick_seconds()) as f32;
                    let turn = body.rotation * before.rotation.inverse();
                    body.velocity = (body.position - before.position).as_vec3() / seconds;
                    body.angular_velocity = (turn * turn.w.signum()).to_scaled_axis() / seconds;
                }
                let state = posed(kind, &pose.signalled(kind, &track.entity.state), body);
                track.add(ground, tick, body, state);
                *id
            }
            Item::Gone(id) => self.all.remove(id).map(|_| *id)?,
            _ => return None,
        };
        if self.active.insert(id) {
            _ = self.resting.remove(id);
        }
        Some(())
    }

    /// Whatever is drawn within some bounds, or was so many ticks ago.
    pub fn within(&self, ground: &Ground, bounds: Bounds, ago: f64) -> Vec<Entity> {
        let moving = self.active.iter().filter_map(|id| self.all.get(id)).filter_map(|track| {
            let body = track.at(ground.heard - track.delay - ago, ground.setting.tick_seconds());
            let state = posed(ground.kind_of(&track.entity), &track.entity.state, body);
            Some(Entity { state, ..track.entity })
                .filter(|entity| entity.bounds(&ground.setting).overlaps(&bounds))
        });
        moving.chain(self.resting.asleep_within(bounds).cloned()).collect()
    }

    /// `except` is drawn by someone else.
    pub fn draw(&mut self, ground: &Ground, view: &mut View, except: Option<EntityId>) {
        let (seconds, warp) =
            (ground.setting.tick_seconds(), WARP * ground.elapsed / ground.setting.tick_seconds());
        self.active.retain(|&id| {
            let Some(track) = self.all.get_mut(&id) else {
                view.hide(id);
                return false;
            };
            track.delay += (UPDATES_BEHIND * track.interval as f64 - track.delay).clamp(-warp, warp);
            track.drawn_at = ground.heard - track.delay;
            track.easing.decay(ground.elapsed as f32);
            if Some(id) == except {
                return true;
            }
            let (newest, last) = track.poses[track.poses.len() - 1];
            let is_done = last.velocity == Default::default()
                && track.drawn_at >= newest as f64
                && track.easing.is_done();
            let tier = if is_done && track.entity.state.is_asleep() { Tier::Silent } else { Tier::Watched };
            let body = if is_done { last } else { track.easing.apply(track.at(track.drawn_at, seconds)) };
            view.show(track.entity.clone(), tier, body, track.drawn_at);
            if tier == Tier::Silent {
                _ = self.resting.restore(track.entity.clone());
            }
            // The player's own is drawn for a moment that goes on, also while it rests.
            !is_done || ground.seat.is_some_and(|seat| seat.entity == id)
        });
    }
}
