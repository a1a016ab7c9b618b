//! Asking a server about its world.

use std::ffi::c_char;

use fullcircle::sim::{Entity, EntityId, Kind, self_check};
use fullcircle::{ClientId, Server, TriggerId};

use super::FcServer;
use crate::entity::{FcEntity, FcHappening, FcHappeningSort, FcJoint, field, kind_of, no_entity};
use crate::error::{Failure, FcResult, Outcome};
use crate::forces::{FcForces, FcWheelForces, list_wheels, put_forces};
use crate::maths::FcVec3;
use crate::memory::{List, Out, Tagged, read_tagged, text};
use crate::shape::{FcRay, FcRayHit, FcShape};

/// All that a proxy took in one tick. The engine should give the same to its own body.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcImpulse {
    pub size: u32,
    pub entity: u64,
    /// At its centre of mass.
    pub linear: FcVec3,
    /// About its centre of mass.
    pub angular: FcVec3,
}

impl Tagged for FcImpulse {}

fn find(server: &Server, id: u64) -> Outcome<(&Entity, &Kind)> {
    let entity = server.world().get(EntityId(id)).ok_or_else(|| no_entity(id))?;
    Ok((entity, kind_of(server.world().setting(), entity.kind.0)?))
}

/// Lists every entity in the order of their ids, or only those that are awake, in no fixed order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_entities(
    server: FcServer,
    only_awake: bool,
    items: *mut FcEntity,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        let (list, world) = (List::tagged(items, capacity, count)?, server.world());
        let exact = |entity| FcEntity::exact(world.setting(), entity, world.tick());
        if only_awake { list.fill(world.awake().map(exact)) } else { list.fill(world.entities().map(exact)) }
    })
}

/// One entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_entity(server: FcServer, id: u64, entity: *mut FcEntity) -> FcResult {
    server.call(|server| {
        let world = server.world();
        Out::tagged(entity, "entity")?.put(FcEntity::exact(
            world.setting(),
            find(server, id)?.0,
            world.tick(),
        ))
    })
}

/// One field of an entity's state, in its unit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_field(
    server: FcServer,
    entity: u64,
    name: *const c_char,
    value: *mut f64,
) -> FcResult {
    server.call(|server| {
        let (entity, kind) = find(server, entity)?;
        Out::new(value, "value")?.put(field(kind, &entity.state, text(name, "name")?)?)
    })
}

/// Lists the zones that an entity was in during its last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_zones(
    server: FcServer,
    entity: u64,
    items: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        let (entity, kind) = find(server, entity)?;
        List::new(items, capacity, count)?.fill(kind.zones(&entity.state).map(|zone| zone.0.into()))
    })
}

/// Lists the joints that an entity holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_joints(
    server: FcServer,
    entity: u64,
    items: *mut FcJoint,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        let ((Entity { state, .. }, kind), world) = (find(server, entity)?, server.world());
        let body_of = |id| world.get(id).map(|other| other.state.body());
        let joints = FcJoint::all(kind, state, state.body(), world.level().origin(), body_of);
        List::tagged(items, capacity, count)?.fill(joints)
    })
}

/// Lists what happened in the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_happenings(
    server: FcServer,
    items: *mut FcHappening,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        let world = server.world();
        let made = world.made().iter().map(|it| FcHappening::of_entity(FcHappeningSort::FcHappeningMade, it));
        let ended =
            world.ended().iter().map(|it| FcHappening::of_entity(FcHappeningSort::FcHappeningEnded, it));
        let events = world.impacts().iter().map(Into::into).chain(world.events().iter().map(Into::into));
        List::tagged(items, capacity, count)?.fill(events.chain(made).chain(ended))
    })
}

/// Lists what proxies took in the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_impulses(
    server: FcServer,
    items: *mut FcImpulse,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        List::tagged(items, capacity, count)?.fill(server.world().impulses().iter().map(|impulse| {
            FcImpulse {
                size: 0,
                entity: impulse.entity.0,
                linear: impulse.linear.into(),
                angular: impulse.angular.into(),
            }
        }))
    })
}

/// The first thing along a ray, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_cast_ray(
    server: FcServer,
    ray: *const FcRay,
    hit: *mut FcRayHit,
) -> FcResult {
    server.call(|server| {
        let (ray, hit) = (read_tagged(ray, "ray")?, Out::tagged(hit, "hit")?);
        hit.put(FcRayHit::of(server.world().cast_ray(&ray.ray()?, |entity| entity.id.0 != ray.ignored))?)
    })
}

/// The same, with each entity where a client drew it when it sent the message that has just come out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_cast_ray_as_seen(
    server: FcServer,
    client: u64,
    ray: *const FcRay,
    hit: *mut FcRayHit,
) -> FcResult {
    server.call(|server| {
        let (ray, hit) = (read_tagged(ray, "ray")?, Out::tagged(hit, "hit")?);
        let seen = server.as_seen_by(ClientId(client))?;
        hit.put(FcRayHit::of(seen.cast_ray(&ray.ray()?, |entity| entity.id.0 != ray.ignored))?)
    })
}

/// Lists the entities that reach into a shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_overlapping(
    server: FcServer,
    shape: *const FcShape,
    items: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        let found = server.world().overlapping(&read_tagged(shape, "shape")?.volume()?);
        List::new(items, capacity, count)?.fill(found.into_iter().map(|id| id.0))
    })
}

/// The same, with each entity where a client drew it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_overlapping_as_seen(
    server: FcServer,
    client: u64,
    shape: *const FcShape,
    items: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        let found = server.as_seen_by(ClientId(client))?.overlapping(&read_tagged(shape, "shape")?.volume()?);
        List::new(items, capacity, count)?.fill(found.into_iter().map(|id| id.0))
    })
}

/// Adds a volume that sends `FC_SERVER_ENTERED` and `FC_SERVER_EXITED`. Nothing is too fast for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_add_trigger(
    server: FcServer,
    shape: *const FcShape,
    trigger: *mut u64,
) -> FcResult {
    server.call(|server| {
        let (volume, trigger) = (read_tagged(shape, "shape")?.volume()?, Out::new(trigger, "trigger")?);
        trigger.put(server.add_trigger(volume)?.0)
    })
}

/// Removes a trigger, with no more events.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_remove_trigger(server: FcServer, trigger: u64) -> FcResult {
    server.call(|server| Ok(server.remove_trigger(TriggerId(trigger))?))
}

/// A hash of the tick and every entity, the same on every platform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_hash(server: FcServer, hash: *mut u64) -> FcResult {
    server.call(|server| Out::new(hash, "hash")?.put(server.world().hash()))
}

/// For a game's tests. Steps a copy of the world with random inputs, each tick three times over. `FC_ERROR_INEXACT`
/// names a model that depends on something besides its fields.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_self_check(server: FcServer, ticks: u16, seed: u64) -> FcResult {
    server.call(|server| {
        self_check(&mut server.world().clone(), ticks.into(), seed)
            .map_err(|divergence| Failure::new(FcResult::FcErrorInexact, divergence))
    })
}

/// Starts or stops measuring the forces on an entity's wheels, from the next tick. It lasts until the entity is gone.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_request_telemetry(server: FcServer, entity: u64, is_wanted: bool) -> FcResult {
    server.call(|server| {
        if is_wanted {
            find(server, entity)?;
        }
        server.request_telemetry(EntityId(entity), is_wanted);
        Ok(())
    })
}

/// The steering torque in the last tick, or `FC_NONE` if nothing was measured.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_forces(server: FcServer, entity: u64, forces: *mut FcForces) -> FcResult {
    server.call(|server| {
        put_forces(server.world().telemetry(find(server, entity)?.0.id), Out::tagged(forces, "forces")?)
    })
}

/// Lists the forces on each wheel in that tick, from front to back and left before right. If nothing was measured, there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_wheel_forces(
    server: FcServer,
    entity: u64,
    items: *mut FcWheelForces,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    server.call(|server| {
        list_wheels(
            server.world().telemetry(find(server, entity)?.0.id),
            List::tagged(items, capacity, count)?,
        )
    })
}
