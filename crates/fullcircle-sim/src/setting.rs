//! What every peer must share before it can step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::{Under, count_in_range, in_range, require};
use crate::level::{Level, LevelDef, Outline};
use crate::{DefError, Definition, Kind, KindId, ModelDef};

/// A match's fixed facts, as data. The server sends this to each client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingDef {
    /// Ticks a second, from 30 to 120.
    pub tick_rate: u32,
    /// The root of all randomness in the step.
    pub seed: u64,
    /// Every kind of entity that can appear: 1 to 4,096, with different names.
    pub definitions: Vec<Definition>,
    /// The static world.
    pub level: LevelDef,
}

impl SettingDef {
    /// A setting at 60 ticks a second, with seed 0.
    pub fn new(level: LevelDef, definitions: Vec<Definition>) -> Self {
        Self { tick_rate: 60, seed: 0, definitions, level }
    }
}

/// A checked [`SettingDef`], ready to step. Worlds share one.
pub struct Setting {
    def: SettingDef,
    kinds: Vec<Kind>,
    level: Level,
}

impl Setting {
    /// Checks every definition and the level, and builds what the step needs from them.
    pub fn new(def: SettingDef) -> Result<Arc<Self>, DefError> {
        let level = Level::new(&def.level).under("level")?;
        Self::on(def, level)
    }

    /// A setting whose level is an outline, to be filled in with [`Level::add_tile`]. The level in its
    /// [`def`](Self::def) is the outline's, which has no bulk.
    pub fn outlined(def: SettingDef, outline: &Outline) -> Result<Arc<Self>, DefError> {
        Self::on(SettingDef { level: outline.level.clone(), ..def }, Level::outlined(outline).under("level")?)
    }

    /// This setting with another definition in the place of one. It keeps the name that it has.
    pub fn redefined(&self, id: KindId, model: ModelDef) -> Result<Arc<Self>, DefError> {
        let mut def = self.def.clone();
        let unknown = || DefError::new("definitions", format_args!("there is no kind {}", id.0));
        def.definitions.get_mut(usize::from(id.0)).ok_or_else(unknown)?.model = model;
        Self::on(def, self.level.clone())
    }

    fn on(def: SettingDef, level: Level) -> Result<Arc<Self>, DefError> {
        in_range("tick_rate", def.tick_rate, 30..=120)?;
        count_in_range("definitions", def.definitions.len(), 1..=4096)?;
        let mut kinds: Vec<Kind> = Vec::new();
        for (index, definition) in def.definitions.iter().enumerate() {
            let unique = kinds.iter().all(|kind| kind.name() != definition.name);
            let kind =
                require(unique, "name", format_args!("{:?} is taken; choose another", definition.name))
                    .and_then(|()| Kind::new(definition.clone()));
            kinds.push(kind.under_item("definitions", index)?);
        }
        Ok(Arc::new(Self { def, kinds, level }))
    }

    /// What this setting was built from.
    pub fn def(&self) -> &SettingDef {
        &self.def
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.def.tick_rate
    }

    /// The length of a tick.
    pub fn tick_seconds(&self) -> f64 {
        1.0 / f64::from(self.def.tick_rate)
    }

    /// The nearest whole number of ticks to a time.
    pub fn ticks_in(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.def.tick_rate) + 0.5) as u64
    }

    /// The static world, before any edit.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Every kind, in the order of its id.
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// The kind with this id.
    pub fn kind(&self, id: KindId) -> Option<&Kind> {
        self.kinds.get(usize::from(id.0))
    }

    /// Whether there is such a kind, and it is a vehicle.
    pub fn is_vehicle(&self, id: KindId) -> bool {
        self.kind(id).is_some_and(Kind::is_vehicle)
    }

    /// The id of the kind with this name.
    pub fn kind_named(&self, name: &str) -> Option<KindId> {
        self.kinds.iter().position(|kind| kind.name() == name).map(|index| KindId(index as u16))
    }

    /// For ids that were checked when their entity was made.
    pub(crate) fn known(&self, id: KindId) -> &Kind {
        &self.kinds[usize::from(id.0)]
    }
}
