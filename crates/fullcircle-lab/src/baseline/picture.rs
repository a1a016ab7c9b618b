//! Drawing what a client simulates: between its last two ticks, with corrections eased away as fast as ours are.

use std::collections::BTreeMap;

use fullcircle::sim::{Body, Entity, EntityId};
use fullcircle::tamper::Easing;
use fullcircle::{Tier, View};

use super::client::Ground;
use super::pose::between;

#[derive(Default)]
struct Shown {
    /// A tick before its newest state.
    before: Option<Body>,
    easing: Easing,
}

/// The entities that need drawing anew. One that rests is drawn once more, and then left.
#[derive(Default)]
pub(super) struct Picture(BTreeMap<EntityId, Shown>);

impl Picture {
    /// It is new, gone or changed.
    pub fn stir(&mut self, id: EntityId) {
        self.0.entry(id).or_default();
    }

    /// Call just before it is stepped for the first time.
    pub fn stepping(&mut self, entity: &Entity) {
        self.0.entry(entity.id).or_default().before = Some(entity.state.body());
    }

    /// Its newest state has turned out to be another.
    pub fn corrected(&mut self, old: &Entity, new: &Entity) {
        let (shown, old, new) = (self.0.entry(new.id).or_default(), old.state.body(), new.state.body());
        shown.easing.absorb(&old, &new);
        if let Some(before) = &mut shown.before {
            before.position += new.position - old.position;
            before.rotation = (new.rotation * old.rotation.inverse() * before.rotation).normalize();
        }
    }

    /// `newest` finds an entity's newest state. `moment` is what the frame is drawn for.
    pub fn draw<'a>(
        &mut self,
        ground: &Ground,
        view: &mut View,
        (tier, moment): (Tier, f64),
        newest: impl Fn(EntityId) -> Option<&'a Entity>,
    ) {
        self.0.retain(|&id, shown| {
            let Some(entity) = newest(id) else {
                view.hide(id);
                return false;
            };
            let now = entity.state.body();
            let before = shown.before.filter(|_| !entity.state.is_asleep());
            let body = before.map_or(now, |before| between(&before, &now, ground.position.fract()));
            shown.easing.decay(ground.elapsed as f32);

            let is_own = ground.seat.is_some_and(|seat| seat.entity == id);
            let is_done = entity.state.is_asleep() && shown.easing.is_done() && !is_own;
            view.show(
                entity.clone(),
                if is_done { Tier::Silent } else { tier },
                shown.easing.apply(body),
                moment,
            );
            !is_done
        });
    }
}
