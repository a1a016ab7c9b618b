//! Running a tyre that is given as steady curves of force against slip: the Magic Formula, or a game's own.
//!
//! Such curves divide by the speed, so alone they cannot stand still. They are fed the tread's stretch instead, which
//! is the slip while the wheel rolls and a spring's deflection when it stops.

use std::sync::Arc;

use super::tread::{Flex, PEAK_STRETCH, Pair, Patch, ROLLING_SPEED, Traction, TyreState, TyresTick};
use super::wear::Wear;
use crate::def;
use crate::model::{Tyre, TyreContact, TyreForce};
use crate::numeric::float::{Limit, mix, ramp};
use crate::numeric::lanes::{Lanes, WIDTH, larger, splat};

/// The most force for each newton of load, and the longest arm of the aligning torque in radii.
const MOST_GRIP: f32 = 16.0;
const LONGEST_TRAIL: f32 = 2.0;
/// A slide is measured against at least this share of the tread's quickness, or the wheel's spin would chatter.
const SLOWEST_SLIDE: f32 = 0.25;

/// The lanes that have curves, each with its tyre's radius.
#[derive(Clone, Default)]
pub(super) struct Curves {
    tyres: [Option<(Arc<dyn Tyre>, f32)>; WIDTH],
    /// 1 in each of those lanes.
    present: Lanes,
}

impl Curves {
    pub fn fit(&mut self, lane: usize, curve: Arc<dyn Tyre>, radius: f32) {
        self.tyres[lane] = Some((curve, radius));
        self.present.as_mut_array()[lane] = 1.0;
    }

    /// The speed that slip is a share of. Measured curves take the hub's, and the simple tyre the tread's.
    #[inline]
    pub fn slip_reference(&self, patch: &Patch) -> Lanes {
        self.present.simd_gt(Lanes::ZERO).select(patch.hub_velocity.abs(), patch.tread_speed)
    }

    /// Puts these tyres' forces in the place of the simple tyre's.
    #[inline(never)]
    pub fn force(
        &self,
        mut traction: Traction,
        (tick, state): (&TyresTick, TyreState),
        stiffness: Pair,
        flex: Flex,
        patch: &Patch,
    ) -> Traction {
        let slowest = larger(flex.quickness[0], flex.quickness[1]) * splat(SLOWEST_SLIDE);
        let speed = larger(patch.hub_velocity.abs(), larger(slowest, splat(ROLLING_SPEED)));
        let sliding = flex.slip.map(|slip| slip / speed);
        for (lane, tyre) in self.tyres.iter().enumerate() {
            let of_lane = |lanes: Lanes| lanes.as_array()[lane];
            let Some((curve, radius)) = tyre.as_ref().filter(|_| of_lane(patch.load) > 0.0) else { continue };
            let (grip, stiffness) = (tick.grip.map(of_lane), stiffness.map(of_lane));
            let stretch = beyond_peak(flex.damped.map(of_lane), sliding.map(of_lane));
            let contact = def!(TyreContact {
                load: of_lane(patch.load),
                slip: [0, 1].map(|way| stretch[way] * grip[way] / stiffness[way]),
                camber: libm::asinf(of_lane(patch.camber).within(-1.0, 1.0)),
                speed: of_lane(patch.hub_velocity),
                grip,
                stiffness,
                wetness: tick.wetness[lane],
                wear: Wear::share(state.wear[lane]),
                surface: tick.surfaces[lane],
            });
            let force = mounted(&**curve, contact, *radius, lane % 2 == 1);
            traction.drive.as_mut_array()[lane] = force.along;
            traction.corner.as_mut_array()[lane] = force.across;
            traction.aligning.as_mut_array()[lane] = force.aligning;
        }
        traction
    }
}

/// The stretch stops at the peak, so that a car does not spring back after a slide. From there the slide itself
/// takes over, once the tread has been dragged its way.
fn beyond_peak(stretch: [f32; 2], sliding: [f32; 2]) -> [f32; 2] {
    let dot = |a: [f32; 2], b: [f32; 2]| a[0] * b[0] + a[1] * b[1];
    let [held, slid] = [stretch, sliding].map(|pair| dot(pair, pair).sqrt());
    let alike = dot(stretch, sliding) / (held * slid).at_least(1.0);
    let share =
        ramp(held / PEAK_STRETCH, 0.8, 0.99) * ramp(slid / PEAK_STRETCH, 0.95, 1.0) * ramp(alike, 0.0, 0.5);
    [0, 1].map(|way| mix(stretch[way], sliding[way], share))
}

/// The force on a wheel of either side, at a speed of either sign.
fn mounted(curve: &dyn Tyre, mut contact: TyreContact, radius: f32, is_right: bool) -> TyreForce {
    // It turns round well away from rest, where a speed's sign is only noise.
    let ahead = if contact.speed < -ROLLING_SPEED / 2.0 { -1.0 } else { 1.0 };
    let mirror = if is_right { -1.0 } else { 1.0 };
    let rolling = ramp(contact.speed * ahead, 0.0, ROLLING_SPEED);
    contact.slip = [contact.slip[0] * ahead, contact.slip[1] * ahead * mirror];
    (contact.camber, contact.speed) = (contact.camber * ahead * mirror, contact.speed.abs());
    let mut force = guarded(curve, &contact, radius);
    if rolling < 1.0 {
        // Camber thrust and a tyre's own pull come from rolling, and would nudge a parked car.
        contact.slip = [0.0; 2];
        let pull = guarded(curve, &contact, radius);
        force.along -= pull.along * (1.0 - rolling);
        force.across -= pull.across * (1.0 - rolling);
    }
    TyreForce {
        along: force.along * ahead,
        across: force.across * ahead * mirror,
        aligning: force.aligning * rolling * mirror,
    }
}

fn guarded(curve: &dyn Tyre, contact: &TyreContact, radius: f32) -> TyreForce {
    let tamed = |value: f32, most: f32| {
        if value.is_finite() { value.within(-most * contact.load, most * contact.load) } else { 0.0 }
    };
    let TyreForce { along, across, aligning } = curve.force(contact);
    TyreForce {
        along: tamed(along, MOST_GRIP),
        across: tamed(across, MOST_GRIP),
        aligning: tamed(aligning, LONGEST_TRAIL * radius),
    }
}
