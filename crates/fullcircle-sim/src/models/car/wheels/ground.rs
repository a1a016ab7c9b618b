//! What four wheels stand on: a plane for the whole tick, or uneven ground that each substep finds again.

use super::{Wheels, WheelsState, WheelsTick};
use crate::Vec3;
use crate::check::Checked;
use crate::model::{BodyId, Forces, Frame, Setup, SolverBody, TickContext, WheelProbe};
use crate::models::car::Layout;
use crate::models::car::tyre::STABLE_SHARE;
use crate::numeric::float::Limit;
use crate::numeric::lanes::{Lanes, Vec3Lanes, WIDTH, splat};
use crate::numeric::packed::packed;
use crate::numeric::random::noise;

/// The travel of a wheel with no ground under it.
const IN_THE_AIR: f32 = -1000.0;

/// Those of four wheels that are on uneven ground in this tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Uneven {
    /// 1 for each that is.
    pub which: Lanes,
    /// What the ground's shape gave each in the last substep, and what its roughness adds.
    travel: [Option<f32>; WIDTH],
    pub roughness: Lanes,
    arms: Vec3Lanes,
}

impl Uneven {
    /// Puts in the point where each of them touches.
    #[inline]
    pub fn arms(&self, others: Vec3Lanes) -> Vec3Lanes {
        let is_uneven = self.which.simd_gt(Lanes::ZERO);
        let Vec3Lanes { x, y, z } = self.arms;
        Vec3Lanes {
            x: is_uneven.select(x, others.x),
            y: is_uneven.select(y, others.y),
            z: is_uneven.select(z, others.z),
        }
    }
}

impl Wheels {
    /// Gives the step the shape of a wheel that has been fitted, which is on the axle with this number.
    pub fn add_probe(&mut self, lane: usize, layout: &Layout, number: usize, setup: &mut Setup) -> Checked {
        let axle = &layout.axles[number];
        let hub = self.stance.get(lane) + Vec3::Y * axle.tyre.radius_m;
        let travel = [axle.suspension.bump_m, self.suspension.reach.as_array()[lane]];
        let mut probe = WheelProbe::new(hub, axle.tyre.radius_m, axle.tyre.width(), travel);
        probe.steer = axle.steer;
        probe.track = [number.wrapping_sub(1), number + 1].map(|next| {
            let next = layout.axles.get(next).filter(|_| layout.skid.is_some())?;
            Some(Vec3::new(0.0, next.lift_m - axle.lift_m, axle.ahead_m - next.ahead_m))
        });
        self.probes[lane] = Some(setup.wheel(probe)?);
        Ok(())
    }

    /// As [`meet_each`](Self::meet_each), if four wheels are on even ground of one surface that has no bumps.
    #[inline]
    pub(super) fn meet_smooth_ground(&self, tick: &mut WheelsTick, context: &TickContext) -> Option<Lanes> {
        let hit = |lane: usize| {
            let wheel = self.probes[lane].as_ref().filter(|wheel| !context.is_on_uneven_ground(wheel))?;
            context.probe(wheel.probe())
        };
        let [a, b, c, d] = [hit(0)?, hit(1)?, hit(2)?, hit(3)?];
        let surface = context.surface_at(&a).filter(|surface| surface.roughness_m == 0.0)?;
        if b.surface() != a.surface() || c.surface() != a.surface() || d.surface() != a.surface() {
            return None;
        }
        tick.normal = Vec3Lanes::from_transposed([a.normal, b.normal, c.normal, d.normal].map(packed));
        tick.travel = self.headroom - Lanes::from([a.distance, b.distance, c.distance, d.distance]);
        self.tyres.meet(&mut tick.tyres, 0..WIDTH, &a, context);
        Some(splat(surface.rolling_resistance))
    }

    /// Puts each wheel on what its probe has met, and returns the rolling resistance that this adds.
    #[inline(never)]
    pub(super) fn meet_each(
        &self,
        state: &mut WheelsState,
        tick: &mut WheelsTick,
        context: &TickContext,
    ) -> Lanes {
        let (body, mut resistance) = (context.solver_body(context.own()), Lanes::ZERO);
        tick.normal = Vec3Lanes::splat(body.rotation * Vec3::Y);
        tick.travel = splat(IN_THE_AIR);
        for (lane, wheel) in self.probes.iter().enumerate() {
            let Some(wheel) = wheel else { continue };
            if context.is_on_uneven_ground(wheel) {
                tick.uneven.get_or_insert_default().which.as_mut_array()[lane] = 1.0;
            }
            let Some(hit) = context.probe(wheel.probe()) else { continue };
            tick.normal.set(lane, hit.normal);
            let mut travel = self.headroom.as_array()[lane] - hit.distance;
            self.tyres.meet(&mut tick.tyres, lane..lane + 1, &hit, context);
            match context.surface_at(&hit) {
                Some(surface) => {
                    resistance.as_mut_array()[lane] = surface.rolling_resistance;
                    if surface.roughness_m > 0.0 {
                        let arm = body.rotation * self.stance.get(lane);
                        let [now, next] =
                            [arm, arm + body.velocity_at(arm) * context.seconds()].map(|offset| {
                                let place =
                                    (context.place() + offset.as_dvec3()) / f64::from(surface.bump_spacing_m);
                                surface.roughness_m * noise(context.world_seed(), place.x, place.z)
                            });
                        travel += now;
                        tick.uneven.iter_mut().for_each(|uneven| uneven.roughness.as_mut_array()[lane] = now);
                        tick.bump_rate.as_mut_array()[lane] = (next - now) / context.seconds();
                    }
                }
                None => {
                    let (below, arm) = (context.solver_body(hit.body()), hit.offset());
                    let origin = self.stance.get(lane) + Vec3::Y * travel;
                    if below.velocity_at(arm) != Vec3::ZERO {
                        state.tread.dither(lane, context);
                    }
                    let support = (hit.body(), arm - body.rotation * origin);
                    tick.stand_on(lane, support, (below, arm), body, context.substep_seconds());
                }
            }
            tick.travel.as_mut_array()[lane] = travel;
        }
        resistance
    }

    /// Gives each wheel on uneven ground its travel, normal and support for this substep.
    #[inline(never)]
    pub(super) fn follow_uneven_ground(&self, tick: &mut WheelsTick, forces: &Forces, frame: &Frame) {
        let Some(mut uneven) = tick.uneven else { return };
        let rider = forces.solver_body(forces.own());
        if tick.has_moved {
            uneven.roughness += tick.bump_rate * splat(forces.seconds());
        }
        for (lane, wheel) in self.probes.iter().enumerate() {
            let Some(wheel) = wheel.as_ref().filter(|_| uneven.which.as_array()[lane] > 0.0) else {
                continue;
            };
            let contact = forces.wheel_contact(wheel, tick.axis.get(lane), uneven.travel[lane]);
            uneven.travel[lane] = contact.map(|contact| contact.travel);
            tick.travel.as_mut_array()[lane] =
                uneven.travel[lane].unwrap_or(IN_THE_AIR) + uneven.roughness.as_array()[lane];
            tick.normal.set(lane, contact.map_or(frame.axes()[1], |contact| contact.normal));
            let Some(contact) = contact else { continue };
            uneven.arms.set(lane, contact.arm);
            if contact.body == BodyId::LEVEL {
                tick.supports[lane] = None;
            } else if tick.supports[lane].is_none_or(|(support, _)| support != contact.body) {
                let below = forces.solver_body(contact.body);
                let apart =
                    contact.offset - frame.to_world(contact.arm) - rider.displacement + below.displacement;
                tick.stand_on(lane, (contact.body, apart), (below, contact.offset), rider, forces.seconds());
            }
        }
        tick.uneven = Some(uneven);
    }
}

impl WheelsTick {
    /// Puts a wheel on another body, at an arm from that body's centre. Its normal must be set first.
    pub(super) fn stand_on(
        &mut self,
        lane: usize,
        support: (BodyId, Vec3),
        (below, arm): (&SolverBody, Vec3),
        rider: &SolverBody,
        substep_seconds: f32,
    ) {
        (self.supports[lane], self.has_supports) = (Some(support), true);
        // Two wheels often share one support, and a light one must not be shaken loose.
        let inverse_mass = |direction: Vec3| 2.0 * below.inverse_effective_mass(arm, direction);
        for (way, axis) in [Vec3::Z, Vec3::X].into_iter().enumerate() {
            self.tyres.inverse_mass[way].as_mut_array()[lane] += inverse_mass(rider.rotation * axis);
        }
        let quickness = (inverse_mass(self.normal.get(lane)) * substep_seconds).at_least(1e-12);
        self.damper_limit.as_mut_array()[lane] = STABLE_SHARE / quickness;
    }
}
