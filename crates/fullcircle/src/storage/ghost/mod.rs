//! One entity's run, to draw beside another match.

mod format;

use fullcircle_sim::{Entity, EntityId, Kind, KindId, Setting, World};

use crate::storage::layouts::{KindTranslation, layout};
use crate::{ViewEntity, ViewSource};

/// The version of the ghost format that is written. Every earlier one can be read.
pub const GHOST_FORMAT_VERSION: u16 = 1;

/// The most numbers in a ghost: for each frame, its tick and its fields.
const MOST_VALUES: usize = 1 << 23;

/// Why a [`Ghost`] could not be captured, read or drawn. The ghost has not changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GhostError {
    /// The world or the view does not have its entity.
    #[error("there is no entity {0} to capture")]
    NoSuchEntity(EntityId),
    /// The entity has another kind, or the match another tick rate, than when it was last captured.
    #[error("this is not the entity or the match that the ghost was captured from")]
    OtherEntity,
    /// It has no room for another frame.
    #[error("the ghost is full: it holds up to {MOST_VALUES} values")]
    Full,
    /// Nothing has been captured.
    #[error("the ghost has no ticks")]
    Empty,
    /// The setting has no kind of this name.
    #[error("the ghost is of the kind {0:?}, which this match does not have")]
    UnknownKind(String),
    /// The bytes do not begin as a ghost's.
    #[error("this is not a Fullcircle ghost")]
    NotAGhost,
    /// A later release wrote it.
    #[error(
        "the ghost has format version {0}, and this release reads up to {GHOST_FORMAT_VERSION}; update Fullcircle"
    )]
    TooNew(u16),
    /// Its bytes are not as they were written.
    #[error("the ghost is damaged: {0}")]
    Corrupt(&'static str),
}

/// One entity's run, such as a lap. It holds states and not inputs, so it is drawn without being simulated, and looks
/// the same after the physics or the vehicle's tuning has changed.
///
/// ```
/// use fullcircle::recording::Ghost;
/// # use fullcircle::sim::{KindId, Setting, SettingDef, World};
/// # use fullcircle_assets::{builtin_level, presets};
/// # let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
/// # let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
/// # let mut world = World::new(setting.clone());
/// # let car = world.spawn(KindId(0), start)?;
///
/// let mut lap = Ghost::new(car, world.tick());
/// for _ in 0..60 {
///     lap.capture_world(&world)?;
///     world.step(&[]);
/// }
/// let drawn = Ghost::from_bytes(&lap.to_bytes())?.sample(&setting, 0.5)?;
/// assert_eq!(drawn.tick, 30.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Ghost {
    entity: EntityId,
    start_tick: u64,
    /// These three are set by the first capture.
    tick_rate: u32,
    kind: String,
    layout: Vec<(String, f64)>,
    /// Of the schema that the frames are known to fit, which spares a capture from comparing names.
    layout_hash: Option<u64>,
    /// Of each frame, counted from the start. They rise.
    ticks: Vec<u32>,
    /// The frames' states, one after another.
    values: Vec<i64>,
}

impl std::fmt::Debug for Ghost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ghost")
            .field("kind", &self.kind)
            .field("seconds", &self.seconds())
            .finish_non_exhaustive()
    }
}

impl Ghost {
    /// An empty ghost of an entity. Its time counts from `start_tick`, such as the tick at which a lap began.
    pub fn new(entity: EntityId, start_tick: u64) -> Self {
        let (tick_rate, kind, layout, layout_hash, ticks, values) = Default::default();
        Self { entity, start_tick, tick_rate, kind, layout, layout_hash, ticks, values }
    }

    /// Adds the entity's exact state. On a server, call it after each tick.
    pub fn capture_world(&mut self, world: &World) -> Result<(), GhostError> {
        let entity = world.get(self.entity).ok_or(GhostError::NoSuchEntity(self.entity))?;
        self.capture(world.setting(), world.tick(), entity)
    }

    /// Adds the entity as it is drawn, with corrections smoothed away. On a client, call it after each update.
    pub fn capture_view(&mut self, source: &dyn ViewSource) -> Result<(), GhostError> {
        let found = source.setting().zip(source.view().get(self.entity));
        let (setting, drawn) = found.ok_or(GhostError::NoSuchEntity(self.entity))?;
        let tick = drawn.tick.round();
        let body = drawn.body_after((tick - drawn.tick) * setting.tick_seconds());
        let state = drawn.state.with_body(&body).unwrap_or_else(|_| drawn.state.clone());
        self.capture(setting, tick as u64, &Entity { id: drawn.id, kind: drawn.kind, state })
    }

    fn capture(&mut self, setting: &Setting, tick: u64, entity: &Entity) -> Result<(), GhostError> {
        let kind = setting.kind(entity.kind).ok_or(GhostError::OtherEntity)?;
        if !self.ticks.is_empty() && (self.kind != kind.name() || self.tick_rate != setting.tick_rate()) {
            return Err(GhostError::OtherEntity);
        }
        let tick = u32::try_from(tick.saturating_sub(self.start_tick)).map_err(|_| GhostError::Full)?;
        if self.ticks.last().is_some_and(|&last| last > tick) {
            return Ok(());
        }
        // A later capture of the same tick takes its place.
        let kept = self.ticks.len() - usize::from(self.ticks.last() == Some(&tick));
        let values = entity.state.values();
        if (kept + 1) * (values.len() + 1) > MOST_VALUES {
            return Err(GhostError::Full);
        }
        self.fit(setting, entity.kind, kind)?;
        self.ticks.truncate(kept);
        self.values.truncate(kept * values.len());
        self.ticks.push(tick);
        self.values.extend(values);
        Ok(())
    }

    /// Gives the frames the fields that a kind has now, since it may have been redefined.
    fn fit(&mut self, setting: &Setting, id: KindId, kind: &Kind) -> Result<(), GhostError> {
        let hash = Some(kind.schema().layout_hash());
        if self.layout_hash != hash || self.ticks.is_empty() {
            let (translation, mut values) = (KindTranslation::new(kind, &self.layout), Vec::new());
            for index in 0..self.ticks.len() {
                values.extend(self.frame(index, &translation, setting, id)?.state.values());
            }
            (self.values, self.layout, self.layout_hash) = (values, layout(kind), hash);
            (self.kind, self.tick_rate) = (kind.name().into(), setting.tick_rate());
        }
        Ok(())
    }

    fn frame(
        &self,
        index: usize,
        translation: &KindTranslation,
        setting: &Setting,
        kind: KindId,
    ) -> Result<Entity, GhostError> {
        let stored = &self.values[index * self.layout.len()..][..self.layout.len()];
        translation
            .entity(setting, self.entity, kind, stored)
            .ok_or(GhostError::Corrupt("a state does not fit"))
    }

    /// The entity so many seconds after the start, to draw in a match with this setting. Before its first frame and
    /// after its last, it stays at those. For its wheels, call [`ViewSource::probe_level`].
    ///
    /// Its `id` and `tick` are those of the match that it came from, so a live entity may have the same id.
    pub fn sample(&self, setting: &Setting, seconds: f64) -> Result<ViewEntity, GhostError> {
        let (&first, &last) = self.ticks.first().zip(self.ticks.last()).ok_or(GhostError::Empty)?;
        let found = setting.kind_named(&self.kind).and_then(|id| Some((id, setting.kind(id)?)));
        let (id, kind) = found.ok_or_else(|| GhostError::UnknownKind(self.kind.clone()))?;
        let translation = KindTranslation::new(kind, &self.layout);
        let frame = |index| self.frame(index, &translation, setting, id);
        // Unlike `clamp`, these also make a number of NaN.
        let moment = (seconds * f64::from(self.tick_rate)).max(first.into()).min(last.into());
        let next = self.ticks.partition_point(|&tick| f64::from(tick) < moment);
        let (end, to) = (u64::from(self.ticks[next]), frame(next)?);
        let mut drawn = if moment == end as f64 {
            ViewEntity::exact(to, moment)
        } else {
            let from = frame(next - 1)?;
            // A view has no frames of what sleeps, and it lay still until just before the next.
            let start = if from.state.is_asleep() { end - 1 } else { self.ticks[next - 1].into() };
            match moment > start as f64 {
                true => ViewEntity::between(
                    (start, from.state.body()),
                    (end, to),
                    moment,
                    1.0 / f64::from(self.tick_rate),
                ),
                false => ViewEntity::exact(from, moment),
            }
        };
        drawn.tick += self.start_tick as f64;
        Ok(drawn)
    }

    /// The time from its start to its last frame.
    pub fn seconds(&self) -> f64 {
        self.ticks.last().map_or(0.0, |&last| f64::from(last) / f64::from(self.tick_rate))
    }

    /// The name of its entity's kind, or `None` if nothing has been captured.
    pub fn kind_name(&self) -> Option<&str> {
        self.ticks.first().map(|_| self.kind.as_str())
    }
}
