//! Other shapes that a body can take.

use super::{Field, Setup};
use crate::chassis::Reshaping;
use crate::check::{Under, count_in_range, in_range, require};
use crate::collision::shape::Collider;
use crate::{DefError, PlacedShape};

/// The most that a kind has, besides its usual shape.
const MOST_POSTURES: i32 = 7;

/// Another shape that a body can take, such as a crouch. Its model adds it with [`Setup::posture`], and chooses it
/// with a [`Field::posture`]. Places are from the entity's position, in its own axes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Posture {
    /// What collides. With none, it keeps its usual shapes.
    pub shapes: Vec<PlacedShape>,
    /// What rays and projectiles hit, if that is not these `shapes`.
    pub outline: Option<PlacedShape>,
    /// A [`reach`](Setup::reach) that it has only in this posture.
    pub reach: f32,
    /// With this, it is a dynamic body that is free to turn, whatever its usual type.
    pub loose: Option<Loose>,
}

/// A [`Posture`] in which a body tumbles, with the inertia of a uniform box around its shapes.
///
/// Its centre of mass is the middle of that box. The entity's position stays the same point of the body, so that it does
/// not jump. Its velocity, and all that models see and do in the step, are of the new centre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Loose {
    /// On asphalt, from 0 to 2.
    pub friction: f32,
    /// The share of its shapes' volume that keeps water out.
    pub watertight: f32,
}

impl Field {
    /// Holds the number of the body's [`Posture`], or 0 for its usual shape. A change takes effect in the next tick,
    /// whatever is in the way, so ask [`has_room`](super::TickContext::has_room) first. Getting out of a seat makes it 0.
    pub const fn posture() -> Self {
        Self::whole("posture", "", 0, MOST_POSTURES).watched(0)
    }
}

impl Setup<'_> {
    /// Adds a posture, and returns its number. They count from 1 to at most 7. A part cannot add one.
    pub fn posture(&mut self, posture: Posture) -> Result<i32, DefError> {
        let Posture { shapes, outline, reach, loose } = posture;
        require(
            self.part.is_none(),
            "posture",
            "only an entity's own model can add one, and this is a part",
        )?;
        count_in_range("postures", self.chassis.postures.len() + 1, 0..=MOST_POSTURES as usize)?;
        in_range("posture.reach", reach, 0.0..=Self::FARTHEST_REACH)?;
        let Loose { friction, watertight } = loose.unwrap_or_default();
        in_range("posture.loose.friction", friction, 0.0..=2.0)?;
        in_range("posture.loose.watertight", watertight, 0.0..=1.0)?;
        let build = |shapes: &[PlacedShape]| match shapes {
            [] => Ok(Vec::new()),
            _ => Collider::build_all(shapes).under("posture"),
        };
        let (colliders, silhouette) = (build(&shapes)?, build(outline.as_slice())?.pop());
        let loose = loose.map(|_| (friction, watertight));
        self.chassis.postures.push(Reshaping { colliders, silhouette, reach, loose });
        Ok(self.chassis.postures.len() as i32)
    }
}
