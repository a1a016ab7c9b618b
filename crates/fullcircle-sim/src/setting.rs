//! What every peer must share before it can step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::{Checked, Under, count_in_range, in_range, require};
use crate::level::{Air, Level, LevelDef, Manifest, WindDef};
use crate::model::{Models, ProductDef};
use crate::{DVec3, DefError, Definition, Kind, KindId, ModelDef};

const MOST_KINDS: usize = 4096;

/// A match's fixed facts, as data. The server sends this to each client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
    def: Arc<SettingDef>,
    kinds: Arc<[Kind]>,
    level: Level,
    models: Models,
}

impl std::fmt::Debug for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Setting")
            .field("tick_rate", &self.def.tick_rate)
            .field("kinds", &self.kinds)
            .finish_non_exhaustive()
    }
}

impl Setting {
    /// Checks every definition and the level, and builds what the step needs from them.
    pub fn new(def: SettingDef) -> Result<Arc<Self>, DefError> {
        Self::with_models(def, Models::default())
    }

    /// As [`new`](Self::new), for definitions that name the game's own models. Each client needs all of them.
    pub fn with_models(def: SettingDef, models: Models) -> Result<Arc<Self>, DefError> {
        let level = Level::new(&def.level).under("level")?;
        Self::on(def, level, models)
    }

    /// A setting whose level has [no tiles yet](crate::level#streaming). The level in its [`def`](Self::def) is the
    /// manifest's, which has no bulk.
    pub fn from_manifest(
        def: SettingDef,
        manifest: &Manifest,
        models: Models,
    ) -> Result<Arc<Self>, DefError> {
        let level = Level::from_manifest(manifest).under("level")?;
        Self::on(SettingDef { level: manifest.level.clone(), ..def }, level, models)
    }

    /// This setting with a clone of its own level in which other tiles are loaded. The two share everything else.
    pub fn with_level(&self, level: Level) -> Result<Arc<Self>, DefError> {
        let is_own = level.is_revision_of(&self.level) && level.revision() == 0;
        require(is_own, "level", "give a clone of the setting's own level, with no edits")?;
        Ok(Arc::new(Self {
            def: self.def.clone(),
            kinds: self.kinds.clone(),
            level,
            models: self.models.clone(),
        }))
    }

    /// This setting with another definition in the place of one. It keeps the name that it has.
    pub fn redefined(&self, id: KindId, model: ModelDef) -> Result<Arc<Self>, DefError> {
        let mut def = self.def().clone();
        let unknown = || DefError::new("definitions", format_args!("there is no kind {}", id.0));
        def.definitions.get_mut(usize::from(id.0)).ok_or_else(unknown)?.model = model;
        Self::on(def, self.level.clone(), self.models.clone())
    }

    /// This setting with more kinds after its own, which all keep their ids. The projectiles that the new ones bring
    /// come last.
    pub fn extended(&self, definitions: Vec<Definition>) -> Result<Arc<Self>, DefError> {
        let mut def = self.def().clone();
        def.definitions.extend(definitions);
        let setting = Self::on(def, self.level.clone(), self.models.clone())?;
        let keeps_all = setting.def.definitions.starts_with(&self.def.definitions);
        require(keeps_all, "name", "its projectile would replace another kind; choose another name")?;
        Ok(setting)
    }

    /// The same setting with every model built anew, less the level's definition, which may be large.
    pub(crate) fn rebuilt(&self) -> Result<Arc<Self>, DefError> {
        let SettingDef { tick_rate, seed, ref definitions, .. } = *self.def;
        let def =
            SettingDef { tick_rate, seed, definitions: definitions.clone(), level: LevelDef::default() };
        Self::on(def, self.level.clone(), self.models.clone())
    }

    fn on(mut def: SettingDef, level: Level, models: Models) -> Result<Arc<Self>, DefError> {
        in_range("tick_rate", def.tick_rate, 30..=120)?;
        count_in_range("definitions", def.definitions.len(), 1..=MOST_KINDS)?;
        models.check()?;
        let mut kinds: Vec<Kind> = Vec::new();
        for (index, definition) in def.definitions.iter().enumerate() {
            let unique = kinds.iter().all(|kind| kind.name() != definition.name);
            let kind =
                require(unique, "name", format_args!("{:?} is taken; choose another", definition.name))
                    .and_then(|()| Kind::new(definition, &models, level.built_zones().is_some()));
            kinds.push(kind.under_item("definitions", index)?);
        }
        for maker in 0..kinds.len() {
            let wanted = std::mem::take(&mut kinds[maker].wanted);
            let products = wanted.iter().map(|wanted| provide(&mut kinds, wanted, &models));
            kinds[maker].products = products.collect::<Checked<_>>().under_item("definitions", maker)?;
        }
        def.definitions = kinds.iter().map(|kind| kind.definition().clone()).collect();
        Ok(Arc::new(Self { def: def.into(), kinds: kinds.into(), level, models }))
    }

    /// The custom models that it was built with.
    pub fn models(&self) -> &Models {
        &self.models
    }

    /// What this setting was built from. Its definitions end with the projectiles that their models brought.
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

    /// The air at a point in the world, with the level's own wind. The time is a tick, whole or not, times the length of a tick.
    pub fn air_at(&self, point: DVec3, seconds: f64) -> Air {
        self.level.atmosphere().at(point - self.level.origin(), seconds, self.def.seed)
    }

    /// As [`air_at`](Self::air_at), with another wind, such as that of the present [`Conditions`](crate::Conditions).
    pub fn air_in_wind(&self, wind: WindDef, point: DVec3, seconds: f64) -> Result<Air, DefError> {
        Ok(self.level.atmosphere().with_wind(wind)?.at(point - self.level.origin(), seconds, self.def.seed))
    }

    /// Each gift of a [pickup](crate::pickup) that nobody could get, since no vehicle or character has its field. It is
    /// most likely misspelt. The setting is not refused, because a kind that is added in play may have the field.
    pub fn stray_gifts(&self) -> Vec<DefError> {
        let takers = || self.kinds.iter().filter(|kind| kind.is_vehicle() || kind.is_walker());
        let mut strays = Vec::new();
        for Definition { name, model } in &self.def.definitions {
            let ModelDef::Pickup(pickup) = model else { continue };
            for (index, field) in pickup.gives.iter().map(|gift| &gift.field).enumerate() {
                if !takers().any(|kind| kind.settable_at(field).is_some()) {
                    let problem = format!(
                        "the pickup {name:?} gives {field:?}, which no vehicle or character can be given; check the spelling"
                    );
                    strays.push(DefError::new(format!("gives.{index}.field"), problem));
                }
            }
        }
        strays
    }

    /// Every kind, in the order of its id.
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// The kind with this id.
    pub fn kind(&self, id: KindId) -> Option<&Kind> {
        self.kinds.get(usize::from(id.0))
    }

    /// Whether there is such a kind, and it [takes input](Kind::is_driven).
    pub fn is_driven(&self, id: KindId) -> bool {
        self.kind(id).is_some_and(Kind::is_driven)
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

/// Finds a kind that a model makes. One that the model brings is added, or takes the place of its last
/// version, so that no other kind's id changes.
fn provide(kinds: &mut Vec<Kind>, wanted: &ProductDef, models: &Models) -> Checked<KindId> {
    let name = wanted.name();
    let index = kinds.iter().position(|kind| kind.name() == name).unwrap_or(kinds.len());
    match (wanted, kinds.get_mut(index)) {
        (ProductDef::Named(_), known) => {
            require(known.is_some(), "products", format_args!("there is no definition called {name:?}"))?;
        }
        (ProductDef::Inline(definition), Some(known)) => {
            require(known.is_projectile(), "name", format_args!("its projectile needs the name {name:?}"))?;
            *known = Kind::new(definition, models, false)?;
        }
        (ProductDef::Inline(definition), None) => {
            count_in_range("products", index + 1, 1..=MOST_KINDS)?;
            kinds.push(Kind::new(definition, models, false)?);
        }
    }
    Ok(KindId(index as u16))
}
