//! Wheels with a shape, as a model sees them.

use std::ops::Range;

use super::{BodyId, Forces, Hit, ProbeId, Setup, SolverBody, TickContext};
use crate::chassis::Probe;
use crate::collision::{
    Bearing, Patch, PosedWheel, Rest, Surroundings, WheelGround, WheelProbe, secant_normal,
};
use crate::numeric::float::Limit;
use crate::numeric::lanes::WIDTH;
use crate::{DefError, Quat, Vec3};

/// Names one of a model's wheels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wheel {
    probe: ProbeId,
    /// Among the probes of all the entity's models.
    index: usize,
    def: WheelProbe,
}

impl Wheel {
    /// Its probe. That meets the plane which the wheel rests on as the tick begins, where a ray would that was cast from
    /// the hub at the top of its travel.
    pub fn probe(&self) -> ProbeId {
        self.probe
    }
}

/// Where the ground holds a wheel in one substep.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WheelContact {
    /// How far the hub is above its place at rest, in metres. It may be more than the wheel's `bump`. In the substep
    /// in which the ground falls out of reach, it is at the end of the `droop`.
    pub travel: f32,
    /// How fast that grew over the last substep.
    pub rate: f32,
    /// Of unit length, in world axes. Push along it with the strut's force over its share along the entity's up, and
    /// the ground takes the work that the strut is given.
    pub normal: Vec3,
    /// The arm to the point that touches.
    pub arm: Vec3,
    /// What it stands on.
    pub body: BodyId,
    /// From that body's centre of mass to the point, in world axes.
    pub offset: Vec3,
}

/// What the probes of an island's members have met.
#[derive(Default)]
pub(crate) struct Probes {
    pub hits: Vec<Option<Hit>>,
    /// For each solver body: where its hits begin, and its rotation as the tick began.
    pub starts: Vec<(usize, Quat)>,
    /// For each wheel on uneven ground, in order: the place of its hit, and its patches.
    pub uneven: Vec<(usize, Range<usize>)>,
    pub ground: WheelGround,
}

impl Probes {
    pub fn clear(&mut self) {
        self.hits.clear();
        self.starts.clear();
        self.starts.push((0, Quat::IDENTITY));
        self.uneven.clear();
        self.ground.clear();
    }

    /// Adds the next body's hits. Its plain rays meet only the level.
    pub fn cast(&mut self, around: &Surroundings) {
        let (swept, is_open) = (around.swept, around.is_open_ground());
        self.starts.push((self.hits.len(), swept.rotation));
        let is_bare = is_open && around.obstacles.is_empty() && !around.nearby.has_obstacles();
        for (probes, struts) in swept.kind.chassis.probes.chunks(WIDTH).zip(&swept.kind.struts) {
            if !(is_bare
                && struts.as_ref().is_some_and(|struts| around.cast_together(struts, &mut self.hits)))
            {
                self.cast_each(around, probes, is_open);
            }
        }
    }

    #[inline(never)]
    fn cast_each(&mut self, around: &Surroundings, probes: &[Probe], is_open: bool) {
        let swept = around.swept;
        for probe in probes {
            let Some(wheel) = &probe.wheel else {
                let (origin, down) = (swept.rotation * probe.origin, swept.rotation * Vec3::NEG_Y);
                self.hits.push(around.nearby.cast(around.level, origin, down, probe.length));
                continue;
            };
            let mut hit = around.cast(probe);
            if !is_open || hit.is_none() || around.obstacles_near(wheel).next().is_some() {
                let patches;
                (hit, patches) = self.ground.find(around, wheel, hit);
                self.uneven.extend((!patches.is_empty()).then_some((self.hits.len(), patches)));
            }
            self.hits.push(hit);
        }
    }

    /// Adds a body whose probes meet nothing.
    pub fn skip(&mut self, count: usize, rotation: Quat) {
        self.starts.push((self.hits.len(), rotation));
        self.hits.resize(self.hits.len() + count, None);
    }

    #[inline]
    fn patches(&self, body: usize, wheel: &Wheel) -> Option<&[Patch]> {
        let hit = self.starts[body].0 + wheel.index;
        let found = self.uneven.binary_search_by_key(&hit, |uneven| uneven.0).ok()?;
        Some(&self.ground.patches[self.uneven[found].1.clone()])
    }
}

impl Setup<'_> {
    /// Adds a wheel, which counts as a [probe](Self::probe). The step keeps its sides out of walls and other bodies, and
    /// the model holds the entity up by its [contact](Forces::wheel_contact).
    pub fn wheel(&mut self, def: WheelProbe) -> Result<Wheel, DefError> {
        def.check()?;
        let probe = self.probe(def.hub + Vec3::Y * def.bump, def.radius + def.bump + def.droop)?;
        let index = self.chassis.probes.len() - 1;
        self.chassis.probes[index].wheel = Some(def);
        Ok(Wheel { probe, index, def })
    }
}

impl TickContext<'_> {
    /// Whether a wheel may meet anything in this tick besides the plane that its [probe](Wheel::probe) gives. If not, a
    /// model can save time by following that plane itself.
    #[inline]
    pub fn is_on_uneven_ground(&self, wheel: &Wheel) -> bool {
        !self.probed.uneven.is_empty() && self.probed.patches(self.own, wheel).is_some()
    }
}

impl Forces<'_> {
    /// Lets a wheel down its strut on to the ground, and gives `None` if it does not reach.
    ///
    /// `axis` is what it spins about, to its right and in the entity's axes. `last` is the travel that this gave in the
    /// last substep of the same tick. With `None` that is found again.
    pub fn wheel_contact(&self, wheel: &Wheel, axis: Vec3, last: Option<f32>) -> Option<WheelContact> {
        let (own, def) = (&self.bodies[self.own], &wheel.def);
        let posed = def.posed(own.rotation, axis.try_normalize()?);
        let reached = |ago: f32| self.rest(wheel, &posed, ago).filter(|found| found.0.lift > -def.droop);
        let left = || {
            reached(self.seconds)
                .map(|(rest, body, centre)| (Rest { lift: -def.droop, ..rest }, body, centre))
        };
        let (rest, body, centre) = reached(0.0).or_else(left)?;
        let below = &self.bodies[body];
        // From the centre of what is below to the entity's.
        let apart = own.displacement - below.displacement - centre;
        let foot = posed.foot(&rest);
        let step = (start_velocity_at(own, foot) - start_velocity_at(below, apart + foot)) * self.seconds;
        let last = last
            .filter(|last| last.is_finite())
            .or_else(|| Some(self.rest(wheel, &posed, self.seconds)?.0.lift));
        let lowest = -def.droop - step.dot(posed.up).abs();
        let normal =
            secant_normal(&posed, rest.normal, step, rest.lift - last.unwrap_or(lowest).at_least(lowest));
        let foot = posed.foot(&Rest { normal, ..rest });
        normal.is_finite().then(|| WheelContact {
            travel: rest.lift,
            rate: -step.dot(normal) / (normal.dot(posed.up) * self.seconds),
            normal,
            arm: own.rotation.inverse() * foot,
            body: BodyId::at(body),
            offset: apart + foot,
        })
    }

    /// Where a wheel rested so many seconds ago, on which body, and where that body's centre was as the tick began.
    fn rest(&self, wheel: &Wheel, posed: &PosedWheel, ago: f32) -> Option<(Rest, usize, Vec3)> {
        let (probed, own, def) = (self.probed, &self.bodies[self.own], &wheel.def);
        // The ground is as it was when the tick began, so the wheel is taken back by however that has moved.
        let against = |body: usize, centre: Vec3| {
            let below = &self.bodies[body];
            let turn = below.rotation * probed.starts[body].1.inverse();
            let (back, hub) = (turn.inverse(), own.displacement - below.displacement - centre + posed.hub);
            let hub = hub - (start_velocity_at(own, posed.hub) - start_velocity_at(below, hub)) * ago;
            let belts = posed.belts.map(|belt| belt.map(|belt| back * belt));
            let (up, axis) = (back * posed.up, back * posed.axis);
            (PosedWheel { hub: back * hub + centre, up, axis, belts, ..*posed }, turn)
        };
        if let Some(patches) = probed.patches(self.own, wheel) {
            let bearing = (posed.up, Bearing::all(def.bump, def.radius));
            let footing =
                probed.ground.footing(patches, bearing, |patch| against(patch.body, patch.centre))?;
            return Some((footing.rest, patches[footing.patch].body, patches[footing.patch].centre));
        }
        let (first, rotation) = probed.starts[self.own];
        let hit = (*probed.hits.get(first + wheel.index)?)?;
        let (point, body) = (rotation * (def.hub + Vec3::Y * (def.bump - hit.distance)), hit.body().index());
        let (posed, turn) = against(body, point - hit.offset());
        Some((
            Rest { normal: turn * hit.normal, ..posed.on_plane(point, hit.normal) },
            body,
            point - hit.offset(),
        ))
    }
}

fn start_velocity_at(body: &SolverBody, offset: Vec3) -> Vec3 {
    body.start_velocity + body.start_spin.cross(offset)
}
