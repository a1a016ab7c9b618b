//! Continuous collision with the level, for bodies that do not go as their contacts assumed.
//!
//! Contacts are found along the straight path that a body starts the tick on. One that is deflected, spun or
//! squeezed has them found again. As a last resort, its core is stopped at whatever it would have crossed.

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::{IslandStep, Scene};
use crate::contact::{TOUCH, Traveller};
use crate::float::Limit;
use crate::level::{Level, Nearby};
use crate::step::islands::Island;
use crate::step::{Member, Motion};
use crate::{Body, DVec3, Kind, Quat, Vec3};

/// How far a body may go beyond what its contacts cover, in metres.
const SLACK: f32 = 0.03;
/// Contacts take a turn to be small. Past this many radians it is not.
const LARGEST_TURN: f32 = 0.2;
/// A core is stopped this many metres short, so that rounding cannot take it across.
const CLEARANCE: f32 = 0.002;

/// The path along which a member's contacts with the level were last found.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    shift: Vec3,
    turn: Vec3,
    rotation: Quat,
    travel: Vec3,
    /// How far from that path they reach.
    margin: f32,
    radius: f32,
    /// It has contacts, and a mesh or a piece is near.
    may_cross: bool,
}

impl Sweep {
    pub fn new(motion: &Motion, traveller: &Traveller, may_cross: bool) -> Self {
        let (&Motion { shift, turn, rotation, .. }, travel) = (motion, traveller.travel);
        let (margin, radius) = (traveller.stray + TOUCH, traveller.kind.radius());
        Self { shift, turn, rotation, travel, margin, radius, may_cross }
    }

    /// Whether its contacts no longer hold for where the body will be in so many seconds.
    fn is_stale(&self, motion: &Motion, seconds: f32) -> bool {
        let shift = motion.shift + motion.velocity * seconds - self.shift;
        let turned = (motion.turn + motion.spin * seconds - self.turn).length();
        let along = (shift.dot(self.travel) / self.travel.length_squared().at_least(1e-12)).within(0.0, 1.0);
        let swung = turned * self.radius;
        shift.distance(self.travel * along) + swung > self.margin + SLACK
            || (turned > LARGEST_TURN && swung > SLACK)
    }

    /// Moves the body back out of whatever its core has crossed since this sweep began. `anchor` is where the
    /// tick began.
    fn stop_core(
        &self,
        motion: &mut Motion,
        kind: &Kind,
        (level, anchor): (&Level, DVec3),
        nearby: &mut Nearby,
    ) {
        let mut crossing = |motion: &Motion, &root: &Vec3| {
            let (from, to) = (self.shift + self.rotation * root, motion.shift + motion.rotation * root);
            let beyond = to + (to - from).try_normalize()? * (CLEARANCE / 2.0);
            nearby.gather(level, anchor, &Aabb::from_points([from, beyond]).loosened(CLEARANCE));
            let (point, normal) = nearby.crossing(level, from, beyond)?;
            Some((normal, CLEARANCE - (to - point).dot(normal)))
        };
        // A corner takes a move for each of its faces.
        for _ in 0..4 {
            let Some((normal, depth)) = kind.skeleton.roots.iter().find_map(|root| crossing(motion, root))
            else {
                return;
            };
            motion.shift += normal * depth;
            motion.velocity -= normal * motion.velocity.dot(normal).at_most(0.0);
        }
        (motion.shift, motion.turn, motion.rotation) = (self.shift, self.turn, self.rotation);
        (motion.velocity, motion.spin) = (Vec3::ZERO, Vec3::ZERO);
    }
}

impl IslandStep {
    /// Between substeps of `seconds`, with `left` of the tick to go.
    pub(super) fn renew_stale_contacts(&mut self, scene: &Scene, island: &Island, seconds: f32, left: f32) {
        for place in 0..self.sweeps.len() {
            if let Some(sweep) =
                self.sweeps[place].filter(|sweep| sweep.is_stale(&self.motions[place + 1], seconds))
            {
                self.renew_contacts(scene, island, (place, sweep), left);
            }
        }
    }

    fn renew_contacts(&mut self, scene: &Scene, island: &Island, (place, sweep): (usize, Sweep), left: f32) {
        let member: &Member = scene.member(island, place + 1);
        let (kind, anchor) = (scene.setting.known(member.kind), scene.level.place(member.position));
        self.solver.end_level_pair(place + 1, &mut self.motions);
        let motion = &mut self.motions[place + 1];
        sweep.stop_core(motion, kind, (scene.level, anchor), &mut self.nearby);
        let Motion { rotation, velocity, spin: angular_velocity, .. } = *motion;
        let body = Body { rotation, velocity, angular_velocity, ..member.body };
        // Its contacts with other bodies stay as they were, and must agree with its inertia.
        if island.links.is_empty() {
            motion.inverse_inertia = Motion::new(kind, &body).inverse_inertia;
        }
        let mut traveller = Traveller::new(kind, &body, member.ramp, left);
        traveller.stray += self.knocks[place];
        self.nearby.gather(scene.level, anchor + motion.shift.as_dvec3(), &traveller.swept(&kind.reach));
        let contacts = self.collisions.with_level(&traveller, scene.level, &self.nearby);
        self.sweeps[place] =
            Some(Sweep::new(motion, &traveller, self.nearby.has_obstacles() && !contacts.is_empty()));
        self.solver.add_late(place + 1, contacts, kind.chassis.rolling_arm, &self.motions);
    }

    /// After the last substep.
    pub(super) fn stop_cores(&mut self, scene: &Scene, island: &Island) {
        for ((member, sweep), motion) in scene.members(island).zip(&self.sweeps).zip(&mut self.motions[1..]) {
            if let Some(sweep) = sweep.filter(|sweep| sweep.may_cross || sweep.is_stale(motion, 0.0)) {
                let level = (scene.level, scene.level.place(member.position));
                sweep.stop_core(motion, scene.setting.known(member.kind), level, &mut self.nearby);
            }
        }
    }
}
