//! What a fifth wheel adds to a hitch: its plate rocks only fore and aft, so the two vehicles roll together.

use crate::dynamics::SolverBody;
use crate::numeric::float::Limit;
use crate::{Kind, Vec3};

/// The frames twist as a spring, which pushes no harder past this many radians. It then resists as the coupling's
/// strength would, at the second share of the trailer's width.
const MOST_TWIST: f32 = 0.15;
const LEVERAGE: f32 = 0.15;
/// As seconds of the stiffness.
const DAMPING: f32 = 0.03;

pub(super) struct Plate {
    /// In newton-metres a radian.
    stiffness: f32,
}

impl Plate {
    pub fn new(strength: f32, trailer: &Kind) -> Self {
        Self { stiffness: strength * LEVERAGE * trailer.extent.extents().x / MOST_TWIST }
    }

    /// Keeps the kingpin square to the axis that the plate rocks on. The spring is implicit, so any strength is stable.
    pub fn twist(&self, [tractor, trailer]: [&mut SolverBody; 2], seconds: f32) {
        let (pivot, kingpin) = (tractor.rotation * Vec3::X, trailer.rotation * Vec3::Y);
        let axis = pivot.cross(kingpin);
        let (angle, rate) = (pivot.dot(kingpin), (tractor.start_spin - trailer.start_spin).dot(axis));
        let inverse_inertia =
            axis.dot((tractor.inverse_inertia.unpacked() + trailer.inverse_inertia.unpacked()) * axis);
        let (lead, gain) = (seconds + DAMPING, self.stiffness * seconds);
        let impulse = gain * (angle + lead * rate).within(-MOST_TWIST, MOST_TWIST)
            / (1.0 + gain * lead * inverse_inertia);
        tractor.apply(Vec3::ZERO, axis * -impulse);
        trailer.apply(Vec3::ZERO, axis * impulse);
    }
}
