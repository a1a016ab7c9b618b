//! Reading states in the step: the model's own entity's, and those of what is near.

use super::{BodyId, TickContext};
use crate::{Body, EntityId, Kind, KindId, State, Vec3};

/// Names a field of a model's own entity. It comes from [`Setup::field`](super::Setup::field).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldId(pub(crate) usize);

/// An entity within a model's reach, as the tick began.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sensed<'a> {
    /// Which one it is.
    pub id: EntityId,
    /// The id of its kind.
    pub kind_id: KindId,
    /// What it is.
    pub kind: &'a Kind,
    /// All of its fields. The inputs among them are the last tick's.
    pub state: &'a State,
    /// Its pose and velocity.
    pub body: Body,
    /// For [pushing](super::Forces::push_body) it in this tick.
    pub body_id: BodyId,
    /// From the model's centre of mass to its, in world axes. It is as exact far from the origin as near.
    pub offset: Vec3,
}

impl Sensed<'_> {
    /// The value of the field that has this [path](Kind::path_of), in its unit, if its kind has one.
    pub fn field(&self, path: &str) -> Option<f64> {
        self.kind.value(self.state, path)
    }
}

impl TickContext<'_> {
    /// The value of one of the entity's own fields as the tick began, in its unit.
    pub fn field(&self, field: FieldId) -> f64 {
        let kind = self.setting.known(self.member(self.own).kind);
        let found = kind.fields_read.get(field.0).zip(self.states.get(self.own - 1));
        found.map_or(0.0, |(&at, state)| kind.schema().fields()[at].value(state.values()[at]))
    }

    /// Each other entity whose bounding box is within the [`reach`](super::Setup::reach) that was declared, in the order
    /// of their ids. It leaves out projectiles, sensors, and whatever the entity's layers do not collide with.
    pub fn nearby(&self) -> impl Iterator<Item = Sensed<'_>> {
        let own = self.member(self.own);
        // The island may hold more, by way of others. Seeing those would make the result depend on who else is in it.
        self.others().filter(move |&index| own.senses(self.member(index), self.setting)).filter_map(|index| {
            let (other, state) = (self.member(index), self.states.get(index - 1)?);
            Some(Sensed {
                id: other.id,
                kind_id: other.kind,
                kind: self.setting.known(other.kind),
                state,
                body: other.body,
                body_id: BodyId::at(index),
                offset: self.offset(index),
            })
        })
    }
}
