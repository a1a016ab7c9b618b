//! What a wheel's tread rests on.

use parry3d::math::Mat3;
use smallvec::SmallVec;

use super::facets::Facet;
use super::shape::Rest;
use super::{Patch, PosedWheel, SMOOTH, STEEPEST_EDGE, STEEPEST_FACE, WheelGround};
use crate::numeric::float::Limit;
use crate::{Quat, Vec3};

/// A tyre gives by this share of its radius, so in a corner it rests on both sides. With no give it would chatter
/// between them, and never sleep.
const GIVE: f32 = 0.005;
/// Surfaces are flush if they differ by less than this share of the radius.
const FLUSH: f32 = 0.002;

/// A rest, and what it is on.
#[derive(Clone, Copy)]
pub(crate) struct Footing {
    pub rest: Rest,
    /// The places of its patch among the wheel's, and of its facet among all.
    pub patch: usize,
    pub(super) facet: usize,
}

/// Which of the things under a wheel can bear it.
#[derive(Clone, Copy)]
pub(crate) struct Bearing {
    /// The most lift from a face, and from an edge.
    pub highest: [f32; 2],
    /// The cosine of the steepest contact with an edge.
    pub steepest: f32,
}

impl Bearing {
    /// All that is under the hub at the top of its travel.
    pub fn all(bump: f32, radius: f32) -> Self {
        Self { highest: [bump + radius; 2], steepest: 0.7 * STEEPEST_EDGE }
    }
}

/// How fast the lift grows as the wheel moves each way across its strut.
pub(super) fn slope(normal: Vec3, up: Vec3) -> Vec3 {
    up - normal / normal.dot(up).at_least(1e-3)
}

impl WheelGround {
    /// Lets a wheel down on to some patches. `pose` puts the wheel where it is against one as that was gathered, and says
    /// how far that patch has turned since. `up` is along the strut as it is now.
    pub fn footing(
        &self,
        patches: &[Patch],
        (up, bearing): (Vec3, Bearing),
        pose: impl Fn(&Patch) -> (PosedWheel, Quat),
    ) -> Option<Footing> {
        let (mut found, mut give) = (SmallVec::<[Footing; 16]>::new(), 0.0);
        for (patch, def) in patches.iter().enumerate().filter(|(_, patch)| patch.can_bear) {
            let (wheel, turn) = pose(def);
            give = GIVE * wheel.radius();
            rests(&wheel, &self.facets[def.facets.clone()], bearing, |rest, facet| {
                let rest = Rest { normal: turn * rest.normal, shift: turn * rest.shift, ..rest };
                found.push(Footing { rest, patch, facet: def.facets.start + facet });
            });
        }
        let best = *found.iter().max_by(|a, b| a.rest.lift.total_cmp(&b.rest.lift))?;
        // A smooth maximum of the two highest. Its slope is that of its lift, so it stores the work that it takes.
        let own = slope(best.rest.normal, up);
        let shared = found.iter().filter_map(|other| {
            let apart = slope(other.rest.normal, up) - own;
            let band = give * apart.length();
            let within = band - (best.rest.lift - other.rest.lift);
            (within > 0.0).then(|| (within * within / (4.0 * band), apart * (within / (2.0 * band))))
        });
        let Some((lift, apart)) = shared.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Some(best) };
        let normal = (up - own - apart).normalize();
        Some(Footing { rest: Rest { lift: best.rest.lift + lift, normal, ..best.rest }, ..best })
    }

    /// Whether a plane on one of the patches can stand for them all, along the wheel's whole path.
    pub(super) fn is_smooth(
        &self,
        patches: &[Patch],
        wheel: &PosedWheel,
        (body, point, normal): (usize, Vec3, Vec3),
    ) -> bool {
        let Some(own) = patches.iter().find(|patch| patch.body == body && patch.can_bear) else {
            return false;
        };
        let (flush, stride) = (FLUSH * wheel.radius(), own.travel.length());
        let on_plane = |wheel: PosedWheel| (wheel, wheel.on_plane(point, normal));
        let ends = [*wheel, wheel.moved(own.travel)].map(on_plane);
        // How far a facet's plane would lift the wheel off this one, and how much of that a gentle crease excuses.
        let apart = |facet: &Facet, (wheel, rest): &(PosedWheel, Rest)| {
            let facing = facet.facing(wheel.up);
            // Short faces are the shape of a bump, which many gentle creases in a row would otherwise hide.
            let [a, b, c] = facet.corners.map(|corner| corner.dot(own.travel));
            let length = (a.at_least(b).at_least(c) - a.at_most(b).at_most(c)) / stride.at_least(1e-6);
            let excused = (facing.distance(normal) * stride).at_most(SMOOTH * wheel.radius().at_most(length));
            let rise = wheel.on_plane(facet.corners[0], facing).lift - rest.lift;
            (facing.dot(wheel.up) > STEEPEST_FACE).then_some((rise, flush + excused))
        };
        let is_harmless = |facet: &Facet| {
            facet.corners.iter().all(|&corner| (corner - point).dot(normal) + facet.radius < flush)
                || ends.iter().all(|end| apart(facet, end).is_some_and(|(rise, most)| rise < most))
        };
        let is_borne = |end: &(PosedWheel, Rest)| {
            let (foot, mut facets) = (end.0.foot(&end.1), self.facets[own.facets.clone()].iter());
            facets
                .any(|facet| facet.covers(foot) && apart(facet, end).is_some_and(|(rise, most)| rise > -most))
        };
        patches.iter().all(|patch| self.facets[patch.facets.clone()].iter().all(is_harmless))
            && ends.iter().all(is_borne)
            && is_borne(&on_plane(wheel.moved(own.travel / 2.0)))
    }
}

/// The box that a wheel sweeps along its strut. Most edges lie outside it, and this is far quicker than meeting them.
struct Shadow {
    hub: Vec3,
    /// Right, up the strut, and back.
    axes: Mat3,
    half: Vec3,
}

impl Shadow {
    fn of(wheel: &PosedWheel) -> Self {
        let back = wheel.axis.cross(wheel.up).normalize_or_zero();
        let width = wheel.core * wheel.axis.dot(wheel.up).abs() + wheel.crown;
        let half = Vec3::new(width, wheel.radius(), wheel.radius()) + 0.01 * wheel.radius();
        Self { hub: wheel.hub, axes: Mat3::from_cols(wheel.up.cross(back), wheel.up, back), half }
    }

    /// Whether an edge of this radius may lift the wheel by `least` or more.
    fn may_lift(&self, edge: [Vec3; 2], radius: f32, least: f32) -> bool {
        let [from, to] = edge.map(|end| self.axes.mul_transpose_vec3(end - self.hub));
        let (low, high, half) = (from.min(to), from.max(to), self.half + radius);
        let way = to - from;
        let is_crossed =
            (from.x * way.z - from.z * way.x).abs() <= half.x * way.z.abs() + half.z * way.x.abs();
        is_crossed
            && high.y + half.y >= least
            && low.x <= half.x
            && low.z <= half.z
            && high.x >= -half.x
            && high.z >= -half.z
    }
}

/// Offers every rest that may be the highest, or close to it, with the place of its facet.
fn rests(wheel: &PosedWheel, facets: &[Facet], bearing: Bearing, mut offer: impl FnMut(Rest, usize)) {
    let on_face = |facet: &Facet| {
        let normal = facet.facing(wheel.up);
        // A little steeper than where the sides take over, since the body turns during the tick.
        (normal.dot(wheel.up) > 0.8 * STEEPEST_FACE).then(|| wheel.on_plane(facet.corners[0], normal))
    };
    let mut highest = f32::MIN;
    for (index, facet) in facets.iter().enumerate() {
        let is_borne = |rest: &Rest| rest.lift <= bearing.highest[0] && facet.covers(wheel.foot(rest));
        if let Some(rest) = on_face(facet).filter(is_borne) {
            highest = highest.at_least(rest.lift);
            offer(rest, index);
        }
    }
    let (has_belt, band) = (wheel.belts.iter().any(Option::is_some), GIVE * wheel.radius() / STEEPEST_EDGE);
    let (on_faces, shadow) = (highest + 1e-5 * wheel.radius(), Shadow::of(wheel));
    for (index, facet) in facets.iter().enumerate() {
        // No edge lifts a wheel further than the plane of its face does.
        let most = on_face(facet).map_or(f32::MAX, |rest| rest.lift);
        if !has_belt && (most <= on_faces || most < highest - band) {
            continue;
        }
        let wheel = wheel.fattened(facet.radius);
        for (edge, _) in facet.edges().zip(facet.is_wall).filter(|(_, is_wall)| !is_wall) {
            if !has_belt && !shadow.may_lift(edge, facet.radius, highest - band) {
                continue;
            }
            let on_belts = wheel.belts.iter().flatten().filter_map(|&belt| wheel.belt_on_edge(belt, edge));
            for rest in wheel.on_edge(edge).into_iter().chain(on_belts) {
                if (highest - band..=bearing.highest[1]).contains(&rest.lift)
                    && rest.normal.dot(wheel.up) > bearing.steepest
                {
                    highest = highest.at_least(rest.lift);
                    offer(rest, index);
                }
            }
        }
    }
}
