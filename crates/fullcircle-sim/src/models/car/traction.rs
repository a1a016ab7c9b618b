//! Traction control: the most that the drive may push or hold back before a driven wheel slips too far.

use super::wheels::{Rolling, WheelsState};
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, larger, smaller, splat};

/// A driven tyre may slip this many times as much as a braked one, since its tread turns the faster.
const DRIVEN_SLIP: f32 = 1.25;
/// Slip is a share of the speed plus this, so that there is some to pull away with. In metres a second.
const STANDING_SPEED: f32 = 2.0;
/// The share of that slip which is given up as the tail slides, to leave the tyres grip to corner with.
const CORNERING_SHARE: f32 = 0.75;

pub(super) struct TractionControl<const GROUPS: usize> {
    /// The impulse on the drive shaft that gives each wheel a radian a second, or 0 for one that is not driven.
    inertia: [Lanes; GROUPS],
    standing_spin: [Lanes; GROUPS],
}

impl<const GROUPS: usize> TractionControl<GROUPS> {
    /// `response` is the speed that a unit impulse on the drive shaft gives each wheel.
    pub fn new(response: [Lanes; GROUPS], inverse_radius: [Lanes; GROUPS]) -> Self {
        Self {
            inertia: response.map(|lanes| lanes.simd_gt(Lanes::ZERO).select(Lanes::ONE / lanes, Lanes::ZERO)),
            standing_spin: inverse_radius.map(|lanes| lanes * splat(STANDING_SPEED)),
        }
    }

    /// The least and the most impulse that the clutch may pass in this substep, of which it has passed `held`.
    /// `gain` is the drive shaft's impulse for each unit of the clutch's, and `slide` the tail's slip angle.
    ///
    /// They are solved for, and not tuned, so they suit a wheel of any size with any torque.
    #[inline]
    pub fn bounds(
        &self,
        wheels: &[WheelsState; GROUPS],
        rolling: &[Rolling; GROUPS],
        [held, gain]: [f32; 2],
        slide: f32,
    ) -> [f32; 2] {
        let mut room = [splat(f32::MAX); 2];
        for (group, wheels) in wheels.iter().enumerate() {
            let Rolling { free_spin, best_slip, .. } = rolling[group];
            let share =
                larger(best_slip - splat(CORNERING_SHARE * slide), best_slip * splat(1.0 - CORNERING_SHARE));
            let allowed = share * (free_spin.abs() * splat(DRIVEN_SLIP) + self.standing_spin[group]);
            let slip = (wheels.spin - free_spin) * splat(1.0_f32.copysign(gain));
            let (inertia, is_driven) = (self.inertia[group], self.inertia[group].simd_gt(Lanes::ZERO));
            for (room, spare) in room.iter_mut().zip([allowed + slip, allowed - slip]) {
                *room = is_driven.select(smaller(*room, spare * inertia), *room);
            }
        }
        let least = |room: Lanes| room.to_array().into_iter().fold(f32::MAX, f32::at_most);
        let [back, forward] = room.map(|room| least(room) / gain.abs().at_least(1e-3));
        [(held - back).at_most(0.0), (held + forward).at_least(0.0)]
    }
}
