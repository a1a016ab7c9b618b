//! The kinds of entity in a setting: what they are made of, and where they can start.

use std::ffi::c_char;

use fullcircle::sim::{Kind, KindId, Setting};

use crate::entity::{FC_NO_PIECE, kind_of};
use crate::error::{Failure, FcResult, Outcome, guard};
use crate::maths::{FcBody, FcVec3};
use crate::memory::{FcName, List, Out, Tagged, text};
use crate::setting::FcSetting;
use crate::shape::FcTriangle;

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

/// One seat of a kind.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSeatInfo {
    pub size: u32,
    pub position: FcVec3,
    pub name: FcName,
}

impl Tagged for FcSeatInfo {}

/// One number of a kind's state.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcField {
    pub size: u32,
    /// Those who only watch get it too.
    pub is_watched: bool,
    pub min: f64,
    pub max: f64,
    pub step: f64,
    /// Such as `gear`, `wheel_spin[2]` or `gun.yaw`.
    pub name: FcName,
    pub unit: FcName,
}

impl Tagged for FcField {}

impl FcSetting {
    pub fn with_kind(self, kind: u16, act: impl FnOnce(&Kind) -> Outcome) -> FcResult {
        guard(|| act(kind_of(&*self.get()?, kind)?))
    }
}

fn kind_named(setting: &Setting, name: &str) -> Outcome<KindId> {
    setting.kind_named(name).ok_or_else(|| Failure::not_found(format_args!("kind called {name:?}")))
}

/// The kind with a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_find(setting: FcSetting, name: *const c_char, kind: *mut u16) -> FcResult {
    guard(|| Out::new(kind, "kind")?.put(kind_named(&*setting.get()?, text(name, "name")?)?.0))
}

/// The facts of a kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_info(setting: FcSetting, kind: u16, info: *mut FcKind) -> FcResult {
    setting.with_kind(kind, |kind| {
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

/// Lists its seats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_seats(
    setting: FcSetting,
    kind: u16,
    items: *mut FcSeatInfo,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    setting.with_kind(kind, |kind| {
        let name = |index: usize| Some(kind.definition().model.body()?.seats.get(index)?.name.as_str());
        List::tagged(items, capacity, count)?.fill(kind.seats().iter().enumerate().map(|(index, &at)| {
            FcSeatInfo { size: 0, position: at.into(), name: name(index).unwrap_or_default().into() }
        }))
    })
}

/// Lists the names of its parts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_parts(
    setting: FcSetting,
    kind: u16,
    items: *mut FcName,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    setting.with_kind(kind, |kind| {
        let parts = kind.definition().model.parts();
        List::new(items, capacity, count)?.fill_names(parts.iter().map(|part| &part.name))
    })
}

/// Lists the names of its couplings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_couplings(
    setting: FcSetting,
    kind: u16,
    items: *mut FcName,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    setting.with_kind(kind, |kind| {
        let couplings = kind.definition().model.couplings();
        List::new(items, capacity, count)?.fill_names(couplings.iter().map(|coupling| &coupling.name))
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
    setting.with_kind(kind, |kind| {
        let triangles = kind.solids().flat_map(|solid| FcTriangle::of_solid(solid, 0, FC_NO_PIECE));
        List::tagged(items, capacity, count)?.fill(triangles)
    })
}

/// Lists the fields of its state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_kind_fields(
    setting: FcSetting,
    kind: u16,
    items: *mut FcField,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    setting.with_kind(kind, |kind| {
        List::tagged(items, capacity, count)?.fill(kind.schema().fields().iter().map(|field| FcField {
            size: 0,
            is_watched: field.watched_shift().is_some(),
            min: field.value(*field.range().start()),
            max: field.value(*field.range().end()),
            step: field.step(),
            name: kind.path_of(field).as_str().into(),
            unit: field.unit().into(),
        }))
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
    setting.with_kind(kind, |kind| {
        let name = text(name, "name")?;
        let found = kind.coupling_named(name);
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
