//! Turning the step's impacts into events that clients are told of.

use std::collections::{BTreeMap, VecDeque};

use fullcircle_sim::{EntityId, Impact, World};

use super::interest::{Audiences, Viewpoint};
use super::packet_builder::PacketBuilder;
use crate::kinds::kind_of;
use crate::timeline::SEND_INTERVAL;
use crate::wire::bits::Writer;
use crate::wire::impact::SAME_IMPACT;
use crate::wire::server_packet::write_impact;

/// Impacts further away than this many metres are not sent. The second is for those of loose objects alone.
const EARSHOT: [f64; 2] = [250.0, 80.0];
/// Each is sent in this many datagrams in a row, since nothing acknowledges it.
pub const COPIES: usize = 3;
/// The most that one datagram has. Vehicles' and projectiles' come first, and then the hardest.
const MOST: usize = 12;

#[derive(Default)]
pub struct Impacts {
    /// When each pair was last announced.
    announced: BTreeMap<(EntityId, Option<EntityId>), u64>,
    /// When entities that have an audience were last struck.
    hidden: BTreeMap<EntityId, u64>,
    recent: VecDeque<(u64, Impact)>,
    /// The same, the most pressing first, and whether each is of loose objects alone.
    due: Vec<(u64, Impact, bool)>,
}

impl Impacts {
    pub fn gather(&mut self, world: &World, audiences: &Audiences) {
        let (tick, window) = (world.tick(), world.setting().ticks_in(SAME_IMPACT));
        let kept = COPIES as u64 * world.setting().ticks_in(SEND_INTERVAL);
        self.announced.retain(|_, then| tick - *then <= window);
        for &impact in world.impacts() {
            if *self.announced.entry((impact.entity, impact.other)).or_insert(tick) == tick {
                self.recent.push_back((tick, impact));
            }
        }
        // An audience goes with its entity, so the impacts of one that had an audience cannot be repeated.
        self.hidden.retain(|_, then| tick - *then < kept);
        let ends = world.impacts().iter().flat_map(|impact| impact.other.into_iter().chain([impact.entity]));
        self.hidden.extend(ends.filter(|id| audiences.restricts(*id)).map(|id| (id, tick)));
        let is_secret = |id: EntityId| self.hidden.contains_key(&id) && world.get(id).is_none();
        self.recent.retain(|(_, impact)| !(is_secret(impact.entity) || impact.other.is_some_and(is_secret)));
        while self.recent.pop_front_if(|(then, _)| tick - *then >= kept).is_some() {}
        let matters = |id| kind_of(world, id).is_some_and(|kind| kind.is_driven() || kind.is_projectile());
        let is_cosmetic = |impact: &Impact| !(matters(impact.entity) || impact.other.is_some_and(matters));
        self.due.clear();
        self.due.extend(self.recent.iter().map(|&(then, impact)| (then, impact, is_cosmetic(&impact))));
        self.due.sort_by(|a, b| a.2.cmp(&b.2).then(b.1.impulse.total_cmp(&a.1.impulse)));
    }

    /// Adds those after the tick `since`.
    pub fn fill(
        &self,
        packets: &mut PacketBuilder,
        limit: usize,
        (tick, since): (u64, u64),
        viewpoint: Viewpoint,
    ) {
        let heard = self.due.iter().filter(|(then, ..)| *then > since).filter(|(_, impact, is_cosmetic)| {
            let range = EARSHOT[usize::from(*is_cosmetic)].min(viewpoint.range);
            viewpoint.place.is_none_or(|place| place.distance(impact.point) < range)
                && viewpoint.may_see(impact.entity)
                && impact.other.is_none_or(|other| viewpoint.may_see(other))
        });
        for (then, impact, _) in heard.take(MOST) {
            let mut item = Writer::default();
            write_impact(&mut item, tick - then, impact);
            if packets.size_with(&item) <= limit {
                packets.push(&item);
            }
        }
    }
}
