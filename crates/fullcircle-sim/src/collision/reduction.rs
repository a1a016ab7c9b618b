//! Manifold reduction: four points stand for all those at which one face of a shape meets one plane.
//!
//! So a floor of many parts bears a body as one sheet would, and a round or many-sided face costs what a box's does.

use smallvec::SmallVec;

use super::ghosts::Plane;
use super::{Contact, least_gap};
use crate::Vec3;

/// A point wins only by this factor, so that rounding does not choose between a regular polygon's corners.
const CLEARLY: f32 = 1.02;
/// A fifth point stays if it is so many metres lower than the four.
const LOWER: f32 = 1e-4;
/// A fine, uneven mesh has a plane for each triangle, and nothing to reduce.
const MOST_TRIES: u32 = 24;

/// Reduces one shape's contacts, which are those from `first` on.
pub(super) fn reduce(contacts: &mut Vec<Contact>, first: usize) {
    let (mut next, mut tries) = (first, 0);
    while contacts.len() > next + 4 && tries < MOST_TRIES {
        let lead = contacts[next];
        tries += u32::from(lead.on_face);
        let is_alike = |other: &Contact| other.on_face && Plane::of(&lead).holds(other);
        if !lead.on_face || contacts[next..].iter().filter(|other| is_alike(other)).count() <= 4 {
            next += 1;
            continue;
        }
        let all: SmallVec<[Contact; 16]> = contacts.extract_if(next.., |other| is_alike(other)).collect();
        let kept = widest(&all);
        let count = kept.len();
        contacts.splice(next..next, kept);
        next += count;
    }
}

fn widest(all: &[Contact]) -> SmallVec<[Contact; 5]> {
    let normal = all[0].normal;
    let best = |score: &dyn Fn(Vec3) -> f32| {
        let scored = all.iter().map(|contact| (score(contact.arm_b), contact));
        let (score, best) =
            scored.fold((0.0, &all[0]), |best, next| if next.0 > best.0 * CLEARLY { next } else { best });
        (score > 1e-6).then_some(*best)
    };
    let centre = all.iter().map(|contact| contact.arm_b).sum::<Vec3>() / all.len() as f32;
    // Twice over, since the centre leans towards wherever the points are many.
    let ends = std::iter::successors(best(&|point| point.distance_squared(centre)), |last| {
        best(&|point| point.distance_squared(last.arm_b))
    });
    let mut kept: SmallVec<[Contact; 5]> = ends.skip(1).take(2).collect();
    if let [from, to] = kept[..] {
        let across = (to.arm_b - from.arm_b).cross(normal);
        kept.extend(
            [across, -across].into_iter().filter_map(|way| best(&|point| (point - from.arm_b).dot(way))),
        );
    }
    let (least, lowest) = (least_gap(&kept), all.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)));
    kept.extend(lowest.copied().filter(|lowest| lowest.gap < least - LOWER));
    kept
}
