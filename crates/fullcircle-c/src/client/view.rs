//! What a client or a playback draws.

use std::ffi::c_char;

use fullcircle::sim::{Body, EntityId, Kind, Setting};
use fullcircle::{Tier, ViewEntity, ViewEvent, ViewSource};

use super::FcClient;
use crate::entity::{FcEntity, FcHappening, FcHappeningSort, FcJoint, FcTier, field, kind_of, no_entity};
use crate::error::{Failure, FcResult, Outcome};
use crate::maths::FcBody;
use crate::memory::{FcFlag, List, Out, Tagged, read_tagged, text};
use crate::numbers::{distance, finite, unless_zero};

/// How a camera chases an entity. A member that is zero takes its default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcChase {
    pub size: u32,
    /// From the point that it looks at. By default it suits the entity.
    pub distance: f32,
    /// Of that point above the centre of mass. By default it suits the entity.
    pub height: f32,
    /// Radians that it looks down, besides its usual 0.2.
    pub pitch: f32,
    /// Radians that it is turned to the left.
    pub yaw: f32,
    /// `yaw` is from -Z and not from the entity's nose, which suits someone on foot or a gunner.
    pub keeps_heading: FcFlag,
}

impl Tagged for FcChase {}

pub(super) fn find(client: &dyn ViewSource, id: u64) -> Outcome<(&ViewEntity, &Kind)> {
    let setting = client.setting().ok_or_else(Failure::not_joined)?;
    let entity = client.view().get(EntityId(id)).ok_or_else(|| no_entity(id))?;
    Ok((entity, kind_of(setting, entity.kind.0)?))
}

pub(super) fn drawn(setting: &Setting, entity: &ViewEntity) -> FcEntity {
    let tier = match entity.tier {
        Tier::Predicted => FcTier::FcTierPredicted,
        Tier::Silent => FcTier::FcTierSilent,
        _ => FcTier::FcTierWatched,
    };
    FcEntity {
        tier,
        tick: entity.tick,
        ..FcEntity::new(setting, entity.id, entity.kind, &entity.state, entity.body)
    }
}

/// Lists every entity that the client can see, posed for this frame, in the order of their ids. `only_moving` leaves
/// out the silent ones, so it does not show what is at rest, or tell that from what has gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_entities(
    client: FcClient,
    only_moving: bool,
    items: *mut FcEntity,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    client.call_view(|client| {
        let (list, view) = (List::tagged(items, capacity, count)?, client.view());
        let Some(setting) = client.setting() else { return list.fill([]) };
        let drawn = |entity| drawn(setting, entity);
        if only_moving { list.fill(view.moving().map(drawn)) } else { list.fill(view.entities().map(drawn)) }
    })
}

/// One of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_entity(client: FcClient, id: u64, entity: *mut FcEntity) -> FcResult {
    client.call_view(|client| {
        let (out, setting) =
            (Out::tagged(entity, "entity")?, client.setting().ok_or_else(Failure::not_joined)?);
        out.put(drawn(setting, find(client, id)?.0))
    })
}

/// The vehicle that the client sits in, the character that it is, or what a playback follows. Otherwise `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_own(client: FcClient, entity: *mut FcEntity) -> FcResult {
    client.call_view(|client| {
        let out = Out::tagged(entity, "entity")?;
        let (setting, own) = client.setting().zip(client.view().own()).ok_or(Failure::NONE)?;
        out.put(drawn(setting, own))
    })
}

/// Lists the zones that an entity is in. Of what is only watched, it knows them for what is driven.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_zones(
    client: FcClient,
    entity: u64,
    items: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    client.call_view(|client| {
        let (entity, kind) = find(client, entity)?;
        List::new(items, capacity, count)?.fill(kind.zones(&entity.state).map(|zone| zone.0.into()))
    })
}

/// One field of an entity's state, such as `gun.yaw`. A watched entity has only its watched fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_field(
    client: FcClient,
    entity: u64,
    name: *const c_char,
    value: *mut f64,
) -> FcResult {
    client.call_view(|client| {
        let (entity, kind) = find(client, entity)?;
        Out::new(value, "value")?.put(field(kind, &entity.state, text(name, "name")?)?)
    })
}

/// Lists the joints that an entity holds, with their ends where they are drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_joints(
    client: FcClient,
    entity: u64,
    items: *mut FcJoint,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    client.call_view(|client| {
        let ((entity, kind), level) =
            (find(client, entity)?, client.level().ok_or_else(Failure::not_joined)?);
        let body_of = |id| client.view().get(id).map(|other| other.body);
        let joints = FcJoint::all(kind, &entity.state, entity.body, level.origin(), body_of);
        List::tagged(items, capacity, count)?.fill(joints)
    })
}

/// Lists what happened in the last update. Each comes in one frame only, however often its tick is replayed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_happenings(
    client: FcClient,
    items: *mut FcHappening,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    client.call_view(|client| {
        List::tagged(items, capacity, count)?.fill(client.view().events().iter().filter_map(|event| {
            let (id, happening) = match event {
                ViewEvent::Impact(id, impact) => (id, impact.into()),
                ViewEvent::Emitted(id, emitted) => (id, emitted.into()),
                ViewEvent::Withdrawn(id) => (id, FcHappening::of(FcHappeningSort::FcHappeningWithdrawn, 0)),
                _ => return None,
            };
            Some(FcHappening { id: id.0, ..happening })
        }))
    })
}

/// Moves the client's camera on by a frame of so many seconds. It hides corrections, keeps in front of walls, and
/// looks along its own -Z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_view_chase(
    client: FcClient,
    entity: u64,
    chase: *const FcChase,
    seconds: f32,
    camera: *mut FcBody,
) -> FcResult {
    client.call_entry(|entry| {
        let (chase, out) = (read_tagged(chase, "chase")?, Out::new(camera, "camera")?);
        let (source, camera) = (entry.source.shown(), &mut entry.camera);
        let (entity, kind) = find(source, entity)?;
        let away = distance(chase.distance, "distance")? as f32;
        let [height, pitch, yaw] = [(chase.height, "height"), (chase.pitch, "pitch"), (chase.yaw, "yaw")]
            .map(|(value, name)| finite(value, name));
        let (height, pitch, yaw) = (height?, pitch?, yaw?);
        camera.frame(kind);
        unless_zero(&mut camera.distance, away);
        unless_zero(&mut camera.height, height);
        camera.pitch = fullcircle::ChaseCamera::default().pitch + pitch;
        (camera.yaw, camera.turns_with_body) = (yaw, chase.keeps_heading == 0);
        let pose = camera.follow(&entity.body, source.level(), seconds);
        out.put(Body::at(pose.position, pose.rotation).into())
    })
}
