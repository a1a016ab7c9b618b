//! What a model can do as a tick ends.

use super::forces::tamed;
use super::{Forces, Ground, Hit, Product};
use crate::angle::facing;
use crate::step::Motion;
use crate::{Body, Impact, Quat, Vec3};

/// The most entities that one makes in a tick, and how far away, in metres along each axis.
const MOST_MADE: usize = 16;
const FARTHEST: f32 = 500.0;

/// Something that a motion makes. Its place is from the maker's centre of mass, in world axes.
pub(crate) struct Launch {
    pub maker: usize,
    pub product: Product,
    pub place: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
}

/// What an island's models have asked for. Entities are named by their motions.
#[derive(Default)]
pub(crate) struct Consequences {
    pub launches: Vec<Launch>,
    pub harms: Vec<(usize, f32)>,
    pub ended: Vec<usize>,
    pub impacts: Vec<Impact>,
}

/// An entity at the end of a tick. Arms, axes and limits are as for [`Forces`].
pub struct Effects<'a> {
    /// With a substep of one second, so that a force is an impulse.
    pub(crate) impulses: Forces<'a>,
    pub(crate) out: &'a mut Consequences,
}

impl Effects<'_> {
    /// From the entity's axes to the world's.
    pub fn rotation(&self) -> Quat {
        self.impulses.rotation()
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
        if let Ground::Body { index, .. } = hit.ground {
            self.out.harms.push((index, points));
        }
    }

    /// Adds an entity at an arm, facing along a direction in world axes. It moves that way at `speed`, on top
    /// of how the arm moves. Its id is the same on every machine, so clients predict it.
    ///
    /// An entity makes at most 16 in a tick, and one that was itself made makes none.
    pub fn make(&mut self, product: Product, arm: Vec3, direction: Vec3, speed: f32) {
        let maker = self.impulses.own;
        if self.out.launches.iter().filter(|launch| launch.maker == maker).count() < MOST_MADE {
            let own = self.impulses.motions[maker];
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

    pub(crate) fn motion(&mut self) -> &mut Motion {
        &mut self.impulses.motions[self.impulses.own]
    }
}
