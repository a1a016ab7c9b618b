//! Watched entities that stand in for themselves in the prediction, where predicted ones may meet them.

use fullcircle_sim::{Bounds, DVec3, Entity, EntityId, Setting, State};

use super::rollback::RollbackBuffer;
use crate::client::interpolation::InterpolationBuffer;
use crate::wire::snapshot::Snapshot;

/// A kinematic proxy is carried on by its velocity for at most this many seconds after it was seen.
const COASTING: f64 = 0.5;
/// In a heap, those within this many metres of the own entity may serve: the nearest so many.
const HEAP: (f64, usize) = (80.0, 192);
/// And likewise those near the path of a projectile.
const PATH: (f64, usize) = (30.0, 48);
/// That path reaches this many seconds past the present.
const AHEAD: f64 = 0.1;

/// A watched entity that predicted ones may rest on or run into.
pub(super) struct KinematicProxy {
    seen: u64,
    entity: Entity,
    /// All that it can reach by coasting.
    pub bounds: Bounds,
}

impl KinematicProxy {
    pub fn new(setting: &Setting, seen: u64, entity: Entity) -> Self {
        let travel = entity.state.body().velocity.length() * COASTING as f32;
        Self { seen, bounds: entity.bounds(setting).grown(travel), entity }
    }

    pub fn id(&self) -> EntityId {
        self.entity.id
    }

    pub fn at(&self, setting: &Setting, tick: u64) -> Entity {
        let ticks = tick.saturating_sub(self.seen).min(setting.ticks_in(COASTING));
        Entity { state: self.entity.state.coasted(ticks as u16, setting.tick_rate()), ..self.entity }
    }

    /// When the server could not fit a whole island into a snapshot, the rest of it is taken from what is watched.
    pub fn for_heap(
        setting: &Setting,
        snapshot: &Snapshot,
        interpolation: &InterpolationBuffer,
    ) -> Vec<Self> {
        let own = snapshot.own.and_then(|seat| snapshot.get(seat.entity)).filter(|_| snapshot.is_partial);
        let Some(own) = own.map(|own| own.state.position()) else { return Vec::new() };
        nearest(setting, interpolation, HEAP, |id, place| {
            snapshot.get(id).is_none().then(|| place.distance(own))
        })
    }

    /// A projectile outruns what is predicted. With these it stops at what it hits, and not a round trip later.
    pub fn for_projectiles(
        setting: &Setting,
        prediction: &RollbackBuffer,
        interpolation: &InterpolationBuffer,
    ) -> Vec<Self> {
        let Some((present, newest)) = prediction.present().zip(prediction.newest()) else {
            return Vec::new();
        };
        let path = |entity: &Entity| {
            let ticks = prediction.confirmed_tick().unwrap_or(0).max(prediction.oldest())..=newest;
            let first =
                ticks.into_iter().find_map(|tick| prediction.frame(tick)?.get(entity.id)).unwrap_or(entity);
            let body = entity.state.body();
            (first.state.position(), body.position + body.velocity.as_dvec3() * AHEAD)
        };
        let is_projectile =
            |entity: &&Entity| setting.kind(entity.kind).is_some_and(|kind| kind.is_projectile());
        let paths: Vec<_> = present.entities().filter(is_projectile).map(path).collect();
        if paths.is_empty() {
            return Vec::new();
        }
        nearest(setting, interpolation, PATH, |id, place| {
            let distances = paths.iter().map(|&(from, to)| {
                let share = (place - from).dot(to - from) / from.distance_squared(to).max(1e-9);
                place.distance(from.lerp(to, share.clamp(0.0, 1.0)))
            });
            distances.reduce(f64::min).filter(|_| present.get(id).is_none())
        })
    }
}

fn nearest(
    setting: &Setting,
    interpolation: &InterpolationBuffer,
    (range, most): (f64, usize),
    distance: impl Fn(EntityId, DVec3) -> Option<f64>,
) -> Vec<KinematicProxy> {
    let measured = interpolation.latest().filter_map(|(id, kind, seen)| {
        let distance = distance(id, seen.body.position).filter(|&distance| distance < range)?;
        setting.kind(kind)?.is_solid().then_some((distance, id, kind, seen.tick, &*seen.state))
    });
    let mut near: Vec<_> = measured.collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let proxy = |(_, id, kind, seen, state): (_, _, _, _, &State)| {
        KinematicProxy::new(setting, seen, Entity { id, kind, state: state.clone() })
    };
    near.into_iter().take(most).map(proxy).collect()
}
