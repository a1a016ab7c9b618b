//! Wheels with a shape: what their treads roll over in a tick, and what their sides hit.
//!
//! A ray is cast down each strut. If the plane that it meets can stand for all the ground along the wheel's path, that is
//! all. Otherwise that ground is gathered as facets, and the wheel is let down on to them in every substep.

mod facets;
mod probe;
mod shape;
mod sides;
mod tread;

use std::ops::Range;

use parry3d::bounding_volume::BoundingVolume;

use facets::{Envelope, Facet};
pub(crate) use probe::Struts;
pub use probe::WheelProbe;
pub(crate) use shape::{PosedWheel, Rest};
pub(crate) use sides::Side;
pub(crate) use tread::Bearing;

use super::SweptCollider;
use crate::chassis::Probe;
use crate::dynamics::LEVEL;
use crate::level::{Level, Nearby, Rays, cast_at_solid};
use crate::model::{Ground, Hit};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, Vec3Lanes};
use crate::numeric::packed::{Matrix, unpacked};
use crate::{Quat, Vec3};

/// The cosines of the steepest face and the steepest contact with an edge that a tread rolls up. The second is that of a
/// step 0.85 of the radius high.
const STEEPEST_FACE: f32 = 0.3;
const STEEPEST_EDGE: f32 = 0.15;
/// The same for the ground that a ray may stand for.
const STEEPEST_RAY: f32 = 1.3 * STEEPEST_FACE;
/// Gently creased ground is taken for a plane while it strays from that by under this share of the radius in a tick.
const SMOOTH: f32 = 0.03;
/// A wheel may stray this many metres from its path, which is more than it falls in the longest tick.
const MARGIN: f32 = 0.01;
/// A wheel is followed from this many seconds before the tick, which is the longest substep.
pub(super) const LOOK_BACK: f32 = 1.0 / 240.0;

/// A body that a wheel may meet.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle<'a> {
    pub collider: SweptCollider<'a>,
    /// To its centre of mass, from that of the wheel's body.
    pub offset: Vec3,
    /// Its place among the solver bodies.
    pub body: usize,
}

/// The facets of the level, or of one body, near one wheel. They are in world axes as the tick begins, from the centre of
/// mass of the wheel's body.
#[derive(Clone)]
pub(crate) struct Patch {
    pub body: usize,
    /// That body's centre of mass.
    pub centre: Vec3,
    /// How far the wheel goes against it in the tick.
    travel: Vec3,
    /// Without this only the wheel's sides meet it.
    can_bear: bool,
    facets: Range<usize>,
}

/// The ground that has been gathered for wheels in this tick.
#[derive(Default)]
pub(crate) struct WheelGround {
    facets: Vec<Facet>,
    pub patches: Vec<Patch>,
    pub sides: Vec<Side>,
}

/// A body's wheels, and all that is around them.
pub(crate) struct Surroundings<'a> {
    pub swept: &'a SweptCollider<'a>,
    pub level: &'a Level,
    pub nearby: &'a Nearby,
    pub obstacles: &'a [Obstacle<'a>],
}

impl SweptCollider<'_> {
    /// `against` is the velocity of what it may meet, and how far that can stray.
    fn envelope(&self, probe: &WheelProbe, wheel: PosedWheel, against: (Vec3, f32)) -> Envelope {
        let velocity = self.velocity + self.spin.cross(wheel.hub) - against.0;
        let margin = (self.deviation + against.1).at_most(probe.radius) + MARGIN;
        Envelope::new(wheel, probe.room().loosened(margin), [velocity * -LOOK_BACK, velocity * self.seconds])
    }

    /// How far its wheels may go down their struts in the tick, besides their droop.
    fn fall(&self, down: Vec3) -> f32 {
        self.travel.dot(down).at_least(0.0) + self.deviation + MARGIN
    }

    fn wheels(&self) -> impl Iterator<Item = &WheelProbe> {
        self.kind.chassis.probes.iter().filter_map(|probe| probe.wheel.as_ref())
    }

    pub fn posed_wheel(&self, probe: &WheelProbe) -> PosedWheel {
        probe.posed(self.rotation, probe.axis(self.steering))
    }

    /// A quick test, which errs towards yes.
    fn may_reach(&self, probe: &WheelProbe, Obstacle { collider: other, offset, .. }: &Obstacle) -> bool {
        let hub = other.rotation.inverse() * (self.rotation * probe.hub - offset);
        let belt = probe.track.iter().flatten().fold(0.0, |most, next| next.length().at_least(most));
        let size = 1.2 * probe.radius + probe.bump.at_least(probe.droop) + belt;
        let reach = size + self.travel.distance(other.travel) + self.deviation + other.deviation + MARGIN;
        hub.distance_squared(hub.clamp(other.kind.reach.mins, other.kind.reach.maxs)) < reach * reach
    }
}

impl Surroundings<'_> {
    /// Whether each wheel's ray, if it meets ground that it can roll on, tells all about the level. This is the usual case, so it takes one
    /// look for the whole body.
    pub fn is_open_ground(&self) -> bool {
        let swept = self.swept;
        let is_gentle = |bend: f32| {
            let stride = swept.travel.length() + swept.deviation;
            swept.kind.smallest_wheel.is_some_and(|radius| bend * (stride / radius + bend) < SMOOTH)
        };
        swept.kind.has_wheels() && self.nearby.bend(self.level).is_some_and(is_gentle)
    }

    /// The other bodies that a wheel may touch.
    pub fn obstacles_near(&self, probe: &WheelProbe) -> impl Iterator<Item = &Obstacle<'_>> {
        let is_near = |other: &&Obstacle| {
            self.swept.collides_with(&other.collider) && self.swept.may_reach(probe, other)
        };
        self.obstacles.iter().filter(is_near)
    }

    /// As [`cast`](Self::cast), for up to four wheels on open ground that is bare terrain. Adds a hit for each, unless any
    /// of them needs a closer look.
    #[inline]
    pub fn cast_together(&self, struts: &Struts, hits: &mut Vec<Option<Hit>>) -> bool {
        let (swept, [axes, back]) = (self.swept, Matrix::of_rotation(self.swept.rotation));
        let rays = Rays {
            origins: struts.tops.along(back.0.map(unpacked)),
            direction: -unpacked(axes.0[1]),
            expected: struts.to_ground,
        };
        let Some(met) = self.nearby.cast_four(self.level, &rays) else { return false };
        let is_reached = met.distance.simd_lt(struts.length + Lanes::splat(swept.fall(rays.direction)));
        let can_roll = met.normal.dot(Vec3Lanes::splat(-rays.direction)).simd_gt(Lanes::splat(STEEPEST_RAY));
        if !(is_reached & can_roll).all() {
            return false;
        }
        hits.extend((0..struts.count).map(|lane| {
            let (distance, normal) = (met.distance.as_array()[lane], met.normal.get(lane));
            Some(Hit { distance, normal, ground: Ground::Level(met.surfaces[lane]), piece: None })
        }));
        true
    }

    /// Casts a wheel's ray as far as the wheel can fall in the tick. Gives what it meets, if a wheel can roll on that.
    #[inline]
    pub fn cast(&self, probe: &Probe) -> Option<Hit> {
        let swept = self.swept;
        let (origin, down) = (swept.rotation * probe.origin, swept.rotation * Vec3::NEG_Y);
        let length = probe.length + swept.fall(down);
        let mut nearest = self.nearby.cast(self.level, origin, down, length);
        for obstacle in self.obstacles.iter().filter(|obstacle| swept.can_stand_on(&obstacle.collider)) {
            for solid in obstacle.collider.solids(obstacle.offset) {
                let length = nearest.map_or(length, |hit| hit.distance);
                if let Some((distance, normal)) =
                    cast_at_solid(solid.shape, &solid.pose, origin, down, length)
                {
                    let ground = Ground::Body {
                        index: obstacle.body,
                        arm: origin + down * distance - obstacle.offset,
                    };
                    nearest = Some(Hit { distance, normal, ground, piece: None });
                }
            }
        }
        nearest.filter(|hit| -hit.normal.dot(down) > STEEPEST_RAY)
    }
}

impl WheelGround {
    pub fn clear(&mut self) {
        self.facets.clear();
        self.patches.clear();
        self.sides.clear();
    }

    /// Whether any of a body's wheels may touch another body in this tick.
    pub fn are_near(&mut self, swept: &SweptCollider, other: &SweptCollider, offset: Vec3) -> bool {
        let obstacle = Obstacle { collider: *other, offset, body: LEVEL };
        swept.kind.has_wheels()
            && swept.collides_with(other)
            && swept.wheels().filter(|probe| swept.may_reach(probe, &obstacle)).any(|probe| {
                self.clear();
                self.gather_body(swept, (probe, swept.posed_wheel(probe)), &obstacle);
                !self.facets.is_empty()
            })
    }

    /// Gathers a wheel's ground and finds its sides' contacts, unless `ray` tells all. Gives the plane that it rests on as
    /// the tick begins, as a ray would meet that, and its patches.
    pub fn find(
        &mut self,
        around: &Surroundings,
        probe: &WheelProbe,
        ray: Option<Hit>,
    ) -> (Option<Hit>, Range<usize>) {
        let (swept, first) = (around.swept, (self.patches.len(), self.facets.len()));
        let wheel = swept.posed_wheel(probe);
        let envelope = swept.envelope(probe, wheel, (Vec3::ZERO, 0.0));
        envelope.gather_level(around.level, around.nearby, &mut self.facets);
        self.end_patch(first.1, (LEVEL, Vec3::ZERO), envelope.travel, true);
        for obstacle in around.obstacles_near(probe) {
            self.gather_body(swept, (probe, wheel), obstacle);
        }
        let (patches, top) = (first.0..self.patches.len(), wheel.hub + wheel.up * probe.bump);
        let plane = ray.map(|hit| (hit.body().index(), top - wheel.up * hit.distance, hit.normal));
        if patches.is_empty()
            || plane.is_some_and(|plane| self.is_smooth(&self.patches[first.0..], &wheel, plane))
        {
            self.patches.truncate(first.0);
            self.facets.truncate(first.1);
            return (ray, 0..0);
        }
        self.find_sides(first.0, (probe, wheel), swept.deviation.at_most(probe.radius) + MARGIN);
        let bearing = (wheel.up, Bearing::all(probe.bump, probe.radius));
        let footing = self.footing(&self.patches[first.0..], bearing, |_| (wheel, Quat::IDENTITY));
        let hit = footing.filter(|footing| footing.rest.lift > -probe.droop).map(|footing| {
            let (patch, facet) = (&self.patches[first.0 + footing.patch], &self.facets[footing.facet]);
            let Rest { lift, normal, .. } = footing.rest;
            let distance = probe.bump - lift - wheel.reach(normal).dot(normal) / normal.dot(wheel.up);
            let ground = match patch.body {
                LEVEL => Ground::Level(facet.surface),
                index => Ground::Body { index, arm: top - wheel.up * distance - patch.centre },
            };
            Hit { distance, normal, ground, piece: facet.piece }
        });
        (hit, patches)
    }

    fn gather_body(
        &mut self,
        swept: &SweptCollider,
        (probe, wheel): (&WheelProbe, PosedWheel),
        obstacle: &Obstacle,
    ) {
        let Obstacle { collider: other, offset, body } = *obstacle;
        let velocity = other.velocity + other.spin.cross(wheel.hub - offset);
        let (envelope, first) =
            (swept.envelope(probe, wheel, (velocity, other.deviation)), self.facets.len());
        other.solids(offset).for_each(|solid| envelope.gather_solid(solid, &mut self.facets));
        self.end_patch(first, (body, offset), envelope.travel, swept.can_stand_on(&other));
        // Its own open wheels are each a rod through the hub, which a wheel bumps and does not climb.
        let (first, extent) = (self.facets.len(), other.kind.extent);
        let is_open = |probe: &&WheelProbe| {
            probe.hub.x - probe.width / 2.0 < extent.mins.x || probe.hub.x + probe.width / 2.0 > extent.maxs.x
        };
        for open in other.wheels().filter(is_open).map(|probe| other.posed_wheel(probe).moved(offset)) {
            let ahead = open.up.cross(open.axis) * open.core;
            envelope.gather_rod([open.hub - ahead, open.hub + ahead], open.crown, &mut self.facets);
        }
        self.end_patch(first, (body, offset), envelope.travel, false);
    }

    fn end_patch(&mut self, first: usize, (body, centre): (usize, Vec3), travel: Vec3, can_bear: bool) {
        if self.facets.len() > first {
            self.patches.push(Patch { body, centre, travel, can_bear, facets: first..self.facets.len() });
        }
    }
}

/// Tilts a normal along a wheel's last step, until its slope gives the lift that the step really brought. The ground then
/// takes just the work that the strut was given, however many ribs or edges the step went over.
pub(crate) fn secant_normal(wheel: &PosedWheel, normal: Vec3, step: Vec3, risen: f32) -> Vec3 {
    let (slope, across) = (tread::slope(normal, wheel.up), step.reject_from_normalized(wheel.up));
    let unexplained = risen + step.dot(wheel.up) - slope.dot(across);
    // A step of less than this says nothing of the slope.
    let least = 0.002 * wheel.radius();
    let slope = slope + across * (unexplained / (across.length_squared() + least * least));
    (wheel.up - slope.clamp_length_max(1.0 / (0.7 * STEEPEST_EDGE))).normalize()
}
