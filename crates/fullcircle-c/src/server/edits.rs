//! The game's changes to a server's world. Clients that predict what changed are corrected.

use std::ffi::c_char;

use fullcircle::sim::level::{LevelEdit, PieceId, TerrainChange};
use fullcircle::sim::{BlastDef, EntityId, KindId, def};

use super::FcServer;
use crate::builder::parse_kind;
use crate::entity::kind_of;
use crate::error::{Failure, FcResult};
use crate::maths::{FcBody, FcPoint, FcQuat, FcVec3};
use crate::memory::{Out, Tagged, read, read_tagged, text};
use crate::request::anchor;

/// A smooth mound, so high in the middle.
pub const FC_TERRAIN_RAISE: u32 = 0;
/// A smooth hollow, so deep in the middle.
pub const FC_TERRAIN_LOWER: u32 = 1;
/// A pit with steep sides: all ground above that height is cut down to it.
pub const FC_TERRAIN_DIG_TO: u32 = 2;

/// An explosion. Its effects fade evenly to nothing at its radius, and the level shields from it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcBlast {
    pub size: u32,
    /// Up to 50 m.
    pub radius: f32,
    pub centre: FcPoint,
    /// Newton-seconds for each square metre. 1,500 throws a car at about 5 m/s.
    pub impulse: f32,
    /// Hit points.
    pub damage: f32,
}

impl Tagged for FcBlast {}

/// Adds an entity. One that is asleep stays just where it is put, at no cost, until something touches it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_spawn(
    server: FcServer,
    kind: u16,
    body: *const FcBody,
    is_asleep: bool,
    entity: *mut u64,
) -> FcResult {
    server.call(|server| {
        let (kind, body, entity) = (KindId(kind), read(body, "body")?.into(), Out::new(entity, "entity")?);
        entity.put(if is_asleep { server.spawn_asleep(kind, body) } else { server.spawn(kind, body) }?.0)
    })
}

/// Removes an entity. Those who sat in it are put out on foot if that is how they got in, and otherwise watch.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_remove(server: FcServer, entity: u64) -> FcResult {
    server.call(|server| Ok(server.remove(EntityId(entity))?))
}

/// Gives an entity a new pose and velocity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_set_body(server: FcServer, entity: u64, body: *const FcBody) -> FcResult {
    server.call(|server| Ok(server.set_body(EntityId(entity), read(body, "body")?.into())?))
}

/// Puts a proxy where the engine has its body. Call it before each tick, and read `fc_server_impulses` after.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_mirror(server: FcServer, proxy: u64, body: *const FcBody) -> FcResult {
    server.call(|server| Ok(server.mirror(EntityId(proxy), read(body, "body")?.into())?))
}

/// Sets a field of one of an entity's models, such as `gun.rounds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_set_field(
    server: FcServer,
    entity: u64,
    name: *const c_char,
    value: f64,
) -> FcResult {
    server.call(|server| Ok(server.set_field(EntityId(entity), text(name, "name")?, value)?))
}

/// Puts an entity down at rest somewhere else, with its trailers and whatever rides on it.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_teleport(
    server: FcServer,
    entity: u64,
    position: FcPoint,
    rotation: FcQuat,
) -> FcResult {
    server.call(|server| Ok(server.teleport(EntityId(entity), position.into(), rotation.into())?))
}

/// Gives an entity an impulse at a point in the world, or at its centre of mass if `point` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_push(
    server: FcServer,
    entity: u64,
    impulse: FcVec3,
    point: *const FcPoint,
) -> FcResult {
    server.call(|server| {
        let point = (!point.is_null()).then(|| read(point, "point")).transpose()?;
        Ok(server.push(EntityId(entity), impulse.into(), point.map(Into::into))?)
    })
}

/// Takes hit points from an entity. With none left it is a wreck, and stays in the world.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_damage(server: FcServer, entity: u64, points: f32) -> FcResult {
    server.call(|server| Ok(server.damage(EntityId(entity), points)?))
}

/// Undoes all damage.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_repair(server: FcServer, entity: u64) -> FcResult {
    server.call(|server| Ok(server.repair(EntityId(entity))?))
}

/// Throws and damages whatever is near. `reached` is given the ids of `count` entities, which last until the next blast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_explode(
    server: FcServer,
    blast: *const FcBlast,
    reached: *mut *const u64,
    count: *mut usize,
) -> FcResult {
    server.call_entry(|entry| {
        let blast = read_tagged(blast, "blast")?;
        let (reached, count) = (Out::new(reached, "reached")?, Out::new(count, "count")?);
        let def =
            def!(BlastDef { radius_m: blast.radius, impulse_n_s_m2: blast.impulse, damage: blast.damage });
        entry.reached = entry.server.explode(blast.centre.into(), &def)?.into_iter().map(|id| id.0).collect();
        reached.put(entry.reached.as_ptr()).and(count.put(entry.reached.len()))
    })
}

/// Makes a joint from one of an entity's couplings to `target`, or if that is 0, to the level towards `point`.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_attach(
    server: FcServer,
    holder: u64,
    coupling: u32,
    target: u64,
    point: FcPoint,
) -> FcResult {
    server.call(|server| Ok(server.attach(EntityId(holder), coupling as usize, anchor(target, point)?)?))
}

/// Releases the joint that a coupling holds.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_detach(server: FcServer, holder: u64, coupling: u32) -> FcResult {
    server.call(|server| Ok(server.detach(EntityId(holder), coupling as usize)?))
}

/// Reshapes every grid of heights within a circle, by one of the `FC_TERRAIN` sorts. The centre's Y does not count.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_edit_terrain(
    server: FcServer,
    sort: u32,
    centre: FcPoint,
    radius: f32,
    height: f32,
) -> FcResult {
    server.call(|server| {
        let origin = server.world().level().origin();
        let change = match sort {
            FC_TERRAIN_RAISE => TerrainChange::Raise(height),
            FC_TERRAIN_LOWER => TerrainChange::Lower(height),
            FC_TERRAIN_DIG_TO => TerrainChange::DigTo(height - origin.y as f32),
            _ => return Err(Failure::choice(sort, "FC_TERRAIN")),
        };
        let centre_m = [centre.x - origin.x, centre.z - origin.z];
        Ok(server.edit_level(LevelEdit::Terrain { centre_m, radius_m: radius, change })?)
    })
}

/// Destroys a piece of the level.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_remove_piece(server: FcServer, piece: u32) -> FcResult {
    server.call(|server| Ok(server.edit_level(LevelEdit::RemovePiece(PieceId(piece)))?))
}

/// Destroys a mesh of the level.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_remove_mesh(server: FcServer, mesh: u32) -> FcResult {
    server.call(|server| Ok(server.edit_level(LevelEdit::RemoveMesh(mesh))?))
}

/// Gives a kind another definition, from the text of a vehicle file. Its entities keep what of their state still fits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_redefine(server: FcServer, kind: u16, toml: *const c_char) -> FcResult {
    server.call(|server| {
        let setting = server.world().setting();
        let parsed = parse_kind(kind_of(setting, kind)?.name(), text(toml, "toml")?, setting.models())?;
        Ok(server.redefine(KindId(kind), parsed.model)?)
    })
}

/// Adds a kind in mid-match, from the text of a vehicle file, and gives its number. Its name must be new, unless the
/// very same kind is there already. Ask for the server's setting again afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_server_add_kind(
    server: FcServer,
    name: *const c_char,
    toml: *const c_char,
    kind: *mut u16,
) -> FcResult {
    server.call(|server| {
        let (kind, models) = (Out::new(kind, "kind")?, server.world().setting().models());
        let definition = parse_kind(text(name, "name")?, text(toml, "toml")?, models)?;
        kind.put(server.add_kind(definition)?.0)
    })
}

/// Makes one entity another kind. It keeps its id, its properties, its players and what of its state still fits. Every
/// client is then sent all that moves in its view afresh, so do not call this often.
#[unsafe(no_mangle)]
pub extern "C" fn fc_server_change_kind(server: FcServer, entity: u64, kind: u16) -> FcResult {
    server.call(|server| Ok(server.change_kind(EntityId(entity), KindId(kind))?))
}
