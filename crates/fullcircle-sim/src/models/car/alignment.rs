//! Which way each wheel points.

use super::wheels::{WheelsState, WheelsTick};
use super::{Layout, WheelPlace};
use crate::Vec3;
use crate::numeric::lanes::WIDTH;

/// Sets each wheel's axis for a tick. `steering` is the road wheels' angle, in radians to the right.
pub(super) fn align(
    (layout, places): (&Layout, &[WheelPlace]),
    wheelbase: f32,
    steering: f32,
    states: &[WheelsState],
    ticks: &mut [WheelsTick],
) {
    for pair in places.chunk_by(|left, right| left.axle == right.axle) {
        let axle = &layout.axles[pair[0].axle];
        let tangent = if axle.steer == 0.0 { 0.0 } else { libm::tanf(steering * axle.steer) };
        for place in pair {
            let (group, lane) = (place.slot / WIDTH, place.slot % WIDTH);
            let tangent = tangent + states[group].toe(lane).copysign(place.right_m);
            let (sine, cosine) = layout
                .steering
                .as_ref()
                .map_or((0.0, 1.0), |steering| steering.wheel_direction(tangent, place.right_m / wheelbase));
            ticks[group].axis.set(lane, Vec3::new(cosine, 0.0, sine));
        }
    }
}
