//! Continuous collision with the level, for bodies that do not go as their contacts assumed.
//!
//! Contacts are found along the straight path that a body starts the tick on. One that is deflected, spun or
//! squeezed has them found again. As a last resort, its core is stopped at whatever it would have crossed.

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::probing::with_sides;
use super::{IslandStep, StepContext};
use crate::collision::{Contact, Surroundings, SweptCollider, TOUCH};
use crate::dynamics::islands::Island;
use crate::dynamics::{Member, SolverBody};
use crate::level::{Level, Nearby};
use crate::numeric::float::Limit;
use crate::{Body, DVec3, Kind, Quat, Vec3};

/// How far a body may go beyond what its contacts cover, in metres.
const SLACK: f32 = 0.03;
/// Contacts take a turn to be small. Past this many radians it is not.
const LARGEST_TURN: f32 = 0.2;
/// A core is stopped this many metres short, so that rounding cannot take it across.
const CLEARANCE: f32 = 0.002;

/// The path along which a member's contacts with the level were last found.
#[derive(Clone, Copy)]
pub(super) struct CcdPath {
    displacement: Vec3,
    turn: Vec3,
    rotation: Quat,
    travel: Vec3,
    /// How far from that path they reach.
    margin: f32,
    radius: f32,
    /// It has contacts, and a mesh or a piece is near.
    may_cross: bool,
}

impl CcdPath {
    pub fn new(body: &SolverBody, swept: &SweptCollider, nearby: &Nearby, contacts: &[Contact]) -> Self {
        let may_cross = nearby.has_obstacles() && !contacts.is_empty();
        let (&SolverBody { displacement, turn, rotation, .. }, travel) = (body, swept.travel);
        let (margin, radius) = (swept.deviation + TOUCH, swept.kind.radius());
        Self { displacement, turn, rotation, travel, margin, radius, may_cross }
    }

    /// Whether its contacts no longer hold for where the body will be in so many seconds.
    fn is_stale(&self, body: &SolverBody, seconds: f32) -> bool {
        let displacement = body.displacement + body.velocity * seconds - self.displacement;
        let turned = (body.turn + body.spin * seconds - self.turn).length();
        let along =
            (displacement.dot(self.travel) / self.travel.length_squared().at_least(1e-12)).within(0.0, 1.0);
        let swung = turned * self.radius;
        displacement.distance(self.travel * along) + swung > self.margin + SLACK
            || (turned > LARGEST_TURN && swung > SLACK)
    }

    /// Moves the body back out of whatever its core has crossed since this path started. `anchor` is where the
    /// tick began.
    fn stop_core(
        &self,
        body: &mut SolverBody,
        kind: &Kind,
        (level, anchor): (&Level, DVec3),
        nearby: &mut Nearby,
    ) {
        let mut crossing = |body: &SolverBody, &root: &Vec3| {
            let (from, to) =
                (self.displacement + self.rotation * root, body.displacement + body.rotation * root);
            let beyond = to + (to - from).try_normalize()? * (CLEARANCE / 2.0);
            nearby.gather(level, anchor, &Aabb::from_points([from, beyond]).loosened(CLEARANCE));
            let (point, normal) = nearby.crossing(level, from, beyond)?;
            Some((normal, CLEARANCE - (to - point).dot(normal)))
        };
        // A corner takes a move for each of its faces.
        for _ in 0..4 {
            let Some((normal, depth)) = kind.skeleton.roots.iter().find_map(|root| crossing(body, root))
            else {
                return;
            };
            body.displacement += normal * depth;
            body.velocity -= normal * body.velocity.dot(normal).at_most(0.0);
        }
        (body.displacement, body.turn, body.rotation) = (self.displacement, self.turn, self.rotation);
        (body.velocity, body.spin) = (Vec3::ZERO, Vec3::ZERO);
    }
}

impl IslandStep {
    /// Between substeps of `seconds`, with `left` of the tick to go.
    pub(super) fn renew_stale_contacts(
        &mut self,
        step: &StepContext,
        island: &Island,
        seconds: f32,
        left: f32,
    ) {
        for place in 0..self.ccd_paths.len() {
            if let Some(path) =
                self.ccd_paths[place].filter(|path| path.is_stale(&self.bodies[place + 1], seconds))
            {
                self.renew_contacts(step, island, (place, path), left);
            }
        }
    }

    fn renew_contacts(
        &mut self,
        step: &StepContext,
        island: &Island,
        (place, path): (usize, CcdPath),
        left: f32,
    ) {
        let member: &Member = step.member(island, place + 1);
        let (kind, anchor) = (member.shape(step.setting), step.level.place(member.position));
        self.solver.end_level_pair(place + 1, &mut self.bodies);
        let body = &mut self.bodies[place + 1];
        path.stop_core(body, kind, (step.level, anchor), &mut self.nearby);
        let SolverBody { rotation, velocity, spin: angular_velocity, .. } = *body;
        let now = Body { rotation, velocity, angular_velocity, ..member.body };
        // Its contacts with other bodies stay as they were, and must agree with its inertia.
        if island.links.is_empty() {
            body.inverse_inertia = SolverBody::new(kind, &now).inverse_inertia;
        }
        let mut swept = SweptCollider::new(kind, &now, member.ramp, left);
        swept.deviation += self.push_margins[place];
        swept.steering = member.swept_collider(step.setting).steering;
        self.nearby.gather(step.level, anchor + body.displacement.as_dvec3(), &swept.reach());
        if kind.has_wheels() {
            self.probed_late.clear();
            self.probed_late.cast(&Surroundings {
                swept: &swept,
                level: step.level,
                nearby: &self.nearby,
                obstacles: &[],
            });
        }
        let contacts = self.collisions.with_level(&swept, step.level, &self.nearby);
        let contacts =
            with_sides(contacts, &mut self.probed_late, (&swept, step.level), &mut self.merged_contacts);
        self.ccd_paths[place] = Some(CcdPath::new(body, &swept, &self.nearby, contacts));
        self.solver.add_late(place + 1, contacts, kind.chassis.rolling_arm, &self.bodies);
    }

    /// After the last substep.
    pub(super) fn stop_cores(&mut self, step: &StepContext, island: &Island) {
        for ((member, path), body) in step.members(island).zip(&self.ccd_paths).zip(&mut self.bodies[1..]) {
            if let Some(path) = path.filter(|path| path.may_cross || path.is_stale(body, 0.0)) {
                let level = (step.level, step.level.place(member.position));
                path.stop_core(body, member.shape(step.setting), level, &mut self.nearby);
            }
        }
    }
}
