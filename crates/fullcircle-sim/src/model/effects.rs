//! What a model can do as a tick ends.

use super::forces::{STRONGEST, tamed};
use super::gifts::Given;
use super::{BodyId, Forces, Hit, PathHit, Product, Shock};
use crate::dynamics::{BorrowedEntity, SolverBody};
use crate::numeric::angle::facing;
use crate::numeric::float::Limit;
use crate::{Body, Impact, Quat, Setting, Vec3};

/// The most entities that one makes in a tick, and how far away, in metres along each axis.
const MOST_MADE: usize = 16;
const FARTHEST: f32 = 500.0;

/// Something that a body makes. Its place is from the maker's centre of mass, in world axes.
pub(crate) struct Launch {
    pub maker: usize,
    pub product: Product,
    pub place: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
}

/// What an island's models have asked for. Entities are named by their solver bodies.
#[derive(Default)]
pub(crate) struct Deferred {
    pub launches: Vec<Launch>,
    pub gifts: Vec<Given>,
    pub harms: Vec<(usize, f32)>,
    pub ended: Vec<usize>,
    /// Each after the body that reported it.
    pub impacts: Vec<(usize, Impact)>,
}

/// An entity at the end of a tick. Arms, axes and limits are as for [`Forces`].
pub struct Effects<'a> {
    /// With a substep of one second, so that a force is an impulse.
    pub(crate) impulses: Forces<'a>,
    pub(crate) setting: &'a Setting,
    /// The island's, with their models' fields as the tick began.
    pub(crate) entities: &'a [BorrowedEntity<'a>],
    pub(crate) out: &'a mut Deferred,
}

impl Effects<'_> {
    /// From the entity's axes to the world's.
    pub fn rotation(&self) -> Quat {
        self.impulses.rotation()
    }

    /// How the entity moves after the last substep.
    pub fn solver_body(&self) -> &SolverBody {
        &self.impulses.bodies[self.impulses.own]
    }

    /// Gives the entity an impulse at an arm, in newton-seconds.
    pub fn kick_at(&mut self, impulse: Vec3, arm: Vec3) {
        self.impulses.push_at(impulse, arm);
    }

    /// Gives an impulse to what was hit.
    pub fn kick(&mut self, hit: &Hit, impulse: Vec3) {
        self.impulses.push_on(hit, impulse);
    }

    /// Takes hit points from what was hit, if it can be damaged. Anything but a number over 0 does nothing.
    pub fn harm(&mut self, hit: &Hit, points: f32) {
        self.harm_body(hit.body(), points);
    }

    /// Gives any body an impulse, and takes hit points from it.
    pub fn shock(&mut self, body: BodyId, shock: Shock) {
        self.impulses.push_body(body, shock.impulse, shock.offset);
        self.harm_body(body, shock.points);
    }

    /// Adds a hit to the world's [impacts](crate::World::impacts), with the speed at which the two met and the
    /// newton-seconds that passed between them. Only an entity's first report in a tick counts.
    pub fn report(&mut self, hit: &PathHit, speed: f32, impulse: f32) {
        let own = self.impulses.own;
        if self.out.impacts.last().is_none_or(|last| last.0 != own) {
            let (speed, impulse) = (speed.within(0.0, 4.0 * Body::MAX_SPEED), impulse.within(0.0, STRONGEST));
            self.out.impacts.push((own, Impact { speed, impulse, ..hit.impact }));
        }
    }

    /// Turns the entity to a rotation, whatever is in the way. One that is not of unit length does nothing.
    pub fn set_rotation(&mut self, rotation: Quat) {
        if rotation.is_normalized() {
            self.own_mut().rotation = rotation;
        }
    }

    /// Moves the entity by up to 500 m along each axis, whatever is in the way. Ask
    /// [`has_room`](super::TickContext::has_room) first.
    pub fn shift(&mut self, offset: Vec3) {
        self.own_mut().displacement += tamed(offset, FARTHEST);
    }

    /// Sets how far a [kinematic](super::BodyType::Kinematic) body or a projectile has moved in this tick, in the place
    /// of the sum of the substeps: up to 500 m along each axis. Any other body takes no notice.
    pub fn set_displacement(&mut self, displacement: Vec3) {
        let own = self.own_mut();
        if own.is_scripted {
            own.displacement = tamed(displacement, FARTHEST);
        }
    }

    /// Sets the velocity and the spin that such a body ends the tick with. Any other takes no notice.
    pub fn set_velocity(&mut self, velocity: Vec3, spin: Vec3) {
        let own = self.own_mut();
        if own.is_scripted {
            (own.velocity, own.spin) = (tamed(velocity, Body::MAX_SPEED), tamed(spin, Body::MAX_SPIN));
        }
    }

    /// Adds an entity at an arm, facing along a direction in world axes. It moves that way at `speed`, on top
    /// of how the arm moves. Its id is the same on every machine, so clients predict it.
    ///
    /// An entity makes at most 16 in a tick, and one that was itself made makes none.
    pub fn make(&mut self, product: Product, arm: Vec3, direction: Vec3, speed: f32) {
        let maker = self.impulses.own;
        if self.out.launches.iter().filter(|launch| launch.maker == maker).count() < MOST_MADE {
            let own = self.impulses.bodies[maker];
            let (place, direction) =
                (own.rotation * tamed(arm, FARTHEST), direction.normalize_or(own.rotation * Vec3::NEG_Z));
            let velocity = own.velocity_at(place) + tamed(direction * speed, Body::MAX_SPEED);
            self.out.launches.push(Launch { maker, product, place, rotation: facing(direction), velocity });
        }
    }

    /// Takes the entity out of the world.
    pub fn remove(&mut self) {
        self.out.ended.push(self.impulses.own);
    }

    fn harm_body(&mut self, body: BodyId, points: f32) {
        if body != BodyId::LEVEL {
            self.out.harms.push((body.index(), points));
        }
    }

    fn own_mut(&mut self) -> &mut SolverBody {
        &mut self.impulses.bodies[self.impulses.own]
    }
}
