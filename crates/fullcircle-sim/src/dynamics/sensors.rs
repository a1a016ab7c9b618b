//! Sensors: how one entity can affect another without touching it: by rays, a projectile's path, a blast or an overlap.

use super::Member;
use crate::collision::{SweptCollider, path_hit};
use crate::model::Setup;
use crate::numeric::float::Limit;
use crate::state::between;
use crate::{Entity, Kind, Quat, Setting, State, Vec3};

impl Kind {
    /// How far from its centre of mass it can see, or blast, in its next tick.
    #[inline]
    pub(crate) fn sensor_radius(&self, state: &State) -> f32 {
        if !self.is_projectile() {
            return self.chassis.sensor_radius;
        }
        let blast = self.modules[0].model.blast_radius(self.schema().model_values(state));
        blast.within(self.chassis.sensor_radius, Setup::FARTHEST_REACH)
    }

    /// How far a projectile flies in its next tick, unless it has stopped.
    fn travel(&self, state: &State, seconds: f32) -> Option<Vec3> {
        let (model, values) = (&self.modules[0].model, self.schema().model_values(state));
        let travel = self.is_projectile().then(|| model.travel(values, state.body().velocity, seconds))?;
        travel.filter(|travel| travel.is_finite())
    }

    /// The point of the box around it that is nearest to a place. Both are from its centre of mass, in world axes.
    pub(crate) fn nearest(&self, rotation: Quat, place: Vec3) -> Vec3 {
        rotation * (rotation.inverse() * place).clamp(self.extent.mins, self.extent.maxs)
    }

    /// To the box around all that it reaches, from a place whose `offset` leads to its centre of mass.
    fn distance(&self, rotation: Quat, offset: Vec3) -> f32 {
        let place = rotation.inverse() * -offset;
        place.distance(place.clamp(self.reach.mins, self.reach.maxs))
    }

    /// Whether its models may read its own state, or others'.
    #[inline]
    pub(crate) fn reads_states(&self) -> bool {
        self.chassis.sensor_radius > 0.0 || !self.fields_read.is_empty()
    }
}

impl Member {
    /// Whether its declared reach alone links it to another. These are the tests that the broad phase and [`reaches`] make.
    pub(crate) fn senses(&self, other: &Self, setting: &Setting) -> bool {
        let (kind, other_kind) = (self.shape(setting), other.shape(setting));
        let offset = between(self.position, other.position).as_vec3();
        kind.meets(other_kind)
            && self.bounds.overlaps(&other.bounds)
            && other_kind.distance(other.body.rotation, offset) < kind.chassis.sensor_radius
    }
}

/// `offset` leads from the centre of `own` to that of `other`.
pub(super) fn reaches(
    setting: &Setting,
    own: &Entity,
    (other, body): (&Entity, &SweptCollider),
    offset: Vec3,
) -> bool {
    let kind = setting.known(own.kind).in_posture(&own.state);
    if kind.is_plain || !kind.meets(body.kind) {
        return false;
    }
    if kind.is_sensor() && own.swept_collider(setting).first_overlap(body, offset).is_some() {
        return true;
    }
    let is_in_path = |travel| own.id.maker() != Some(other.id) && path_hit(body, offset, travel).is_some();
    kind.travel(&own.state, setting.tick_seconds() as f32).is_some_and(is_in_path)
        || body.kind.distance(body.rotation, offset) < kind.sensor_radius(&own.state)
}
