//! Finding where someone who gets out of a seat can stand. It follows from the level and the states alone,
//! so a client that has them predicts it exactly.

use super::{World, WorldError};
use crate::collision::shape::Collider;
use crate::collision::{SweptCollider, TOUCH};
use crate::numeric::angle::{angles, turn};
use crate::{Body, Entity, Kind, Ray, Seat, Vec3};

/// Places are tried every so many metres, out to so many beyond the vehicle's box and from the seat.
const STRIDE: f32 = 0.25;
const BEYOND: f32 = 1.5;
const FARTHEST: f32 = 30.0;
/// Ground is looked for from this far above the seat, to this far below it.
const LOOKING: [f32; 2] = [0.3, 4.0];
/// How far a floor must go on past the feet, in metres.
const FOOTHOLD: f32 = 0.05;

impl World {
    /// Puts a character or a proxy that is not in the world back in it, at the nearest free place to a seat. It
    /// keeps its id and its condition, and moves as the vehicle does there.
    ///
    /// If there is no room, it is an error, or if it `is_forced` they are put on the roof. A seat that
    /// the vehicle lacks is taken to be at its centre of mass.
    pub fn alight(&mut self, walker: &Entity, seat: Seat, is_forced: bool) -> Result<(), WorldError> {
        let (kind, vehicle) = (self.kind(walker.kind)?, self.find(seat.entity)?);
        if !(kind.is_walker() && kind.schema().admits(walker.state.values())) || self.get(walker.id).is_some()
        {
            return Err(WorldError::WrongState(walker.id));
        }
        let (ride, body) = (self.setting.known(vehicle.kind), vehicle.state.body());
        let arm = body.rotation * ride.seats().get(usize::from(seat.index)).copied().unwrap_or_default();
        let rotation = turn(Vec3::Y, angles(body.forward()).0);
        let standing = |feet: Vec3| Body {
            velocity: body.velocity + body.angular_velocity.cross(feet),
            ..Body::at(body.position + (feet + Vec3::Y * kind.standing_height()).as_dvec3(), rotation)
        };
        let side = rotation * Vec3::X * if (rotation * Vec3::X).dot(arm) > 0.0 { 1.0 } else { -1.0 };
        let ways = [side, -side, rotation * Vec3::Z, rotation * Vec3::NEG_Z];
        let strides = (1..=(FARTHEST / STRIDE) as u32).map(|count| count as f32 * STRIDE);
        let places = strides.flat_map(|distance| ways.map(|way| arm + way * distance));
        let is_watercraft = ride.chassis.must_float;
        let mut free = places.filter_map(|place| {
            let outside = place.distance(ride.nearest(body.rotation, place));
            let eye = |arm: Vec3| body.position + (arm + Vec3::Y * LOOKING[0]).as_dvec3();
            let way =
                Ray::new(eye(arm), place - arm, place.distance(arm)).ok().filter(|_| outside <= BEYOND)?;
            let below = |place: Vec3| {
                self.cast_ray(&Ray::new(eye(place), Vec3::NEG_Y, LOOKING[0] + LOOKING[1]).ok()?, |_| true)
            };
            let (ground, further) = (below(place), place + way.direction * FOOTHOLD);
            // A floor of its own will do, and a bonnet or the very edge of a hull will not.
            if let Some(own) = ground.filter(|hit| hit.entity == Some(vehicle.id) && !is_watercraft)
                && (own.distance < LOOKING[0] || below(further).is_none_or(|hit| hit.entity != own.entity))
            {
                return None;
            }
            // With nothing to stand on they drop, as from an aircraft, but only clear of the vehicle.
            let feet = ground.map(|hit| place + Vec3::Y * (LOOKING[0] - hit.distance));
            let found = standing(feet.or((outside > BEYOND / 2.0).then_some(place))?);
            let is_open = self.cast_ray(&way, |other| other.id != vehicle.id).is_none();
            let is_beside = ground.is_some_and(|hit| hit.entity != Some(vehicle.id));
            (is_open && self.has_room(kind, &found) && !(is_beside && self.treads_on(kind, &found, vehicle)))
                .then_some(found)
        });
        let roof =
            || standing(Vec3::Y * SweptCollider::still(ride, body.rotation).swept_aabb(&ride.extent).maxs.y);
        let body = free.next().or_else(|| is_forced.then(roof)).ok_or(WorldError::NoRoom)?;
        let mut state = walker.state.clone();
        state.set_body(&body);
        state.set_carrier(None);
        kind.set_posture(&mut state, 0);
        kind.leave_zones(&mut state);
        state.wake();
        kind.release_controls(&mut state);
        self.restore(Entity { state, ..*walker })
    }

    /// A character's shape starts at its knees, so it has room over a kart's frame, and would then step up onto that.
    fn treads_on(&self, kind: &Kind, body: &Body, vehicle: &Entity) -> bool {
        let knees = Collider::extent(&kind.chassis.colliders).mins.y + kind.standing_height();
        let lowered = Body { position: body.position - (Vec3::Y * knees).as_dvec3(), ..*body };
        self.in_the_way(kind, &lowered).is_ok_and(|others| others.contains(&vehicle.id))
    }

    fn has_room(&self, kind: &Kind, body: &Body) -> bool {
        let sunk = self.level.deepest_overlap(kind, body.position, body.rotation).map_or(0.0, Vec3::length);
        sunk < TOUCH && self.in_the_way(kind, body).is_ok_and(|others| others.is_empty())
    }
}
