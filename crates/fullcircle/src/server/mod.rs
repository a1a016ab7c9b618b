//! The authority: it steps the world once a tick, and never waits.
//!
//! A [`Server`] is its [`connections`] and their [`downloads`], which outlive a match, and the [`current_match`], which
//! owns the world and every other component. No component knows the server. The methods in [`api`] join them up.

mod api;
mod changes;
mod config;
mod connections;
mod current_match;
mod downloads;
mod error;
mod event_queue;
mod events;
mod inputs;
mod lag_compensation;
mod level_edits;
mod level_props;
mod occupants;
mod properties;
mod redefinitions;
mod replication;
mod required_models;
mod saving;
mod scheduled;
mod seats;
mod stats;
mod tick_clock;
mod triggers;

use std::time::Duration;

pub use api::PreparedWorld;
pub use config::ServerConfig;
pub(crate) use connections::Credentials;
use connections::{Connections, Transmits};
use current_match::Match;
use downloads::{Content, Downloads};
pub use error::ServerError;
use event_queue::EventQueue;
pub use events::{Rejection, ServerEvent};
use fullcircle_sim::World;
pub use lag_compensation::Seen;
pub use replication::Audience;
pub use scheduled::Scheduled;
pub use stats::ServerStats;
pub use triggers::TriggerId;

/// The one true world, and each client's share of it.
///
/// Call these in turn, and again by [`next_tick_at`](Self::next_tick_at):
/// 1. [`handle`](Self::handle), for each packet that has arrived;
/// 2. [`poll_event`](Self::poll_event), until it returns `None`;
/// 3. [`tick`](Self::tick), until it returns `false`, changing the world between calls as the game likes;
/// 4. [`poll_transmit`](Self::poll_transmit), until it returns `None`.
///
/// ```
/// use std::time::Duration;
///
/// use fullcircle::sim::{KindId, Setting, SettingDef, World};
/// use fullcircle::{ClientId, Packet, Server, ServerConfig, ServerEvent};
/// # use fullcircle_assets::{builtin_level, presets};
/// # let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
/// # let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
/// # let (arrived, send) = (Vec::<(ClientId, Packet, Duration)>::new(), |_: ClientId, _: Packet| {});
///
/// let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO)?;
/// // Each time round, with `arrived` and `send` from a transport:
/// # let now = server.next_tick_at();
/// for (client, packet, time) in arrived {
///     server.handle(client, packet, time);
/// }
/// while let Some(event) = server.poll_event() {
///     match event {
///         ServerEvent::Joined { client, .. } => {
///             let car = server.spawn(KindId(0), start)?;
///             server.seat(client, Some(car))?;
///         }
///         ServerEvent::Left { entity: Some(car), .. } => server.remove(car)?,
///         _ => {}
///     }
/// }
/// while server.tick(now) {}
/// while let Some((client, packet)) = server.poll_transmit() {
///     send(client, packet);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server {
    config: ServerConfig,
    connections: Connections,
    downloads: Downloads,
    current: Match,
    /// The rest of a recording that a change of level has ended.
    ended_recording: Vec<u8>,
    transmits: Transmits,
    events: EventQueue,
    stats: ServerStats,
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("world", &self.world()).finish_non_exhaustive()
    }
}

impl Server {
    /// Takes charge of a world. Its next tick is due one tick after `now`.
    pub fn new(world: World, config: ServerConfig, now: Duration) -> Result<Self, ServerError> {
        Self::around(Match::new(world, &config, now)?, config)
    }

    fn around(current: Match, config: ServerConfig) -> Result<Self, ServerError> {
        let content = Content::new(current.world.setting()).ok_or(ServerError::SettingTooLarge)?;
        let mut events = EventQueue::default();
        events.extend(crate::sim::check_platform().err().map(ServerEvent::PlatformDiffers));
        Ok(Self {
            connections: Connections::new(&config, current.world.tick() as u16),
            downloads: Downloads::new(content),
            config,
            current,
            ended_recording: Vec::new(),
            transmits: Transmits::default(),
            events,
            stats: ServerStats::default(),
        })
    }

    /// Steps one tick if one is due, and says whether it did.
    ///
    /// After a stall it catches up a tick at a time. Past 2 s it gives up the lost time instead.
    pub fn tick(&mut self, now: Duration) -> bool {
        if !self.current.clock.is_due(self.current.next_tick(), now) {
            return false;
        }
        self.keep_house(now);
        self.gather_inputs();
        self.current.replicate_properties(now, &mut self.transmits);
        self.current.replication.announce_kinds(&self.current.world, &mut self.transmits);
        self.step();
        self.current.validate();
        self.current.replicate(self.downloads.subscribers(), &mut self.transmits, &mut self.stats);
        self.current.record();
        true
    }

    /// The next thing that the game should know.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        self.events.poll()
    }

    /// When the next tick is due.
    pub fn next_tick_at(&self) -> Duration {
        self.current.clock.due(self.current.next_tick())
    }

    /// The world after the last tick.
    pub fn world(&self) -> &World {
        &self.current.world
    }

    /// Counts since the server started.
    pub fn stats(&self) -> ServerStats {
        self.stats
    }

    fn keep_house(&mut self, now: Duration) {
        let shedding = self.current.clock.judge_load(self.current.next_tick(), now);
        self.events.extend(shedding.map(|shedding| ServerEvent::Overloaded { shedding }));
        self.clear_fallen();
        self.drop_the_silent(now);
        self.downloads.answer(now, &mut self.transmits);
        self.downloads.answer_diffs(self.current.level_edits.sent_level(), now, &mut self.transmits);
    }

    fn gather_inputs(&mut self) {
        self.decide_requests();
        self.stats.missed_inputs += self.current.inputs.gather(&self.current.world, &self.current.seats);
    }

    /// Steps the world, tells the game what that did, and clears up after whatever removed itself.
    fn step(&mut self) {
        for player in self.current.scheduled.apply_to_stowed(&self.current.world, &mut self.current.seats) {
            self.send_stowed(Some(player));
        }
        let current = &mut self.current;
        current.step();
        self.events.extend(current.triggers.check(
            &current.world,
            &current.history,
            &current.changes.take_placed(),
        ));
        self.events.extend(current.inputs.take_due_messages(current.next_tick()));
        self.clear_ended();
    }
}
