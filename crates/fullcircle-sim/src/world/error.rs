//! Why a world refuses a change.

use crate::joint::JointError;
use crate::{Body, DVec3, DefError, EntityId, KindId};

/// A change to a world that was refused. The world is as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The id was never given out, or its entity is gone.
    #[error("there is no entity {0}")]
    NoSuchEntity(EntityId),
    /// An entity was restored with an id so high that none is left above it.
    #[error("there are no more ids for entities")]
    OutOfIds,
    /// The setting has no such kind.
    #[error("there is no kind {}", .0.0)]
    NoSuchKind(KindId),
    /// The state belongs to another kind.
    #[error("the state of entity {0} does not fit its kind")]
    WrongState(EntityId),
    /// A number is not finite, or is past what a state can hold.
    #[error("the {what} must be finite, and at most {most} along each axis")]
    OutOfRange {
        /// The quantity.
        what: &'static str,
        /// Its limit.
        most: f64,
    },
    /// A number is not within a field's range.
    #[error("{field} must be from {min} to {max}")]
    OutOfField {
        /// The field.
        field: String,
        /// Its least value.
        min: f64,
        /// Its greatest.
        max: f64,
    },
    /// None of the entity's models has a field with this path that can be set.
    #[error("there is no field {0:?} to set")]
    NoSuchField(String),
    /// Only a proxy can be mirrored.
    #[error("entity {0} is not a proxy")]
    NotAProxy(EntityId),
    /// Every place around the seat is blocked.
    #[error("there is no room to get out")]
    NoRoom,
    /// The direction is zero or not finite, or the length is out of range.
    #[error("a ray needs a direction, and a length from 0 to 20,000 m")]
    BadRay,
    /// The rotation is not of unit length.
    #[error("the rotation must be a quaternion of unit length")]
    BadRotation,
    /// The joint cannot be made or released.
    #[error(transparent)]
    Joint(#[from] JointError),
    /// The edit does not fit the level, or the definition, shape or blast cannot work.
    #[error(transparent)]
    Def(#[from] DefError),
}

pub(crate) fn within(what: &'static str, vector: DVec3, most: f64) -> Result<(), WorldError> {
    let fits = vector.to_array().iter().all(|part| part.abs() <= most);
    if fits { Ok(()) } else { Err(WorldError::OutOfRange { what, most }) }
}

pub(crate) fn check(body: &Body) -> Result<(), WorldError> {
    within("position", body.position, Body::MAX_POSITION)?;
    within("velocity", body.velocity.as_dvec3(), Body::MAX_SPEED.into())?;
    within("angular velocity", body.angular_velocity.as_dvec3(), Body::MAX_SPIN.into())?;
    if (body.rotation.length() - 1.0).abs() < 0.01 { Ok(()) } else { Err(WorldError::BadRotation) }
}
