//! What a model's probes and rays meet.

use crate::dynamics::LEVEL;
use crate::level::{PieceId, SurfaceId};
use crate::{Impact, Vec3};

/// Names the level, or one of the bodies that are stepped with an entity. It is good for this tick only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BodyId(u32);

impl BodyId {
    /// The level, as a body that never moves.
    pub const LEVEL: Self = Self::at(LEVEL);

    pub(crate) const fn at(index: usize) -> Self {
        Self(index as u32)
    }

    /// Its place among the solver bodies.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a probe or a ray met. It is good for this tick only.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// Along the ray, in metres.
    pub distance: f32,
    /// Of unit length, in world axes.
    pub normal: Vec3,
    pub(crate) ground: Ground,
    pub(crate) piece: Option<PieceId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Ground {
    Level(SurfaceId),
    Body {
        /// The other body's place among the solver bodies.
        index: usize,
        /// From the other body's centre of mass to the hit.
        arm: Vec3,
    },
}

impl Hit {
    /// What was hit.
    #[inline]
    pub fn body(&self) -> BodyId {
        match self.ground {
            Ground::Level(_) => BodyId::LEVEL,
            Ground::Body { index, .. } => BodyId::at(index),
        }
    }

    /// Which of the level's surfaces was hit, or `None` for an entity.
    pub fn surface(&self) -> Option<SurfaceId> {
        if let Ground::Level(surface) = self.ground { Some(surface) } else { None }
    }

    /// From that body's centre of mass to the hit, in world axes. It is zero for the level.
    #[inline]
    pub fn offset(&self) -> Vec3 {
        match self.ground {
            Ground::Level(_) => Vec3::ZERO,
            Ground::Body { arm, .. } => arm,
        }
    }
}

/// What a [path](super::TickContext::cast_path) met. It is good for this tick only.
#[derive(Clone, Copy, Debug)]
pub struct PathHit {
    /// What was hit.
    pub body: BodyId,
    /// How far along the path, and so through the tick, from 0 to 1.
    pub share: f32,
    /// Of unit length, out of what was hit.
    pub normal: Vec3,
    /// With no speed and no impulse.
    pub(super) impact: Impact,
}
