//! What overlaps a model's entity without touching it: the level's zones, and for a sensor other bodies.

use super::{BodyId, TickContext};
use crate::level::{ZoneDef, ZoneId};
use crate::state::between;
use crate::{EntityId, Kind, Vec3};

/// A body that is within a [sensor](super::BodyType::Sensor) at some time in a tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Overlap<'a> {
    /// Its body, for [`Effects::give`](super::Effects::give).
    pub body: BodyId,
    /// Which entity it is.
    pub id: EntityId,
    /// What it is.
    pub kind: &'a Kind,
    /// The share of the tick after which it enters, or 0 if it starts inside.
    pub share: f32,
    /// From the sensor's centre of mass to its as the tick begins, in world axes.
    pub offset: Vec3,
}

impl<'a> TickContext<'a> {
    /// The zones that it is in for any part of this tick, in the order of their ids: at most four.
    pub fn zones(&self) -> impl Iterator<Item = (ZoneId, &'a ZoneDef)> + use<'a> {
        let (level, own) = (self.level, self.own);
        let visits = self.visits.iter().filter(move |visit| visit.body == own);
        visits.filter_map(move |visit| Some((visit.zone, level.zone(visit.zone)?)))
    }

    /// Whether one of its [`zones`](Self::zones) has this name.
    pub fn is_in_zone(&self, name: &str) -> bool {
        self.zones().any(|(_, zone)| zone.name == name)
    }

    /// For a [sensor](super::BodyType::Sensor): the bodies that overlap its shapes in this tick if they keep their
    /// velocities, in the order of their ids. Any other entity has none.
    pub fn overlaps(&self) -> impl Iterator<Item = Overlap<'a>> {
        let own = self.member(self.own);
        let sensor = own.swept_collider(self.setting);
        (1..self.bodies.len()).filter(move |_| sensor.kind.is_sensor()).filter_map(move |index| {
            let member = self.member(index);
            let (other, offset) =
                (member.swept_collider(self.setting), between(own.position, member.position).as_vec3());
            let share = sensor.kind.meets(other.kind).then(|| sensor.first_overlap(&other, offset))??;
            Some(Overlap { body: BodyId::at(index), id: member.id, kind: other.kind, share, offset })
        })
    }
}
