//! One entity's run, to draw beside another match.

use std::ffi::c_char;
use std::sync::Mutex;

use fullcircle::recording::Ghost;
use fullcircle::sim::{EntityId, Kind, Setting};
use fullcircle::{ViewEntity, ViewSource};

use super::FcClient;
use super::signals::{FcSignals, FcWheel};
use super::view::drawn;
use crate::entity::{FcEntity, field, kind_of};
use crate::error::{Failure, FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::memory::{FcBytes, FcName, List, Out, OutBuffer, Tagged, array, text};
use crate::server::FcServer;

static GHOSTS: Registry<Mutex<GhostEntry>> = Registry::new("ghost");

struct GhostEntry {
    ghost: Ghost,
    saved: OutBuffer,
}

/// One entity's run, such as a lap. It holds states, so it is drawn without being simulated, and touches nothing.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcGhost {
    pub id: u64,
}

impl FcGhost {
    pub(super) fn new(ghost: Ghost) -> Self {
        Self { id: GHOSTS.add(Mutex::new(GhostEntry { ghost, saved: OutBuffer::default() })) }
    }

    fn call(self, act: impl FnOnce(&mut Ghost) -> Outcome) -> FcResult {
        guard(|| GHOSTS.with(self.id, |entry| act(&mut entry.ghost)))
    }

    fn sample(
        self,
        client: FcClient,
        seconds: f64,
        act: impl FnOnce(&dyn ViewSource, &Setting, &Kind, &ViewEntity) -> Outcome,
    ) -> FcResult {
        self.call(|ghost| {
            client.with_view(|source| {
                let setting = source.setting().ok_or_else(Failure::not_joined)?;
                let entity = ghost.sample(setting, seconds)?;
                act(&*source, setting, kind_of(setting, entity.kind.0)?, &entity)
            })
        })
    }
}

/// The plain facts of a ghost.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcGhostInfo {
    pub size: u32,
    /// From its start to its last frame.
    pub seconds: f64,
    /// Its kind's name, or empty if nothing has been captured.
    pub kind: FcName,
}

impl Tagged for FcGhostInfo {}

/// An empty ghost of an entity. Its time counts from `start_tick`, such as the tick at which a lap began.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_ghost_create(entity: u64, start_tick: u64, ghost: *mut FcGhost) -> FcResult {
    guard(|| Out::new(ghost, "ghost")?.put(FcGhost::new(Ghost::new(EntityId(entity), start_tick))))
}

/// Ends a ghost.
#[unsafe(no_mangle)]
pub extern "C" fn fc_ghost_destroy(ghost: FcGhost) -> FcResult {
    guard(|| GHOSTS.remove(ghost.id))
}

/// Adds its entity's exact state. Call it after each tick.
#[unsafe(no_mangle)]
pub extern "C" fn fc_ghost_capture_server(ghost: FcGhost, server: FcServer) -> FcResult {
    ghost.call(|ghost| server.with_entry(|entry| Ok(ghost.capture_world(entry.server.world())?)))
}

/// Adds its entity as a client draws it. Call it after each update.
#[unsafe(no_mangle)]
pub extern "C" fn fc_ghost_capture_view(ghost: FcGhost, client: FcClient) -> FcResult {
    ghost.call(|ghost| client.with_view(|source| Ok(ghost.capture_view(source)?)))
}

/// The bytes of its file. They last until this ghost is saved again or destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_ghost_save(ghost: FcGhost, bytes: *mut FcBytes) -> FcResult {
    guard(|| {
        GHOSTS
            .with(ghost.id, |entry| Out::new(bytes, "bytes")?.put(entry.saved.bytes(entry.ghost.to_bytes())))
    })
}

/// Makes a ghost from those bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_ghost_load(bytes: FcBytes, ghost: *mut FcGhost) -> FcResult {
    guard(|| {
        let (out, bytes) = (Out::new(ghost, "ghost")?, array(bytes.data, bytes.length, 1 << 30, "bytes")?);
        out.put(FcGhost::new(Ghost::from_bytes(bytes)?))
    })
}

/// Its plain facts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_ghost_info(ghost: FcGhost, info: *mut FcGhostInfo) -> FcResult {
    ghost.call(|ghost| {
        let kind = ghost.kind_name().unwrap_or_default().into();
        Out::tagged(info, "info")?.put(FcGhostInfo { size: 0, seconds: ghost.seconds(), kind })
    })
}

/// The ghost so many seconds after its start, to draw in a client's match, which must have a kind of the same name. Past
/// either end it stays there. Its `id` is from its own match, so keep it apart from the live entities.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_ghost_entity(
    ghost: FcGhost,
    client: FcClient,
    seconds: f64,
    entity: *mut FcEntity,
) -> FcResult {
    ghost.sample(client, seconds, |_, setting, _, sampled| {
        Out::tagged(entity, "entity")?.put(drawn(setting, sampled))
    })
}

/// Its dials at that time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_ghost_signals(
    ghost: FcGhost,
    client: FcClient,
    seconds: f64,
    signals: *mut FcSignals,
) -> FcResult {
    ghost.sample(client, seconds, |_, _, kind, entity| {
        Out::tagged(signals, "signals")?.put(FcSignals::new(kind, &entity.state))
    })
}

/// Lists its wheels at that time. They stand on the level, and ignore the cars that it passes through.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_ghost_wheels(
    ghost: FcGhost,
    client: FcClient,
    seconds: f64,
    items: *mut FcWheel,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    ghost.sample(client, seconds, |source, _, kind, entity| {
        List::tagged(items, capacity, count)?.fill(FcWheel::all(
            kind,
            &entity.state,
            &source.probe_level(entity),
        ))
    })
}

/// One field of its state at that time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_ghost_field(
    ghost: FcGhost,
    client: FcClient,
    seconds: f64,
    name: *const c_char,
    value: *mut f64,
) -> FcResult {
    ghost.sample(client, seconds, |_, _, kind, entity| {
        Out::new(value, "value")?.put(field(kind, &entity.state, text(name, "name")?)?)
    })
}
