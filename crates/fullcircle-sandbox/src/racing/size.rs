//! The ground that a body covers.

use fullcircle::sim::Kind;

/// In metres from its centre of mass, to whichever side or end is farther.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub half_width: f64,
    pub half_length: f64,
}

impl Size {
    /// With its wheels, which may stand outside its shapes.
    pub fn of(kind: &Kind) -> Self {
        let [low, high] = kind.corners();
        let mut half = low.abs().max(high.abs());
        for axle in kind.definition().model.axles().iter() {
            half.x = half.x.max(axle.wheel_offset(0).abs() + 0.4 * axle.tyre.radius_m);
            half.z = half.z.max(axle.ahead_m.abs() + axle.tyre.radius_m);
        }
        Self { half_width: half.x.into(), half_length: half.z.into() }
    }
}
