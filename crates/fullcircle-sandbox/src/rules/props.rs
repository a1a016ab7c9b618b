//! Putting the level's own props back, once they have fallen out of it.

use std::collections::{BTreeSet, VecDeque};

use fullcircle::sim::{Body, DVec3, EntityId, Kind, Ray, Vec3, World};
use fullcircle::{Server, ServerError};
use serde::{Deserialize, Serialize};

/// The most places that are tried in a tick.
const TRIES: usize = 4;
/// A prop whose place another has taken is lifted clear of it, in so many steps of half its own radius at most.
const LIFTS: u32 = 32;
/// A prop with nothing this many metres beyond its reach below it is in the air.
const GAP: f32 = 0.05;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Props {
    /// Those that wait for their places, by the ids that they had, each with whether it may be dropped there.
    missing: VecDeque<(EntityId, bool)>,
    /// Those that have been dropped, and have not come to rest yet.
    settling: BTreeSet<EntityId>,
}

impl Props {
    pub fn note_fall(&mut self, server: &Server, id: EntityId) {
        // Dropped once more it would fall once more, and so on for ever.
        let may_drop = !self.settling.remove(&id);
        self.missing.extend(server.prop_index(id).map(|_| (id, may_drop)));
    }

    pub fn put_back(&mut self, server: &mut Server) -> Result<(), ServerError> {
        self.settling.retain(|&id| server.world().get(id).is_none_or(|prop| !prop.state.is_asleep()));
        for _ in 0..TRIES.min(self.missing.len()) {
            let Some((fallen, may_drop)) = self.missing.pop_front() else { break };
            let world = server.world();
            // The save may be of a level that had more.
            let Some(index) = server.prop_index(fallen) else { continue };
            let Some((id, home)) = world.prop_start(index) else { continue };
            let kind = &world.setting().kinds()[usize::from(id.0)];
            let Some(place) = free_place(server, kind, home) else {
                self.missing.push_back((fallen, may_drop));
                continue;
            };
            let prop = if may_drop && (place != home || is_in_the_air(world, kind, &place)) {
                server.spawn(id, place).inspect(|&prop| _ = self.settling.insert(prop))?
            } else {
                server.spawn_asleep(id, place)?
            };
            server.replace_prop(index, prop)?;
        }
        Ok(())
    }
}

/// Its own place, or the top of the loose objects that lie there. It waits for anything that moves or is driven.
fn free_place(server: &Server, kind: &Kind, home: Body) -> Option<Body> {
    let world = server.world();
    for lift in 0..LIFTS {
        let height = f64::from(lift) * f64::from(kind.radius()) / 2.0;
        let place = Body { position: home.position + DVec3::Y * height, ..home };
        let mut is_clear = true;
        for other in world.in_the_way(kind, &place).ok()?.into_iter().filter_map(|id| world.get(id)) {
            if !other.state.is_asleep() || world.setting().is_driven(other.kind) {
                return None;
            }
            // A level may have its props a little inside one another.
            let start = server.prop_index(other.id).and_then(|at| world.prop_start(at));
            is_clear &= lift == 0
                && start.is_some_and(|(_, start)| start.position.distance(other.state.position()) < 0.01);
        }
        if is_clear {
            return Some(place);
        }
    }
    None
}

/// What it stood on may have gone.
fn is_in_the_air(world: &World, kind: &Kind, place: &Body) -> bool {
    Ray::new(place.position, Vec3::NEG_Y, kind.radius() + GAP)
        .is_ok_and(|down| world.cast_ray(&down, |_| true).is_none())
}
