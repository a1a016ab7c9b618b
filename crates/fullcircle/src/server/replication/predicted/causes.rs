//! Why one client mispredicts, as far as the server can tell from its checksums.

use fullcircle_sim::EntityId;

use super::resync::Resyncs;
use crate::server::replication::TickContext;
use crate::server::replication::cache::Entry;
use crate::{Cause, Origin};

/// A client may have predicted a meeting that never came about, with a vehicle this many metres clear of its own.
const NEAR_MISS: f64 = 10.0;
/// What would come that near within so many seconds may have been met in a prediction before news of it arrived.
const UNWARNED: f32 = 0.5;

/// The latest thing of each sort that a client could not foresee, whether or not it has since been told.
#[derive(Default)]
pub struct CauseTracker {
    /// The last that reached its own entity.
    direct: Option<Origin>,
    /// The last other vehicle that came near, and the last news of anything else that it predicts.
    company: Option<Origin>,
    indirect: Option<Origin>,
    /// Its tick and its cause, for as long as hashes stay wrong.
    last_miss: Option<(u64, Cause)>,
}

impl CauseTracker {
    /// Call each tick, once resyncs have spread.
    pub fn observe(&mut self, context: &TickContext, own: &Entry, predicted: &[&Entry], resyncs: &Resyncs) {
        let (tick, island) = (context.world.tick(), context.cache.island(own, context.world.tick()));
        let gap =
            |other: &Entry| other.position.distance(own.position) - f64::from(own.radius + other.radius);
        let moving = predicted
            .iter()
            .filter(|other| other.is_driven && other.id != own.id && other.changed_at == tick);
        let ranked =
            moving.map(|other| (if island.contains(&other.id) { f64::MIN } else { gap(other) }, other.id));
        let nearest = ranked.filter(|&(gap, _)| gap < NEAR_MISS).min_by(|a, b| a.0.total_cmp(&b.0));
        let is_crewed = context.inputs.is_crewed(own.id);
        let mut gunners =
            predicted.iter().filter(|shot| shot.is_projectile).filter_map(|shot| shot.id.maker());
        let gunner =
            gunners.find(|&maker| maker != own.id && predicted.iter().any(|other| other.id == maker));
        let guessed = nearest.map(|(_, id)| id).or(gunner).or(is_crewed.then_some(own.id));
        self.company = guessed.map(|id| Origin::new(Cause::WrongGuess, tick, id)).or(self.company);

        let is_sudden = |other: &Entry| {
            other.is_projectile
                || gap(other) < NEAR_MISS + f64::from(UNWARNED * other.velocity.distance(own.velocity))
        };
        let news = predicted.iter().filter_map(|other| {
            resyncs.origin(other.id).filter(|origin| origin.is_explained() && is_sudden(other))
        });
        self.indirect = self.indirect.into_iter().chain(news).max_by_key(|origin| origin.tick);
    }

    /// Something has happened that may have reached the own entity in the client's prediction alone.
    pub fn note(&mut self, origin: Origin) {
        self.indirect = Some(origin);
    }

    /// Why the client would be wrong in this tick. `memory` is how many ticks news takes to show in its hashes.
    pub fn explain(&mut self, resyncs: &Resyncs, own: EntityId, tick: u64, memory: u64) -> Origin {
        self.direct = resyncs.origin(own).filter(Origin::is_explained).or(self.direct);
        let is_recent = |origin: &Origin| origin.tick + memory >= tick;
        let recent = [self.direct, self.company, self.indirect].into_iter().flatten().find(is_recent);
        let standing = resyncs.best_origin(own).filter(Origin::is_explained);
        recent.or(standing).unwrap_or(Origin::new(Cause::Divergence, tick, own))
    }

    /// Takes why a hash was wrong, if it was, and says whether that is a new miss. Within a run of wrong hashes it
    /// is if the cause has changed, or has come about again since the client had `ticks_to_recover` from the last.
    pub fn is_new_miss(&mut self, wrong: Option<Origin>, tick: u64, ticks_to_recover: u64) -> bool {
        let Some(origin) = wrong else {
            self.last_miss = None;
            return false;
        };
        let is_new = self
            .last_miss
            .is_none_or(|(then, cause)| cause != origin.cause || origin.tick > then + ticks_to_recover);
        if is_new {
            self.last_miss = Some((tick, origin.cause));
        }
        is_new
    }
}
