//! A match's fixed facts: its tick rate, and what its level is made of.

use std::sync::Arc;

use fullcircle::sim::{DVec3, Setting};

use crate::builder::FcWater;
use crate::error::{FcResult, Outcome, guard};
use crate::handles::Registry;
use crate::level::FcLevel;
use crate::maths::FcVec3;
use crate::memory::{FcName, List, Out, Tagged};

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

/// Lists the names of its level's surfaces, in the order of their numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setting_surfaces(
    setting: FcSetting,
    items: *mut FcName,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let setting = setting.get()?;
        List::new(items, capacity, count)?.fill_names(setting.def().level.surfaces.iter().map(|it| &it.name))
    })
}

/// Lists its level's blocks of water, without their waves. `fc_level_water` has the height of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_setting_waters(
    setting: FcSetting,
    items: *mut FcWater,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    guard(|| {
        let setting = setting.get()?;
        let in_world = |place: [f64; 3]| (setting.level().origin() + DVec3::from(place)).into();
        List::tagged(items, capacity, count)?.fill(setting.def().level.waters.iter().map(|water| FcWater {
            current: FcVec3 { x: water.current_m_s[0], y: 0.0, z: water.current_m_s[1] },
            lowest: in_world(water.min_m),
            highest: in_world(water.max_m),
            ..FcWater::default()
        }))
    })
}
