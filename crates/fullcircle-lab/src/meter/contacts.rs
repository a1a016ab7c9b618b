//! The corrections that follow a contact, which the uneventful ticks around it would otherwise hide.

use std::collections::{BTreeSet, VecDeque};

use fullcircle::sim::{EntityId, World};

use super::Samples;

/// How far a replay moved the own vehicle's present: metres, and degrees.
pub(super) type Shift = [f32; 2];

/// One client's frames, waiting for the server to say whether its vehicle had just touched something.
#[derive(Default)]
pub(super) struct Contacts {
    /// The present tick of each frame that had a prediction, and its correction if there was one.
    frames: VecDeque<(u64, Option<Shift>)>,
    touches: VecDeque<u64>,
    last_touch: Option<u64>,
}

impl Contacts {
    pub fn predicted(&mut self, tick: u64, correction: Option<Shift>) {
        self.frames.push_back((tick, correction));
    }

    pub fn touched(&mut self, tick: u64) {
        self.touches.push_back(tick);
    }

    /// Judges the frames up to `until`. Those within `window` ticks after a touch count.
    pub fn judge(&mut self, until: u64, window: u64, samples: &mut Samples) {
        while let Some((tick, correction)) = self.frames.pop_front_if(|frame| frame.0 <= until) {
            self.advance_to(tick);
            if self.last_touch.is_some_and(|touch| (touch..=touch + window).contains(&tick)) {
                samples.could_correct_contact = true;
                samples.contact_correction_m.extend(correction.map(|[metres, _]| metres));
                samples.contact_correction_deg.extend(correction.map(|[_, degrees]| degrees));
            }
        }
        self.advance_to(until);
    }

    fn advance_to(&mut self, tick: u64) {
        while let Some(touch) = self.touches.pop_front_if(|touch| *touch <= tick) {
            self.last_touch = Some(touch);
        }
    }
}

/// The entities that touched another in the last tick. A joint alone is not a touch, and what is joined counts as one.
pub(super) fn touching(world: &World) -> BTreeSet<EntityId> {
    let islands = world.islands().filter(|island| island.len() > 1).map(Vec::from_iter);
    let in_islands = islands.filter(|island| !is_all_joined(world, island)).flatten();
    // Two that are joined can also run into each other.
    let struck = world.impacts().iter().filter_map(|impact| Some([impact.entity, impact.other?]));
    in_islands.chain(struck.flatten()).collect()
}

fn is_all_joined(world: &World, island: &[EntityId]) -> bool {
    let held_by = |&id: &EntityId| {
        let holder = world.get(id)?;
        let joints = world.setting().kind(holder.kind)?.joints(&holder.state);
        Some(joints.filter_map(move |joint| Some([id, joint.held()?])))
    };
    let mut joints: Vec<[EntityId; 2]> = island.iter().filter_map(held_by).flatten().collect();
    let mut reached = BTreeSet::from([island[0]]);
    while let Some(next) = joints.iter().position(|ends| ends.iter().any(|end| reached.contains(end))) {
        reached.extend(joints.swap_remove(next));
    }
    island.iter().all(|id| reached.contains(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_corrections_in_the_window_after_a_touch_count() {
        let (mut contacts, mut samples) = (Contacts::default(), Samples::default());
        (1..=300).for_each(|tick| contacts.predicted(tick, Some([tick as f32, 1.0])));
        contacts.judge(99, 60, &mut samples);
        assert!(!samples.could_correct_contact);
        [100, 110].into_iter().for_each(|tick| contacts.touched(tick));
        (100..=300).for_each(|until| contacts.judge(until, 60, &mut samples));
        let spread = samples.contact_correction_m.spread();
        assert_eq!((spread.count, spread.max), (71, 170.0));
    }
}
