//! A recording to watch.

mod changes;
mod timeline;

use std::collections::BTreeSet;
use std::io::{Cursor, Read, Seek};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use changes::{Changes, RecentImpacts};
use fullcircle_sim::level::Level;
use fullcircle_sim::model::{Models, Telemetry};
use fullcircle_sim::{Condition, Conditions, EntityId, Seat, Setting, Threads, World};
use timeline::Timeline;

use super::{Ghost, GhostError, Mismatch, RecordingError};
use crate::{ClientEvent, ClientId, Properties, View, ViewSource};

/// The fastest that a [`Playback`] plays, as a multiple of real time.
pub const MAX_PLAYBACK_SPEED: f64 = 64.0;

const DEFAULT_TICK_BUDGET: u32 = 16;

/// Why a [`Playback`] did not do as it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlaybackError {
    /// The recording does not have that tick. Nothing has changed.
    #[error("tick {tick} is not in the recording, which runs from {first} to {last}")]
    #[non_exhaustive]
    NoSuchTick {
        /// The one that was asked for.
        tick: u64,
        /// The recording's first.
        first: u64,
        /// Its last.
        last: u64,
    },
    /// That is not a speed. Nothing has changed.
    #[error("a playback's speed must be from 0 to {MAX_PLAYBACK_SPEED}, and not {0}; seek to go back")]
    Speed(f64),
    /// A budget of no ticks could play nothing. Nothing has changed.
    #[error("a playback's tick budget must be at least 1")]
    NoBudget,
    /// The ghost could not be taken. Nothing has changed.
    #[error(transparent)]
    Ghost(#[from] GhostError),
    /// The file could not be read any further. The playback has paused, and tries again if it is let go on or seeks.
    #[error(transparent)]
    Recording(#[from] RecordingError),
}

/// A recording that plays through a [`View`], as a live match does. Draw it through [`ViewSource`].
///
/// ```
/// use std::time::Duration;
///
/// use fullcircle::ViewSource;
/// use fullcircle::recording::Playback;
/// # use fullcircle::sim::{KindId, Setting, SettingDef, World};
/// # use fullcircle::{Server, ServerConfig};
/// # use fullcircle_assets::{builtin_level, presets};
/// # let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
/// # let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
/// # let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO)?;
/// # server.start_recording(Duration::from_secs(5));
/// # let car = server.spawn(KindId(0), start)?;
/// # while server.tick(Duration::from_secs(1)) {}
/// # let bytes = server.stop_recording();
///
/// let mut playback = Playback::from_bytes(bytes, Default::default())?;
/// playback.seek(30)?;
/// playback.set_speed(0.5)?;
/// playback.follow(Some(car));
/// for now in (0..10).map(|frame| Duration::from_millis(frame * 16)) {
///     playback.update(now)?;
///     assert!(playback.view().own().is_some());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Playback<R = Cursor<Vec<u8>>> {
    timeline: Timeline<R>,
    view: View,
    /// How far the picture is behind the world, in ticks. It is under 1.
    behind: f64,
    speed: f64,
    is_paused: bool,
    tick_budget: u32,
    updated_at: Option<Duration>,
    impacts: RecentImpacts,
    changes: Changes,
    measured: BTreeSet<EntityId>,
}

impl<R> std::fmt::Debug for Playback<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Playback").field("position", &self.position()).finish_non_exhaustive()
    }
}

impl Playback {
    /// As [`open`](Self::open), for a recording in memory.
    pub fn from_bytes(bytes: Vec<u8>, models: Models) -> Result<Self, RecordingError> {
        Self::open(Cursor::new(bytes), models)
    }
}

impl<R: Read + Seek> Playback<R> {
    /// Reads the recording through once, to check it and to find its keyframes, and steps nothing. It starts at its first
    /// tick, playing. `models` must have every custom model that the match used.
    pub fn open(reader: R, models: Models) -> Result<Self, RecordingError> {
        let timeline = Timeline::open(reader, models)?;
        let mut view = View::default();
        view.show_world(timeline.replay.world());
        Ok(Self {
            changes: Changes::new(&timeline.replay),
            timeline,
            view,
            behind: 0.0,
            speed: 1.0,
            is_paused: false,
            tick_budget: DEFAULT_TICK_BUDGET,
            updated_at: None,
            impacts: RecentImpacts::default(),
            measured: BTreeSet::new(),
        })
    }

    /// Plays on by the time since the last update, and moves the view there. Call it in every frame, even while paused.
    /// It returns how many ticks it stepped, which is within the [budget](Self::set_tick_budget) unless it had to seek
    /// after an error.
    pub fn update(&mut self, now: Duration) -> Result<u64, PlaybackError> {
        let elapsed = self.updated_at.replace(now).map_or(Duration::ZERO, |then| now.saturating_sub(then));
        self.view.clear_events();
        if self.is_paused {
            return Ok(0);
        }
        if self.timeline.is_lost {
            return self.seek(self.timeline.tick().min(*self.ticks().end()));
        }
        let rate = f64::from(self.world().setting().tick_rate());
        let most = self.ticks().end().saturating_sub(self.timeline.tick()).min(self.tick_budget.into());
        // Time that is over the budget is dropped, so that a slow frame does not make the next one slower.
        let ahead = (elapsed.as_secs_f64() * self.speed * rate - self.behind).min(most as f64);
        let count = ahead.ceil() as u64;
        (0..count).try_for_each(|_| self.step()).map_err(|error| self.stop(error))?;
        self.behind = count as f64 - ahead;
        self.view.show_moment(self.position());
        self.changes.note_properties(self.timeline.replay.properties());
        Ok(count)
    }

    fn step(&mut self) -> Result<(), RecordingError> {
        self.measured.iter().for_each(|&id| self.timeline.replay.request_telemetry(id, true));
        self.timeline.step()?;
        let world = self.timeline.replay.world();
        self.changes.note_kinds(world, self.timeline.replay.changed().filter_map(|id| self.view.get(id)));
        self.view.show_step(world, self.timeline.replay.changed());
        self.view.fire(self.impacts.note(world).into_iter(), world.events());
        if self.timeline.take_last_edits()? {
            let world = self.timeline.replay.world();
            let shown = self.view.entities().map(|drawn| drawn.id);
            let all: Vec<_> = shown.chain(world.entities().map(|entity| entity.id)).collect();
            self.changes.note_kinds(world, self.view.entities());
            self.view.show_step(world, all.into_iter());
        }
        Ok(())
    }

    /// Jumps to a tick, forwards or backwards, and fires no [view events](View::events). It returns how many ticks it had
    /// to step, which is fewer than lie between two keyframes. The next update starts the clock again.
    pub fn seek(&mut self, tick: u64) -> Result<u64, PlaybackError> {
        self.check_tick(tick)?;
        // So that the rest of a crash that began before this tick is not taken for a new one.
        if tick < self.timeline.tick() {
            self.impacts = RecentImpacts::default();
        }
        let stepped = self.timeline.go_to(tick, |world| _ = self.impacts.note(world));
        let stepped = stepped.map_err(|error| self.stop(error))?;
        self.show_afresh();
        Ok(stepped)
    }

    /// Takes one entity's run over some ticks, all of which it steps. The playback stays where it is. The entity must
    /// be there at the first of them, and the ghost ends early if it goes for good.
    pub fn ghost(&mut self, id: EntityId, ticks: RangeInclusive<u64>) -> Result<Ghost, PlaybackError> {
        [*ticks.start(), *ticks.end()].into_iter().try_for_each(|tick| self.check_tick(tick))?;
        if ticks.is_empty() {
            return Err(GhostError::Empty.into());
        }
        let tick = self.timeline.tick().min(*self.ticks().end());
        let ghost = self.capture(id, ticks);
        self.timeline.go_to(tick, |_| {}).map_err(|error| self.stop(error))?;
        ghost.inspect_err(|error| self.is_paused |= matches!(error, PlaybackError::Recording(_)))
    }

    fn capture(&mut self, id: EntityId, ticks: RangeInclusive<u64>) -> Result<Ghost, PlaybackError> {
        let mut ghost = Ghost::new(id, *ticks.start());
        self.timeline.go_to(*ticks.start(), |_| {})?;
        ghost.capture_world(self.world())?;
        while self.timeline.tick() < *ticks.end() {
            self.timeline.step()?;
            if self.world().get(id).is_some() {
                ghost.capture_world(self.world())?;
            }
        }
        Ok(ghost)
    }
}

impl<R> Playback<R> {
    fn check_tick(&self, tick: u64) -> Result<(), PlaybackError> {
        let (first, last) = self.ticks().into_inner();
        (first..=last).contains(&tick).then_some(()).ok_or(PlaybackError::NoSuchTick { tick, first, last })
    }

    fn show_afresh(&mut self) {
        (self.behind, self.updated_at) = (0.0, None);
        let replay = &self.timeline.replay;
        self.changes.note_kinds(replay.world(), self.view.entities());
        self.changes.note_properties(replay.properties());
        self.view.show_world(replay.world());
    }

    /// The view must still fit the setting, wherever the replay gave up.
    fn stop(&mut self, error: RecordingError) -> PlaybackError {
        self.is_paused = true;
        self.show_afresh();
        error.into()
    }

    /// Its first and last ticks.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.timeline.ticks()
    }

    /// The ticks that a seek reaches without stepping, in order. Snap to these while a slider is being dragged.
    pub fn keyframes(&self) -> &[u64] {
        self.timeline.keyframes()
    }

    /// The moment that is drawn, in ticks.
    pub fn position(&self) -> f64 {
        self.timeline.tick() as f64 - self.behind
    }

    /// Whether the picture has reached the last tick. It stays there until a seek.
    pub fn is_at_end(&self) -> bool {
        self.position() >= *self.ticks().end() as f64
    }

    /// Holds the picture, or lets it go on.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Whether the picture is held.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Plays at a multiple of real time, from 0 to [`MAX_PLAYBACK_SPEED`].
    pub fn set_speed(&mut self, speed: f64) -> Result<(), PlaybackError> {
        let is_allowed = (0.0..=MAX_PLAYBACK_SPEED).contains(&speed);
        is_allowed.then(|| self.speed = speed).ok_or(PlaybackError::Speed(speed))
    }

    /// The multiple of real time that it plays at.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the most ticks that one update steps, which is 16 at first. A speed that needs more is not reached.
    pub fn set_tick_budget(&mut self, ticks: u32) -> Result<(), PlaybackError> {
        (ticks > 0).then(|| self.tick_budget = ticks).ok_or(PlaybackError::NoBudget)
    }

    /// Makes an entity the view's [own](View::own) whenever it exists, so that a game's camera and dials follow it.
    pub fn follow(&mut self, id: Option<EntityId>) {
        self.view.follow(id);
    }

    /// The next thing that the game should know. The first is [`Joined`](ClientEvent::Joined). The rest tell how the
    /// match differs from what it was, so a seek gives them too.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.changes.events.pop_front()
    }

    /// The exact world at the first whole tick that is not before the picture.
    pub fn world(&self) -> &World {
        self.timeline.replay.world()
    }

    /// What a player called themselves, if they have joined by about this tick. These are their own words.
    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        self.timeline.replay.name_of(client)
    }

    /// Shares each step between these threads. It changes no result.
    pub fn set_threads(&mut self, threads: Threads) {
        self.timeline.replay.set_threads(threads);
    }

    /// Whether the file has the end that a server writes when it stops. One that was cut short has none.
    pub fn is_complete(&self) -> bool {
        self.timeline.is_complete()
    }

    /// The [physics](crate::sim::PHYSICS_VERSION) that the match was played with. With any other, only the keyframes
    /// are exact.
    pub fn physics_version(&self) -> u16 {
        self.timeline.replay.physics_version()
    }

    /// The first wrong hash that it has met while stepping.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.timeline.replay.mismatch()
    }
}

impl<R> ViewSource for Playback<R> {
    fn view(&self) -> &View {
        &self.view
    }

    fn setting(&self) -> Option<&Arc<Setting>> {
        Some(self.world().setting())
    }

    fn level(&self) -> Option<&Level> {
        Some(self.world().level())
    }

    fn tick(&self) -> Option<u64> {
        Some(self.timeline.tick())
    }

    fn conditions(&self) -> Option<Conditions> {
        Some(*self.world().conditions())
    }

    fn coming(&self) -> Box<dyn Iterator<Item = (f64, Condition)> + '_> {
        let (now, seconds) = (self.timeline.tick(), self.world().setting().tick_seconds());
        let pending = self.timeline.replay.pending_conditions();
        Box::new(pending.map(move |(tick, change)| ((tick - now) as f64 * seconds, change)))
    }

    fn properties(&self) -> &Properties {
        self.timeline.replay.properties()
    }

    fn seated(&self) -> Box<dyn Iterator<Item = (ClientId, Seat)> + '_> {
        let players = self.timeline.replay.players().iter();
        Box::new(players.filter_map(|player| Some((player.client, player.seat?))))
    }

    fn request_telemetry(&mut self, id: EntityId, is_wanted: bool) {
        _ = if is_wanted { self.measured.insert(id) } else { self.measured.remove(&id) };
        self.timeline.replay.request_telemetry(id, is_wanted);
    }

    fn telemetry(&self, id: EntityId) -> Option<&Telemetry> {
        self.world().telemetry(id)
    }
}
