//! What a model in C can do in a tick. Directions and forces are in world axes, and one that is not finite does nothing.

use fullcircle::sim::model::{Effects, Forces, Hit, TickContext};

use super::foreign::{Found, SetupOutput};
use super::stage::{FcStep, Stage, only_in};
use crate::air::FcAir;
use crate::entity::id_or_none;
use crate::error::{Failure, FcResult, Outcome};
use crate::forces::surface_or_none;
use crate::maths::FcVec3;
use crate::memory::{Out, Tagged};

const MOST_HITS: usize = 1024;

/// What a probe or a ray met.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcStepHit {
    pub size: u32,
    /// Names it for the rest of this tick, which can have up to 1,024.
    pub hit: u32,
    /// 0 for the level.
    pub entity: u64,
    pub distance: f32,
    pub normal: FcVec3,
    /// Of the level's surface there, or 1 on an entity.
    pub grip: f32,
    /// Of the level's surface there, or 0 on an entity.
    pub rolling_resistance: f32,
    /// Its place among the level's surfaces, or `FC_NO_SURFACE` on an entity.
    pub surface: u32,
    /// From 0 to 1.
    pub wetness: f32,
}

impl Tagged for FcStepHit {}

pub(super) fn numbered<T: Copy>(list: &[T], number: u32, what: &str) -> Outcome<T> {
    list.get(number as usize).copied().ok_or_else(|| Failure::not_found(format_args!("{what} {number}")))
}

impl FcStep {
    pub(super) fn begin(
        self,
        act: impl FnOnce(&TickContext, &SetupOutput, &mut Found) -> Outcome,
    ) -> FcResult {
        self.call(|stage| match stage {
            Stage::Begin(context, setup_output, found) => act(context, setup_output, found),
            _ => Err(only_in("begin")),
        })
    }

    unsafe fn find(
        self,
        out: *mut FcStepHit,
        find: impl FnOnce(&TickContext, &SetupOutput) -> Outcome<Option<Hit>>,
    ) -> FcResult {
        self.begin(|context, setup_output, Found { hits, .. }| {
            let out = Out::tagged(out, "hit")?;
            if hits.len() == MOST_HITS {
                return Err(Failure::new(
                    FcResult::FcErrorRefused,
                    format_args!("a tick has up to {MOST_HITS} hits"),
                ));
            }
            let hit = find(context, setup_output)?.ok_or(Failure::NONE)?;
            let surface = context.surface_at(&hit);
            hits.push(hit);
            out.put(FcStepHit {
                size: 0,
                hit: hits.len() as u32 - 1,
                entity: id_or_none(context.entity_at(&hit)),
                distance: hit.distance,
                normal: hit.normal.into(),
                grip: surface.map_or(1.0, |surface| surface.grip),
                rolling_resistance: surface.map_or(0.0, |surface| surface.rolling_resistance),
                surface: surface_or_none(hit.surface()),
                wetness: context.wetness_at(&hit),
            })
        })
    }

    fn substep(self, act: impl FnOnce(&mut Forces, &[Hit]) -> Outcome) -> FcResult {
        self.call(|stage| match stage {
            Stage::Substep(forces, hits) => act(forces, hits),
            _ => Err(only_in("substep")),
        })
    }

    pub(super) fn end(self, act: impl FnOnce(&mut Effects, &SetupOutput, &Found) -> Outcome) -> FcResult {
        self.call(|stage| match stage {
            Stage::End(effects, setup_output, found) => act(effects, setup_output, found),
            _ => Err(only_in("end")),
        })
    }
}

/// In `begin`: a number from 0 to 1 that follows from the seed, the tick, the entity, the part and `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_random(step: FcStep, index: u64, value: *mut f32) -> FcResult {
    step.begin(|context, _, _| Out::new(value, "value")?.put(context.random(index)))
}

/// In `begin`: what one of its probes met, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_probe(step: FcStep, probe: u32, hit: *mut FcStepHit) -> FcResult {
    step.find(hit, |context, setup_output| Ok(context.probe(numbered(&setup_output.probes, probe, "probe")?)))
}

/// In `begin`: the first thing along a ray from an arm, within the model's reach, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_cast_ray(
    step: FcStep,
    arm: FcVec3,
    direction: FcVec3,
    length: f32,
    hit: *mut FcStepHit,
) -> FcResult {
    step.find(hit, |context, _| Ok(context.cast_ray(arm.into(), direction.into(), length)))
}

/// In `begin`: how deep under water an arm is, and how the water moves there, or `FC_NONE` if none is near.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_water(
    step: FcStep,
    arm: FcVec3,
    depth: *mut f32,
    velocity: *mut FcVec3,
) -> FcResult {
    step.begin(|context, _, _| {
        let (depth, velocity) = (Out::new(depth, "depth")?, Out::new(velocity, "velocity")?);
        let water = context.water(arm.into()).ok_or(Failure::NONE)?;
        depth.put(water.0).and(velocity.put(water.1.into()))
    })
}

/// In `begin`: the air's density and its wind at an arm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_air(step: FcStep, arm: FcVec3, air: *mut FcAir) -> FcResult {
    step.begin(|context, _, _| {
        Out::tagged(air, "air")?.put(context.air_at(context.frame().to_world(arm.into())).into())
    })
}

/// In `substep`: how fast an arm moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_velocity_at(step: FcStep, arm: FcVec3, velocity: *mut FcVec3) -> FcResult {
    step.substep(|forces, _| Out::new(velocity, "velocity")?.put(forces.velocity_at(arm.into()).into()))
}

/// In `substep`: how fast what was hit moves at that point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_step_velocity_of(step: FcStep, hit: u32, velocity: *mut FcVec3) -> FcResult {
    step.substep(|forces, hits| {
        Out::new(velocity, "velocity")?.put(forces.velocity_of(&numbered(hits, hit, "hit")?).into())
    })
}

/// In `substep`: applies a force at an arm.
#[unsafe(no_mangle)]
pub extern "C" fn fc_step_push(step: FcStep, force: FcVec3, arm: FcVec3) -> FcResult {
    step.substep(|forces, _| {
        forces.push_at(force.into(), arm.into());
        Ok(())
    })
}

/// In `substep`: applies a force to what was hit.
#[unsafe(no_mangle)]
pub extern "C" fn fc_step_push_on(step: FcStep, hit: u32, force: FcVec3) -> FcResult {
    step.substep(|forces, hits| numbered(hits, hit, "hit").map(|hit| forces.push_on(&hit, force.into())))
}

/// In `substep`: applies a torque.
#[unsafe(no_mangle)]
pub extern "C" fn fc_step_twist(step: FcStep, torque: FcVec3) -> FcResult {
    step.substep(|forces, _| {
        forces.twist(torque.into());
        Ok(())
    })
}

/// In `end`: gives the entity an impulse at an arm.
#[unsafe(no_mangle)]
pub extern "C" fn fc_step_kick(step: FcStep, impulse: FcVec3, arm: FcVec3) -> FcResult {
    step.end(|effects, _, _| {
        effects.kick_at(impulse.into(), arm.into());
        Ok(())
    })
}

/// In `end`: gives an impulse to what was hit, and takes hit points from it.
#[unsafe(no_mangle)]
pub extern "C" fn fc_step_strike(step: FcStep, hit: u32, impulse: FcVec3, points: f32) -> FcResult {
    step.end(|effects, _, Found { hits, .. }| {
        let hit = numbered(hits, hit, "hit")?;
        effects.kick(&hit, impulse.into());
        effects.harm(&hit, points);
        Ok(())
    })
}

/// In `end`: adds an entity at an arm, which faces and moves along a direction. An entity makes up to 16 in a tick.
#[unsafe(no_mangle)]
pub extern "C" fn fc_step_make(
    step: FcStep,
    product: u32,
    arm: FcVec3,
    direction: FcVec3,
    speed: f32,
) -> FcResult {
    step.end(|effects, setup_output, _| {
        effects.make(
            numbered(&setup_output.products, product, "product")?,
            arm.into(),
            direction.into(),
            speed,
        );
        Ok(())
    })
}

/// In `end`: takes the entity out of the world.
#[unsafe(no_mangle)]
pub extern "C" fn fc_step_remove(step: FcStep) -> FcResult {
    step.end(|effects, _, _| {
        effects.remove();
        Ok(())
    })
}
