//! Mass scaling, which lets a light body hold up a far heavier one.
//!
//! The solver hands a load down through a body a little in each pass, and less the lighter that body is. A truck
//! would sink into a crate and shake for ever. So while both are all but still, the crate is given more inertia.
//! Its weight stays the same.

use super::{IslandStep, StepContext};
use crate::dynamics::SolverBody;
use crate::dynamics::islands::Island;
use crate::numeric::float::Limit;

/// A body bears at most this many times its inertia.
const MOST_RATIO: f32 = 8.0;
/// In metres a second.
const STILL: f32 = 0.5;
/// How many bodies a load is followed down through.
const DEPTH: usize = 4;

impl IslandStep {
    pub(super) fn scale_masses(&mut self, step: &StepContext, island: &Island) {
        let mass = |place: usize| {
            let member = step.member(island, place + 1);
            step.setting.known(member.kind).mass() + member.tuned.extra_mass
        };
        let is_still = |body: &SolverBody| body.gravity > 0.0 && body.velocity.length() < STILL;
        // Who rests on whom.
        self.rests.clear();
        for link in island.links {
            let [a, b] = link.members.map(|member| step.islands.place(member));
            if is_still(&self.bodies[a + 1]) && is_still(&self.bodies[b + 1]) {
                let bears = |side| step.islands.contacts(link).iter().any(|contact| contact.bears(side));
                self.rests.extend(
                    [([a, b], 1.0), ([b, a], -1.0)].into_iter().filter(|way| bears(way.1)).map(|way| way.0),
                );
            }
        }
        self.loads.clear();
        self.loads.extend((0..island.members.len()).map(mass));
        for _ in 0..DEPTH {
            for &[above, below] in &self.rests {
                self.loads[below] = self.loads[below].at_least(self.loads[above]);
            }
        }
        for (place, &load) in self.loads.iter().enumerate() {
            let share = MOST_RATIO * mass(place) / load;
            if share < 1.0 {
                self.bodies[place + 1].scale_inverse_mass(share);
            }
        }
    }
}
