//! The line of least curvature between a road's edges.
//!
//! Gauss-Newton steps on the squared turning angles, with a primal-dual barrier at the edges. Each step is one banded
//! solve, so the work grows only with the length of the road.

use fullcircle::sim::DVec3;

use super::band::RingSystem;
use super::survey::Section;

const MOST_STEPS: usize = 60;
/// The barrier's strength at the start, and at which it no longer moves the line.
const BARRIER: [f64; 2] = [1e-3, 1e-10];
/// Angles are only nearly linear in the offsets, so no point moves by more metres than this in a step.
const LONGEST_STEP: f64 = 2.0;

/// How far right of each section the line goes. Over stretches longer than about `freedom` metres, it keeps to
/// `preferred` instead.
pub(super) fn smoothest(sections: &[Section], freedom: f64, preferred: impl Fn(&Section) -> f64) -> Vec<f64> {
    let gaps =
        |index: usize, offset: f64| [offset - sections[index].room[0], sections[index].room[1] - offset];
    let start = |section: &Section| {
        let ([left, right], inset) = (section.room, 0.2 * (section.room[1] - section.room[0]).min(2.0));
        0.0_f64.max(left + inset).min(right - inset)
    };
    let mut offsets: Vec<f64> = sections.iter().map(start).collect();
    let all = 0..sections.len();
    // How hard each edge pushes.
    let mut pushes: Vec<[f64; 2]> =
        all.clone().map(|index| gaps(index, offsets[index]).map(|gap| BARRIER[0] / gap)).collect();
    for _ in 0..MOST_STEPS {
        let work = |index: usize| {
            let [left, right] = gaps(index, offsets[index]);
            left * pushes[index][0] + right * pushes[index][1]
        };
        let barrier = 0.2 * all.clone().map(work).sum::<f64>() / (2 * sections.len()) as f64;
        if barrier < BARRIER[1] {
            break;
        }
        let mut system = bending(sections, &offsets);
        let pull = sections[0].at.distance(sections[1].at) / freedom.powi(4);
        for (index, section) in sections.iter().enumerate() {
            let ([left, right], push) = (gaps(index, offsets[index]), pushes[index]);
            let stiffness = push[0] / left + push[1] / right;
            system.add_square(stiffness, (barrier / right - barrier / left) / stiffness, &[(index, 1.0)]);
            system.add_square(pull, offsets[index] - preferred(section), &[(index, 1.0)]);
        }
        let (moves, mut changes, mut share) = (system.solve(), pushes.clone(), 1.0_f64);
        for index in all.clone() {
            share = share.min(LONGEST_STEP / moves[index].abs());
            for (side, gap) in gaps(index, offsets[index]).into_iter().enumerate() {
                let (push, opening) = (pushes[index][side], [moves[index], -moves[index]][side]);
                changes[index][side] = (barrier - push * opening) / gap - push;
                let used_up = (-opening / gap).max(-changes[index][side] / push);
                share = share.min(0.95 / used_up.max(0.1));
            }
        }
        for index in all.clone() {
            offsets[index] += share * moves[index];
            pushes[index] = [0, 1].map(|side| pushes[index][side] + share * changes[index][side]);
        }
    }
    offsets
}

/// The integral of the squared curvature, as seen from above, near these offsets.
fn bending(sections: &[Section], offsets: &[f64]) -> RingSystem {
    let (count, mut system) = (sections.len(), RingSystem::new(sections.len()));
    let point = |index: usize| sections[index].beside(offsets[index]).with_y(0.0);
    for index in 0..count {
        let [before, after] = [(index + count - 1) % count, (index + 1) % count];
        let legs = [point(index) - point(before), point(after) - point(index)];
        // How far each leg turns to the right, for each metre that its far end moves.
        let turning = legs.map(|leg| leg.cross(DVec3::Y) / leg.length_squared().max(1e-4));
        let angle = legs[1].dot(legs[0].cross(DVec3::Y)).atan2(legs[1].dot(legs[0]));
        let slopes = [(before, turning[0]), (index, -turning[0] - turning[1]), (after, turning[1])]
            .map(|(index, turning)| (index, sections[index].right.dot(turning)));
        system.add_square(2.0 / (legs[0].length() + legs[1].length()).max(0.01), angle, &slopes);
    }
    system
}
