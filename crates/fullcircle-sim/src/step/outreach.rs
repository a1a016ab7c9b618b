//! How one entity can affect another without touching it: by its model's rays, as a projectile, or by a blast.

use crate::contact::{Traveller, path_hit};
use crate::projectile::Flight;
use crate::{Entity, Kind, Quat, Setting, State, Vec3};

impl Kind {
    /// How far from its centre of mass it can see, or blast, in its next tick.
    #[inline]
    pub(crate) fn sight(&self, state: &State) -> f32 {
        if self.is_projectile() {
            Flight::of(self, state).map_or(0.0, Flight::blast_radius)
        } else {
            self.chassis.sight
        }
    }

    /// The point of the box around it that is nearest to a place. Both are from its centre of mass, in world axes.
    pub(crate) fn nearest(&self, rotation: Quat, place: Vec3) -> Vec3 {
        rotation * (rotation.inverse() * place).clamp(self.extent.mins, self.extent.maxs)
    }
}

/// `offset` leads from the centre of `own` to that of `other`.
pub(super) fn reaches(
    setting: &Setting,
    own: &Entity,
    (other, body): (&Entity, &Traveller),
    offset: Vec3,
) -> bool {
    let kind = setting.known(own.kind);
    if kind.is_plain || !kind.meets(body.kind) {
        return false;
    }
    let seconds = setting.tick_seconds() as f32;
    match Flight::of(kind, &own.state).and_then(|flight| flight.travel(own.state.body().velocity, seconds)) {
        Some(travel) => own.id.maker() != Some(other.id) && path_hit(body, offset, travel).is_some(),
        None => {
            let (place, reach) = (body.rotation.inverse() * -offset, &body.kind.reach);
            place.distance(place.clamp(reach.mins, reach.maxs)) < kind.sight(&own.state)
        }
    }
}
