//! A match's fixed facts: its kinds of entity, and where they can start.

use std::ffi::c_char;
use std::sync::Arc;

use fullcircle::sim::{KindId, Setting};

use crate::entity::kind_of;
use crate::error::{Failure, FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::level::FcLevel;
use crate::maths::{FcBody, FcVec3};
use crate::memory::{FcName, List, Out, Tagged, text};
use crate::shape::FcTriangle;

static SETTINGS: Registry<Arc<Setting>> = Registry::new("setting");

/// A level and the kinds of entity that can appear in it, checked and ready to step. It never changes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSetting {
    pub id: u64,
}

impl FcSetting {
    pub fn new(setting: Arc<Setting>) -> Self {
        Self { id: SETTINGS.add(setting) }
    }

    pub fn get(self) -> Outcome<Arc<Setting>> {
        SETTINGS.get(self.id).map(Arc::unwrap_or_clone)
    }
}

/// The plain facts of a setting.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSettingInfo {
    pub size: u32,
    pub tick_rate: u32,
    pub seed: u64,
    /// Kinds count from 0, in the order in which they were added.
    pub kind_count: u32,
    pub level_name: FcName,
}

impl Tagged for FcSettingInfo {}

/// One kind of entity. Places on it are from its centre of mass, in its own axes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcKind {
    pub size: u32,
    pub mass: f32,
    /// About its own X, Y and Z.
    pub inertia: FcVec3,
    /// The lowest corner of a box around its shapes.
    pub lowest: FcVec3,
    pub highest: FcVec3,
    /// How high its centre of mass is when it stands on flat ground.
    pub standing_height: f32,
    pub seat_count: u32,
    pub name: FcName,
    /// As its file has it, such as `car`, `character` or `proxy`.
    pub model: FcName,
}

impl Tagged for FcKind {}

pub fn kind_named(setting: &Setting, name: &str) -> Outcome<KindId> {
    setting.kind_named(name).ok_or_else(|| Failure::not_found(format_args!("kind called {name:?}")))
}

/// Ends a handle. Whatever was made from the setting keeps what it needs.
#[unsafe(no_mangle)]
pub extern "C" fn fc_setting_destroy(setting: FcSetting) -> FcResult {
    guard(|| SETTINGS.remove(setting.id))
}

/// Its plain facts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setting_info(setting: FcSetting, info: *mut FcSettingInfo) -> FcResult {
    guard(|| {
        let setting = setting.get()?;
        Out::tagged(info, "info")?.put(FcSettingInfo {
            size: 0,
            tick_rate: setting.tick_rate(),
            seed: setting.def().seed,
            kind_count: setting.kinds().len() as u32,
            level_name: setting.def().level.name.as_str().into(),
        })
    })
}

/// A new handle to its level, before any edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setting_level(setting: FcSetting, level: *mut FcLevel) -> FcResult {
    guard(|| Out::new(level, "level")?.put(FcLevel::new(setting.get()?.level())))
}

/// The kind with a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_find(setting: FcSetting, name: *const c_char, kind: *mut u16) -> FcResult {
    guard(|| Out::new(kind, "kind")?.put(kind_named(&*setting.get()?, text(name, "name")?)?.0))
}

/// The facts of a kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_info(setting: FcSetting, kind: u16, info: *mut FcKind) -> FcResult {
    guard(|| {
        let setting = setting.get()?;
        let kind = kind_of(&setting, kind)?;
        let [lowest, highest] = kind.corners().map(Into::into);
        Out::tagged(info, "info")?.put(FcKind {
            size: 0,
            mass: kind.mass(),
            inertia: kind.inertia().into(),
            lowest,
            highest,
            standing_height: kind.standing_height(),
            seat_count: kind.seats().len() as u32,
            name: kind.name().into(),
            model: kind.definition().model.name().into(),
        })
    })
}

/// Lists where its seats are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_seats(
    setting: FcSetting,
    kind: u16,
    items: *mut FcVec3,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let setting = setting.get()?;
        List::new(items, capacity, count)?.fill(kind_of(&setting, kind)?.seats().iter().map(|&at| at.into()))
    })
}

/// Lists the triangles of the shapes that it collides with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_triangles(
    setting: FcSetting,
    kind: u16,
    items: *mut FcTriangle,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let setting = setting.get()?;
        let triangles = kind_of(&setting, kind)?.solids().flat_map(|solid| FcTriangle::of_solid(solid, 0));
        List::new(items, capacity, count)?.fill(triangles)
    })
}

/// Lists the name of each field of its state, such as `gear`, `wheel_spin[2]` or `gun.yaw`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_fields(
    setting: FcSetting,
    kind: u16,
    items: *mut FcName,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let setting = setting.get()?;
        let kind = kind_of(&setting, kind)?;
        let paths = kind.schema().fields().iter().map(|field| kind.path_of(field).as_str().into());
        List::new(items, capacity, count)?.fill(paths)
    })
}

/// The place among its couplings of the one with a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_find_coupling(
    setting: FcSetting,
    kind: u16,
    name: *const c_char,
    coupling: *mut u32,
) -> FcResult {
    guard(|| {
        let (setting, name) = (setting.get()?, text(name, "name")?);
        let found = kind_of(&setting, kind)?.coupling_named(name);
        let found = found.ok_or_else(|| Failure::not_found(format_args!("coupling called {name:?}")))?;
        Out::new(coupling, "coupling")?.put(found as u32)
    })
}

/// A kind standing at one of the level's starts for its sort, or `FC_NONE` past the last of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_start(
    setting: FcSetting,
    kind: u16,
    index: usize,
    body: *mut FcBody,
) -> FcResult {
    guard(|| {
        let (setting, body) = (setting.get()?, Out::new(body, "body")?);
        let kind = kind_of(&setting, kind)?;
        let start =
            setting.def().level.starts_for(&kind.definition().model).nth(index).ok_or(Failure::NONE)?;
        body.put(setting.level().stand(kind, start).into())
    })
}
